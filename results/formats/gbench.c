#include "formats/gbench.h"

#include "support/units.h"

#include <math.h>
#include <string.h>

/* Where the meaning of threaded results changed. */
enum { WALL_TIME_FROM = 10900, WHOLE_RATES_FROM = 10905 };

typedef struct {
    const char *source;
    hr_recording *recording;
    int version;          /* 10905 for 1.9.5; 0 if it is too old to say */
    bool from_heaprig;    /* then counters with the names of our metrics are our metrics */
    GHashTable *names;    /* of all rows */
    GHashTable *repeated; /* the benchmarks that have rows which are not aggregates */
} reader;

// clang-format off
static const char *const not_counters[] = {
    "family_index", "per_family_instance_index", "repetitions", "repetition_index", "threads",
    "iterations", "real_time", "cpu_time", NULL};

static const struct {
    const char *name;
    const char *unit;
    hr_bench_better better;
    bool is_rate;
} library_counters[] = {
    {"items_per_second", "items/s", HR_BENCH_HIGHER_IS_BETTER, true},
    {"bytes_per_second", HR_UNIT_BYTES_PER_SECOND, HR_BENCH_HIGHER_IS_BETTER, true},
    {"allocs_per_iter", HR_UNIT_COUNT, HR_BENCH_LOWER_IS_BETTER, false},
    {"max_bytes_used", HR_UNIT_BYTES, HR_BENCH_LOWER_IS_BETTER, false},
    {"total_allocated_bytes", HR_UNIT_BYTES, HR_BENCH_NEITHER_IS_BETTER, false},
    {"net_heap_growth", HR_UNIT_BYTES, HR_BENCH_NEITHER_IS_BETTER, false},
};
// clang-format on

/* A user's counter may repeat one of the library's keys, and the parser would keep the counter.
 * It always comes second, so give the second a capital letter. */
static void rename_repeats(char *text, const char *quoted_key) {
    char *earlier = strstr(text, quoted_key);
    for (char *at; earlier && (at = strstr(earlier + 1, quoted_key)); earlier = at) {
        if (!memchr(earlier, '}', (size_t)(at - earlier))) {
            at[1] = g_ascii_toupper(at[1]);
        }
    }
}

static int read_version(json_object *context) {
    const char *text = hr_json_get_text(context, "library_version");
    g_auto(GStrv) parts = g_strsplit(text ? text + (*text == 'v') : "", ".", 3);
    int version = 0;
    for (guint i = 0; g_strv_length(parts) == 3 && i < 3; i++) {
        version = version * 100 + (int)MIN(g_ascii_strtoull(parts[i], NULL, 10), 99);
    }
    /* A library built outside its repository calls itself v0.0.0. This key came in 1.9. */
    return version == 0 && json_object_object_get(context, "aslr_enabled") ? WALL_TIME_FROM
                                                                           : version;
}

/* The file names no processor, and its clock rate changes from run to run. Its caches do not. */
static char *read_topology(json_object *context) {
    double cpus = hr_json_get_number(context, "num_cpus");
    if (isnan(cpus)) {
        return NULL;
    }
    GString *topology = g_string_new(NULL);
    g_string_printf(topology, "%.0f CPUs", cpus);
    json_object *caches = hr_json_get(context, "caches", json_type_array);
    for (size_t i = 0; i < hr_json_length(caches); i++) {
        double bytes = hr_json_get_number(json_object_array_get_idx(caches, i), "size");
        g_autofree char *size = hr_format_quantity(bytes, HR_UNIT_BYTES);
        g_string_append_printf(topology, "%s%s", i == 0 ? ", caches " : " + ", size);
    }
    return g_string_free(topology, FALSE);
}

static void read_context(json_object *context, hr_run *run) {
    g_free(run->machine.topology);
    run->machine.topology = read_topology(context);
    const char *date = hr_json_get_text(context, "date");
    if (date) {
        hr_parse_date(date, &run->started_unix);
    }
    json_object_object_foreach(context, key, value) {
        if (!json_object_is_type(value, json_type_array)) {
            hr_pairs_set(&run->facts, key, json_object_get_string(value));
        }
    }
}

