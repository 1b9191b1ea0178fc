/* Turns a cell's axes into CPUs, limits and an allocator, or finds that this machine lacks them. */
#include "runner/allocator.h"
#include "runner/rig_parts.h"
#include "support/error.h"

#include <heaprig/container.h>
#include <inttypes.h>

/* A shorter sample would gain too much from the full quota of its first period. */
enum { PERIODS_TO_SPAN = 10 };

/* `none` and `all` give 0, as the limits and the placement take them. */
static uint64_t number_of(const hr_job *job, const char *axis) {
    return g_ascii_strtoull(hr_job_value(job, axis), NULL, 10);
}

static bool place(hr_rig *rig, hr_job *job, const char **axis, GError **error) {
    const char *name = hr_job_value(job, "placement");
    unsigned cores = (unsigned)number_of(job, "cores");
    g_autofree char *key = g_strdup_printf("%u %s", cores, name);
    job->placement = g_hash_table_lookup(rig->placements, key);
    if (!job->placement) {
        hr_placement_policy policy = 0;
        while (!g_str_equal(hr_placement_policy_names[policy], name)) {
            policy++;
        }
        g_autofree hr_placement *chosen = g_new0(hr_placement, 1);
        g_autoptr(GError) cause = NULL;
        if (!hr_placement_choose(rig->topology, cores, policy, chosen, &cause)) {
            *axis = cores > hr_topology_get_summary(rig->topology)->usable_cores ? "cores"
                                                                                 : "placement";
            return hr_bad_input(error, "%s", cause->message);
        }
        job->placement = chosen;
        g_hash_table_insert(rig->placements, g_steal_pointer(&key), g_steal_pointer(&chosen));
    }
    hr_pairs *asked = &job->cell->asked;
    g_autofree char *cpus = hr_placement_cpu_list(job->placement);
    hr_pairs_printf(asked, "cores", "%u", job->placement->cores);
    hr_pairs_set(asked, "affinity", cpus);
    if (job->placement->binds_memory) {
        g_autofree char *nodes = hr_placement_node_list(job->placement);
        hr_pairs_set(asked, "memory_nodes", nodes);
    }
    return true;
}

static bool limit(const hr_rig *rig, hr_job *job, const char **axis, GError **error) {
    hr_cgroup_limits *limits = &job->limits;
    hr_pairs *asked = &job->cell->asked;
    *limits = (hr_cgroup_limits){.cpu_request_millicpus = number_of(job, "cpu_request"),
                                 .cpu_limit_millicpus = number_of(job, "cpu_limit"),
                                 .memory_limit_bytes = number_of(job, "memory_limit")};
    if (limits->cpu_request_millicpus) {
        *axis = "cpu_request";
        hr_pairs_printf(asked, *axis, "%" PRIu64 "m", limits->cpu_request_millicpus);
    }
    if (limits->memory_limit_bytes) {
        *axis = "memory_limit";
        hr_pairs_printf(asked, *axis, "%" PRIu64, limits->memory_limit_bytes);
    }
    if (limits->cpu_limit_millicpus) {
        uint64_t period_ns = number_of(job, "cpu_period");
        limits->cpu_period_us = period_ns ? period_ns / 1000 : HR_DEFAULT_CPU_PERIOD_US;
        job->least_ns = limits->cpu_period_us * 1000 * PERIODS_TO_SPAN;
        job->aim_ns = (uint64_t)((double)job->least_ns * HR_QUOTA_MARGIN);
        *axis = "cpu_limit";
        hr_pairs_printf(asked, *axis, "%" PRIu64 "m", limits->cpu_limit_millicpus);
        hr_pairs_printf(asked, "cpu_period", "%" PRIu64 "us", limits->cpu_period_us);
    }
    g_autofree char *obstacle = hr_cgroups_obstacle(rig->cgroups, limits);
    return !obstacle || hr_cannot_measure(error, "%s", obstacle);
}

static bool choose_strategy(hr_job *job, const char **axis, GError **error) {
    const hr_strategy *strategy = &job->combination->strategy;
    *axis = HR_STRATEGY_AXIS;
    if (strategy->unavailable) {
        return hr_cannot_measure(error, "%s", strategy->unavailable);
    }
    if (strategy->name) {
        hr_pairs_set(&job->cell->asked, HR_STRATEGY_AXIS, strategy->name);
    }
    if (strategy->is_malloc) {
        job->allocator = hr_allocator_find(strategy->name, job->plan->directory, error);
        if (!job->allocator) {
            return false;
        }
        hr_pairs_set(&job->cell->asked, "allocator", job->allocator);
    }
    return true;
}

/* On failure, `axis` is the one at fault. */
static bool prepare(hr_rig *rig, hr_job *job, const char **axis, GError **error) {
    if (!place(rig, job, axis, error) || !limit(rig, job, axis, error) ||
        !choose_strategy(job, axis, error)) {
        return false;
    }
    const char *neighbour = hr_job_value(job, "neighbour");
    job->neighbour = g_str_equal(neighbour, "none") ? NULL : neighbour;
    if (job->neighbour) {
        hr_pairs_set(&job->cell->asked, "neighbour", neighbour);
    }
    for (unsigned i = 0; i < job->combination->setting_count; i++) {
        const hr_setting *setting = &job->combination->settings[i];
        if (!hr_harness_axis(setting->axis)) {
            hr_pairs_set(&job->cell->asked, setting->axis, setting->value);
        }
    }
    return true;
}

bool hr_rig_prepare(hr_rig *rig, hr_plan *plan, uint64_t target_ns, GError **error) {
    const hr_experiment *experiment = plan->experiment;
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        hr_job *job = plan->jobs->pdata[i];
        job->target_ns = experiment->sample_ns ? experiment->sample_ns : target_ns;
        g_autoptr(GError) cause = NULL;
        const char *axis = NULL;
        if (job->cell->status != HR_CELL_OK || prepare(rig, job, &axis, &cause)) {
            continue;
        }
        if (hr_interrupted()) {
            return hr_cannot_measure(error, "interrupted");
        }
        if (!experiment->skip_unavailable) {
            const hr_setting *setting = hr_combination_find(job->combination, axis);
            g_set_error(error, cause->domain, cause->code,
                        "%s. To measure the other cells, add `unavailable: skip`", cause->message);
            return hr_yaml_locate(setting && setting->given ? setting->given : experiment->root,
                                  error);
        }
        job->cell->status = HR_CELL_SKIPPED;
        job->cell->message = g_strdup(cause->message);
    }
    return true;
}
