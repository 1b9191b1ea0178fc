#include "formats/jmh.h"

#include "support/file.h"
#include "support/text.h"
#include "support/units.h"

#include <math.h>
#include <string.h>

#define MIDDLE_DOT "\xc2\xb7"

/* More than a sample takes. */
enum { SAMPLE_BYTES = 1024 };

/* A JMH unit in our terms: a score times `factor` is in `unit`. */
typedef struct {
    const char *unit;
    double factor;
    hr_bench_better better;
} conversion;

static conversion convert(const char *unit) {
    if (g_str_has_prefix(unit, "ops/") && !isnan(hr_ns_in_unit(unit + strlen("ops/")))) {
        double seconds = hr_ns_in_unit(unit + strlen("ops/")) / 1e9;
        return (conversion){HR_UNIT_OPERATIONS_PER_SECOND, 1 / seconds, HR_BENCH_HIGHER_IS_BETTER};
    }
    bool per_operation = g_str_has_suffix(unit, "/op");
    g_autofree char *stem = g_strndup(unit, strlen(unit) - (per_operation ? strlen("/op") : 0));
    if (!isnan(hr_ns_in_unit(stem))) {
        return (conversion){HR_UNIT_NS, hr_ns_in_unit(stem),
                            per_operation ? HR_BENCH_LOWER_IS_BETTER : HR_BENCH_NEITHER_IS_BETTER};
    }
    if (g_str_equal(unit, "B/op")) {
        return (conversion){HR_UNIT_BYTES, 1, HR_BENCH_NEITHER_IS_BETTER};
    }
    if (g_str_equal(unit, "MB/sec")) {
        return (conversion){HR_UNIT_BYTES_PER_SECOND, 1 << 20, HR_BENCH_NEITHER_IS_BETTER};
    }
    return (conversion){g_str_equal(unit, "counts") ? HR_UNIT_COUNT : unit, 1,
                        HR_BENCH_NEITHER_IS_BETTER};
}

static double number_at(json_object *array, size_t index) {
    return index < hr_json_length(array)
               ? hr_json_to_number(json_object_array_get_idx(array, index))
               : NAN;
}

/* Keeps an iteration's [value, count] pairs as events, and returns their mean. */
static double read_histogram(json_object *pairs, double factor, hr_events *events) {
    g_autofree hr_bucket *buckets = g_new(hr_bucket, hr_json_length(pairs));
    size_t used = 0;
    double sum = 0;
    for (size_t i = 0; i < hr_json_length(pairs); i++) {
        double value = number_at(json_object_array_get_idx(pairs, i), 0) * factor;
        double count = number_at(json_object_array_get_idx(pairs, i), 1);
        if (isfinite(value) && count >= 1 && count < 0x1p40) {
            buckets[used++] = (hr_bucket){value, (uint64_t)count};
            sum += value * floor(count);
        }
    }
    hr_events_add_buckets(events, buckets, used);
    return sum / (double)events->total;
}

static hr_sample *sample_at(hr_recorded_cell *recorded, guint index) {
    return index < recorded->samples->len ? recorded->samples->pdata[index]
                                          : hr_recorded_cell_add_sample(recorded);
}

/* Sets `metric` in the samples from `next` on: one for each iteration of each fork. */
static void read_iterations(json_object *result, const hr_metric *metric, double factor,
                            hr_recorded_cell *recorded, guint next) {
    json_object *histograms = hr_json_get(result, "rawDataHistogram", json_type_array);
    json_object *forks =
        hr_json_length(histograms) ? histograms : json_object_object_get(result, "rawData");
    guint first = next;
    for (size_t f = 0; f < hr_json_length(forks); f++) {
        json_object *fork = json_object_array_get_idx(forks, f);
        for (size_t i = 0; i < hr_json_length(fork); i++) {
            hr_sample *sample = sample_at(recorded, next++);
            double value = number_at(fork, i) * factor;
            if (forks == histograms) {
                g_auto(hr_events) events = {0};
                value = read_histogram(json_object_array_get_idx(fork, i), factor, &events);
                if (metric == HR_METRIC(time)) {
                    hr_events_pool(hr_sample_events(sample, "request"), &events);
                }
            }
            hr_sample_set(sample, metric, value);
        }
    }
    if (next == first) {
        hr_sample_set(sample_at(recorded, next), metric,
                      hr_json_get_number(result, "score") * factor);
    }
}

