#include "formats/gbench.h"

#include "formats/gbench_names.h"
#include "formats/gbench_threads.h"
#include "support/file.h"
#include "support/units.h"

#include <math.h>
#include <string.h>
#include <time.h>

typedef struct {
    const char *source;
    hr_recording *recording;
    hr_gbench_names *names;
    hr_gbench_writer writer;
    const char *executable;
    GHashTable *gaps; /* the reasons for leaving figures out that have been noted */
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

/* Windows builds before 1.5.1 wrote the C locale's date, and the first versions one of their own.
 */
static bool parse_date(const char *text, int64_t *unix_seconds) {
    static const char *const old_forms[] = {"%m/%d/%y %T", "%Y/%m/%d-%T"};
    for (size_t i = 0; i < G_N_ELEMENTS(old_forms); i++) {
        struct tm parts = {0};
        const char *end = strptime(text, old_forms[i], &parts);
        if (end && !*end) {
            *unix_seconds = timegm(&parts);
            return true;
        }
    }
    return hr_parse_date(text, unix_seconds);
}

static void read_context(const reader *from, json_object *context) {
    hr_run *run = from->recording->run;
    char *topology = read_topology(context);
    if (topology) {
        g_free(run->machine.topology);
        run->machine.topology = topology;
    }
    const char *date = json_object_get_string(json_object_object_get(context, "date"));
    int64_t seconds = 0;
    if (date && parse_date(date, &seconds)) {
        hr_recording_date(from->recording, seconds);
    } else if (date) {
        g_ptr_array_add(from->recording->notes,
                        g_strdup_printf("%s: its date, \"%.40s\", was not understood; give --date",
                                        from->source, date));
    }
    json_object_object_foreach(context, key, value) {
        if (!json_object_is_type(value, json_type_array)) {
            hr_pairs_set(&run->facts, key, json_object_get_string(value));
        }
    }
}

static void read_counter(const reader *from, const char *name, double value, double rate_factor,
                         hr_sample *sample) {
    const hr_metric *ours = hr_metric_find(name);
    if (ours && from->writer.is_heaprig) {
        hr_sample_set(sample, ours, value);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(library_counters); i++) {
        if (g_str_equal(name, library_counters[i].name)) {
            hr_sample_set(
                sample,
                hr_metric_define(name, library_counters[i].unit, library_counters[i].better),
                value * (library_counters[i].is_rate ? rate_factor : 1));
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
    hr_gbench_factors factors = hr_gbench_row_factors(&from->writer, row);
    if (factors.gap && !g_hash_table_contains(from->gaps, factors.gap)) {
        g_hash_table_add(from->gaps, (char *)factors.gap);
        g_ptr_array_add(from->recording->notes,
                        g_strdup_printf("%s: left out, for %s and any like it, %s", from->source,
                                        name, factors.gap));
    }
    hr_sample *sample = hr_recorded_cell_add_sample(recorded);
    hr_sample_set(sample, HR_METRIC(time), time * factors.time);
    hr_sample_set(sample, HR_METRIC(cpu_time), cpu_time * factors.cpu_time);
    json_object_object_foreach(row, key, value) {
        if (isfinite(hr_json_to_number(value)) && !g_strv_contains(not_counters, key)) {
            read_counter(from, key, hr_json_to_number(value), factors.rate, sample);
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

static bool read_row(json_object *row, size_t index, void *data, GError **error) {
    const reader *from = data;
    bool aggregate = false;
    g_autofree char *benchmark = hr_gbench_names_sample(from->names, index, &aggregate);
    if (!benchmark) {
        return true;
    }
    hr_recorded_cell *recorded = hr_recording_cell(from->recording, benchmark, NULL);
    if (!hr_recorded_cell_claim(recorded, from->executable, error)) {
        g_prefix_error(error, "%s: ", from->source);
        return false;
    }
    recorded->threads = hr_gbench_row_threads(row);
    double iterations = hr_json_get_number(row, "iterations");
    if (!aggregate && iterations > 0 && iterations < 0x1p63) {
        recorded->cell->operations = (uint64_t)(iterations / recorded->threads);
    }
    return read_failure(row, recorded->cell) || read_sample(from, row, recorded, error);
}

/* What a row means depends on the other rows, and on a context that may come after them. */
static bool survey_row(json_object *row, size_t index, void *data, GError **error) {
    reader *from = data;
    if (!hr_gbench_row_name(row)) {
        return hr_bad_input(error, "%s: entry %zu of \"benchmarks\" has no \"name\"", from->source,
                            index + 1);
    }
    hr_gbench_names_add(from->names, row);
    hr_gbench_writer_observe(&from->writer, row);
    return true;
}

bool hr_gbench_read(const char *text, size_t length, const char *source, hr_recording *recording,
                    GError **error) {
    if (!hr_check_memory(length, source, error)) {
        return false;
    }
    g_autofree char *copy = g_malloc0(length + 1);
    memcpy(copy, text, length);
    static const char *const keys[] = {
        "\"real_time\":", "\"cpu_time\":", "\"time_unit\":", "\"iterations\":", "\"threads\":"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        rename_repeats(copy, keys[i]);
    }
    g_autoptr(hr_gbench_names) names = hr_gbench_names_new();
    g_autoptr(GHashTable) gaps = g_hash_table_new(NULL, NULL);
    reader from = {.source = source, .recording = recording, .names = names, .gaps = gaps};
    g_autoptr(json_object) document =
        hr_json_parse_each(copy, length, source, "benchmarks", survey_row, &from, error);
    if (!document) {
        return false;
    }
    if (!hr_json_get(document, "benchmarks", json_type_array)) {
        return hr_bad_input(error,
                            "%s: no \"benchmarks\" array; write the file with Google Benchmark's "
                            "--benchmark_out=FILE --benchmark_out_format=json",
                            source);
    }
    json_object *context = hr_json_get(document, "context", json_type_object);
    if (context) {
        read_context(&from, context);
    }
    from.executable = hr_json_get_text(context, "executable");
    hr_gbench_writer_settle(&from.writer, context, recording);
    if (!hr_gbench_names_settle(names, source, error)) {
        return false;
    }
    g_autoptr(json_object) again =
        hr_json_parse_each(copy, length, source, "benchmarks", read_row, &from, error);
    return again != NULL;
}
