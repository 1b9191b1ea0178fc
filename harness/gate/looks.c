#include "gate/looks.h"

#include "plan/build_id.h"

static guint count_samples(const hr_task *task, int side) {
    return task->sides[side] ? (guint)task->sides[side]->cell->sample_count : 0;
}

/* How many looks come before `rounds`; `is_look` tells whether one falls there. */
static int looks_before(const hr_looks *looks, int rounds, bool *is_look) {
    int count = 0;
    int look = looks->first_look;
    for (; look < rounds; look += look / 3 + 1) {
        count++;
    }
    *is_look = look == rounds;
    return count;
}

/* Bonferroni's correction, for every metric of every cell and for every look at it. */
static bool prepare(hr_looks *looks, GError **error) {
    hr_inquest *inquest = &looks->inquest;
    if (inquest->rules.alpha > 0) {
        return true;
    }
    g_autoptr(hr_comparison) trial = hr_comparison_new(NULL, NULL, true);
    for (guint i = 0; i < looks->tasks->len; i++) {
        const hr_task *task = &g_array_index(looks->tasks, hr_task, i);
        if (hr_task_is_sound(task) &&
            !hr_inquest_judge(inquest, task, trial, &(hr_want){0}, error)) {
            return false;
        }
    }
    bool unused = false;
    double chances = (double)MAX(trial->judgements->len, 1) *
                     (looks_before(looks, looks->most_pairs, &unused) + 1);
    inquest->rules.alpha = HR_FALSE_ALARM_RATE / chances;
    inquest->builds_are_same =
        looks->ids_are_same &&
        hr_plans_read_alike(looks->plans[HR_BASELINE], looks->plans[HR_CANDIDATE]);
    return true;
}

static bool take_first_counts(hr_looks *looks, GError **error) {
    looks->has_counted =
        looks->has_counted ||
        (prepare(looks, error) && hr_inquest_open(&looks->inquest, looks->tasks, error));
    return looks->has_counted;
}

bool hr_look(void *looks, const hr_task *task, int rounds, bool *settled, GError **error) {
    hr_looks *self = looks;
    bool is_look = false;
    looks_before(self, rounds, &is_look);
    if (!is_look || !take_first_counts(self, error)) {
        return !is_look;
    }
    if (!hr_task_is_sound(task)) {
        /* The other build goes on for a while: if it fails now and then too, nothing is new. */
        int sound =
            task->sides[HR_CANDIDATE]->cell->status == HR_CELL_OK ? HR_CANDIDATE : HR_BASELINE;
        *settled = count_samples(task, sound) > 4 * count_samples(task, 1 - sound);
        return true;
    }
    bool is_open = true;
    bool pursued = hr_inquest_pursue(&self->inquest, task, &is_open, error);
    *settled = pursued && !is_open;
    return pursued;
}

bool hr_looks_close(hr_looks *looks, GError **error) {
    bool closed = take_first_counts(looks, error);
    looks->inquest.rules.last_look = true;
    for (guint i = 0; closed && i < looks->tasks->len; i++) {
        const hr_task *task = &g_array_index(looks->tasks, hr_task, i);
        closed = !hr_task_is_sound(task) ||
                 hr_inquest_pursue(&looks->inquest, task, &(bool){false}, error);
    }
    return closed;
}

bool hr_looks_judge(hr_looks *looks, const hr_task *task, hr_comparison *comparison,
                    GError **error) {
    hr_cell *cell = task->sides[HR_CANDIDATE]->cell;
    g_autoptr(GPtrArray) samples =
        prepare(looks, error)
            ? hr_store_load_samples(looks->inquest.store, cell, HR_ALL_SAMPLES, error)
            : NULL;
    if (!samples) {
        return false;
    }
    looks->inquest.rules.last_look = true;
    hr_cell_summarise(cell, samples);
    const hr_job *baseline = task->sides[HR_BASELINE];
    /* The pairs from before a baseline failed may still show a regression. */
    bool has_figures =
        hr_judge_status(comparison, baseline ? baseline->cell : NULL, cell) ||
        (cell->status == HR_CELL_OK && count_samples(task, HR_BASELINE) >= HR_FEWEST_FOR_INTERVAL);
    return !has_figures ||
           hr_inquest_judge(&looks->inquest, task, comparison, &(hr_want){0}, error);
}