/* Such as "p0.99", on its own or after the method's name. */
static const char percentile[] = "(^|" MIDDLE_DOT "|:)p[01]\\.[0-9]+$";

static void read_secondary(const char *name, json_object *result, hr_recorded_cell *recorded,
                           guint first) {
    const char *unit = hr_json_get_text(result, "scoreUnit");
    /* Percentiles of single iterations cannot be pooled; the histograms give the true ones. */
    if (!unit || hr_matches(percentile, name, G_REGEX_RAW)) {
        return;
    }
    name += g_str_has_prefix(name, MIDDLE_DOT) ? strlen(MIDDLE_DOT) : 0;
    conversion to = convert(unit);
    g_autofree char *distinct = g_strconcat(hr_metric_find(name) ? "counter_" : "", name, NULL);
    const hr_metric *metric = g_str_equal(name, "gc.alloc.rate.norm")
                                  ? HR_METRIC(allocated)
                                  : hr_metric_define(distinct, to.unit, to.better);
    read_iterations(result, metric, to.factor, recorded, first);
}

/* A parameter of the same name keeps it. */
static void add_axis(hr_pairs *axes, const char *name, const char *value) {
    g_autofree char *distinct = g_strconcat(hr_pairs_get(axes, name) ? "jmh_" : "", name, NULL);
    if (*value) {
        hr_pairs_set(axes, distinct, value);
    }
}

static void add_count_axis(hr_pairs *axes, const char *name, double count) {
    g_autofree char *text = g_strdup_printf("%.0f", count);
    add_axis(axes, name, count > 1 ? text : "");
}

/* Such as "OpenJDK 17.0.8+7". A path differs from machine to machine, so it is the last resort. */
static char *describe_jvm(json_object *entry) {
    const char *jdk = hr_json_get_text(entry, "jdkVersion") ?: "";
    const char *build = hr_json_get_text(entry, "vmVersion") ?: "";
    GString *text = g_string_new(hr_json_get_text(entry, "vmName") ?: "");
    g_string_replace(text, " 64-Bit Server VM", "", 1);
    if (!g_str_has_prefix(build, jdk)) {
        g_string_append_printf(text, " %s", jdk);
    }
    g_string_append_printf(text, " %s",
                           *jdk || *build ? build : (hr_json_get_text(entry, "jvm") ?: ""));
    return g_strstrip(g_string_free(text, FALSE));
}

/* IntelliJ gives its agent a fresh port for every run, and a report must show no secret. */
static const char unrecorded_value[] =
    "^[^=]*idea_rt\\.jar=|^-D[^=]*(passw(or)?d|secret|token|credentials?|(api|access).?key)=";

/* In their order, since the later of two options wins. */
static char *describe_options(json_object *entry) {
    json_object *options = json_object_object_get(entry, "jvmArgs");
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < hr_json_length(options); i++) {
        const char *given = json_object_get_string(json_object_array_get_idx(options, i));
        g_autofree char *option = g_strdup(given ? given : "");
        if (hr_matches(unrecorded_value, option, G_REGEX_CASELESS | G_REGEX_RAW)) {
            *strchr(option, '=') = '\0';
        }
        g_autofree char *quoted = strpbrk(option, " '") ? g_shell_quote(option) : NULL;
        g_string_append_printf(text, "%s%s", i ? " " : "", quoted ? quoted : option);
    }
    return g_string_free(text, FALSE);
}

static void read_axes(json_object *entry, hr_pairs *axes) {
    hr_json_to_pairs(json_object_object_get(entry, "params"), axes);
    add_axis(axes, "mode", hr_json_get_text(entry, "mode"));
    add_count_axis(axes, "threads", hr_json_get_number(entry, "threads"));
    add_count_axis(axes, "batch_size", hr_json_get_number(entry, "measurementBatchSize"));
    g_autofree char *jvm = describe_jvm(entry);
    g_autofree char *options = describe_options(entry);
    add_axis(axes, "jvm", jvm);
    add_axis(axes, "jvm_options", options);
}

