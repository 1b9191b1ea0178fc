/* One benchmark of an unmodified Google Benchmark executable. */
#include "drivers/drivers.h"
#include "formats/gbench.h"

#include <inttypes.h>
#include <string.h>

/* The library also stops when the wall time is so many times the CPU time that it aims for. */
enum { WALL_TIME_FACTOR = 5 };

/* A workload's traits. */
enum { TAKES_ITERATIONS = 1 };

/* The distinct lines of the listing, interned. */
static GPtrArray *lines_of(const hr_answer *listed) {
    const GString *listing = listed->process.listing;
    GPtrArray *lines = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (const char *line = listing->str; *line && lines->len <= HR_MAX_CELLS;) {
        size_t length = strcspn(line, "\n");
        g_autofree char *text = g_strndup(line, length);
        if (length && g_hash_table_add(seen, (char *)g_intern_string(text))) {
            g_ptr_array_add(lines, (char *)g_intern_string(text));
        }
        line += length + (line[length] != '\0');
    }
    return lines;
}

/* What the program prints even when no benchmark matches is a banner, not a name. Versions before
 * 1.8 refuse a count of iterations, and list nothing when given one. */
static bool discover(hr_inquiry *inquiry, GPtrArray *found, GError **error) {
    g_auto(hr_answer) none = {0};
    g_auto(hr_answer) counted = {0};
    if (!hr_inquire(inquiry, "--benchmark_filter=^$", &none, error) ||
        !hr_inquire(inquiry, "--benchmark_min_time=1x", &counted, error)) {
        return false;
    }
    g_autoptr(GPtrArray) names = lines_of(&inquiry->listed);
    g_autoptr(GPtrArray) banner = lines_of(&none);
    g_autoptr(GPtrArray) names_when_counted = lines_of(&counted);
    bool takes_iterations = false;
    for (unsigned i = 0; i < names->len; i++) {
        if (g_ptr_array_find(banner, names->pdata[i], NULL)) {
            continue;
        }
        if (!found->len) {
            takes_iterations = g_ptr_array_find(names_when_counted, names->pdata[i], NULL);
        }
        hr_workload *workload = hr_workload_new(names->pdata[i]);
        g_autofree char *valid = g_utf8_make_valid(workload->name, -1);
        workload->name = g_intern_string(valid);
        workload->operation = "one iteration of the timed loop";
        workload->traits = takes_iterations ? TAKES_ITERATIONS : 0;
        hr_workload_offer_mallocs(workload);
        g_ptr_array_add(found, workload);
    }
    return true;
}

/* It means the same in each of the regular expression libraries that the program may use. */
static char *exact_pattern(const char *name) {
    GString *pattern = g_string_new("^");
    for (; *name; name++) {
        g_string_append_printf(pattern,
                               strchr("\\^[", *name)         ? "\\%c"
                               : strchr(".(){}*+?|$", *name) ? "[%c]"
                                                             : "%c",
                               *name);
    }
    return g_string_free(g_string_append_c(pattern, '$'), FALSE);
}

/* The library counts CPU time unless the name says otherwise, and a quota bounds how fast that
 * passes. */
static double minimum_seconds(const hr_job *job) {
    const char *name = job->workload->own_name;
    bool by_wall_time = strstr(name, "/real_time") || strstr(name, "/manual_time");
    double cpus =
        MIN((double)job->limits.cpu_limit_millicpus / 1000, job->placement->hardware_threads);
    double aim_ns = (double)job->aim_ns * (by_wall_time ? 1 : MAX(cpus, 1.0 / WALL_TIME_FACTOR));
    return MAX((double)job->target_ns, aim_ns) / 1e9;
}

static void ask(hr_attempt *attempt) {
    const hr_workload *workload = attempt->job->workload;
    hr_process *process = &attempt->process;
    g_autofree char *pattern = exact_pattern(workload->own_name);
    hr_process_add_word(process, "--benchmark_filter=%s", pattern);
    hr_process_add_word(process, "--benchmark_repetitions=1");
    hr_process_add_word(process, "--benchmark_out_format=json");
    hr_process_add_word(process, "--benchmark_out=%s", hr_mailbox_path(&attempt->reply));
    /* A count of 1 is what the search would find again, or stands for a count that is unknown, as
     * when a benchmark reports only aggregates. */
    if (attempt->operations > 1 && (workload->traits & TAKES_ITERATIONS)) {
        /* Any warm-up time gives one whole pass. Without a count, the search for it warms up. */
        hr_process_add_word(process, "--benchmark_min_time=%" PRIu64 "x", attempt->operations);
        hr_process_add_word(process, "--benchmark_min_warmup_time=1e-9");
    } else {
        hr_process_add_word(process, "--benchmark_min_time=%.9f", minimum_seconds(attempt->job));
    }
}

static int fastest_first(const void *left, const void *right) {
    double a = hr_sample_get(*(hr_sample *const *)left, HR_METRIC(time));
    double b = hr_sample_get(*(hr_sample *const *)right, HR_METRIC(time));
    return (a > b) - (a < b);
}

/* A benchmark may insist on repetitions. They share a process, so they are one sample. */
static void take_median(hr_recorded_cell *recorded, hr_sample *sample) {
    g_ptr_array_sort(recorded->samples, fastest_first);
    const hr_sample *median = recorded->samples->pdata[recorded->samples->len / 2];
    for (unsigned i = 0; i < median->readings->len; i++) {
        const hr_reading *reading = &g_array_index(median->readings, hr_reading, i);
        hr_sample_set(sample, reading->metric, reading->value);
    }
    hr_sample_set(sample, HR_METRIC(throughput),
                  recorded->threads * 1e9 / hr_sample_get(median, HR_METRIC(time)));
    hr_pairs_printf(&sample->effective, "threads", "%d", recorded->threads);
}

static bool read_report(hr_attempt *attempt) {
    hr_cell *cell = attempt->job->cell;
    g_autoptr(GError) error = NULL;
    g_autoptr(hr_recording) recording = hr_recording_new();
    size_t length = 0;
    g_autofree char *text = hr_mailbox_read(&attempt->reply, &length, &error);
    if (!text || (length && !hr_gbench_read(text, length, "its report", recording, &error))) {
        return hr_attempt_fail(attempt, error);
    }
    hr_recorded_cell *recorded = recording->cells->len ? recording->cells->pdata[0] : NULL;
    if (recorded && recorded->cell->status != HR_CELL_OK) {
        const char *message = recorded->cell->message;
        return hr_process_blame(&attempt->process, cell, recorded->cell->status, "%s",
                                message ? message : "it gave no reason");
    }
    if (!recorded || !recorded->samples->len || recording->cells->len > 1) {
        return hr_process_blame(&attempt->process, cell, HR_CELL_FAILED,
                                "it reported %u benchmarks when asked for one; its main must pass "
                                "its arguments to benchmark::Initialize",
                                recording->cells->len);
    }
    take_median(recorded, attempt->sample);
    double span_ns =
        (double)recorded->cell->operations * hr_sample_get(attempt->sample, HR_METRIC(time));
    if (span_ns > 0 && span_ns < (double)hr_time_span_ns(attempt->measured)) {
        attempt->measured.start_ns = attempt->measured.end_ns - (uint64_t)span_ns;
    }
    attempt->operations = MAX(recorded->cell->operations, 1);
    return true;
}

const hr_driver hr_google_benchmark_driver = {
    "benchmark",          "args filter", .has_unlisted_metrics = true,
    .discover = discover, .ask = ask,    .read = read_report};
