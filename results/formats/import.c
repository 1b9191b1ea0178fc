#include "formats/import.h"

#include "formats/gbench.h"
#include "formats/gbench_threads.h"
#include "formats/jmh.h"
#include "formats/run_order.h"
#include "support/file.h"

#include <string.h>

enum { LARGEST_FILE_BYTES = 128 << 20 };

static size_t count_results(const hr_recording *recording) {
    size_t count = recording->cells->len;
    for (guint i = 0; i < recording->cells->len; i++) {
        const hr_recorded_cell *recorded = recording->cells->pdata[i];
        count += recorded->samples->len + (recorded->cell->status != HR_CELL_OK);
    }
    return count;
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
        return hr_bad_input(error,
                            "%s: not JSON: it starts with \"%.*s\"; write it with Google "
                            "Benchmark's --benchmark_out=FILE, or JMH's -rf json",
                            path, (int)MIN(strcspn(start, "\r\n"), 40), start);
    }
    g_autofree char *topology = g_strdup(recording->run->machine.topology);
    size_t before = count_results(recording);
    if (!(opening == '[' ? hr_jmh_read : hr_gbench_read)(text->str, text->len, path, recording,
                                                         error)) {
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

/* What is the same for every run of one import. */
typedef struct {
    const hr_import_options *options;
    hr_pairs axes;
    hr_run_order *order;
    GPtrArray *outcomes; /* sentences for the user, once all has gone well */
} importer;

static int compare_paths(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static hr_recording *read_run(const importer *with, const char *const *given_paths, size_t count,
                              GError **error) {
    const hr_import_options *options = with->options;
    /* The same files are the same run in any order. */
    g_autofree const char **paths = g_memdup2(given_paths, count * sizeof *paths);
    qsort(paths, count, sizeof *paths, compare_paths);
    g_autoptr(hr_recording) recording = hr_recording_new();
    recording->axes = &with->axes;
    recording->library_version = options->library_version;
    g_autoptr(GChecksum) identity = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; i < count; i++) {
        if (!read_file(paths[i], recording, identity, error)) {
            return NULL;
        }
    }
    hr_run *run = recording->run;
    if (!options->date) {
        hr_run_order_date(with->order, recording, paths, count);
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
    g_autofree char *reading = g_strconcat(axes, options->library_version, NULL);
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
    if (!hr_run_order_admit(with->order, recording, path, error) ||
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
    g_auto(hr_pairs) axes = {0};
    g_autoptr(hr_run_order) order = hr_run_order_new(options->order, error);
    g_autoptr(GPtrArray) outcomes = g_ptr_array_new_with_free_func(g_free);
    if (!order || !read_axes(options->axes, &axes, error) ||
        !add_runs(&(importer){options, axes, order, outcomes}, paths, directory, error)) {
        return false;
    }
    for (guint i = 0; i < outcomes->len; i++) {
        hr_note("%s", (const char *)outcomes->pdata[i]);
    }
    return true;
}
