#include "gate/pairs.h"

#include "gate/gate.h"
#include "runner/progress.h"

typedef struct {
    hr_rig *rig;
    GRand *random;
    GPtrArray *open; /* hr_paired_cell that need more pairs */
    unsigned first_look, most_pairs;
    hr_progress progress;
    double pair_ns; /* how long a pair took in the last round, on average */
} session;

hr_paired_cell *hr_paired_cell_new(hr_job *baseline, hr_job *candidate) {
    hr_paired_cell *cell = g_new0(hr_paired_cell, 1);
    cell->jobs[HR_BASELINE] = baseline;
    cell->jobs[HR_CANDIDATE] = candidate;
    for (int side = 0; side < HR_SIDES; side++) {
        cell->samples[side] = g_ptr_array_new_with_free_func((GDestroyNotify)hr_sample_free);
    }
    return cell;
}

void hr_paired_cell_free(hr_paired_cell *cell) {
    g_ptr_array_unref(cell->samples[HR_BASELINE]);
    g_ptr_array_unref(cell->samples[HR_CANDIDATE]);
    g_free(cell);
}

static bool is_ok(const hr_paired_cell *cell, int side) {
    return cell->jobs[side]->cell->status == HR_CELL_OK;
}

/* Both builds run the count of the first that can be calibrated. */
static bool calibrate(hr_rig *rig, hr_paired_cell *cell, int first, GError **error) {
    uint64_t operations = 0;
    for (int turn = 0; turn < HR_SIDES; turn++) {
        int side = (first + turn) % HR_SIDES;
        hr_job *job = cell->jobs[side];
        if (operations > 0) {
            job->cell->operations = operations;
        } else if (is_ok(cell, side) && !hr_rig_calibrate(rig, job, error)) {
            return false;
        }
        operations = is_ok(cell, side) ? job->cell->operations : 0;
    }
    return true;
}

/* The build whose sample was too short is the faster, so its count suits both. */
static bool start_again(session *self, hr_paired_cell *cell, int faster, GError **error) {
    g_autofree char *title = hr_cell_title(cell->jobs[faster]->cell);
    hr_progress_note(&self->progress, title, HR_SHORT_SAMPLE_NOTE);
    cell->rounds = 0;
    for (int side = 0; side < HR_SIDES; side++) {
        g_ptr_array_set_size(cell->samples[side], 0);
    }
    return calibrate(self->rig, cell, faster, error);
}

static bool take_pair(session *self, hr_paired_cell *cell, GError **error) {
    int first = g_rand_int_range(self->random, 0, HR_SIDES);
    for (int turn = 0; turn < HR_SIDES; turn++) {
        int side = (first + turn) % HR_SIDES;
        hr_job *job = cell->jobs[side];
        hr_sample *sample = NULL;
        if (!is_ok(cell, side)) {
            continue;
        }
        if (!hr_rig_sample(self->rig, job, (int)cell->rounds, false, &sample, error)) {
            return false;
        }
        if (!job->cell->operations) {
            return start_again(self, cell, side, error);
        }
        if (sample) {
            g_ptr_array_add(cell->samples[side], sample);
        }
    }
    cell->rounds++;
    return true;
}

static bool take_round(session *self, unsigned round, bool after_look, GError **error) {
    GPtrArray *open = self->open;
    g_autofree char *stage =
        g_strdup_printf("pair %u of at most %u, %u cell%s open", round + 1, self->most_pairs,
                        open->len, open->len == 1 ? "" : "s");
    int64_t started_us = g_get_monotonic_time();
    for (guint i = 0; i < open->len; i++) {
        guint pick = (guint)g_rand_int_range(self->random, (int)i, (int)open->len);
        hr_paired_cell *cell = open->pdata[pick];
        open->pdata[pick] = open->pdata[i];
        open->pdata[i] = cell;
        g_autofree char *title = hr_cell_title(cell->jobs[HR_CANDIDATE]->cell);
        hr_progress_show(&self->progress, stage, after_look && i == 0, title,
                         self->pair_ns * ((self->most_pairs - round) * open->len - i));
        while (cell->rounds <= round) {
            if (!take_pair(self, cell, error)) {
                return false;
            }
        }
    }
    self->pair_ns = (double)(g_get_monotonic_time() - started_us) * 1000 / open->len;
    return true;
}

