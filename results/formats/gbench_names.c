#include "formats/gbench_names.h"

#include "support/file.h"

#include <string.h>

/* More than settling takes for one row. */
enum { ROW_BYTES = 128 };

/* In the order in which they are preferred as a benchmark's samples. */
typedef enum { REPETITION, MEDIAN, MEAN, OTHER_AGGREGATE } row_kind;

/* Names are in the string chunk, so equal names are equal pointers. Missing numbers are -1. */
typedef struct {
    const char *name;
    row_kind kind;
    bool marked; /* it says whether it is an aggregate, as rows do from 2019 */
    bool is_sample;
    int64_t family, instance; /* which tell namesakes apart, from 1.5.4 */
    int64_t repetition, repetitions;
    guint namesake; /* from 1 */
} entry;

struct hr_gbench_names {
    GStringChunk *text;
    GArray *entries;
    GHashTable *all; /* the rows' own names */
};

const char *hr_gbench_row_name(json_object *row) {
    const char *name = hr_json_get_text(row, "name");
    return name ? name : hr_json_get_text(row, "run_name");
}

hr_gbench_names *hr_gbench_names_new(void) {
    hr_gbench_names *names = g_new(hr_gbench_names, 1);
    *names = (hr_gbench_names){g_string_chunk_new(4096), g_array_new(FALSE, FALSE, sizeof(entry)),
                               g_hash_table_new(g_str_hash, g_str_equal)};
    return names;
}

void hr_gbench_names_free(hr_gbench_names *names) {
    g_string_chunk_free(names->text);
    g_array_unref(names->entries);
    g_hash_table_unref(names->all);
    g_free(names);
}

static row_kind kind_of(const char *aggregate) {
    if (!aggregate) {
        return REPETITION;
    }
    return g_str_equal(aggregate, "median") ? MEDIAN
           : g_str_equal(aggregate, "mean") ? MEAN
                                            : OTHER_AGGREGATE;
}

static int64_t index_in(json_object *row, const char *key) {
    double number = hr_json_get_number(row, key);
    return number >= 0 && number < 0x1p62 ? (int64_t)number : -1;
}

void hr_gbench_names_add(hr_gbench_names *names, json_object *row) {
    char *name = g_string_chunk_insert_const(names->text, hr_gbench_row_name(row));
    g_hash_table_add(names->all, name);
    const char *run_name = hr_json_get_text(row, "run_name");
    bool complexity = json_object_object_get(row, "big_o") || json_object_object_get(row, "rms");
    entry added = {.name = run_name ? g_string_chunk_insert_const(names->text, run_name) : name,
                   .kind = complexity && !run_name
                               ? OTHER_AGGREGATE
                               : kind_of(hr_json_get_text(row, "aggregate_name")),
                   .marked = run_name != NULL,
                   .family = index_in(row, "family_index"),
                   .instance = index_in(row, "per_family_instance_index"),
                   .repetition = index_in(row, "repetition_index"),
                   .repetitions = index_in(row, "repetitions")};
    g_array_append_val(names->entries, added);
}

/* In old files only a suffix marks an aggregate, and a benchmark's own name may end like one. */
static void read_suffix(hr_gbench_names *names, entry *row) {
    static const char *const statistics[] = {"mean", "median", "stddev", "cv", NULL};
    const char *suffix = strrchr(row->name, '_');
    if (row->marked || !suffix || !g_strv_contains(statistics, suffix + 1)) {
        return;
    }
    g_autofree char *stem = g_strndup(row->name, (size_t)(suffix - row->name));
    g_autofree char *deviation = g_strconcat(stem, "_stddev", NULL);
    if (g_hash_table_contains(names->all, deviation)) {
        row->kind = kind_of(suffix + 1);
        row->name = g_string_chunk_insert_const(names->text, stem);
    }
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Namesakes are in the order of their registration, even if they were run in a random one. */
static int compare_entries(const void *left, const void *right) {
    const entry *a = *(entry *const *)left;
    const entry *b = *(entry *const *)right;
    int order = strcmp(a->name, b->name);
    order = order ? order : COMPARE(a->family, b->family);
    order = order ? order : COMPARE(a->instance, b->instance);
    return order ? order : COMPARE(a, b);
}

/* Whether `rows[next]` goes on with the benchmark that began at `rows[0]`. Without indexes, a
 * benchmark is its repetitions and then its aggregates, which follow whenever it was repeated. */
static bool goes_on(entry *const *rows, size_t next, bool aggregates_follow) {
    const entry *row = rows[next];
    const entry *last = rows[next - 1];
    if (row->name != last->name || row->family != last->family || row->instance != last->instance) {
        return false;
    }
    if (row->family >= 0) {
        return true;
    }
    if (row->kind != REPETITION) {
        return row->kind != MEAN || last->kind == REPETITION || (last->kind == MEDIAN && next == 1);
    }
    if (last->kind != REPETITION) {
        return false;
    }
    if (row->repetition >= 0) {
        return row->repetition > last->repetition;
    }
    return row->repetitions >= 0 ? (int64_t)next < row->repetitions
                                 : aggregates_follow && row == last + 1;
}

/* Numbers the benchmark that begins at `rows[0]`, chooses its samples, and returns its length. */
static size_t take_benchmark(entry *const *rows, size_t count, guint namesake,
                             bool aggregates_follow) {
    size_t length = 1;
    row_kind best = rows[0]->kind;
    for (; length < count && goes_on(rows, length, aggregates_follow); length++) {
        best = MIN(best, rows[length]->kind);
    }
    for (size_t i = 0; i < length; i++) {
        rows[i]->namesake = namesake;
        rows[i]->is_sample = rows[i]->kind == best && best != OTHER_AGGREGATE;
    }
    return length;
}

bool hr_gbench_names_settle(hr_gbench_names *names, const char *source, GError **error) {
    size_t count = names->entries->len;
    if (count == 0 || !hr_check_memory(count * ROW_BYTES, source, error)) {
        return count == 0;
    }
    entry *entries = (void *)names->entries->data;
    g_autofree entry **rows = g_new(entry *, count);
    g_autofree bool *aggregates_follow = g_new0(bool, count);
    for (size_t i = count; i-- > 0;) {
        rows[i] = &entries[i];
        read_suffix(names, rows[i]);
        aggregates_follow[i] = i + 1 < count && entries[i + 1].name == entries[i].name &&
                               (entries[i + 1].kind != REPETITION || aggregates_follow[i + 1]);
    }
    qsort(rows, count, sizeof(entry *), compare_entries);
    for (size_t i = 0; i < count;) {
        guint namesake =
            i > 0 && rows[i - 1]->name == rows[i]->name ? rows[i - 1]->namesake + 1 : 1;
        i += take_benchmark(rows + i, count - i, namesake, aggregates_follow[rows[i] - entries]);
    }
    return true;
}

char *hr_gbench_names_sample(const hr_gbench_names *names, size_t index, bool *aggregate) {
    const entry *row = &g_array_index(names->entries, entry, index);
    *aggregate = row->kind != REPETITION;
    if (!row->is_sample) {
        return NULL;
    }
    /* A benchmark may really be called "NAME #2". */
    GString *name = g_string_new(row->name);
    if (row->namesake > 1) {
        do {
            g_string_append_printf(name, " #%u", row->namesake);
        } while (g_hash_table_contains(names->all, name->str));
    }
    return g_string_free(name, FALSE);
}
