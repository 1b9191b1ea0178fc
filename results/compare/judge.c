#include "compare/judge.h"

#include "stats/student.h"
#include "support/units.h"

#include <math.h>

void hr_note_difference(hr_comparison *comparison, const char *what, const char *before,
                        const char *after) {
    if (before && after && !g_str_equal(before, after)) {
        hr_comparison_note(comparison, "The sides differ in %s: \"%s\" against \"%s\".", what,
                           before, after);
    }
}

static void note_conditions(hr_comparison *comparison, const hr_pairs *before,
                            const hr_pairs *after) {
    for (size_t i = 0; i < before->count + after->count; i++) {
        const char *name =
            (i < before->count ? before->items[i] : after->items[i - before->count]).name;
        hr_note_difference(comparison, name, hr_pairs_get(before, name) ?: "none recorded",
                           hr_pairs_get(after, name) ?: "none recorded");
    }
}

/* A sample that shows how memory ran out is stored too. */
static bool ran_at_times(const hr_cell *cell) {
    return cell->sample_count > (cell->status == HR_CELL_OOM);
}

static hr_verdict status_verdict(const hr_cell *baseline, const hr_cell *candidate) {
    if (baseline->status == HR_CELL_SKIPPED || candidate->status == HR_CELL_SKIPPED) {
        return HR_VERDICT_UNDECIDED;
    }
    if (baseline->status == HR_CELL_OK) {
        return HR_VERDICT_REGRESSED;
    }
    if (candidate->status == HR_CELL_OK) {
        return ran_at_times(baseline) ? HR_VERDICT_UNDECIDED : HR_VERDICT_IMPROVED;
    }
    /* Out of memory is a result; a crash on both sides is a cell that was not measured. */
    return hr_cell_is_broken(baseline) || hr_cell_is_broken(candidate) ? HR_VERDICT_UNDECIDED
                                                                       : HR_VERDICT_UNCHANGED;
}

bool hr_judge_status(hr_comparison *comparison, const hr_cell *baseline, const hr_cell *candidate) {
    if (baseline && baseline->status == HR_CELL_OK && candidate->status == HR_CELL_OK) {
        note_conditions(comparison, &baseline->conditions, &candidate->conditions);
        return true;
    }
    bool is_new = !baseline || baseline->status == HR_CELL_SKIPPED;
    const char *cause =
        (candidate->status == HR_CELL_OK && baseline ? baseline : candidate)->message
            ?: "no reason was given";
    g_autofree char *title = hr_cell_title(candidate);
    if (is_new && candidate->status == HR_CELL_SKIPPED) {
        hr_comparison_note(comparison, "Skipped %s: %s", title, cause);
    } else if (is_new && !hr_cell_is_broken(candidate)) {
        g_ptr_array_add(comparison->added, g_steal_pointer(&title));
    } else if (is_new) {
        hr_comparison_lack(comparison, candidate, hr_metric_status(),
                           "fails in the candidate only: %s", cause)
            ->verdict = HR_VERDICT_REGRESSED;
    } else {
        bool is_fitful = candidate->status == HR_CELL_OK && ran_at_times(baseline);
        hr_comparison_lack(comparison, candidate, hr_metric_status(), "was %s%s, is %s: %s",
                           hr_cell_status_name(baseline->status),
                           is_fitful ? " only at times, which left its cost in doubt" : "",
                           hr_cell_status_name(candidate->status), cause)
            ->verdict = status_verdict(baseline, candidate);
    }
    return false;
}

bool hr_is_speed(const hr_metric *metric) {
    return metric == HR_METRIC(time) || metric == HR_METRIC(cpu_time) ||
           metric == HR_METRIC(throughput);
}

void hr_judge_one_sided(hr_comparison *comparison, const hr_cell *cell, const hr_metric *metric,
                        bool in_candidate, const hr_pairs *thresholds) {
    if (!in_candidate && hr_pairs_get(thresholds, metric->name)) {
        hr_comparison_lack(comparison, cell, metric,
                           "it has a threshold, but the candidate does not measure it");
    } else {
        hr_comparison_note(comparison, "Only the %s has %s in %s.",
                           in_candidate ? "candidate" : "baseline", metric->name, cell->benchmark);
    }
}

