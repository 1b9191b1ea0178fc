#include "formats/import.h"

#include "formats/gbench.h"
#include "formats/gbench_threads.h"
#include "formats/hyperfine.h"
#include "formats/jmh.h"
#include "model/identity.h"
#include "support/file.h"
#include "support/text.h"

#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE_BYTES = 128 << 20 };

static size_t count_results(const hr_recording *recording) {
    return HR_COUNT(hr_recorded_cell, recorded, recording->cells,
                    1 + recorded->samples->len + (recorded->cell->status != HR_CELL_OK));
}

static bool read_file(const char *path, hr_recording *recording, GChecksum *identity,
                      GError **error) {
    g_autoptr(GString) text = hr_read_text(path, LARGEST_FILE_BYTES, error);
    if (!text) {
        return false;
    }
    g_checksum_update(identity, (const guchar *)text->str, (gssize)text->len);
    const char *start = text->str + strspn(text->str, " \t\r\n");
    char opening = *start;
    if (opening == '\0') {
        return hr_bad_input(error, "%s: the file is empty; was its benchmark run?", path);
    }
    if (opening != '[' && opening != '{') {
        return hr_bad_input(
            error,
            "%s: not JSON: it starts with \"%.*s\"; write it with Google "
            "Benchmark's --benchmark_out=FILE, JMH's -rf json, or hyperfine's --export-json FILE",
            path, (int)MIN(strcspn(start, "\r\n"), 40), start);
    }
    g_autofree char *topology = g_strdup(recording->run->machine.topology);
    size_t before = count_results(recording);
    if (!(opening == '[' ? hr_jmh_read
          : hr_is_hyperfine(start)
              ? hr_hyperfine_read
              : hr_gbench_read)(text->str, text->len, path, recording, error)) {
        return false;
    }
    if (count_results(recording) == before) {
        return hr_bad_input(error, "%s: no benchmarks in it: its list is empty; leave the file out",
                            path);
    }
    if (topology && g_strcmp0(topology, recording->run->machine.topology) != 0) {
        return hr_bad_input(error,
                            "%s: from another machine than the files before it, so they cannot be "
                            "one run; import it separately",
                            path);
    }
    return true;
}

static char *file_stem(const char *path) {
    char *name = g_path_get_basename(path);
    if (g_str_has_suffix(name, ".json")) {
        *strrchr(name, '.') = '\0';
    }
    return name;
}

typedef enum { AS_GIVEN, BY_MODIFICATION, BY_OWN_DATES } order_rule;

/* What is the same for every run of one import. */
typedef struct {
    const hr_import_options *options;
    hr_pairs axes;
    order_rule rule;
    GHashTable *by_cell; /* a file's path, by machine and cell, with and without the run's date */
    GPtrArray *outcomes; /* sentences for the user, once all has gone well */
} importer;

/* The last date in the path, such as 2026-03-01, 20260301 or 2026-03-01T02-30-00. */
static bool date_in_path(const char *path, int64_t *unix_seconds) {
    const GRegex *pattern = hr_regex("^.*(?<![0-9a-f])(20\\d\\d)([-_.]?)(\\d\\d)\\2(\\d\\d)"
                                     "(?:[-T_ ](\\d\\d)([-:.]?)(\\d\\d)\\6(\\d\\d))?(?![0-9a-f])",
                                     G_REGEX_RAW);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, path, 0, &match)) {
        return false;
    }
    bool timed = g_match_info_get_match_count(match) > 5;
    g_autofree char *date = g_match_info_expand_references(
        match, timed ? "\\1-\\3-\\4T\\5:\\7:\\8" : "\\1-\\3-\\4", NULL);
    return hr_parse_date(date, unix_seconds);
}

