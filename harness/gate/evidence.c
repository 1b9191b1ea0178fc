#include "gate/evidence.h"

#include "compare/counts.h"
#include "compare/witnessed.h"
#include "job/inputs.h"
#include "meters/meters.h"
#include "model/work.h"
#include "schedule/metering.h"
#include "witness/witness.h"

#include <math.h>

/* A count of allocations may waver by a few, and so agree with itself by chance. */
enum { COSTLY_REPEATS = 2, CHEAP_REPEATS = 6 };

enum { FIRST_PLAIN_SAMPLE = HR_PROFILED_SAMPLE + 1 };

/* The most that an emulated sample may take without emulation, unless the experiment asks for it:
 * one that every cell gets, and one that a verdict depends on. */
static const double routine_ns = 50e6, affordable_ns = 3e9;

/* A cell that does more work fails already, so its clock adds no chance of a false alarm. */
static const double alpha_after_more_work = 0.005;

typedef struct {
    GPtrArray *timed[HR_SIDES]; /* hr_sample; the same index is the same round */
    GPtrArray *metered[HR_SIDES];
} samples;

static void clear_samples(samples *self) {
    for (int side = 0; side < HR_SIDES; side++) {
        g_clear_pointer(&self->timed[side], g_ptr_array_unref);
        g_clear_pointer(&self->metered[side], g_ptr_array_unref);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(samples, clear_samples)

/* A job that was resumed has not run yet, and learns its speed here. */
static bool load(hr_store *store, const hr_task *task, samples *self, GError **error) {
    for (int side = 0; side < HR_SIDES; side++) {
        hr_job *job = task->sides[side];
        const hr_cell *cell = job->cell;
        if (!(self->timed[side] = hr_store_load_samples(store, cell, HR_TIMED, error)) ||
            !(self->metered[side] = hr_store_load_samples(store, cell, HR_METERED, error))) {
            return false;
        }
        if (job->operation_ns == 0 && self->timed[side]->len) {
            job->operation_ns =
                fmax(hr_sample_get(self->timed[side]->pdata[0], HR_METRIC(time)), 0);
        }
    }
    return true;
}

bool hr_task_is_sound(const hr_task *task) {
    return task->sides[HR_BASELINE] && task->sides[HR_BASELINE]->cell->status == HR_CELL_OK &&
           task->sides[HR_CANDIDATE]->cell->status == HR_CELL_OK;
}

static bool costs_at_most(const hr_inquest *inquest, const hr_job *job,
                          const hr_costly_meter *meter, int number, double most_ns) {
    return !meter->emulates || hr_experiment_asks_for(inquest->experiment, meter) ||
           (double)hr_meter_operations(meter, job, number) * job->operation_ns <= most_ns;
}

bool hr_inquest_may_use(const hr_inquest *inquest, const hr_task *task,
                        const hr_costly_meter *meter, int number) {
    bool may = hr_task_is_sound(task) && !hr_experiment_refuses(inquest->experiment, meter);
    for (int side = 0; may && side < HR_SIDES; side++) {
        may = hr_meter_can_see(meter, task->sides[side]) &&
              costs_at_most(inquest, task->sides[side], meter, number, affordable_ns);
    }
    return may;
}

const char *hr_inquest_obstacle(const hr_inquest *inquest, const hr_job *job,
                                const hr_costly_meter *meter) {
    bool is_too_long = job->cell->status == HR_CELL_OK &&
                       hr_experiment_uses(inquest->experiment, meter, true) &&
                       !costs_at_most(inquest, job, meter, HR_PROFILED_SAMPLE, affordable_ns);
    return hr_pairs_get(&job->cell->metered, meter->name)
               ?: is_too_long ? "a sample of over 3 s would take minutes; turn it on under `meters`"
                              : NULL;
}

/* Also sets the number of the first plain sample that a side lacks. */
static hr_counts pair_up(const samples *self, const hr_costly_meter *meter, int *lacking) {
    hr_counts counts = {.repeats = meter->emulates ? COSTLY_REPEATS : CHEAP_REPEATS};
    for (*lacking = HR_PROFILED_SAMPLE; counts.count < HR_MOST_COUNTED_PAIRS; ++*lacking) {
        const hr_sample *baseline = hr_metered_sample(self->metered[HR_BASELINE], meter, *lacking);
        const hr_sample *candidate =
            hr_metered_sample(self->metered[HR_CANDIDATE], meter, *lacking);
        if (baseline && candidate) {
            counts.has_profile |= *lacking == HR_PROFILED_SAMPLE;
            counts.pairs[counts.count].baseline = baseline;
            counts.pairs[counts.count++].candidate = candidate;
        } else if (*lacking != HR_PROFILED_SAMPLE) {
            break;
        }
    }
    return counts;
}

/* What timed samples measure too has its verdict already. */
static hr_want judge_counts(const hr_inquest *inquest, const hr_task *task, const samples *self,
                            const hr_hearing *hearing) {
    hr_want want = {0};
    for (const hr_costly_meter *const *meter = hr_costly_meters; *meter; meter++) {
        int lacking = 0;
        const hr_counts counts = pair_up(self, *meter, &lacking);
        g_autoptr(GPtrArray) counted = g_ptr_array_new();
        for (size_t i = 0; i < counts.count; i++) {
            g_ptr_array_add(counted, (void *)counts.pairs[i].candidate);
        }
        g_autoptr(GPtrArray) metrics = hr_samples_metrics(counted);
        HR_EACH(const hr_metric, metric, metrics) {
            hr_need need =
                hr_hearing_find(hearing, metric)
                    ? HR_NEEDS_NOTHING
                    : hr_judge_count(hearing->comparison, task->sides[HR_CANDIDATE]->cell, metric,
                                     &counts, &inquest->rules);
            int number = need == HR_NEEDS_A_PAIR ? lacking : HR_PROFILED_SAMPLE;
            if (need != HR_NEEDS_NOTHING && hr_inquest_may_use(inquest, task, *meter, number)) {
                want = (hr_want){*meter, number};
            }
        }
    }
    return want;
}

static bool does_more_work(const hr_hearing *hearing) {
    const hr_judgement *count = hr_hearing_find(hearing, HR_METRIC(instructions));
    return count && count->verdict == HR_VERDICT_REGRESSED;
}

/* Whether the counts so far leave room for the work to be the same. A brief sample tells nothing
 * against one of another length. */
static bool may_be_same(const samples *self) {
    const hr_counts counts = pair_up(self, &hr_instruction_meter, &(int){0});
    const hr_sample *baseline = counts.pairs[0].baseline;
    const hr_sample *candidate = counts.pairs[0].candidate;
    if (!counts.count || counts.has_profile ||
        hr_pairs_get(&baseline->effective, HR_THREADED_FACT)) {
        return !counts.count;
    }
    return g_strcmp0(hr_pairs_get(&baseline->effective, "operations"),
                     hr_pairs_get(&candidate->effective, "operations")) != 0 ||
           hr_instructions_agree(hr_sample_get(baseline, HR_METRIC(instructions)),
                                 hr_sample_get(candidate, HR_METRIC(instructions)));
}

/* The counts show a difference that the inputs do not, such as a file that is empty or missing. */
static bool runs_same_files(const hr_task *task, const samples *self) {
    return pair_up(self, &hr_instruction_meter, &(int){0}).count && may_be_same(self) &&
           hr_inputs_are_same(task->sides[HR_BASELINE]->inputs, task->sides[HR_CANDIDATE]->inputs);
}

/* Returns true if it wants the witness's longest sample. */
static bool hear_witness(const hr_inquest *inquest, const hr_task *task, const samples *self,
                         hr_hearing *hearing) {
    hr_work work[HR_SIDES];
    bool is_known = true;
    for (int side = 0; side < HR_SIDES; side++) {
        const hr_cell *cell = task->sides[side]->cell;
        is_known =
            is_known && hr_work_read(hr_pairs_get(&cell->metered, HR_WORK_FACT), &work[side]);
    }
    const char *difference =
        is_known ? hr_work_difference(&work[HR_BASELINE], &work[HR_CANDIDATE]) : NULL;
    hearing->most_moved =
        is_known ? hr_most_moved(&work[HR_BASELINE], &work[HR_CANDIDATE]) : HR_MOST_REALIGNED;
    if (does_more_work(hearing)) {
        hr_weigh_more_instructions(hearing,
                                   !is_known || !work[HR_BASELINE].code ||
                                       work[HR_BASELINE].shape != work[HR_CANDIDATE].shape);
    } else if (inquest->builds_are_same || (is_known ? !difference : runs_same_files(task, self))) {
        hr_excuse_same_work(hearing,
                            is_known && work[HR_BASELINE].files != work[HR_CANDIDATE].files);
    } else if (is_known) {
        g_autofree char *note = g_strconcat("not moved code: ", difference, NULL);
        hr_qualify_regressions(hearing, HR_VERDICT_REGRESSED, note);
    } else if (may_be_same(self) &&
               hr_inquest_may_use(inquest, task, &hr_instruction_meter, HR_PROFILED_SAMPLE)) {
        hr_doubt_near_limit(hearing);
        bool is_counted = hr_hearing_find(hearing, HR_METRIC(instructions));
        return hr_may_have_moved(hearing, inquest->rules.last_look && is_counted);
    }
    return false;
}

static hr_want judge_samples(const hr_inquest *inquest, const hr_task *task, const samples *self,
                             hr_comparison *comparison) {
    hr_hearing hearing = {comparison, comparison->judgements->len, self->timed[HR_BASELINE],
                          self->timed[HR_CANDIDATE], HR_MOST_MOVED};
    g_autoptr(hr_comparison) trial = hr_comparison_new(NULL, NULL, true);
    const hr_hearing of_counts = {.comparison = trial};
    judge_counts(inquest, task, self, &of_counts);
    hr_paired_rules rules = inquest->rules;
    rules.alpha =
        does_more_work(&of_counts) ? fmax(rules.alpha, alpha_after_more_work) : rules.alpha;
    hr_judge_pairs(comparison, task->sides[HR_CANDIDATE]->cell, hearing.baseline, hearing.candidate,
                   &rules);
    hr_want want = judge_counts(inquest, task, self, &hearing);
    if (!hr_experiment_refuses(inquest->experiment, &hr_instruction_meter) &&
        hear_witness(inquest, task, self, &hearing)) {
        hr_qualify_regressions(&hearing, HR_VERDICT_UNDECIDED,
                               "the gate ended before it could tell moved code from worse code");
        want = (hr_want){&hr_instruction_meter, HR_PROFILED_SAMPLE};
    }
    return want;
}

bool hr_inquest_judge(const hr_inquest *inquest, const hr_task *task, hr_comparison *comparison,
                      hr_want *want, GError **error) {
    g_auto(samples) self = {0};
    if (!load(inquest->store, task, &self, error)) {
        return false;
    }
    *want = judge_samples(inquest, task, &self, comparison);
    return true;
}

bool hr_inquest_take(const hr_inquest *inquest, const hr_task *task, hr_want want, GError **error) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_ptr_array_add(jobs, task->sides[HR_BASELINE]);
    g_ptr_array_add(jobs, task->sides[HR_CANDIDATE]);
    return hr_meter_jobs(inquest->rig, inquest->store, jobs, want.meter, want.number, false, error);
}

bool hr_inquest_pursue(const hr_inquest *inquest, const hr_task *task, bool *is_open,
                       GError **error) {
    for (;;) {
        g_autoptr(hr_comparison) trial = hr_comparison_new(NULL, NULL, true);
        hr_want want = {0};
        if (!hr_inquest_judge(inquest, task, trial, &want, error)) {
            return false;
        }
        *is_open = hr_any_is_open(trial, 0);
        if (!want.meter) {
            return true;
        }
        if (!hr_inquest_take(inquest, task, want, error)) {
            return false;
        }
    }
}

static bool is_routine(const hr_inquest *inquest, const hr_task *task,
                       const hr_costly_meter *meter) {
    const hr_job *job = task->sides[HR_CANDIDATE];
    return hr_experiment_asks_for(inquest->experiment, meter) ||
           (hr_experiment_uses(inquest->experiment, meter, true) && hr_task_is_sound(task) &&
            !(meter->emulates && job->workload->driver->aligns_code) &&
            costs_at_most(inquest, job, meter, FIRST_PLAIN_SAMPLE, routine_ns));
}

/* Brief samples that are taken together share their processes. */
static bool take_together(const hr_inquest *inquest, const GArray *tasks, hr_want want,
                          GError **error) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (guint i = 0; i < tasks->len; i++) {
        const hr_task *task = &g_array_index(tasks, hr_task, i);
        g_autoptr(hr_comparison) trial = hr_comparison_new(NULL, NULL, true);
        hr_want own = is_routine(inquest, task, want.meter) ? want : (hr_want){0};
        if (own.meter && want.number > FIRST_PLAIN_SAMPLE) {
            own.meter = NULL;
            if (hr_task_is_sound(task) && !hr_inquest_judge(inquest, task, trial, &own, error)) {
                return false;
            }
        }
        for (int side = 0; own.meter == want.meter && own.number == want.number && side < HR_SIDES;
             side++) {
            if (task->sides[side]) {
                g_ptr_array_add(jobs, task->sides[side]);
            }
        }
    }
    return hr_meter_jobs(inquest->rig, inquest->store, jobs, want.meter, want.number,
                         want.number == FIRST_PLAIN_SAMPLE, error);
}

bool hr_inquest_open(const hr_inquest *inquest, const GArray *tasks, GError **error) {
    bool taken = true;
    for (const hr_costly_meter *const *meter = hr_costly_meters; taken && *meter; meter++) {
        taken = take_together(inquest, tasks, (hr_want){*meter, FIRST_PLAIN_SAMPLE}, error) &&
                take_together(inquest, tasks, (hr_want){*meter, FIRST_PLAIN_SAMPLE + 1}, error);
    }
    return taken;
}
