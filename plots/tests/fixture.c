#include "fixture.h"
#include "support/text.h"

#include "report/report.h"

#include <glib/gstdio.h>
#include <stdlib.h>

enum { OPERATIONS = 1000, PAUSES = 1000, TIMELINE_ROWS = 50, DAY_SECONDS = 86400 };

static char *folder;
static hr_store *store;
static hr_run *run;
static int64_t runs;
static int64_t cells;
static GPtrArray *kept;

static void clean_up(void) {
    g_clear_pointer(&run, hr_run_free);
    g_clear_pointer(&store, hr_store_close);
    g_autofree char *quoted = g_shell_quote(folder);
    g_autofree char *command = g_strconcat("rm -rf ", quoted, NULL);
    g_spawn_command_line_sync(command, NULL, NULL, NULL, NULL);
}

hr_run *hr_fixture_start_run(void) {
    if (!folder) {
        folder = g_dir_make_tmp("heaprig 보고서 XXXXXX", NULL);
        kept = g_ptr_array_new();
        ck_assert_int_eq(g_chdir(folder), 0);
        store = hr_store_open(folder, HR_STORE_CREATE, NULL);
        ck_assert_ptr_nonnull(store);
        ck_assert_int_eq(atexit(clean_up), 0);
    }
    hr_fixture_finish_run();
    run = hr_run_new(HR_RUN_MEASURED);
    run->name = g_strdup("trial");
    run->started_unix = 1700000000 + DAY_SECONDS * runs++;
    run->machine = (hr_machine){g_strdup("Imaginary 9000"), g_strdup("4 cores"), 1ULL << 33};
    cells = 0;
    return run;
}

static hr_pairs parse_pairs(const char *text) {
    hr_pairs pairs = {0};
    g_auto(GStrv) parts = g_strsplit(text, ";", -1);
    for (char **part = parts; *part; part++) {
        g_auto(GStrv) sides = g_strsplit(*part, "=", 2);
        hr_pairs_set(&pairs, sides[0], sides[1]);
    }
    return pairs;
}

static double number_of(const hr_pairs *pairs, const char *name, double fallback) {
    const char *text = hr_pairs_get(pairs, name);
    return text ? g_ascii_strtod(text, NULL) : fallback;
}

static void add_pauses(hr_sample *sample, double shortest) {
    hr_events *events = hr_sample_events(sample, "pause");
    hr_events_add(events, shortest, PAUSES - 20);
    hr_events_add(events, 3 * shortest, 19);
    hr_events_add(events, 10 * shortest, 1);
    g_autoptr(GString) text = g_string_new(
        "{\"columns\": [\"time_ns\", \"rss\", \"heap\", \"throttled_ns\"], \"rows\": [");
    for (int i = 0; i < TIMELINE_ROWS; i++) {
        g_string_append_printf(text, "%s[%de7, %de6, %de6, %de7]", i ? "," : "", i, 20 + i, i % 10,
                               i / 10);
    }
    g_string_append_printf(text, "], \"pauses\": [{\"start_ns\": 1e8, \"duration_ns\": %.0f}]}",
                           shortest);
    sample->timeline = json_tokener_parse(text->str);
}

static void add_sample(hr_cell *cell, const hr_pairs *figures, int round, int count) {
    g_autoptr(hr_sample) sample = hr_sample_new(round);
    double factor = 1 + number_of(figures, "spread", 0.01) * (2 * round + 1 - count) / count;
    for (size_t i = 0; i < figures->count; i++) {
        const char *name = figures->items[i].name;
        const hr_metric *metric = hr_metric_find(name);
        double value = number_of(figures, name, 0) * factor;
        if (g_str_equal(name, "pause")) {
            add_pauses(sample, value);
        } else if (g_str_equal(name, "stops")) {
            hr_events_add(hr_sample_events(sample, "ttsp"), 1000, (uint64_t)value);
        } else if (!g_str_equal(name, "spread") && !g_str_equal(name, "samples")) {
            hr_sample_set(sample,
                          metric ? metric
                                 : hr_metric_define(name, "count", HR_BENCH_HIGHER_IS_BETTER),
                          value);
        }
    }
    hr_pairs_set(&sample->effective, "affinity", "0-3");
    ck_assert(hr_store_add_sample(store, cell, sample, NULL));
}

