#include "gate/gate.h"

#include "compare/budgets.h"
#include "compare/coverage.h"
#include "compare/match.h"
#include "gate/causes.h"
#include "gate/looks.h"
#include "meters/meters.h"
#include "plan/build_id.h"
#include "process/interruption.h"

#include <string.h>

/* Short samples keep the two of a pair close in time, which matters more than their length. */
enum { SAMPLE_NS = 10 * 1000 * 1000 };

/* With a deadline, the timed pairs leave one part in so many of the time to the costly meters. */
enum { KEPT_FOR_WITNESS = 4 };

static const char *const side_names[] = {"baseline", "candidate"};

typedef struct {
    hr_rig *rig;
    hr_plan *plans[HR_SIDES];
    hr_run *runs[HR_SIDES];
    GArray *tasks; /* hr_task */
} gate;

static void gate_clear(gate *self) {
    g_array_unref(self->tasks);
    for (int side = 0; side < HR_SIDES; side++) {
        hr_run_free(self->runs[side]);
        g_clear_pointer(&self->plans[side], hr_plan_free);
    }
    g_clear_pointer(&self->rig, hr_rig_close);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gate, gate_clear)

/* Two messages are of the same mismatch if they start with the same place in the experiment. */
static bool has_mismatch(const hr_plan *plan, const char *message) {
    size_t place = (size_t)((strstr(message, ": ") ?: message) - message) + 1;
    for (guint i = 0; i < plan->mismatches->len; i++) {
        if (strncmp(g_array_index(plan->mismatches, hr_mismatch, i).error->message, message,
                    place) == 0) {
            return true;
        }
    }
    return false;
}

/* What both builds lack is a mistake in the experiment. What only the baseline lacks was added. */
static bool check_mismatches(const gate *self, hr_comparison *comparison, GError **error) {
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    for (int side = HR_CANDIDATE; side >= HR_BASELINE; side--) {
        const GArray *mismatches = self->plans[side]->mismatches;
        for (guint i = 0; i < mismatches->len; i++) {
            const hr_mismatch *each = &g_array_index(mismatches, hr_mismatch, i);
            char *message = each->error->message;
            if (has_mismatch(self->plans[1 - side], message)) {
                return hr_bad_input(error, "%s", message);
            }
            if (side == HR_BASELINE || each->is_pattern) {
                hr_comparison_note(comparison, "In the %s: %s", side_names[side], message);
            } else if (g_hash_table_add(told, message)) {
                hr_comparison_lack(comparison, &hr_every_cell, hr_metric_status(),
                                   "in the candidate: %s", message);
            }
        }
    }
    return true;
}

/* A cell that the candidate adds is measured alone, for its status and its budgets. */
static void match_cells(gate *self, hr_comparison *comparison) {
    const GPtrArray *jobs[] = {self->plans[HR_BASELINE]->jobs, self->plans[HR_CANDIDATE]->jobs};
    g_autoptr(GPtrArray) baseline = hr_jobs_cells(jobs[HR_BASELINE]);
    g_autoptr(GPtrArray) candidate = hr_jobs_cells(jobs[HR_CANDIDATE]);
    g_autofree int *partners = hr_match_cells(comparison, baseline, candidate, false);
    for (guint i = 0; i < candidate->len; i++) {
        hr_task task = {{partners[i] < 0 ? NULL : jobs[HR_BASELINE]->pdata[partners[i]],
                         jobs[HR_CANDIDATE]->pdata[i]}};
        g_array_append_val(self->tasks, task);
    }
}

static void describe_runs(gate *self, const hr_gate_options *options) {
    static const hr_run_kind kinds[HR_SIDES] = {HR_RUN_BASELINE, HR_RUN_CANDIDATE};
    for (int side = 0; side < HR_SIDES; side++) {
        self->runs[side] = hr_plan_describe(self->plans[side], self->rig, kinds[side]);
        self->runs[side]->command = g_strdup(options->command_line);
        const char *commit = side ? options->candidate_commit : options->baseline_commit;
        if (commit) {
            g_free(self->runs[side]->commit);
            self->runs[side]->commit = g_strdup(commit);
        }
    }
    const char *label = options->label;
    self->runs[HR_BASELINE]->label =
        g_strconcat(label ? label : "", label ? "-" : "", "baseline", NULL);
    self->runs[HR_CANDIDATE]->label = g_strdup(label ? label : "candidate");
}

static const char *build_id(const gate *self, int side) {
    return hr_pairs_get(&self->runs[side]->facts, HR_BUILD_ID_FACT);
}