/* Dates the run that was read from `paths`: by the rule, by their contents, or by their names. */
static void date_run(order_rule rule, hr_recording *recording, const char *const *paths,
                     size_t count) {
    if (rule == BY_OWN_DATES && recording->run->started_unix != 0) {
        return;
    }
    recording->run->started_unix = 0;
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        int64_t seconds = 0;
        if (rule == BY_MODIFICATION && stat(paths[i], &status) == 0) {
            hr_recording_date(recording, status.st_mtime);
        } else if (rule == BY_OWN_DATES && date_in_path(paths[i], &seconds)) {
            hr_recording_date(recording, seconds);
        }
    }
}

/* Fails if the run shares a cell with one admitted earlier, and their dates leave the order open.
 */
static bool admit_run(const importer *with, const hr_recording *recording, const char *path,
                      GError **error) {
    int64_t date = recording->run->started_unix; /* 0 if it has none */
    g_autofree char *machine = hr_machine_text(&recording->run->machine);
    for (guint i = 0; with->rule != AS_GIVEN && i < recording->cells->len; i++) {
        const hr_recorded_cell *recorded = recording->cells->pdata[i];
        g_autofree char *cell_key = hr_cell_key(recorded->cell, NULL);
        g_autofree char *conditions = hr_conditions_key(recorded->cell);
        g_autofree char *key = g_strjoin("\n", machine, cell_key, conditions, NULL);
        g_autofree char *dated = g_strdup_printf("%" G_GINT64_FORMAT " %s", date, key);
        g_autofree char *undated = g_strconcat("0 ", key, NULL);
        const char *twin = date ? g_hash_table_lookup(with->by_cell, dated) : NULL;
        const char *other = twin ?: g_hash_table_lookup(with->by_cell, date ? undated : key);
        if (other) {
            return hr_bad_input(
                error,
                "%s and %s share a benchmark, but %s, so their order is unknown; list the "
                "files oldest first and add --order given (`ls -v` sorts by number), or "
                "put dates such as 2026-03-01 in their names, or import each with --date",
                other, path,
                twin ? "have the same date" : "do not both have a date that can be read");
        }
        g_hash_table_insert(with->by_cell, g_steal_pointer(&dated), (char *)path);
        g_hash_table_insert(with->by_cell, g_steal_pointer(&key), (char *)path);
    }
    return true;
}

static hr_recording *read_run(const importer *with, const char *const *given_paths, size_t count,
                              GError **error) {
    const hr_import_options *options = with->options;
    /* The same files are the same run in any order. */
    g_autofree const char **paths = g_memdup2(given_paths, count * sizeof *paths);
    qsort(paths, count, sizeof *paths, hr_compare_texts);
    g_autoptr(hr_recording) recording = hr_recording_new();
    recording->axes = &with->axes;
    recording->library_version = options->library_version;
    recording->exit_statuses = options->exit_statuses;
    g_autoptr(GChecksum) identity = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < count; i++) {
        if (!read_file(paths[i], recording, identity, error)) {
            return NULL;
        }
    }
    hr_run *run = recording->run;
    if (!options->date) {
        date_run(with->rule, recording, paths, count);
    } else if (!hr_parse_date(options->date, &run->started_unix)) {
        hr_bad_input(error, "--date: cannot read \"%s\"; write 2026-03-01 or 2026-03-01T02:00:00Z",
                     options->date);
        return NULL;
    }
    run->name = file_stem(paths[0]);
    run->label = g_strdup(options->label || options->commit ? options->label : run->name);
    run->commit = g_strdup(options->commit);
    run->machine.cpu_model = g_strdup(options->machine);
    const char *given[] = {run->label, options->commit, options->date, options->machine};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++) {
        const char *text = given[i] ? given[i] : "";
        g_checksum_update(identity, (const guchar *)text, (gssize)strlen(text) + 1);
    }
    g_autofree char *axes = hr_pairs_text(&with->axes);
    g_autofree char *reading =
        g_strconcat(axes, options->library_version ?: "", options->exit_statuses, NULL);
    g_checksum_update(identity, (const guchar *)reading, -1);
    run->uid = g_strdup(g_checksum_get_string(identity));
    return g_steal_pointer(&recording);
}

