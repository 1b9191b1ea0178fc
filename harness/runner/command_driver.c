/* Any command. Its operation is one whole run. A short one would fit inside a period of a CPU quota
 * and escape it, so under a quota a sample is several runs, back to back. */
#include "runner/driver.h"

static void ask(hr_attempt *attempt) {
    hr_process *process = &attempt->process;
    process->runs = attempt->operations;
    process->least_ns = attempt->operations ? attempt->job->least_ns : attempt->job->aim_ns;
    if (!attempt->jvm_log) {
        return;
    }
    const char *option = hr_jvm_log_option(attempt->jvm_log);
    if (g_str_has_suffix(process->executable, "/java")) {
        g_ptr_array_insert(process->words, 1, g_strdup(option));
        return;
    }
    const char *own = hr_pairs_get(&process->environment, "JAVA_TOOL_OPTIONS");
    g_autofree char *options =
        g_strjoin(" ", option, own ? own : g_getenv("JAVA_TOOL_OPTIONS"), NULL);
    hr_pairs_set(&process->environment, "JAVA_TOOL_OPTIONS", options);
}

static bool read_run(hr_attempt *attempt) {
    const hr_supervision *result = &attempt->process.result;
    const hr_footprint *footprint = attempt->process.footprint;
    hr_sample *sample = attempt->sample;
    hr_time_span span = {result->start_ns, result->end_ns};
    double runs = (double)result->runs;
    attempt->operations = result->runs;
    hr_sample_set(sample, hr_metric_find("time"), (double)hr_time_span_ns(span) / runs);
    hr_sample_set(sample, hr_metric_find("cpu_time"), (double)result->cpu_ns / runs);
    hr_sample_set(sample, hr_metric_find("throughput"), runs * 1e9 / (double)hr_time_span_ns(span));
    hr_sample_set(sample, hr_metric_find("peak_rss"),
                  (double)MAX(result->peak_rss_bytes, hr_footprint_peak_bytes(footprint)));
    if (attempt->with_timeline) {
        sample->timeline = hr_footprint_timeline(footprint, span.start_ns);
    }
    if (attempt->jvm_log) {
        hr_jvm_log_read(attempt->jvm_log, span, 1, sample);
    }
    return true;
}

const hr_driver hr_command_driver = {ask, read_run, false};