static void note_builds(const gate *self, hr_comparison *comparison) {
    const char *baseline = build_id(self, HR_BASELINE);
    const char *candidate = build_id(self, HR_CANDIDATE);
    if (g_strcmp0(baseline, candidate) != 0) {
        hr_comparison_note(comparison, "Build ids: baseline %s, candidate %s.", baseline,
                           candidate);
    } else if (hr_plans_read_alike(self->plans[HR_BASELINE], self->plans[HR_CANDIDATE])) {
        hr_comparison_note(comparison, "The two builds are the same: both have build id %s.",
                           baseline);
    } else {
        hr_comparison_note(comparison,
                           "Both folders have build id %s, but their programs may read different "
                           "files from outside them.",
                           baseline);
    }
}

/* A library that searches for its count, or warms up, runs the loop about twice in a sample. */
static void shorten_samples(const hr_plan *plan) {
    HR_EACH(hr_job, job, plan->experiment->sample_ns ? NULL : plan->jobs) {
        const hr_driver *driver = job->cell->status == HR_CELL_OK ? job->workload->driver : NULL;
        job->target_ns /= driver && driver->can_steer && driver->can_steer(job) ? 2 : 1;
    }
}

static bool set_up(gate *self, const hr_experiment *experiment, const hr_gate_options *options,
                   hr_comparison *comparison, GError **error) {
    const char *builds[HR_SIDES] = {options->baseline, options->candidate};
    for (int side = 0; side < HR_SIDES; side++) {
        self->plans[side] = hr_plan_resolve(experiment, builds[side], error);
        if (!self->plans[side]) {
            return false;
        }
    }
    self->rig = check_mismatches(self, comparison, error) ? hr_rig_open(error) : NULL;
    if (!self->rig || !hr_plan_prepare(self->plans[HR_BASELINE], self->rig, SAMPLE_NS, error) ||
        !hr_plan_prepare(self->plans[HR_CANDIDATE], self->rig, SAMPLE_NS, error)) {
        return false;
    }
    shorten_samples(self->plans[HR_BASELINE]);
    shorten_samples(self->plans[HR_CANDIDATE]);
    match_cells(self, comparison);
    describe_runs(self, options);
    return true;
}

static bool open_runs(gate *self, const hr_gate_options *options, GError **error) {
    if (!hr_store_begin(options->store, error)) {
        return false;
    }
    bool opened = true;
    for (int side = 0; opened && side < HR_SIDES; side++) {
        g_autoptr(GPtrArray) jobs = g_ptr_array_new();
        for (guint i = 0; i < self->tasks->len; i++) {
            hr_job *job = g_array_index(self->tasks, hr_task, i).sides[side];
            if (job) {
                g_ptr_array_add(jobs, job);
            }
        }
        opened = hr_schedule_open(options->store, &self->runs[side], jobs, options->resume, error);
    }
    return hr_store_end(options->store, opened, error);
}

/* Time that runs out ends the measuring, and is no failure. */
static bool is_done(const gate *self, bool succeeded, hr_comparison *comparison, GError **error) {
    if (succeeded || hr_interrupted() || !hr_rig_is_late(self->rig)) {
        return succeeded;
    }
    g_clear_error(error);
    hr_comparison_note(comparison, "The time that --max-time allows ran out, so the verdicts rest "
                                   "on fewer samples.");
    return true;
}

static bool measure(gate *self, hr_looks *looks, int64_t deadline_us, hr_comparison *comparison,
                    GError **error) {
    const hr_stop_rule rule = {looks->most_pairs, .look = hr_look, .context = looks};
    int64_t left_us = deadline_us - g_get_monotonic_time();
    self->rig->deadline_us = deadline_us ? deadline_us - MAX(left_us, 0) / KEPT_FOR_WITNESS : 0;
    bool scheduled = hr_schedule(self->rig, looks->inquest.store, self->tasks,
                                 self->runs[HR_CANDIDATE]->seed, &rule, error);
    if (!is_done(self, scheduled, comparison, error)) {
        return false;
    }
    self->rig->deadline_us = deadline_us;
    return is_done(self, hr_looks_close(looks, error), comparison, error);
}

/* A verdict stands without its causes. */
static void explain(const gate *self, const hr_inquest *inquest, bool may_measure,
                    hr_comparison *comparison) {
    for (guint i = 0; may_measure && i < self->tasks->len; i++) {
        g_autoptr(GError) error = NULL;
        if (!hr_inquest_explain(inquest, &g_array_index(self->tasks, hr_task, i), comparison,
                                &error)) {
            hr_comparison_note(comparison, "Some regressions lack their causes: %s.",
                               error->message);
        }
    }
}