static bool add_run(const importer *with, hr_store *store, hr_recording *recording,
                    const char *path, GError **error) {
    hr_run *run = recording->run;
    bool dated = run->started_unix != 0;
    bool known = false;
    if (!hr_store_has_run(store, run->uid, &known, error)) {
        return false;
    }
    if (known) {
        g_ptr_array_add(with->outcomes, g_strdup_printf("%s is in the store already", run->name));
        return true;
    }
    if (!admit_run(with, recording, path, error) ||
        !hr_store_add_recording(store, recording, error)) {
        return false;
    }
    for (guint i = 0; i < recording->notes->len; i++) {
        g_ptr_array_add(with->outcomes, g_strdup(recording->notes->pdata[i]));
    }
    g_autofree char *title = hr_run_title(run);
    g_autofree char *date = hr_run_date(run);
    guint count = recording->cells->len;
    g_ptr_array_add(with->outcomes,
                    g_strdup_printf("imported %s@%s: %u benchmark%s, dated %s",
                                    hr_store_directory(store), title, count, count == 1 ? "" : "s",
                                    dated ? date : "now; --date gives it another"));
    return true;
}

static bool add_runs(const importer *with, const char *const *paths, const char *directory,
                     GError **error) {
    const hr_import_options *options = with->options;
    size_t count = g_strv_length((char **)paths);
    size_t files_in_run = options->label || options->commit || options->date ? count : 1;
    /* One run is in memory at a time. The first is read before a store is made for it. */
    g_autoptr(hr_recording) recording = read_run(with, paths, files_in_run, error);
    g_autoptr(hr_store) store = recording ? hr_store_open(directory, HR_STORE_CREATE, error) : NULL;
    if (!store || !hr_store_begin(store, error)) {
        return false;
    }
    bool added = add_run(with, store, recording, paths[0], error);
    for (size_t next = files_in_run; added && next < count; next++) {
        g_clear_pointer(&recording, hr_recording_free);
        recording = read_run(with, paths + next, 1, error);
        added = recording && add_run(with, store, recording, paths[next], error);
    }
    return hr_store_end(store, added, error);
}

static bool read_axes(char *const *settings, hr_pairs *axes, GError **error) {
    for (; settings && *settings; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        if (g_strv_length(parts) < 2 || !*parts[0] || !*parts[1]) {
            return hr_bad_input(error, "--axis: cannot read \"%s\"; write NAME=VALUE", *settings);
        }
        hr_pairs_set(axes, parts[0], parts[1]);
    }
    return true;
}

bool hr_import(const char *const *paths, const hr_import_options *options, const char *directory,
               GError **error) {
    if (options->library_version && !hr_gbench_is_version(options->library_version)) {
        return hr_bad_input(error, "--library-version: cannot read \"%s\"; write one like 1.9.4",
                            options->library_version);
    }
    if (options->exit_statuses &&
        !hr_matches("\\A\\d{1,3}(, *\\d{1,3})*\\z", options->exit_statuses, G_REGEX_RAW)) {
        return hr_bad_input(error, "--exit-statuses: cannot read \"%s\"; write a list like 0,1",
                            options->exit_statuses);
    }
    static const char *const rules[] = {[AS_GIVEN] = "given", [BY_MODIFICATION] = "modified", NULL};
    int rule = options->order ? hr_choose("--order: unknown order", options->order, rules, error)
                              : BY_OWN_DATES;
    if (rule < 0) {
        return false;
    }
    g_auto(hr_pairs) axes = {0};
    g_autoptr(GHashTable) by_cell = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) outcomes = g_ptr_array_new_with_free_func(g_free);
    if (!read_axes(options->axes, &axes, error) ||
        !add_runs(&(importer){options, axes, (order_rule)rule, by_cell, outcomes}, paths, directory,
                  error)) {
        return false;
    }
    for (guint i = 0; i < outcomes->len; i++) {
        hr_note("%s", (const char *)outcomes->pdata[i]);
    }
    return true;
}
