#include "drivers/google_benchmark_report.h"

#include "formats/gbench.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Versions that do and do not divide the time by the threads, and agree on all else. */
#define DIVIDING_VERSION "1.8.4"
#define PLAIN_VERSION "1.9.0"

static const double probe_ns = 50e6;

bool hr_gbench_is_by_wall_time(const char *name) {
    return strstr(name, "/real_time") || strstr(name, "/manual_time");
}

/* `version` is NULL to go by the report. */
static hr_recording *parse(const hr_mailbox *report, const char *version, bool *is_ambiguous,
                           GError **error) {
    g_autoptr(hr_recording) recording = hr_recording_new();
    recording->has_own_clock = true;
    recording->library_version = version;
    size_t length = 0;
    g_autofree char *text = hr_mailbox_read(report, &length, error);
    if (!text || (length && !hr_gbench_read(text, length, "its report", recording, error))) {
        return NULL;
    }
    /* These keys came on either side of the change. The version itself may be another project's. */
    *is_ambiguous = strstr(text, "\"library_version\"") && !strstr(text, "\"aslr_enabled\"");
    return g_steal_pointer(&recording);
}

/* The time that a report's benchmarks took if they did not divide it. */
static double plain_span_ns(const hr_mailbox *report) {
    bool unused = false;
    g_autoptr(hr_recording) recording = parse(report, PLAIN_VERSION, &unused, NULL);
    double span_ns = 0;
    for (guint c = 0; recording && c < recording->cells->len; c++) {
        const hr_recorded_cell *recorded = recording->cells->pdata[c];
        for (guint i = 0; i < recorded->samples->len; i++) {
            span_ns += (double)recorded->cell->operations *
                       hr_sample_get(recorded->samples->pdata[i], HR_METRIC(time));
        }
    }
    return span_ns;
}

/* Runs the attempt's process again with a count, and gives its time by our clock and by its own. */
static void probe(const hr_attempt *attempt, uint64_t operations, double *ours_ns, double *its_ns) {
    const hr_process *model = &attempt->process;
    g_auto(hr_mailbox) report = {0};
    g_auto(hr_process) process = hr_process_new(model->executable, model->timeout_ns);
    for (guint i = 1; i < model->words->len; i++) {
        hr_process_add_word(&process, "%s", (const char *)model->words->pdata[i]);
    }
    hr_process_add_word(&process, "--benchmark_min_time=%" PRIu64 "x", operations);
    hr_process_add_word(&process, "--benchmark_min_warmup_time=0");
    hr_process_add_word(&process, "--benchmark_out=%s", hr_mailbox_path(&report));
    hr_pairs_set_all(&process.environment, &model->environment);
    process.directory = model->directory;
    process.group = model->group;
    process.placement = model->placement;
    bool ran = hr_process_run(&process, NULL) && process.has_result;
    *ours_ns = ran ? (double)(process.result.end_ns - process.result.start_ns) : NAN;
    *its_ns = plain_span_ns(&report);
}

/* More iterations add the same to both clocks, or `threads` times as much to ours if the library
 * divides; set-up cancels out. NULL unless two trials agree. */
static const char *settle_version(const hr_attempt *attempt, const hr_recorded_cell *recorded) {
    static GHashTable *by_executable;
    by_executable = by_executable ?: g_hash_table_new(NULL, NULL);
    const char *version = g_hash_table_lookup(by_executable, attempt->job->executable);
    double threads = recorded->threads;
    double growth = fmin(fmax(probe_ns / plain_span_ns(&attempt->reply), 1), 1e6);
    uint64_t few = (uint64_t)((double)MAX(recorded->cell->operations, 1) * growth);
    int lead = 0;
    for (int trial = 0; !version && trial < 6; trial++) {
        double ours_ns[2];
        double its_ns[2];
        probe(attempt, few, &ours_ns[0], &its_ns[0]);
        probe(attempt, 4 * few, &ours_ns[1], &its_ns[1]);
        if (its_ns[1] > 2 * its_ns[0] &&
            !strstr(attempt->job->workload->own_name, "/manual_time")) {
            lead += (ours_ns[1] - ours_ns[0]) / (its_ns[1] - its_ns[0]) > sqrt(threads) ? 1 : -1;
        }
        version = lead == 2 ? DIVIDING_VERSION : lead == -2 ? PLAIN_VERSION : NULL;
    }
    g_hash_table_insert(by_executable, (char *)attempt->job->executable, (char *)(version ?: ""));
    return version && *version ? version : NULL;
}

/* Threads that share a CPU cannot take less than their CPU time allows, though one that waited for
 * its first turn did not time that. A rate over CPU time supposes that each thread always has a
 * CPU. */