/* As a suite would, with the type that each label looks like. */
static const hr_description *describe(const hr_pairs *given, const hr_pairs *defaults) {
    g_autoptr(GArray) axes = g_array_new(FALSE, FALSE, sizeof(hr_axis));
    for (size_t i = 0; i < given->count + defaults->count; i++) {
        const hr_pair *each =
            i < given->count ? &given->items[i] : &defaults->items[i - given->count];
        hr_axis axis = hr_axis_guess(each->name, &(GPtrArray){(void *[]){each->value}, 1});
        axis.default_value = i < given->count ? NULL : each->value;
        g_array_append_val(axes, axis);
    }
    const char *strategy = hr_pairs_get(given, HR_STRATEGY_AXIS);
    return hr_description_intern(
        &(hr_description){.strategy = strategy ? hr_strategy_named(strategy) : (hr_strategy){0},
                          .axes = (const void *)axes->data,
                          .axis_count = axes->len});
}

void hr_fixture_add_cell(const char *benchmark, const char *axes, const char *figures, ...) {
    if (!run) {
        hr_fixture_start_run();
    }
    if (cells == 0) {
        ck_assert(hr_store_begin(store, NULL) && hr_store_add_run(store, run, NULL, NULL));
    }
    va_list arguments;
    va_start(arguments, figures);
    g_autofree char *text = g_strdup_vprintf(figures, arguments);
    va_end(arguments);
    g_auto(hr_pairs) values = parse_pairs(text);
    g_autoptr(hr_cell) cell = hr_cell_new(benchmark);
    g_auto(GStrv) parts = g_strsplit(axes, ";default:", 2);
    cell->axes = parse_pairs(parts[0] ? parts[0] : "");
    g_auto(hr_pairs) defaults = parse_pairs(parts[0] && parts[1] ? parts[1] : "");
    cell->description = describe(&cell->axes, &defaults);
    cell->position = cells++;
    cell->operations = OPERATIONS;
    const char *status = hr_pairs_get(&values, "status");
    cell->status = (hr_cell_status)hr_choose("status", status, hr_cell_status_names, NULL);
    ck_assert(hr_store_add_cell(store, run, cell, NULL));
    int count = status ? 0 : (int)number_of(&values, "samples", 10);
    for (int round = 0; round < count; round++) {
        add_sample(cell, &values, round, count);
    }
}

void hr_fixture_finish_run(void) {
    if (run) {
        ck_assert(hr_store_end(store, hr_store_finish_run(store, run, NULL), NULL));
        g_clear_pointer(&run, hr_run_free);
    }
}

const char *hr_fixture_read(const char *path) {
    char *text = NULL;
    ck_assert_msg(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    g_ptr_array_add(kept, text);
    return text;
}

const char *hr_fixture_report(void) {
    hr_fixture_finish_run();
    g_autoptr(GError) error = NULL;
    g_autofree char *page = hr_report_write(folder, &error);
    ck_assert_msg(page, "%.3000s", error ? error->message : "");
    return hr_fixture_read("report/index.md");
}

int hr_fixture_shell(const char *command) {
    char *arguments[] = {"/bin/sh", "-c", (char *)command, NULL};
    int status = -1;
    ck_assert(g_spawn_sync(NULL, arguments, NULL, 0, NULL, NULL, NULL, NULL, &status, NULL));
    return status;
}

static void collect_text(GMarkupParseContext *context G_GNUC_UNUSED, const char *text, gsize length,
                         void *out, GError **error G_GNUC_UNUSED) {
    g_autofree char *line = g_strstrip(g_strndup(text, length));
    g_string_append_printf(out, "%s%s", line, *line ? "\n" : "");
}

const char *hr_fixture_xml_text(const char *path) {
    GString *text = g_string_new(NULL);
    const GMarkupParser parser = {.text = collect_text};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, text, NULL);
    g_autoptr(GError) error = NULL;
    bool parsed = g_markup_parse_context_parse(context, hr_fixture_read(path), -1, &error) &&
                  g_markup_parse_context_end_parse(context, &error);
    ck_assert_msg(parsed, "%s: %s", path, error ? error->message : "");
    g_ptr_array_add(kept, g_string_free(text, FALSE));
    return kept->pdata[kept->len - 1];
}
