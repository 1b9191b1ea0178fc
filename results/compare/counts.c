#include "compare/counts.h"

#include "stats/student.h"

#include <math.h>

/* A count repeats if two samples differ by no more than these shares of margin or change. */
static const double of_the_margin = 1.0 / 8, of_the_change = 1.0 / 50;

typedef struct {
    double baseline[HR_MOST_COUNTED_PAIRS], candidate[HR_MOST_COUNTED_PAIRS];
    double differences[HR_MOST_COUNTED_PAIRS];
    size_t count;
    bool all_positive, is_threaded;
} values;

static values collect(const hr_counts *counts, const hr_metric *metric) {
    values found = {.all_positive = true};
    for (size_t i = 0; i < counts->count; i++) {
        double before = hr_sample_get(counts->pairs[i].baseline, metric);
        double after = hr_sample_get(counts->pairs[i].candidate, metric);
        if (!isnan(before) && !isnan(after)) {
            found.baseline[found.count] = before;
            found.candidate[found.count++] = after;
            found.all_positive &= before > 0 && after > 0;
            found.is_threaded |=
                hr_pairs_get(&counts->pairs[i].baseline->effective, HR_THREADED_FACT) ||
                hr_pairs_get(&counts->pairs[i].candidate->effective, HR_THREADED_FACT);
        }
    }
    return found;
}

/* How many pairs agree, or 0 if any does not. The longest is left out, since it may differ from the
 * brief ones by what a benchmark does only now and then. */
static size_t count_repeats(const values *found, const hr_evidence *evidence, bool has_profile) {
    double slack = fmax(evidence->margin * of_the_margin, fabs(evidence->shift) * of_the_change);
    size_t first = has_profile;
    for (size_t i = first + 1; i < found->count; i++) {
        double before =
            hr_evidence_difference(evidence, found->baseline[first], found->baseline[i]);
        double after =
            hr_evidence_difference(evidence, found->candidate[first], found->candidate[i]);
        if (fabs(before) > slack || fabs(after) > slack) {
            return 0;
        }
    }
    return found->count - first;
}

static void estimate_mean(hr_judgement *judgement, const values *found, hr_evidence *evidence,
                          double alpha) {
    double count = (double)found->count;
    judgement->baseline = judgement->candidate = evidence->shift = 0;
    for (size_t i = 0; i < found->count; i++) {
        judgement->baseline += found->baseline[i] / count;
        judgement->candidate += found->candidate[i] / count;
        evidence->shift += found->differences[i] / count;
    }
    double squares = 0;
    for (size_t i = 0; i < found->count; i++) {
        squares += pow(found->differences[i] - evidence->shift, 2);
    }
    double reach = found->count > 1 ? hr_student_critical(0.025, found->count - 1) *
                                          sqrt(squares / (count - 1) / count)
                                    : NAN;
    evidence->interval = (hr_interval){evidence->shift - reach, evidence->shift + reach};
    evidence->significant =
        hr_evidence_is_far_past(evidence, found->differences, found->count, alpha);
}

hr_need hr_judge_count(hr_comparison *comparison, const hr_cell *cell, const hr_metric *metric,
                       const hr_counts *counts, const hr_paired_rules *rules) {
    values found = collect(counts, metric);
    double threshold = hr_threshold(rules->thresholds, metric, HR_HAS_TIME | HR_HAS_MALLOC);
    bool is_asked = hr_pairs_get(rules->thresholds, metric->name);
    if (!found.count || threshold <= 0 || (found.is_threaded && !is_asked)) {
        return HR_NEEDS_NOTHING;
    }
    hr_judgement *judgement = hr_comparison_add(comparison, cell, metric);
    judgement->threshold = threshold;
    judgement->samples = (int64_t)found.count;
    judgement->baseline = found.baseline[0];
    judgement->candidate = found.candidate[0];
    hr_evidence evidence = hr_evidence_start(judgement, found.all_positive);
    size_t rises = 0;
    for (size_t i = 0; i < found.count; i++) {
        found.differences[i] =
            hr_evidence_difference(&evidence, found.baseline[i], found.candidate[i]);
        rises += found.differences[i] > evidence.margin;
    }
    evidence.shift = found.differences[0];
    bool seems_to_rise = evidence.shift > evidence.margin;
    bool seems_to_change = fabs(evidence.shift) > evidence.margin;
    size_t repeats = count_repeats(&found, &evidence, counts->has_profile);
    bool has_scatter = !repeats && found.count > (size_t)counts->has_profile;
    bool is_exact = !has_scatter && repeats >= (seems_to_change ? counts->repeats
                                                : is_asked      ? 2
                                                                : 0);
    if (is_exact) {
        evidence.interval = (hr_interval){evidence.shift, evidence.shift};
        evidence.significant = true;
    } else {
        estimate_mean(judgement, &found, &evidence, rules->alpha);
    }
    hr_judgement_decide(judgement, &evidence);
    judgement->is_open = false;
    bool is_suspect = has_scatter ? rises == found.count : seems_to_rise;
    if (!is_exact && !has_scatter && seems_to_change) {
        judgement->verdict = HR_VERDICT_UNDECIDED;
        judgement->is_required = seems_to_rise;
        g_free(judgement->note);
        judgement->note = g_strdup("too few samples to tell whether the count repeats");
    }
    bool is_undecided = judgement->verdict == HR_VERDICT_UNDECIDED;
    if (is_undecided && has_scatter && !is_asked && !is_suspect) {
        g_ptr_array_remove(comparison->judgements, judgement);
        return HR_NEEDS_NOTHING;
    }
    if (is_undecided) {
        return counts->count < HR_MOST_COUNTED_PAIRS ? HR_NEEDS_A_PAIR : HR_NEEDS_NOTHING;
    }
    return judgement->verdict == HR_VERDICT_REGRESSED && !counts->has_profile ? HR_NEEDS_THE_PROFILE
                                                                              : HR_NEEDS_NOTHING;
}
