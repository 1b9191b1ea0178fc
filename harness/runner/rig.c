#include "runner/allocator.h"
#include "runner/driver.h"
#include "runner/estimate.h"
#include "runner/neighbour.h"
#include "runner/rig_parts.h"
#include "support/error.h"
#include "support/units.h"

#include <inttypes.h>

enum { MOST_RECALIBRATIONS = 4 };

static const hr_driver *const drivers[] = {
    [HR_KIND_SUITE] = &hr_suite_driver,
    [HR_KIND_GOOGLE_BENCHMARK] = &hr_google_benchmark_driver,
    [HR_KIND_COMMAND] = &hr_command_driver,
};

hr_rig *hr_rig_open(GError **error) {
    hr_topology *topology = hr_topology_load(error);
    if (!topology) {
        return NULL;
    }
    hr_catch_interruptions();
    hr_rig *rig = g_new(hr_rig, 1);
    *rig = (hr_rig){topology, hr_cgroups_open(),
                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return rig;
}

void hr_rig_close(hr_rig *rig) {
    if (rig) {
        hr_cgroups_close(rig->cgroups);
        hr_topology_free(rig->topology);
        g_hash_table_unref(rig->placements);
        g_free(rig);
    }
}

bool hr_attempt_fail(const hr_attempt *attempt, const GError *cause) {
    return hr_process_blame(&attempt->process, attempt->job->cell, HR_CELL_FAILED, "%s",
                            cause->message);
}

static void clear_attempt(hr_attempt *attempt) {
    g_clear_pointer(&attempt->process.footprint, hr_footprint_free);
    hr_process_clear(&attempt->process);
    hr_mailbox_close(&attempt->reply);
    g_clear_pointer(&attempt->jvm_log, hr_jvm_log_free);
    g_clear_pointer(&attempt->sample, hr_sample_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_attempt, clear_attempt)

static char *fill_for_job(const void *job, const char *text) {
    return hr_job_fill(job, text);
}

static hr_attempt new_attempt(const hr_job *job, uint64_t operations, int round) {
    const hr_plan *plan = job->plan;
    const hr_benchmark *benchmark = job->combination->benchmark;
    hr_attempt attempt = {.job = job,
                          .operations = operations,
                          .process = hr_process_new(job->executable, plan->experiment->timeout_ns),
                          .sample = hr_sample_new(round)};
    hr_process *process = &attempt.process;
    process->placement = job->placement;
    process->footprint = benchmark->kind == HR_KIND_COMMAND ? hr_footprint_new() : NULL;
    if (benchmark->program) {
        process->directory = plan->directory;
        hr_process_add_program(process, benchmark->program, fill_for_job, job);
    }
    hr_process_use_build(process, plan->build);
    return attempt;
}

static bool is_jvm(const hr_job *job) {
    const hr_benchmark *benchmark = job->combination->benchmark;
    if (benchmark->kind != HR_KIND_COMMAND) {
        return job->combination->strategy.is_jvm;
    }
    return benchmark->program->jvm == HR_JVM_IF_JAVA ? g_str_has_suffix(job->executable, "/java")
                                                     : benchmark->program->jvm == HR_JVM_YES;
}

static void record_settings(const hr_job *job, const hr_cgroup_settings *set, hr_pairs *effective) {
    if (job->limits.cpu_request_millicpus) {
        hr_pairs_printf(effective, "cpu_request",
                        set->cpu_weight ? "weight %" PRIu64 : "%" PRIu64 " shares",
                        set->cpu_weight ? set->cpu_weight : set->cpu_shares);
    }
    if (set->cpu_quota_us && set->cpu_period_us) {
        hr_pairs_printf(effective, "cpu_limit", "%.6gm",
                        (double)set->cpu_quota_us * 1000 / (double)set->cpu_period_us);
        hr_pairs_printf(effective, "cpu_period", "%" PRIu64 "us", set->cpu_period_us);
    }
    if (set->memory_limit_bytes) {
        hr_pairs_printf(effective, "memory_limit", "%" PRIu64, set->memory_limit_bytes);
    }
    if (job->neighbour) {
        hr_pairs_set(effective, "neighbour", job->neighbour);
    }
}

static void record_usage(const hr_job *job, const hr_cgroup_usage *usage, hr_sample *sample) {
    const bool has_quota = job->limits.cpu_limit_millicpus;
    const struct {
        const char *name; /* of a metric, or else of a fact */
        int64_t value;
    } counters[] = {
        {"throttled", has_quota ? usage->throttled_ns : HR_CGROUP_UNMEASURED},
        {"periods", has_quota ? usage->periods : HR_CGROUP_UNMEASURED},
        {"throttled_periods", has_quota ? usage->throttled_periods : HR_CGROUP_UNMEASURED},
        {"cpu_pressure", usage->cpu_pressure_ns},
        {"memory_pressure", usage->memory_pressure_ns},
        {"cgroup_peak", usage->memory_peak_bytes},
        {"oom_kills", usage->oom_kills},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(counters); i++) {
        const hr_metric *metric = hr_metric_find(counters[i].name);
        if (counters[i].value == HR_CGROUP_UNMEASURED) {
            continue;
        }
        if (metric) {
            hr_sample_set(sample, metric, (double)counters[i].value);
        } else {
            hr_pairs_printf(&sample->effective, counters[i].name, "%" PRId64, counters[i].value);
        }
    }
}

static void blame_memory(hr_attempt *attempt, const hr_cgroup_usage *usage) {
    const hr_process *process = &attempt->process;
    uint64_t limit = attempt->job->limits.memory_limit_bytes;
    g_autofree char *size =
        hr_format_quantity(limit ? (double)limit : (double)usage->memory_peak_bytes, HR_UNIT_BYTES);
    if (process->footprint && process->has_result) {
        attempt->sample->timeline =
            hr_footprint_timeline(process->footprint, process->result.start_ns);
    }
    hr_process_blame(process, attempt->job->cell, HR_CELL_OOM,
                     limit ? "the kernel killed it at its memory limit of %s"
                           : "the kernel killed it at %s, when memory ran out",
                     size);
}

/* With no `proof`, the sample itself has said which allocator it had. */
static void prove_allocator(hr_attempt *attempt, const hr_mailbox *proof) {
    const char *library = attempt->job->allocator;
    hr_pairs *effective = &attempt->sample->effective;
    g_autoptr(GError) error = NULL;
    size_t length = 0;
    g_autofree char *served = proof ? hr_mailbox_read(proof, &length, &error)
                                    : g_strdup(hr_pairs_get(effective, "allocator"));
    if (error || !hr_allocator_verify(library, served, &error)) {
        hr_attempt_fail(attempt, error);
    } else if (proof) {
        hr_pairs_set(effective, "allocator", library);
    }
}

static void interpret(hr_attempt *attempt, const hr_driver *driver, const hr_mailbox *proof) {
    const hr_job *job = attempt->job;
    const hr_process *process = &attempt->process;
    hr_sample *sample = attempt->sample;
    bool is_sample = attempt->operations;
    hr_cgroup_usage usage;
    hr_cgroup_read_usage(process->group, &usage);
    record_settings(job, hr_cgroup_get_settings(process->group), &sample->effective);
    record_usage(job, &usage, sample);
    hr_sample_set(sample, hr_metric_find("others_share"),
                  hr_others_share(attempt->before, attempt->after, process->tree_cpu_ns,
                                  usage.throttled_periods));
    if (usage.oom_kills > 0) {
        blame_memory(attempt, &usage);
        return;
    }
    if (!hr_process_succeeded(process, job->cell)) {
        return;
    }
    hr_sample_set(sample, hr_metric_find("peak_rss"), (double)process->result.peak_rss_bytes);
    attempt->span_ns = process->result.end_ns - process->result.start_ns;
    if (!driver->read(attempt)) {
        return;
    }
    hr_pairs_printf(&sample->effective, "operations", "%" PRIu64, attempt->operations);
    if (process->affinity) {
        hr_pairs_set(&sample->effective, "affinity", process->affinity);
    }
    if (job->allocator && is_sample) {
        prove_allocator(attempt, proof);
    }
}

static bool run_alone(hr_attempt *attempt, GError **error) {
    hr_process *process = &attempt->process;
    attempt->before = hr_cpu_times_now(process->placement);
    bool ran = hr_process_run(process, error);
    attempt->after = hr_cpu_times_now(process->placement);
    return ran;
}

static bool run_beside_neighbour(hr_rig *rig, hr_attempt *attempt, GError **error) {
    const hr_job *job = attempt->job;
    hr_neighbour neighbour = {0};
    bool ran =
        hr_neighbour_start(&neighbour, rig->cgroups, job->neighbour, job->placement, error) &&
        hr_process_run(&attempt->process, error);
    return hr_neighbour_stop(&neighbour, ran ? error : NULL) && ran;
}

static bool run_in_group(hr_rig *rig, hr_attempt *attempt, GError **error) {
    const hr_job *job = attempt->job;
    const hr_driver *driver = drivers[job->combination->benchmark->kind];
    g_auto(hr_mailbox) probe = {0};
    hr_mailbox *proof = driver->reports_allocator ? NULL : &probe;
    if (job->allocator) {
        hr_allocator_preload(job->allocator, &attempt->process, proof);
    }
    driver->ask(attempt);
    bool ran =
        job->neighbour ? run_beside_neighbour(rig, attempt, error) : run_alone(attempt, error);
    if (ran) {
        interpret(attempt, driver, proof);
    }
    return ran;
}

static bool run_attempt(hr_rig *rig, hr_attempt *attempt, GError **error) {
    if (is_jvm(attempt->job)) {
        attempt->jvm_log = hr_jvm_log_new(error);
        if (!attempt->jvm_log) {
            return false;
        }
    }
    hr_cgroup *group = hr_cgroup_create(rig->cgroups, &attempt->job->limits, error);
    if (!group) {
        return false;
    }
    attempt->process.group = group;
    bool ran = run_in_group(rig, attempt, error);
    return hr_cgroup_remove(group, ran ? error : NULL) && ran;
}

bool hr_rig_calibrate(hr_rig *rig, hr_job *job, GError **error) {
    g_auto(hr_attempt) attempt = new_attempt(job, 0, 0);
    bool ran = run_attempt(rig, &attempt, error);
    job->cell->operations = ran && job->cell->status == HR_CELL_OK ? attempt.operations : 0;
    return ran;
}

/* Calibration was slower than this sample, as on a loaded machine. A count that stays the same
 * however far calibration aims is the benchmark's own. */
static void reject_short_sample(hr_job *job, const hr_attempt *attempt) {
    if (!job->short_samples++) {
        job->first_short_operations = attempt->operations;
    }
    if (job->short_samples <= MOST_RECALIBRATIONS) {
        double shortfall =
            HR_QUOTA_MARGIN * (double)job->least_ns / (double)MAX(attempt->span_ns, 1);
        job->aim_ns = (uint64_t)((double)job->aim_ns * MIN(shortfall, 2));
        job->cell->operations = 0;
    } else if (attempt->operations == job->first_short_operations) {
        hr_process_blame(&attempt->process, job->cell, HR_CELL_SKIPPED,
                         "it ends too soon for the quota to bind; raise the count of operations "
                         "that it sets, or shorten `cpu_period`");
    } else {
        hr_process_blame(&attempt->process, job->cell, HR_CELL_FAILED,
                         "after %u calibrations it still ends too soon for the quota to bind; "
                         "measure on an idle machine, or raise any minimum time that it sets",
                         job->short_samples);
    }
}

bool hr_rig_sample(hr_rig *rig, hr_job *job, int round, bool with_timeline, hr_sample **sample,
                   GError **error) {
    g_auto(hr_attempt) attempt = new_attempt(job, job->cell->operations, round);
    attempt.with_timeline = with_timeline;
    *sample = NULL;
    int64_t started_us = g_get_monotonic_time();
    if (!run_attempt(rig, &attempt, error)) {
        return false;
    }
    hr_cell_status status = job->cell->status;
    if (status == HR_CELL_OK && attempt.span_ns < job->least_ns) {
        reject_short_sample(job, &attempt);
    } else if (status == HR_CELL_OK || (status == HR_CELL_OOM && attempt.sample->timeline)) {
        hr_pairs_printf(&attempt.sample->effective, HR_ELAPSED_FACT, "%" PRId64,
                        (g_get_monotonic_time() - started_us) * 1000);
        *sample = g_steal_pointer(&attempt.sample);
    }
    return true;
}
