#include "gate/pairs.h"

#include "gate/gate.h"

hr_paired_cell *hr_paired_cell_new(hr_job *baseline, hr_job *candidate) {
    hr_paired_cell *cell = g_new(hr_paired_cell, 1);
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
static bool calibrate(hr_rig *rig, hr_paired_cell *cell, GError **error) {
    uint64_t operations = 0;
    for (int side = 0; side < HR_SIDES; side++) {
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

static bool take_pair(hr_rig *rig, hr_paired_cell *cell, int round, GRand *random, GError **error) {
    int first = g_rand_int_range(random, 0, HR_SIDES);
    for (int turn = 0; turn < HR_SIDES; turn++) {
        int side = (first + turn) % HR_SIDES;
        hr_job *job = cell->jobs[side];
        hr_sample *sample = NULL;
        if (is_ok(cell, side) &&
            !hr_rig_sample(rig, job, job->cell->operations, round, false, &sample, error)) {
            return false;
        }
        if (sample) {
            g_ptr_array_add(cell->samples[side], sample);
        }
    }
    return true;
}

static bool take_round(hr_rig *rig, GPtrArray *open, int round, GRand *random, GError **error) {
    for (guint i = 0; i < open->len; i++) {
        guint pick = (guint)g_rand_int_range(random, (int)i, (int)open->len);
        hr_paired_cell *cell = open->pdata[pick];
        open->pdata[pick] = open->pdata[i];
        open->pdata[i] = cell;
        if (!take_pair(rig, cell, round, random, error)) {
            return false;
        }
    }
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

bool hr_measure_pairs(hr_rig *rig, const hr_experiment *experiment, unsigned most_pairs,
                      const GPtrArray *cells, hr_paired_rules *rules, GError **error) {
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (guint i = 0; i < cells->len; i++) {
        if (!calibrate(rig, cells->pdata[i], error)) {
            return false;
        }
        g_ptr_array_add(open, cells->pdata[i]);
    }
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)experiment->seed);
    unsigned first_look = CLAMP(experiment->samples, HR_GATE_FEWEST_PAIRS, most_pairs);
    *rules = (hr_paired_rules){&experiment->thresholds, 0};
    for (unsigned pairs = 1, look = first_look; pairs <= most_pairs && open->len > 0; pairs++) {
        if (!take_round(rig, open, (int)pairs - 1, random, error)) {
            return false;
        }
        if (pairs == first_look) {
            rules->alpha = corrected_alpha(cells, rules, first_look, most_pairs);
        }
        if (pairs == look) {
            close_clear_cells(open, rules);
            hr_note("%u pairs: %u of %u cells are clear", pairs, cells->len - open->len,
                    cells->len);
            look = next_look(look, most_pairs);
        }
    }
    return true;
}