void hr_require_cost(hr_comparison *comparison, const hr_cell *cell, guint first) {
    for (guint i = first; i < comparison->judgements->len; i++) {
        if (hr_is_speed(((const hr_judgement *)comparison->judgements->pdata[i])->metric)) {
            return;
        }
    }
    hr_comparison_lack(comparison, cell, HR_METRIC(time),
                       "it can run on both sides, but its cost was never compared");
}

bool hr_any_is_open(const hr_comparison *comparison, guint first) {
    while (first < comparison->judgements->len &&
           !((const hr_judgement *)comparison->judgements->pdata[first])->is_open) {
        first++;
    }
    return first < comparison->judgements->len;
}

hr_evidence hr_evidence_start(const hr_judgement *judgement, bool all_positive) {
    double difference = judgement->threshold * fabs(judgement->baseline);
    double resolution = judgement->metric->resolution;
    if (all_positive && difference >= resolution) {
        return (hr_evidence){.logarithmic = true, .margin = log1p(judgement->threshold)};
    }
    return (hr_evidence){.margin = fmax(difference, resolution)};
}

double hr_evidence_difference(const hr_evidence *evidence, double baseline, double candidate) {
    return evidence->logarithmic ? log(candidate / baseline) : candidate - baseline;
}

bool hr_evidence_is_far_past(const hr_evidence *evidence, const double *differences, size_t count,
                             double alpha) {
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        double distance =
            (evidence->shift > 0 ? differences[i] : -differences[i]) - evidence->margin;
        if (!(distance > 0)) {
            return false;
        }
        sum += distance;
        squares += distance * distance;
    }
    double mean = sum / (double)count;
    double error = sqrt(fmax(squares / (double)count - mean * mean, 0) / (double)(count - 1));
    return count >= HR_FEWEST_FOR_INTERVAL &&
           (error == 0 || hr_student_tail(mean / error, count - 1) <= alpha);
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

void hr_judgement_decide(hr_judgement *judgement, const hr_evidence *evidence) {
    judgement->ratio = ratio_of(judgement, evidence, evidence->shift);
    judgement->ci_low = ratio_of(judgement, evidence, evidence->interval.low);
    judgement->ci_high = ratio_of(judgement, evidence, evidence->interval.high);
    double margin = evidence->margin;
    if (!evidence->logarithmic && judgement->baseline != 0) {
        judgement->threshold = margin / fabs(judgement->baseline);
    }

    /* From here on, more is worse. A metric with no direction is worse either way. */
    bool either_way = judgement->metric->better == HR_BENCH_NEITHER_IS_BETTER;
    bool flip =
        either_way ? evidence->shift < 0 : judgement->metric->better == HR_BENCH_HIGHER_IS_BETTER;
    double worsening = flip ? -evidence->shift : evidence->shift;
    double least = flip ? -evidence->interval.high : evidence->interval.low;
    double most = flip ? -evidence->interval.low : evidence->interval.high;
    most = either_way ? fmax(most, -least) : most;
    if (evidence->significant && worsening > margin) {
        judgement->verdict = HR_VERDICT_REGRESSED;
        /* A change just short of the threshold will stray past it if looked at often enough. */
        judgement->is_open = !(least > margin);
    } else if (evidence->significant && worsening < -margin) {
        judgement->verdict = HR_VERDICT_IMPROVED;
        judgement->is_open = false;
    } else if (most < margin || most <= 0) {
        judgement->verdict = HR_VERDICT_UNCHANGED;
        judgement->is_open = worsening < -margin && most < 0;
    } else {
        judgement->verdict = HR_VERDICT_UNDECIDED;
        judgement->is_open = true;
        judgement->is_required |= least > margin;
        judgement->note = least > margin
                              ? g_strdup("its interval is past the threshold, but among so many "
                                         "verdicts that may be chance; take more samples")
                              : what_could_hide(judgement);
    }
}