static bool read_entry(json_object *entry, hr_recording *recording, GError **error) {
    const char *benchmark = hr_json_get_text(entry, "benchmark");
    json_object *primary = hr_json_get(entry, "primaryMetric", json_type_object);
    const char *unit = hr_json_get_text(primary, "scoreUnit");
    if (!benchmark || !unit || !hr_json_get_text(entry, "mode")) {
        return hr_bad_input(error, "expected \"benchmark\", \"mode\" and \"primaryMetric\"; write "
                                   "the file with JMH's -rf json");
    }
    conversion to = convert(unit);
    if (to.better == HR_BENCH_NEITHER_IS_BETTER) {
        return hr_bad_input(error, "%s: unknown scoreUnit \"%s\"; expected one like ns/op or ops/s",
                            benchmark, unit);
    }
    /* JMH quotes only "NaN", "+INF" and "-INF". */
    const char *quoted = hr_json_get_text(primary, "score");
    if (quoted && strpbrk(quoted, "0123456789")) {
        return hr_bad_input(error, "%s: its score is text; write numbers without quotes",
                            benchmark);
    }
    g_auto(hr_pairs) axes = {0};
    read_axes(entry, &axes);
    if (hr_json_get_text(entry, "jmhVersion")) {
        hr_pairs_set(&recording->run->facts, "jmhVersion", hr_json_get_text(entry, "jmhVersion"));
    }
    hr_recorded_cell *recorded = hr_recording_cell(recording, benchmark, &axes);
    static const char *const conditions[] = {"jvm", "jvm_options"};
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++) {
        const char *value = hr_pairs_get(&recorded->cell->axes, conditions[i]);
        if (value) {
            hr_pairs_set(&recorded->cell->conditions, conditions[i], value);
        }
    }
    if (!hr_recorded_cell_claim(recorded, hr_json_get_text(entry, "jvm"), error)) {
        return false;
    }
    guint first = recorded->samples->len;
    const hr_metric *metric =
        to.better == HR_BENCH_HIGHER_IS_BETTER ? HR_METRIC(throughput) : HR_METRIC(time);
    read_iterations(primary, metric, to.factor, recorded, first);

    const GPtrArray added = {recorded->samples->pdata + first, recorded->samples->len - first};
    bool scored = HR_FIND(hr_sample, sample, &added, hr_sample_get(sample, metric) >= 0);
    if (!scored && !recorded->cell->message) {
        recorded->cell->status = HR_CELL_FAILED;
        recorded->cell->message = g_strdup("the file holds no score that is a number");
    }
    json_object *secondaries = hr_json_get(entry, "secondaryMetrics", json_type_object);
    if (secondaries) {
        json_object_object_foreach(secondaries, name, result) {
            read_secondary(name, result, recorded, first);
        }
    }
    return true;
}

typedef struct {
    const char *source;
    hr_recording *recording;
} reader;

static size_t count_iterations(json_object *result) {
    static const char *const keys[] = {"rawData", "rawDataHistogram"};
    size_t count = 0;
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
        json_object *forks = json_object_object_get(result, keys[k]);
        for (size_t i = 0; i < hr_json_length(forks); i++) {
            count += hr_json_length(json_object_array_get_idx(forks, i));
        }
    }
    return count;
}

static size_t count_samples(json_object *entry) {
    size_t most = count_iterations(json_object_object_get(entry, "primaryMetric"));
    json_object *secondaries = hr_json_get(entry, "secondaryMetrics", json_type_object);
    if (secondaries) {
        json_object_iter each;
        json_object_object_foreachC(secondaries, each) {
            most = MAX(most, count_iterations(each.val));
        }
    }
    return most;
}

static bool visit_entry(json_object *entry, size_t index, void *data, GError **error) {
    const reader *from = data;
    if (!hr_check_memory(count_samples(entry) * SAMPLE_BYTES, from->source, error)) {
        return false;
    }
    if (!read_entry(entry, from->recording, error)) {
        g_prefix_error(error, "%s: entry %zu: ", from->source, index + 1);
        return false;
    }
    return true;
}

bool hr_jmh_read(const char *text, size_t length, const char *source, hr_recording *recording,
                 GError **error) {
    reader from = {source, recording};
    g_autoptr(json_object) entries =
        hr_json_parse_each(text, length, source, NULL, visit_entry, &from, error);
    return entries != NULL;
}
