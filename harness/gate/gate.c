#include "gate/gate.h"

#include "gate/budgets.h"
#include "gate/pairs.h"
#include "store/summary.h"

#include <string.h>

/* Short samples keep the two of a pair close in time, which matters more than their length. */
enum { SAMPLE_NS = 10 * 1000 * 1000 };

typedef struct {
    hr_rig *rig;
    hr_plan *plans[HR_SIDES];
    hr_run *runs[HR_SIDES];
    GPtrArray *cells; /* hr_paired_cell */
} gate;

static void gate_clear(gate *self) {
    g_clear_pointer(&self->cells, g_ptr_array_unref);
    for (int side = 0; side < HR_SIDES; side++) {
        hr_run_free(self->runs[side]);
        g_clear_pointer(&self->plans[side], hr_plan_free);
    }
    g_clear_pointer(&self->rig, hr_rig_close);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(gate, gate_clear)

/* What one build lacks was added or removed. What both lack is a mistake in the experiment: then
 * the two messages start with the same place in it. */
static bool check_mismatches(const gate *self, hr_comparison *comparison, GError **error) {
    const GError *baseline = self->plans[HR_BASELINE]->mismatch;
    const GError *candidate = self->plans[HR_CANDIDATE]->mismatch;
    if (baseline && candidate) {
        const char *place_end = strstr(candidate->message, ": ");
        size_t place = place_end ? (size_t)(place_end - candidate->message) + 1 : 0;
        if (strncmp(baseline->message, candidate->message, place) == 0) {
            return hr_bad_input(error, "%s", candidate->message);
        }
    }
    if (baseline) {
        hr_comparison_note(comparison, "In the baseline: %s", baseline->message);
    }
    if (candidate) {
        hr_comparison_note(comparison, "In the candidate: %s", candidate->message);
    }
    return true;
}

static void match_cells(gate *self, hr_comparison *comparison) {
    g_autoptr(GPtrArray) baseline = hr_plan_cells(self->plans[HR_BASELINE]);
    g_autoptr(GPtrArray) candidate = hr_plan_cells(self->plans[HR_CANDIDATE]);
    g_autoptr(GArray) matches = hr_match_cells(comparison, baseline, candidate);
    hr_judge_added_failures(comparison, candidate);
    self->cells = g_ptr_array_new_with_free_func((GDestroyNotify)hr_paired_cell_free);
    for (guint i = 0; i < matches->len; i++) {
        const hr_match *match = &g_array_index(matches, hr_match, i);
        g_ptr_array_add(self->cells, hr_paired_cell_new(
                                         self->plans[HR_BASELINE]->jobs->pdata[match->baseline],
                                         self->plans[HR_CANDIDATE]->jobs->pdata[match->candidate]));
    }
}

static void describe_runs(gate *self, const hr_gate_options *options, hr_comparison *comparison) {
    static const hr_run_kind kinds[HR_SIDES] = {HR_RUN_BASELINE, HR_RUN_CANDIDATE};
    const char *ids[HR_SIDES];
    for (int side = 0; side < HR_SIDES; side++) {
        self->runs[side] = hr_rig_describe(self->rig, self->plans[side], kinds[side]);
        self->runs[side]->command = g_strdup(options->command_line);
        ids[side] = hr_pairs_get(&self->runs[side]->facts, HR_BUILD_ID_FACT);
    }
    const char *label = options->label;
    self->runs[HR_BASELINE]->label =
        g_strconcat(label ? label : "", label ? "-" : "", "baseline", NULL);
    self->runs[HR_CANDIDATE]->label = g_strdup(label ? label : "candidate");
    if (g_strcmp0(ids[HR_BASELINE], ids[HR_CANDIDATE]) == 0) {
        hr_comparison_note(comparison, "The two builds are the same: both have build id %s.",
                           ids[HR_BASELINE]);
    } else {
        hr_comparison_note(comparison, "Build ids: baseline %s, candidate %s.", ids[HR_BASELINE],
                           ids[HR_CANDIDATE]);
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
    if (!self->rig || !hr_rig_prepare(self->rig, self->plans[HR_BASELINE], SAMPLE_NS, error) ||
        !hr_rig_prepare(self->rig, self->plans[HR_CANDIDATE], SAMPLE_NS, error)) {
        return false;
    }
    match_cells(self, comparison);
    describe_runs(self, options, comparison);
    return true;
}

static void judge(const gate *self, const hr_experiment *experiment, const hr_paired_rules *rules,
                  hr_comparison *comparison) {
    for (guint i = 0; i < self->cells->len; i++) {
        const hr_paired_cell *pair = self->cells->pdata[i];
        hr_cell *cell = pair->jobs[HR_CANDIDATE]->cell;
        if (hr_judge_status(comparison, pair->jobs[HR_BASELINE]->cell, cell)) {
            hr_judge_pairs(comparison, cell, pair->samples[HR_BASELINE],
                           pair->samples[HR_CANDIDATE], rules);
        }
        if (experiment->budgets.count > 0) {
            hr_cell_summarise(cell, pair->samples[HR_CANDIDATE]);
            hr_check_cell_budgets(comparison, &experiment->budgets, cell,
                                  pair->samples[HR_CANDIDATE]);
        }
    }
    hr_check_budgets_were_measured(comparison, &experiment->budgets);
    hr_comparison_conclude(comparison);
}

static bool save_side(const gate *self, int side, hr_store *store, GError **error) {
    bool saved = hr_store_add_run(store, self->runs[side], NULL, error);
    for (guint i = 0; saved && i < self->cells->len; i++) {
        const hr_paired_cell *pair = self->cells->pdata[i];
        hr_cell *cell = pair->jobs[side]->cell;
        saved = hr_store_add_cell(store, self->runs[side], cell, error);
        for (guint s = 0; saved && s < pair->samples[side]->len; s++) {
            saved = hr_store_add_sample(store, cell, pair->samples[side]->pdata[s], error);
        }
    }
    return saved && hr_store_finish_run(store, self->runs[side], error);
}

static bool save(const gate *self, const hr_comparison *comparison, hr_store *store,
                 GError **error) {
    if (!hr_store_begin(store, error)) {
        return false;
    }
    bool saved = save_side(self, HR_BASELINE, store, error) &&
                 save_side(self, HR_CANDIDATE, store, error) &&
                 hr_store_add_gate(store, self->runs[HR_BASELINE], self->runs[HR_CANDIDATE],
                                   comparison, error);
    return hr_store_end(store, saved, error);
}

hr_comparison *hr_gate(const hr_experiment *experiment, const hr_gate_options *options,
                       GError **error) {
    g_autoptr(hr_comparison) comparison =
        hr_comparison_new(options->baseline, options->candidate, true);
    g_auto(gate) self = {0};
    hr_paired_rules rules;
    if (!set_up(&self, experiment, options, comparison, error) ||
        !hr_measure_pairs(self.rig, experiment, options->most_pairs, self.cells, &rules, error)) {
        return NULL;
    }
    hr_plan_report_losses(self.plans[HR_CANDIDATE]);
    judge(&self, experiment, &rules, comparison);

    /* The verdict is worth more than its record, so a full disk does not cost it. */
    g_autoptr(GError) failure = NULL;
    if (options->store && !save(&self, comparison, options->store, &failure)) {
        hr_comparison_note(comparison, "The gate was not stored: %s", failure->message);
    }
    return g_steal_pointer(&comparison);
}