static bool has_row(const reader *from, const char *benchmark, const char *aggregate) {
    g_autofree char *name = g_strconcat(benchmark, "_", aggregate, NULL);
    return g_hash_table_contains(from->names, name);
}

static const char *row_name(json_object *row) {
    const char *name = hr_json_get_text(row, "name");
    return name ? name : hr_json_get_text(row, "run_name");
}

/* Returns the row's benchmark, and sets `aggregate` to "mean" or the like, or to NULL. */
static char *identify(const reader *from, json_object *row, const char **aggregate) {
    const char *name = row_name(row);
    const char *run_name = hr_json_get_text(row, "run_name");
    *aggregate = hr_json_get_text(row, "aggregate_name");
    const char *suffix = strrchr(name, '_');
    if (run_name || !suffix) {
        return g_strdup(run_name ? run_name : name);
    }
    /* Before 2019 only a suffix marked an aggregate. */
    static const char *const statistics[] = {"mean", "median", "stddev", "cv", NULL};
    g_autofree char *stem = g_strndup(name, (size_t)(suffix - name));
    if ((g_strv_contains(statistics, suffix + 1) && has_row(from, stem, "stddev")) ||
        json_object_object_get(row, "big_o") || json_object_object_get(row, "rms")) {
        *aggregate = suffix + 1;
        return g_steal_pointer(&stem);
    }
    return g_strdup(name);
}

static bool is_sample(const reader *from, const char *benchmark, const char *aggregate) {
    if (!aggregate || g_hash_table_contains(from->repeated, benchmark)) {
        return !aggregate;
    }
    return g_str_equal(aggregate, has_row(from, benchmark, "median") ? "median" : "mean");
}

static int count_threads(json_object *row, const char *benchmark) {
    double threads = hr_json_get_number(row, "threads");
    const char *in_name = g_strrstr(benchmark, "/threads:");
    if (isnan(threads) && in_name) {
        threads = g_ascii_strtod(in_name + strlen("/threads:"), NULL);
    }
    return threads >= 1 && threads < INT_MAX ? (int)threads : 1;
}

/* What turns a rate into that of all threads. The library divided by time summed over threads:
 * always for CPU time until 1.9.5, and for wall time too from 1.9.0. */
static int rate_factor(const reader *from, const hr_recorded_cell *recorded) {
    const char *name = recorded->cell->benchmark;
    bool by_wall_time = strstr(name, "/real_time") || strstr(name, "/manual_time");
    bool whole =
        from->version >= WHOLE_RATES_FROM || (by_wall_time && from->version < WALL_TIME_FROM);
    return whole ? 1 : recorded->threads;
}

static void read_counter(const reader *from, const hr_recorded_cell *recorded, const char *name,
                         double value, hr_sample *sample) {
    const hr_metric *ours = hr_metric_find(name);
    if (ours && from->from_heaprig) {
        hr_sample_set(sample, ours, value);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(library_counters); i++) {
        if (g_str_equal(name, library_counters[i].name)) {
            hr_sample_set(
                sample,
                hr_metric_define(name, library_counters[i].unit, library_counters[i].better),
                value * (library_counters[i].is_rate ? rate_factor(from, recorded) : 1));
            return;
        }
    }
    g_autofree char *distinct = g_strconcat(ours ? "counter_" : "", name, NULL);
    hr_sample_set(sample, hr_metric_define(distinct, "", HR_BENCH_NEITHER_IS_BETTER), value);
}