static void note_meters(const gate *self, const hr_inquest *inquest, hr_comparison *comparison) {
    for (const hr_costly_meter *const *meter = hr_costly_meters; *meter; meter++) {
        for (guint i = 0; i < self->tasks->len * HR_SIDES; i++) {
            const hr_task *task = &g_array_index(self->tasks, hr_task, i / HR_SIDES);
            const hr_job *job = task->sides[i % HR_SIDES];
            const char *reason = job ? hr_inquest_obstacle(inquest, job, *meter) : NULL;
            if (reason) {
                hr_comparison_note(
                    comparison, "Where the meter `%s` cannot see, %s: %s.", (*meter)->name,
                    (*meter)->emulates ? "the clock alone decides" : "its figures are absent",
                    reason);
            }
        }
    }
}

static bool judge(const gate *self, hr_looks *looks, hr_comparison *comparison, GError **error) {
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    for (guint i = 0; i < self->tasks->len; i++) {
        const hr_task *task = &g_array_index(self->tasks, hr_task, i);
        if (!hr_looks_judge(looks, task, comparison, error)) {
            return false;
        }
        g_ptr_array_add(cells, task->sides[HR_CANDIDATE]->cell);
    }
    const hr_experiment *experiment = self->plans[HR_CANDIDATE]->experiment;
    const hr_request asked = {&experiment->thresholds, experiment->skip_unavailable,
                              hr_run_is_part(self->runs[HR_CANDIDATE])};
    hr_judge_budgets(comparison, cells, &experiment->budgets, asked.is_part);
    hr_judge_coverage(comparison, cells, &asked);
    hr_comparison_conclude(comparison);
    return true;
}

static bool finish(const gate *self, const hr_comparison *comparison, hr_store *store,
                   GError **error) {
    return hr_store_begin(store, error) &&
           hr_store_end(store,
                        hr_store_finish_run(store, self->runs[HR_BASELINE], error) &&
                            hr_store_finish_run(store, self->runs[HR_CANDIDATE], error) &&
                            hr_store_add_gate(store, self->runs[HR_BASELINE],
                                              self->runs[HR_CANDIDATE], comparison, error),
                        error);
}

hr_comparison *hr_gate(const hr_experiment *experiment, const hr_gate_options *options,
                       bool *finished, GError **error) {
    g_autoptr(hr_comparison) comparison =
        hr_comparison_new(options->baseline_title ?: options->baseline,
                          options->candidate_title ?: options->candidate, true);
    g_auto(gate) self = {.tasks = g_array_new(FALSE, FALSE, sizeof(hr_task))};
    if (!set_up(&self, experiment, options, comparison, error) ||
        !open_runs(&self, options, error)) {
        return NULL;
    }
    unsigned fewest_pairs = experiment->samples_given ? experiment->samples : 0;
    hr_looks looks = {
        {self.rig, options->store, experiment, .rules.thresholds = &experiment->thresholds},
        self.tasks,
        (int)CLAMP(fewest_pairs, HR_GATE_FEWEST_PAIRS, options->most_pairs),
        (int)options->most_pairs,
        {self.plans[HR_BASELINE], self.plans[HR_CANDIDATE]},
        .ids_are_same =
            g_strcmp0(build_id(&self, HR_BASELINE), build_id(&self, HR_CANDIDATE)) == 0};
    g_autoptr(GError) cause = NULL;
    *finished = measure(&self, &looks, options->deadline_us, comparison, &cause);
    if (!*finished) {
        hr_comparison_lack(
            comparison, &hr_every_cell, hr_metric_status(),
            "%s. The samples so far are stored; repeat the command with --resume to go on",
            cause->message);
    }
    note_builds(&self, comparison);
    if (!judge(&self, &looks, comparison, error)) {
        return NULL;
    }
    explain(&self, &looks.inquest, *finished, comparison);
    note_meters(&self, &looks.inquest, comparison);
    hr_plan_report_losses(self.plans[HR_CANDIDATE]);

    hr_comparison_shorten_files(comparison, options->checkouts[HR_BASELINE]);
    hr_comparison_shorten_files(comparison, options->checkouts[HR_CANDIDATE]);
    /* The verdict is worth more than its record, so a full disk does not cost it. */
    if (*finished && !finish(&self, comparison, options->store, &cause)) {
        hr_comparison_note(comparison, "The gate was not stored: %s", cause->message);
    }
    return g_steal_pointer(&comparison);
}