static bool is_clear(const hr_paired_cell *cell, const hr_paired_rules *rules, size_t *tests) {
    GPtrArray *const *samples = cell->samples;
    if (!is_ok(cell, HR_BASELINE) || !is_ok(cell, HR_CANDIDATE)) {
        /* The other build goes on for a while: if it fails now and then too, nothing is new. */
        int sound = is_ok(cell, HR_BASELINE) ? HR_BASELINE : HR_CANDIDATE;
        return !is_ok(cell, sound) || samples[sound]->len > 4 * samples[1 - sound]->len;
    }
    g_autoptr(hr_comparison) trial = hr_comparison_new(NULL, NULL, true);
    bool clear = hr_judge_pairs(trial, cell->jobs[HR_CANDIDATE]->cell, samples[HR_BASELINE],
                                samples[HR_CANDIDATE], rules);
    *tests += trial->judgements->len;
    return clear;
}

static unsigned next_look(unsigned look, unsigned most_pairs) {
    return MIN(look + look / 3 + 1, most_pairs);
}

/* Bonferroni's correction, for every metric of every cell and for every look at it. */
static double corrected_alpha(const GPtrArray *cells, const hr_paired_rules *rules,
                              unsigned first_look, unsigned most_pairs) {
    size_t tests = 0;
    for (guint i = 0; i < cells->len; i++) {
        is_clear(cells->pdata[i], rules, &tests);
    }
    size_t looks = 1;
    for (unsigned look = first_look; look < most_pairs; look = next_look(look, most_pairs)) {
        looks++;
    }
    return HR_FALSE_ALARM_RATE / (double)(MAX(tests, 1) * looks);
}

static void close_clear_cells(GPtrArray *open, const hr_paired_rules *rules) {
    size_t tests = 0;
    for (guint i = open->len; i-- > 0;) {
        if (is_clear(open->pdata[i], rules, &tests)) {
            g_ptr_array_remove_index_fast(open, i);
        }
    }
}

static bool measure(session *self, const GPtrArray *cells, hr_paired_rules *rules, GError **error) {
    for (guint i = 0; i < cells->len; i++) {
        hr_paired_cell *cell = cells->pdata[i];
        g_autofree char *title = hr_cell_title(cell->jobs[HR_CANDIDATE]->cell);
        hr_progress_show(&self->progress, "calibrating", i == 0, title, 0);
        if (!calibrate(self->rig, cell, HR_BASELINE, error)) {
            return false;
        }
        g_ptr_array_add(self->open, cell);
    }
    for (unsigned pairs = 0, look = self->first_look;
         pairs < self->most_pairs && self->open->len > 0;
         look = next_look(look, self->most_pairs)) {
        for (unsigned first = MAX(pairs, 1); pairs < look; pairs++) {
            if (!take_round(self, pairs, pairs == first, error)) {
                return false;
            }
        }
        if (look == self->first_look) {
            rules->alpha = corrected_alpha(cells, rules, look, self->most_pairs);
        }
        close_clear_cells(self->open, rules);
    }
    return true;
}

bool hr_measure_pairs(hr_rig *rig, const hr_experiment *experiment, unsigned most_pairs,
                      const GPtrArray *cells, hr_paired_rules *rules, GError **error) {
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)experiment->seed);
    unsigned fewest_pairs = experiment->samples_given ? experiment->samples : 0;
    session self = {.rig = rig,
                    .random = random,
                    .open = open,
                    .first_look = CLAMP(fewest_pairs, HR_GATE_FEWEST_PAIRS, most_pairs),
                    .most_pairs = most_pairs,
                    .progress = hr_progress_start()};
    *rules = (hr_paired_rules){.thresholds = &experiment->thresholds};
    bool measured = measure(&self, cells, rules, error);
    rules->last_look = true;
    hr_progress_clear(&self.progress);
    return measured;
}
