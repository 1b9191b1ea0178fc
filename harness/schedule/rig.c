#include "schedule/rig.h"

#include "axes/axes.h"
#include "job/inputs.h"
#include "meters/meters.h"
#include "plan/estimate.h"
#include "process/helpers/timed_loop.h"
#include "process/interruption.h"
#include "support/error.h"

#include <inttypes.h>

enum { MOST_RECALIBRATIONS = 4 };

/* Under a meter that emulates. */
enum { BRIEF_SLOWDOWN = 5, USUAL_SLOWDOWN = 100, MOST_SLOWDOWN = 1000 };
static const double emulated_start_ns = 60e9;

/* Calibration first aims this far past a job's `least_ns`. */
static const double quota_margin = 1.15;

hr_rig *hr_rig_open(GError **error) {
    hr_topology *topology = hr_topology_load(error);
    if (!topology) {
        return NULL;
    }
    hr_catch_interruptions();
    hr_rig *rig = g_new(hr_rig, 1);
    *rig = (hr_rig){topology, hr_cgroups_open(),
                    .placements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    rig->outer = hr_outer_limits_read();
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

static void clear_attempt(hr_attempt *attempt) {
    hr_process_clear(&attempt->process);
    hr_mailbox_close(&attempt->reply);
    hr_sample_free(attempt->sample);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_attempt, clear_attempt)

static hr_attempt new_attempt(const hr_rig *rig, hr_job *job, uint64_t operations, int round) {
    hr_attempt attempt = {job,
                          rig,
                          .calibrates = !operations,
                          .operations = operations,
                          .process = hr_process_new(job->executable, job->site->timeout_ns),
                          .sample = hr_sample_new(round),
                          .threads = 1};
    hr_process *process = &attempt.process;
    process->placement = job->placement;
    if (job->workload->program) {
        process->directory = job->directory ?: job->site->directory;
        hr_process_add_program(process, job->workload->program, hr_job_placeholder, job);
    }
    hr_process_use_build(process, job->site->build);
    job->aim_ns = job->aim_ns ?: (uint64_t)((double)job->least_ns * quota_margin);
    return attempt;
}

typedef struct {
    const hr_meter *meter;
    void *state;
} begun_meter;

static void clear_meter(void *item) {
    const begun_meter *begun = item;
    if (begun->meter->clear) {
        begun->meter->clear(begun->state);
    }
    g_free(begun->state);
}

static bool begin_meter(hr_attempt *attempt, const hr_meter *meter, GArray *meters,
                        GError **error) {
    if (meter->applies && !meter->applies(attempt->job)) {
        return true;
    }
    begun_meter begun = {meter, g_malloc0(meter->state_bytes)};
    g_array_append_val(meters, begun);
    return !meter->begin || meter->begin(attempt, begun.state, error);
}

static bool begin_meters(hr_attempt *attempt, const hr_meter *const *wanted, GArray *meters,
                         GError **error) {
    bool begun = true;
    for (const hr_enforced_axis *const *row = hr_enforced_axes; begun && *row; row++) {
        begun = begin_meter(attempt, &(*row)->in_sample, meters, error);
    }
    for (const hr_meter *const *meter = wanted; begun && *meter; meter++) {
        begun = begin_meter(attempt, *meter, meters, error);
    }
    return begun;
}

static void interpret(hr_attempt *attempt, const GArray *meters) {
    hr_cell *cell = attempt->job->cell;
    const hr_process *process = &attempt->process;
    const begun_meter *first = &g_array_index(meters, begun_meter, 0);
    for (const begun_meter *each = first; each < first + meters->len; each++) {
        if (each->meter->stop) {
            each->meter->stop(attempt, each->state);
        }
    }
    attempt->measured = (hr_time_span){process->result.start_ns, process->result.end_ns};
    if (cell->status == HR_CELL_OK && hr_process_succeeded(process, cell)) {
        attempt->job->workload->driver->read(attempt);
    }
    for (const begun_meter *each = first; each < first + meters->len; each++) {
        if (each->meter->read && cell->status == HR_CELL_OK) {
            each->meter->read(attempt, each->state);
        }
    }
}

bool hr_rig_is_late(const hr_rig *rig) {
    return rig->deadline_us && g_get_monotonic_time() >= rig->deadline_us;
}

/* A process that the deadline cuts short is not to blame. */
static bool run_in_time(hr_attempt *attempt, GError **error) {
    hr_process *process = &attempt->process;
    const hr_rig *rig = attempt->rig;
    if (rig->deadline_us) {
        int64_t left_us = MAX(rig->deadline_us - g_get_monotonic_time(), 0);
        process->timeout_ns = MIN(process->timeout_ns, (uint64_t)(left_us + 1000) * 1000);
    }
    bool is_late = hr_rig_is_late(rig);
    if (!is_late && !hr_process_run(process, error)) {
        return false;
    }
    return !(is_late || (process->timed_out && hr_rig_is_late(rig))) ||
           hr_cannot_measure(error, "the time is up");
}

static bool run_in_group(hr_attempt *attempt, const hr_meter *const *wanted, GError **error) {
    g_autoptr(GArray) meters = g_array_new(FALSE, FALSE, sizeof(begun_meter));
    g_array_set_clear_func(meters, clear_meter);
    if (!begin_meters(attempt, wanted, meters, error)) {
        return false;
    }
    if (attempt->metered && hr_attempt_has_missed(attempt)) {
        return true;
    }
    attempt->job->workload->driver->ask(attempt);
    if (!run_in_time(attempt, error)) {
        return false;
    }
    interpret(attempt, meters);
    return true;
}

static void forgive(hr_cell *cell) {
    cell->status = HR_CELL_OK;
    g_clear_pointer(&cell->message, g_free);
    g_clear_pointer(&cell->output, g_free);
}

static bool run_attempt(hr_attempt *attempt, const hr_meter *const *meters, GError **error) {
    const hr_driver *driver = attempt->job->workload->driver;
    bool prepared = !driver->prepare || driver->prepare(attempt->job, error);
    if (!prepared || attempt->job->cell->status != HR_CELL_OK) {
        return prepared;
    }
    hr_cgroup *group = hr_cgroup_create(attempt->rig->cgroups, &attempt->job->limits, error);
    if (!group) {
        return false;
    }
    attempt->process.group = group;
    bool ran = run_in_group(attempt, meters, error);
    double cpu_time_ns = hr_sample_get(attempt->sample, HR_METRIC(cpu_time));
    if (!attempt->metered && cpu_time_ns > 0) {
        attempt->job->cpu_time_ns = cpu_time_ns;
    }
    double operation_ns = hr_sample_get(attempt->sample, HR_METRIC(time));
    if (!attempt->metered && operation_ns > 0) {
        attempt->job->operation_ns = operation_ns;
    }
    return hr_cgroup_remove(group, ran ? error : NULL) && ran;
}

/* Tracing may have broken the run, or slowed it. A command's count does not depend on its speed. */
static bool must_repeat(const hr_attempt *attempt) {
    const hr_trace *trace = &attempt->process.trace;
    bool speed_matters = attempt->process.timed_out || !attempt->job->workload->driver->is_command;
    return !attempt->is_disproved &&
           ((speed_matters && hr_trace_next(trace, HR_TRACE_SLOWED, NULL)) ||
            (attempt->job->cell->status != HR_CELL_OK &&
             hr_trace_next(trace, HR_TRACE_BLIND, NULL)));
}

bool hr_rig_calibrate(hr_rig *rig, hr_job *job, GError **error) {
    g_auto(hr_attempt) attempt = new_attempt(rig, job, 0, 0);
    attempt.process.is_traced = hr_job_awaits_trace(job);
    bool ran = run_attempt(&attempt, hr_meters, error);
    if (ran && attempt.process.is_traced) {
        bool tries_displacing = attempt.is_disproved && !job->displaces_allocator;
        job->displaces_allocator |= tries_displacing;
        if (!tries_displacing) {
            job->inputs = hr_inputs_of(&attempt.process.trace, job->input, job->site->directory);
            job->programs = hr_trace_programs(&attempt.process.trace);
        }
        if (tries_displacing || must_repeat(&attempt)) {
            forgive(job->cell);
            return hr_rig_calibrate(rig, job, error);
        }
    }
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
        double shortfall = quota_margin * (double)job->least_ns /
                           (double)MAX(hr_time_span_ns(attempt->measured), 1);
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

/* After a resumption, only a traced run can tell again what its allocator takes, and which
 * programs a meter must see. */
static bool retrace(hr_rig *rig, hr_job *job, GError **error) {
    uint64_t operations = job->cell->operations;
    bool ran = !hr_job_awaits_trace(job) || hr_rig_calibrate(rig, job, error);
    job->cell->operations = operations;
    return ran;
}

/* An emulated program that searches for its count by the time finds a smaller one. */
static void allow_for_emulation(hr_attempt *attempt, const hr_share *shares, unsigned count) {
    hr_job *job = attempt->job;
    job->limits = (hr_cgroup_limits){0};
    job->least_ns = job->aim_ns = 0;
    job->target_ns *= attempt->with_profile ? USUAL_SLOWDOWN : BRIEF_SLOWDOWN;
    double native_ns = 0;
    for (unsigned i = 0; i < count; i++) {
        native_ns += (double)shares[i].operations * shares[i].job->operation_ns;
    }
    attempt->process.timeout_ns = (uint64_t)(emulated_start_ns + native_ns * MOST_SLOWDOWN);
}

bool hr_rig_meter(hr_rig *rig, hr_batch *batch, GError **error) {
    const hr_costly_meter *meter = batch->meter;
    hr_share *shares = batch->shares;
    unsigned count = batch->count;
    for (unsigned i = 0; i < count; i++) {
        hr_pairs_set(&shares[i].metered->effective, HR_METER_FACT, meter->name);
        bool ran = retrace(rig, shares[i].job, error);
        if (!ran || shares[i].job->cell->status != HR_CELL_OK) {
            return ran;
        }
    }
    hr_job job = *shares->job;
    const hr_driver *driver = job.workload->driver;
    g_auto(hr_attempt) attempt = new_attempt(rig, &job, shares->operations, shares->metered->round);
    attempt.metered = shares->metered;
    attempt.with_profile = batch->with_profile;
    attempt.process.watch = batch->watch;
    attempt.process.watcher = batch->watcher;
    if (driver->timed_loop) {
        hr_pairs_set(&attempt.process.environment, HR_TIMED_LOOP_VARIABLE, driver->timed_loop);
    }
    if (meter->emulates) {
        allow_for_emulation(&attempt, shares, count);
        attempt.shares = shares;
        attempt.share_count = driver->can_steer && driver->can_steer(&job) ? count : 0;
    }
    bool ran = run_attempt(&attempt, (const hr_meter *[]){&meter->in_sample, NULL}, error);
    if (job.cell->status != HR_CELL_OK) {
        hr_attempt_miss(&attempt, "the program does not bear this meter: %s", job.cell->message);
        forgive(job.cell);
    }
    return ran;
}

bool hr_rig_sample(hr_rig *rig, hr_job *job, int round, bool with_timeline, hr_sample **sample,
                   GError **error) {
    *sample = NULL;
    bool ran = !job->allocator || retrace(rig, job, error);
    if (!ran || job->cell->status != HR_CELL_OK) {
        return ran;
    }
    g_auto(hr_attempt) attempt = new_attempt(rig, job, job->cell->operations, round);
    attempt.with_timeline = with_timeline;
    int64_t started_us = g_get_monotonic_time();
    if (!run_attempt(&attempt, hr_meters, error)) {
        return false;
    }
    hr_cell_status status = job->cell->status;
    if (status == HR_CELL_OK && hr_time_span_ns(attempt.measured) < job->least_ns) {
        reject_short_sample(job, &attempt);
    } else if (status == HR_CELL_OK || (status == HR_CELL_OOM && attempt.sample->timeline)) {
        hr_pairs_printf(&attempt.sample->effective, "operations", "%" PRIu64, attempt.operations);
        hr_pairs_printf(&attempt.sample->effective, HR_ELAPSED_FACT, "%" PRId64,
                        (g_get_monotonic_time() - started_us) * 1000);
        *sample = g_steal_pointer(&attempt.sample);
    }
    return true;
}