static void hold_to_cpus(const hr_attempt *attempt, hr_sample *sample) {
    const char *name = attempt->job->workload->own_name;
    double sharing = (double)attempt->threads / attempt->job->placement->hardware_threads;
    double reported = hr_sample_get(sample, HR_METRIC(time));
    double cpu_time = hr_sample_get(sample, HR_METRIC(cpu_time));
    if (strstr(name, "/manual_time") || !(reported > 0) ||
        (sharing <= 1 && !attempt->job->least_ns)) {
        return;
    }
    double time = sharing > 1 ? fmax(reported, cpu_time * sharing) : reported;
    hr_sample_set(sample, HR_METRIC(time), time);
    for (guint i = 0; i < sample->readings->len; i++) {
        hr_reading *reading = &g_array_index(sample->readings, hr_reading, i);
        if (hr_metric_is_rate(reading->metric)) {
            reading->value *= (hr_gbench_is_by_wall_time(name) ? reported : cpu_time) / time;
        }
    }
}

/* A benchmark may insist on repetitions. They share a process, so they are one sample. */
static void take_median(hr_attempt *attempt, hr_recorded_cell *recorded) {
    hr_sample *sample = attempt->sample;
    HR_SORT(hr_sample, each, recorded->samples, hr_sample_get(each, HR_METRIC(time)));
    hr_sample *median = recorded->samples->pdata[recorded->samples->len / 2];
    hold_to_cpus(attempt, median);
    if (attempt->is_shared) {
        g_array_set_size(sample->readings, 0);
    }
    for (unsigned i = 0; i < median->readings->len; i++) {
        const hr_reading *reading = &g_array_index(median->readings, hr_reading, i);
        hr_sample_set(sample, reading->metric, reading->value);
    }
    double time = hr_sample_get(median, HR_METRIC(time));
    hr_sample_set(sample, HR_METRIC(throughput), recorded->threads * 1e9 / time);
    hr_pairs_printf(&sample->effective, "threads", "%d", recorded->threads);
    double span_ns = (double)recorded->cell->operations * time;
    if (span_ns > 0 && span_ns < (double)hr_time_span_ns(attempt->measured)) {
        attempt->measured.start_ns = attempt->measured.end_ns - (uint64_t)span_ns;
    }
}

/* NULL once it has blamed the cell. */
static hr_recorded_cell *find_own(const hr_attempt *attempt, const hr_recording *recording) {
    const hr_workload *workload = attempt->job->workload;
    hr_cell *cell = attempt->job->cell;
    hr_recorded_cell *own = recording->cells->len == workload->namesakes
                                ? recording->cells->pdata[workload->namesake]
                                : NULL;
    if (own && own->cell->status != HR_CELL_OK) {
        hr_process_blame(&attempt->process, cell, own->cell->status, "%s",
                         own->cell->message ?: "it gave no reason");
        return NULL;
    }
    const char *first =
        own ? ((const hr_recorded_cell *)recording->cells->pdata[0])->cell->benchmark : "";
    if (!own || !own->samples->len ||
        (g_str_is_ascii(workload->own_name) && !g_str_equal(first, workload->own_name))) {
        hr_process_blame(
            &attempt->process, cell, HR_CELL_FAILED,
            "it reported %u benchmarks, and not just the one asked for; its main must pass its "
            "arguments to benchmark::Initialize, and set no filter of its own",
            recording->cells->len);
        return NULL;
    }
    return own;
}

bool hr_gbench_read_attempt(hr_attempt *attempt) {
    g_autoptr(GError) error = NULL;
    bool is_ambiguous = false;
    g_autoptr(hr_recording) recording = parse(&attempt->reply, NULL, &is_ambiguous, &error);
    hr_recorded_cell *own = recording ? find_own(attempt, recording) : NULL;
    const char *version =
        own && own->threads > 1 && is_ambiguous ? settle_version(attempt, own) : NULL;
    if (version) {
        hr_recording_free(recording);
        recording = parse(&attempt->reply, version, &is_ambiguous, &error);
        own = recording ? find_own(attempt, recording) : NULL;
    }
    if (!own) {
        return error && hr_attempt_fail(attempt, error);
    }
    size_t length = 0;
    g_autofree char *text =
        attempt->metered ? hr_mailbox_read(&attempt->reply, &length, NULL) : NULL;
    attempt->later_passes = text && strstr(text, "\"allocs_per_iter\""); /* a MemoryManager's */
    attempt->threads = (unsigned)own->threads;
    attempt->is_shared = attempt->job->workload->namesakes > 1;
    attempt->operations = MAX(own->cell->operations, 1);
    take_median(attempt, own);
    return !isnan(hr_sample_get(attempt->sample, HR_METRIC(time))) ||
           hr_process_blame(&attempt->process, attempt->job->cell, HR_CELL_FAILED,
                            "neither its report nor our clock tells whether its library divides "
                            "time by the threads; "
                            "build it with Google Benchmark 1.9.3 or later");
}
