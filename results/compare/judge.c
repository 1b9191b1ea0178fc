#include "compare/judge.h"

#include "model/identity.h"
#include "support/units.h"

#include <math.h>

GArray *hr_match_cells(hr_comparison *comparison, const GPtrArray *baseline,
                       const GPtrArray *candidate) {
    g_autoptr(GHashTable) indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) defaults = hr_defaults_new();
    for (guint i = 0; i < baseline->len + candidate->len; i++) {
        hr_defaults_learn(defaults, i < baseline->len ? baseline->pdata[i]
                                                      : candidate->pdata[i - baseline->len]);
    }
    for (guint i = 0; i < baseline->len; i++) {
        g_hash_table_insert(indexes, hr_cell_key(baseline->pdata[i], defaults),
                            GUINT_TO_POINTER(i));
    }
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(hr_match));
    g_autofree bool *matched = g_new0(bool, baseline->len);
    for (guint i = 0; i < candidate->len; i++) {
        g_autofree char *key = hr_cell_key(candidate->pdata[i], defaults);
        void *index = NULL;
        if (g_hash_table_lookup_extended(indexes, key, NULL, &index)) {
            matched[GPOINTER_TO_UINT(index)] = true;
            g_array_append_vals(matches, &(hr_match){GPOINTER_TO_UINT(index), i}, 1);
        } else {
            g_ptr_array_add(comparison->added, hr_cell_title(candidate->pdata[i]));
        }
    }
    for (guint i = 0; i < baseline->len; i++) {
        if (!matched[i]) {
            g_ptr_array_add(comparison->removed, hr_cell_title(baseline->pdata[i]));
        }
    }
    return matches;
}

void hr_judge_added_failures(hr_comparison *comparison, const GPtrArray *candidate) {
    for (guint i = 0; i < candidate->len; i++) {
        const hr_cell *cell = candidate->pdata[i];
        if (cell->status != HR_CELL_FAILED && cell->status != HR_CELL_TIMEOUT) {
            continue;
        }
        g_autofree char *title = hr_cell_title(cell);
        guint index = 0;
        if (g_ptr_array_find_with_equal_func(comparison->added, title, g_str_equal, &index)) {
            g_ptr_array_remove_index(comparison->added, index);
            hr_judgement *judgement = hr_comparison_add(comparison, cell, hr_metric_status());
            judgement->verdict = HR_VERDICT_REGRESSED;
            judgement->note = g_strconcat("fails in the candidate only: ", cell->message, NULL);
        }
    }
}

static hr_verdict status_verdict(hr_cell_status baseline, hr_cell_status candidate) {
    if (baseline == HR_CELL_SKIPPED || candidate == HR_CELL_SKIPPED) {
        return HR_VERDICT_UNDECIDED;
    }
    if (baseline == HR_CELL_OK || candidate == HR_CELL_OK) {
        return baseline == HR_CELL_OK ? HR_VERDICT_REGRESSED : HR_VERDICT_IMPROVED;
    }
    /* Out of memory is a result; a crash on both sides is a cell that was not measured. */
    return baseline == HR_CELL_OOM && candidate == HR_CELL_OOM ? HR_VERDICT_UNCHANGED
                                                               : HR_VERDICT_UNDECIDED;
}

bool hr_judge_status(hr_comparison *comparison, const hr_cell *baseline, const hr_cell *candidate) {
    if (baseline->status == HR_CELL_OK && candidate->status == HR_CELL_OK) {
        return true;
    }
    const char *cause = candidate->status == HR_CELL_OK ? baseline->message : candidate->message;
    if (baseline->status == HR_CELL_SKIPPED && candidate->status == HR_CELL_OK) {
        g_ptr_array_add(comparison->added, hr_cell_title(candidate));
    } else if (baseline->status == HR_CELL_SKIPPED && candidate->status == HR_CELL_SKIPPED) {
        g_autofree char *title = hr_cell_title(candidate);
        hr_comparison_note(comparison, "Skipped %s%s%s", title, cause ? ": " : ".",
                           cause ? cause : "");
    } else {
        hr_judgement *judgement = hr_comparison_add(comparison, candidate, hr_metric_status());
        judgement->verdict = status_verdict(baseline->status, candidate->status);
        judgement->note = g_strdup_printf(
            "was %s, is %s%s%s", hr_cell_status_name(baseline->status),
            hr_cell_status_name(candidate->status), cause ? ": " : "", cause ? cause : "");
    }
    return false;
}

hr_evidence hr_evidence_start(const hr_judgement *judgement, bool all_positive) {
    double difference = judgement->threshold * fabs(judgement->baseline);
    double resolution = judgement->metric->resolution;
    if (all_positive && difference >= resolution) {
        return (hr_evidence){.logarithmic = true, .margin = log1p(judgement->threshold)};
    }
    return (hr_evidence){.margin = fmax(difference, resolution)};
}

static double ratio_of(const hr_judgement *judgement, const hr_evidence *evidence, double shift) {
    if (evidence->logarithmic) {
        return exp(shift);
    }
    double ratio = shift == 0 ? 1 : 1 + shift / fabs(judgement->baseline);
    return ratio < 0 && judgement->baseline >= 0 && judgement->candidate >= 0 ? 0 : ratio;
}

static char *what_could_hide(const hr_judgement *judgement) {
    double worst = judgement->metric->better == HR_BENCH_HIGHER_IS_BETTER ? judgement->ci_low
                                                                          : judgement->ci_high;
    if (isnan(worst)) {
        return g_strdup("too few samples to rule out a regression of any size");
    }
    g_autofree char *change = hr_format_change(worst);
    return g_strdup_printf("a change of up to %s could be hiding", change);
}

bool hr_judgement_decide(hr_judgement *judgement, const hr_evidence *evidence) {
    judgement->ratio = ratio_of(judgement, evidence, evidence->shift);
    judgement->ci_low = ratio_of(judgement, evidence, evidence->interval.low);
    judgement->ci_high = ratio_of(judgement, evidence, evidence->interval.high);
    double margin = evidence->margin;
    if (!evidence->logarithmic && judgement->baseline != 0) {
        judgement->threshold = margin / fabs(judgement->baseline);
    }

    /* From here on, more is worse. */
    bool flip = judgement->metric->better == HR_BENCH_HIGHER_IS_BETTER;
    double worsening = flip ? -evidence->shift : evidence->shift;
    double least = flip ? -evidence->interval.high : evidence->interval.low;
    double most = flip ? -evidence->interval.low : evidence->interval.high;
    if (evidence->significant && worsening > margin) {
        judgement->verdict = HR_VERDICT_REGRESSED;
        /* A change just short of the threshold will stray past it if looked at often enough. */
        return least > margin;
    }
    if (evidence->significant && worsening < -margin) {
        judgement->verdict = HR_VERDICT_IMPROVED;
        return true;
    }
    if (most < margin || most <= 0) {
        judgement->verdict = HR_VERDICT_UNCHANGED;
        return !(worsening < -margin && most < 0);
    }
    judgement->verdict = HR_VERDICT_UNDECIDED;
    judgement->note = what_could_hide(judgement);
    return false;
}
