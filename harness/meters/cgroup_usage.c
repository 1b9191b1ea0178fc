/* What the kernel counted in the sample's cgroup. */
#include "meters/meters.h"
#include "protocol/protocol.h"
#include "support/units.h"

#include <inttypes.h>

typedef struct {
    const char *outer; /* the group whose quota binds a sample that has none of its own, or NULL */
    char *outer_stat_path;
    hr_cgroup_usage outer_before, usage;
} counters;

static bool begin(hr_attempt *attempt, void *state, GError **error G_GNUC_UNUSED) {
    counters *self = state;
    if (attempt->job->limits.cpu_limit_millicpus) {
        attempt->cpu_stat_path = hr_cgroup_cpu_stat_path(attempt->process.group);
    } else if ((self->outer = attempt->rig->outer.quota_group)) {
        attempt->cpu_stat_path = self->outer_stat_path =
            g_build_filename(self->outer, "cpu.stat", NULL);
        hr_cgroup_read_throttling(self->outer, &self->outer_before);
    }
    return true;
}

/* Once an outer quota is seen to bind, the cell's samples must span its periods as under their own.
 */
static void count_outer_throttling(hr_attempt *attempt, counters *self) {
    hr_cgroup_usage *usage = &self->usage;
    hr_cgroup_read_throttling(self->outer, usage);
    usage->periods -= self->outer_before.periods;
    usage->throttled_periods -= self->outer_before.throttled_periods;
    usage->throttled_ns -= self->outer_before.throttled_ns;
    if (usage->throttled_periods > 0) {
        attempt->job->least_ns =
            attempt->rig->outer.limits.cpu_period_us * 1000 * HR_PERIODS_TO_SPAN;
    }
}

static void stop(hr_attempt *attempt, void *state) {
    counters *self = state;
    const hr_cgroup_usage *usage = &self->usage;
    hr_cgroup_read_usage(attempt->process.group, &self->usage);
    if (self->outer) {
        count_outer_throttling(attempt, self);
    }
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
    if (total != HR_CGROUP_UNMEASURED && !attempt->is_shared &&
        isnan(hr_sample_get(attempt->sample, metric))) {
        hr_sample_set(attempt->sample, metric,
                      (double)total *
                          (metric->per_operation ? share / (double)attempt->operations : 1));
    }
}

static void read_usage(hr_attempt *attempt, void *state) {
    const hr_cgroup_usage *usage = &((const counters *)state)->usage;
    if (attempt->cpu_stat_path) {
        hr_pairs *effective = &attempt->sample->effective;
        add_reading(attempt, HR_METRIC(throttled), usage->throttled_ns);
        hr_pairs_printf(effective, "periods", "%" PRId64, usage->periods);
        hr_pairs_printf(effective, "throttled_periods", "%" PRId64, usage->throttled_periods);
    }
    add_reading(attempt, HR_METRIC(cpu_pressure), usage->cpu_pressure_ns);
    add_reading(attempt, HR_METRIC(memory_pressure), usage->memory_pressure_ns);
    add_reading(attempt, HR_METRIC(cgroup_peak), usage->memory_peak_bytes);
}

static void clear(void *state) {
    g_free(((counters *)state)->outer_stat_path);
}

const hr_meter hr_cgroup_meter = {sizeof(counters), NULL, begin, stop, read_usage, clear};