static bool read_sample(const reader *from, json_object *row, hr_recorded_cell *recorded,
                        GError **error) {
    const char *name = recorded->cell->benchmark;
    const char *unit = hr_json_get_text(row, "time_unit");
    double ns = hr_ns_in_unit(unit ? unit : "ns");
    if (isnan(ns)) {
        return hr_bad_input(error, "%s: %s: unknown time_unit \"%s\"; expected ns, us, ms or s",
                            from->source, name, unit);
    }
    double time = hr_json_get_number(row, "real_time") * ns;
    double cpu_time = hr_json_get_number(row, "cpu_time") * ns;
    if (!isfinite(time) || time < 0 || cpu_time < 0 ||
        hr_json_get(row, "cpu_time", json_type_string)) {
        return hr_bad_input(error, "%s: %s: real_time and cpu_time must be numbers, 0 or more",
                            from->source, name);
    }
    hr_sample *sample = hr_recorded_cell_add_sample(recorded);
    hr_sample_set(sample, HR_METRIC(time),
                  time * (from->version < WALL_TIME_FROM ? recorded->threads : 1));
    hr_sample_set(sample, HR_METRIC(cpu_time), cpu_time);
    json_object_object_foreach(row, key, value) {
        if (isfinite(hr_json_to_number(value)) && !g_strv_contains(not_counters, key)) {
            read_counter(from, recorded, key, hr_json_to_number(value), sample);
        }
    }
    return true;
}

static bool read_failure(json_object *row, hr_cell *cell) {
    bool failed = json_object_get_boolean(hr_json_get(row, "error_occurred", json_type_boolean));
    if (!failed && !json_object_get_boolean(hr_json_get(row, "skipped", json_type_boolean))) {
        return false;
    }
    cell->status = failed ? HR_CELL_FAILED : HR_CELL_SKIPPED;
    g_free(cell->message);
    cell->message = g_strdup(hr_json_get_text(row, failed ? "error_message" : "skip_message"));
    return true;
}

static bool read_row(const reader *from, json_object *row, GError **error) {
    const char *aggregate = NULL;
    g_autofree char *benchmark = identify(from, row, &aggregate);
    if (!is_sample(from, benchmark, aggregate)) {
        return true;
    }
    hr_recorded_cell *recorded = hr_recording_cell(from->recording, benchmark, NULL);
    recorded->threads = count_threads(row, benchmark);
    double iterations = hr_json_get_number(row, "iterations");
    if (!aggregate && iterations > 0 && iterations < 0x1p63) {
        recorded->cell->operations = (uint64_t)(iterations / recorded->threads);
    }
    return read_failure(row, recorded->cell) || read_sample(from, row, recorded, error);
}

static bool read_rows(const reader *from, json_object *rows, GError **error) {
    size_t count = json_object_array_length(rows);
    for (size_t i = 0; i < count; i++) {
        const char *name = row_name(json_object_array_get_idx(rows, i));
        if (!name) {
            return hr_bad_input(error, "%s: entry %zu of \"benchmarks\" has no \"name\"",
                                from->source, i + 1);
        }
        g_hash_table_add(from->names, (char *)name);
    }
    for (size_t i = 0; i < count; i++) {
        const char *aggregate = NULL;
        g_autofree char *benchmark = identify(from, json_object_array_get_idx(rows, i), &aggregate);
        if (!aggregate) {
            g_hash_table_add(from->repeated, g_steal_pointer(&benchmark));
        }
    }
    bool read = true;
    for (size_t i = 0; read && i < count; i++) {
        read = read_row(from, json_object_array_get_idx(rows, i), error);
    }
    return read;
}

bool hr_gbench_read(const char *text, size_t length, const char *source, hr_recording *recording,
                    GError **error) {
    g_autoptr(GString) copy = g_string_new_len(text, (gssize)length);
    static const char *const keys[] = {
        "\"real_time\":", "\"cpu_time\":", "\"time_unit\":", "\"iterations\":", "\"threads\":"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        rename_repeats(copy->str, keys[i]);
    }
    g_autoptr(json_object) document = hr_json_parse(copy->str, copy->len, source, error);
    if (!document) {
        return false;
    }
    json_object *rows = hr_json_get(document, "benchmarks", json_type_array);
    if (!rows) {
        return hr_bad_input(error,
                            "%s: no \"benchmarks\" array; write the file with Google Benchmark's "
                            "--benchmark_out=FILE --benchmark_out_format=json",
                            source);
    }
    json_object *context = hr_json_get(document, "context", json_type_object);
    if (context) {
        read_context(context, recording->run);
    }
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) repeated = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    reader from = {
        source, recording, read_version(context), hr_json_get_text(context, "heaprig_run") != NULL,
        names,  repeated};
    return read_rows(&from, rows, error);
}
