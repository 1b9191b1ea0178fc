/* What the kernel counted in the sample's cgroup. */
#include "meters/meters.h"
#include "support/units.h"

#include <inttypes.h>

static void notice_kills(hr_attempt *attempt, void *state) {
    hr_cgroup_usage *usage = state;
    hr_cgroup_read_usage(attempt->process.group, usage);
    if (usage->oom_kills <= 0) {
        return;
    }
    uint64_t limit = attempt->job->limits.memory_limit_bytes;
    g_autofree char *size =
        hr_format_quantity(limit ? (double)limit : (double)usage->memory_peak_bytes, HR_UNIT_BYTES);
    hr_process_blame(&attempt->process, attempt->job->cell, HR_CELL_OOM,
                     limit ? "the kernel killed it at its memory limit of %s"
                           : "the kernel killed it at %s, when memory ran out",
                     size);
}

/* The kernel counts for the whole process, of which the measured span gets its share. A program
 * that has read the counter for just that span knows better. */
static void add_reading(hr_attempt *attempt, const hr_metric *metric, int64_t total) {
    const hr_supervision *whole = &attempt->process.result;
    double share =
        (double)hr_time_span_ns(attempt->measured) / (double)(whole->end_ns - whole->start_ns);
    if (total != HR_CGROUP_UNMEASURED && isnan(hr_sample_get(attempt->sample, metric))) {
        hr_sample_set(attempt->sample, metric,
                      (double)total *
                          (metric->per_operation ? share / (double)attempt->operations : 1));
    }
}

static void read_usage(hr_attempt *attempt, void *state) {
    const hr_cgroup_usage *usage = state;
    if (attempt->job->limits.cpu_limit_millicpus) {
        hr_pairs *effective = &attempt->sample->effective;
        add_reading(attempt, HR_METRIC(throttled), usage->throttled_ns);
        hr_pairs_printf(effective, "periods", "%" PRId64, usage->periods);
        hr_pairs_printf(effective, "throttled_periods", "%" PRId64, usage->throttled_periods);
    }
    add_reading(attempt, HR_METRIC(cpu_pressure), usage->cpu_pressure_ns);
    add_reading(attempt, HR_METRIC(memory_pressure), usage->memory_pressure_ns);
    add_reading(attempt, HR_METRIC(cgroup_peak), usage->memory_peak_bytes);
}

const hr_meter hr_cgroup_meter = {sizeof(hr_cgroup_usage), .stop = notice_kills,
                                  .read = read_usage};
