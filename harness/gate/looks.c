#include "gate/looks.h"

typedef struct {
    GPtrArray *of[HR_SIDES]; /* hr_sample; the same index is the same round */
} pairs;

static void clear_pairs(pairs *samples) {
    g_clear_pointer(&samples->of[HR_BASELINE], g_ptr_array_unref);
    g_clear_pointer(&samples->of[HR_CANDIDATE], g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(pairs, clear_pairs)

static bool load(const hr_looks *looks, const hr_task *task, pairs *samples, GError **error) {
    for (int side = 0; side < HR_SIDES; side++) {
        const hr_job *job = task->sides[side];
        samples->of[side] = job ? hr_store_load_samples(looks->store, job->cell, HR_TIMED, error)
                                : g_ptr_array_new();
        if (!samples->of[side]) {
            return false;
        }
    }
    return true;
}

static bool is_ok(const hr_task *task, int side) {
    return task->sides[side] && task->sides[side]->cell->status == HR_CELL_OK;
}

/* Judges the task into `trial`, and sets whether more pairs would be wasted. */
static bool try_verdicts(const hr_looks *looks, const hr_task *task, hr_comparison *trial,
                         bool *clear, GError **error) {
    g_auto(pairs) samples = {0};
    if (!load(looks, task, &samples, error)) {
        return false;
    }
    if (is_ok(task, HR_BASELINE) && is_ok(task, HR_CANDIDATE)) {
        *clear = hr_judge_pairs(trial, task->sides[HR_CANDIDATE]->cell, samples.of[HR_BASELINE],
                                samples.of[HR_CANDIDATE], &looks->rules);
    } else {
        /* The other build goes on for a while: if it fails now and then too, nothing is new. */
        int sound = is_ok(task, HR_BASELINE) ? HR_BASELINE : HR_CANDIDATE;
        *clear = samples.of[sound]->len > 4 * samples.of[1 - sound]->len;
    }
    return true;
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
static bool correct_alpha(hr_looks *looks, GError **error) {
    g_autoptr(hr_comparison) trial = hr_comparison_new(NULL, NULL, true);
    bool unused = false;
    for (guint i = 0; i < looks->tasks->len; i++) {
        if (!try_verdicts(looks, &g_array_index(looks->tasks, hr_task, i), trial, &unused, error)) {
            return false;
        }
    }
    double chances = (double)MAX(trial->judgements->len, 1) *
                     (looks_before(looks, looks->most_pairs, &unused) + 1);
    looks->rules.alpha = HR_FALSE_ALARM_RATE / chances;
    return true;
}

bool hr_look(void *looks, const hr_task *task, int rounds, bool *settled, GError **error) {
    hr_looks *self = looks;
    bool is_look = false;
    looks_before(self, rounds, &is_look);
    g_autoptr(hr_comparison) trial = hr_comparison_new(NULL, NULL, true);
    return !is_look || ((self->rules.alpha > 0 || correct_alpha(self, error)) &&
                        try_verdicts(self, task, trial, settled, error));
}

bool hr_looks_judge(hr_looks *looks, const hr_task *task, hr_comparison *comparison,
                    GError **error) {
    g_auto(pairs) samples = {0};
    if ((looks->rules.alpha == 0 && !correct_alpha(looks, error)) ||
        !load(looks, task, &samples, error)) {
        return false;
    }
    looks->rules.last_look = true;
    hr_cell *cell = task->sides[HR_CANDIDATE]->cell;
    hr_cell_summarise(cell, samples.of[HR_CANDIDATE]);
    const hr_job *baseline = task->sides[HR_BASELINE];
    /* The pairs from before a baseline failed may still show a regression. */
    if (hr_judge_status(comparison, baseline ? baseline->cell : NULL, cell) ||
        (cell->status == HR_CELL_OK && samples.of[HR_BASELINE]->len >= HR_FEWEST_FOR_INTERVAL)) {
        hr_judge_pairs(comparison, cell, samples.of[HR_BASELINE], samples.of[HR_CANDIDATE],
                       &looks->rules);
    }
    return true;
}
