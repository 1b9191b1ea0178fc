/* The settings of a sample's cgroup. hr_cgroup_create applies them, and fails unless they hold. */
#include "axes/axes.h"
#include "protocol/protocol.h"
#include "support/error.h"

#include <inttypes.h>

enum { MS = 1000000 };

/* Sets one of the job's limits. `suffix` is its unit in `asked`. */
static bool limit(hr_job *job, const hr_rig *rig, const char *axis, uint64_t *setting,
                  const char *suffix, GError **error) {
    *setting = hr_job_number(job, axis);
    if (!*setting) {
        return true;
    }
    hr_pairs_printf(&job->cell->asked, axis, "%" PRIu64 "%s", *setting, suffix);
    g_autofree char *obstacle = hr_cgroups_obstacle(rig->cgroups, &job->limits);
    return !obstacle || hr_cannot_measure(error, "%s", obstacle);
}

static const hr_cgroup_settings *settings_of(const hr_attempt *attempt) {
    return hr_cgroup_get_settings(attempt->process.group);
}

static bool set_request(hr_job *job, const hr_rig *rig, GError **error) {
    return limit(job, rig, "cpu_request", &job->limits.cpu_request_millicpus, "m", error);
}

static void read_request(hr_attempt *attempt, void *state G_GNUC_UNUSED) {
    const hr_cgroup_settings *set = settings_of(attempt);
    if (attempt->job->limits.cpu_request_millicpus) {
        hr_pairs_printf(&attempt->sample->effective, "cpu_request",
                        set->cpu_weight ? "weight %" PRIu64 : "%" PRIu64 " shares",
                        set->cpu_weight ?: set->cpu_shares);
    }
}

const hr_enforced_axis hr_cpu_request_axis = {
    {"cpu_request", "CPU weight, as Kubernetes sets it; it takes a neighbour to have an effect",
     HR_BENCH_CPU, "none", .word = "none", .minimum = 1, .maximum = 256000},
    set_request,
    {.stop = read_request}};

static bool set_period(hr_job *job, const hr_rig *rig G_GNUC_UNUSED, GError **error G_GNUC_UNUSED) {
    job->limits.cpu_period_us = hr_job_number(job, "cpu_period") / 1000;
    job->least_ns = job->limits.cpu_period_us * 1000 * HR_PERIODS_TO_SPAN;
    hr_pairs_printf(&job->cell->asked, "cpu_period", "%" PRIu64 "us", job->limits.cpu_period_us);
    return true;
}

const hr_enforced_axis hr_cpu_period_axis = {
    {"cpu_period", "Period of the CPU quota", HR_BENCH_DURATION, "100ms", .word = "none",
     .minimum = MS, .maximum = 1000 * MS, .needs = "cpu_limit"},
    .prepare = set_period};

static bool set_quota(hr_job *job, const hr_rig *rig, GError **error) {
    return limit(job, rig, "cpu_limit", &job->limits.cpu_limit_millicpus, "m", error);
}

static void read_quota(hr_attempt *attempt, void *state G_GNUC_UNUSED) {
    const hr_cgroup_settings *set = settings_of(attempt);
    if (set->cpu_quota_us && set->cpu_period_us) {
        hr_pairs_printf(&attempt->sample->effective, "cpu_limit", "%.6gm",
                        (double)set->cpu_quota_us * 1000 / (double)set->cpu_period_us);
        hr_pairs_printf(&attempt->sample->effective, "cpu_period", "%" PRIu64 "us",
                        set->cpu_period_us);
    }
}

const hr_enforced_axis hr_cpu_limit_axis = {{"cpu_limit", "CPU quota", HR_BENCH_CPU, "none",
                                             .word = "none", .minimum = 1, .maximum = 1000 << 16},
                                            set_quota,
                                            {.stop = read_quota}};

static bool set_memory(hr_job *job, const hr_rig *rig, GError **error) {
    return limit(job, rig, "memory_limit", &job->limits.memory_limit_bytes, "", error);
}

static void read_memory(hr_attempt *attempt, void *state G_GNUC_UNUSED) {
    if (settings_of(attempt)->memory_limit_bytes) {
        hr_pairs_printf(&attempt->sample->effective, "memory_limit", "%" PRIu64,
                        settings_of(attempt)->memory_limit_bytes);
    }
}

const hr_enforced_axis hr_memory_limit_axis = {{"memory_limit", "Memory limit, with no swap",
                                                HR_BENCH_BYTES, "none", .word = "none",
                                                .minimum = 1 << 20},
                                               set_memory,
                                               {.stop = read_memory}};
