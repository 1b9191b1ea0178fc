#include "compare/judge.h"

#include "stats/signed_rank.h"

#include <math.h>

static const double contended_threshold = 0.1;
static const double mostly_waiting = 4; /* wall time over CPU time */

static double median_of(const double *values, size_t count) {
    g_autofree double *copy = g_memdup2(values, count * sizeof *values);
    return hr_median(copy, count);
}

/* Whether other work kept the baseline off the CPU, in some samples more than in others. */
static bool was_contended(const GPtrArray *samples, double threshold) {
    g_autofree double *waits = g_new(double, samples->len);
    for (guint i = 0; i < samples->len; i++) {
        waits[i] = hr_sample_get(samples->pdata[i], HR_METRIC(time)) /
                   hr_sample_get(samples->pdata[i], HR_METRIC(cpu_time));
        if (!isfinite(waits[i])) {
            return false;
        }
    }
    hr_sort(waits, samples->len);
    return waits[samples->len * 3 / 4] > waits[0] * (1 + 2 * threshold);
}

/* What a time may rule out instead, if it stays undecided at its default threshold. */
typedef struct {
    double threshold; /* 0 for none */
    const char *reason;
} fallback;

static double median_reading(const GPtrArray *samples, const hr_metric *metric) {
    g_autofree double *values = g_new(double, samples->len);
    for (guint i = 0; i < samples->len; i++) {
        values[i] = hr_sample_get(samples->pdata[i], metric);
    }
    return hr_median(values, samples->len);
}

/* Wall time and CPU time guard each other. Being preempted adds more to wall time than any number
 * of pairs would average out, and the little CPU time of a program that waits is mostly noise. */
static fallback fallback_for(const hr_metric *metric, const GPtrArray *baseline,
                             const hr_paired_rules *rules) {
    const hr_metric *time = HR_METRIC(time);
    if (hr_pairs_get(rules->thresholds, metric->name)) {
        return (fallback){0, NULL};
    }
    if (metric == time && was_contended(baseline, time->threshold)) {
        return (fallback){contended_threshold, "other work shared the CPU"};
    }
    if (metric == HR_METRIC(cpu_time) && rules->last_look) {
        double waiting = median_reading(baseline, time) / median_reading(baseline, metric);
        if (waiting > mostly_waiting) {
            return (fallback){metric->threshold * waiting, "the benchmark mostly waits"};
        }
    }
    return (fallback){0, NULL};
}

/* It goes by the median of the pairs, which the preempted ones move least. A change that shows
 * through the noise stays undecided. */
static void rule_out_wider(hr_judgement *judgement, double *differences, size_t count,
                           fallback wider) {
    hr_evidence evidence = {.logarithmic = true, .margin = log1p(wider.threshold)};
    evidence.shift = hr_median(differences, count);
    hr_sort(differences, count);
    evidence.interval = hr_median_interval(differences, count);
    if (!(evidence.interval.high < evidence.margin) ||
        evidence.interval.low > log1p(judgement->threshold) / 2) {
        return;
    }
    g_free(judgement->note);
    judgement->note = g_strconcat("a wider threshold, since ", wider.reason, NULL);
    judgement->threshold = wider.threshold;
    hr_judgement_decide(judgement, &evidence);
}

typedef struct {
    double *baseline, *candidate;
    size_t count;
    fallback wider;
} paired_values;

static void judge_metric(hr_judgement *judgement, const paired_values *pairs, double alpha) {
    size_t count = pairs->count;
    judgement->samples = (int64_t)count;
    judgement->baseline = median_of(pairs->baseline, count);
    judgement->candidate = median_of(pairs->candidate, count);
    bool all_positive = true;
    for (size_t i = 0; i < count; i++) {
        all_positive = all_positive && pairs->baseline[i] > 0 && pairs->candidate[i] > 0;
    }
    hr_evidence evidence = hr_evidence_start(judgement, all_positive);
    g_autofree double *differences = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        differences[i] = hr_evidence_difference(&evidence, pairs->baseline[i], pairs->candidate[i]);
    }
    hr_signed_rank test = hr_signed_rank_test(differences, count);
    evidence.shift = test.shift;
    evidence.interval = test.interval;
    /* Ranks cannot tell a tenfold change from a slight one, and so need many pairs for both. */
    evidence.significant = (test.shift > 0 ? test.p_greater : test.p_less) <= alpha ||
                           hr_evidence_is_far_past(&evidence, differences, count, alpha);
    hr_judgement_decide(judgement, &evidence);
    if (judgement->verdict == HR_VERDICT_UNDECIDED && !judgement->is_required &&
        pairs->wider.threshold > judgement->threshold && all_positive) {
        rule_out_wider(judgement, differences, count, pairs->wider);
    }
}

void hr_judge_pairs(hr_comparison *comparison, const hr_cell *cell, const GPtrArray *baseline,
                    const GPtrArray *candidate, const hr_paired_rules *rules) {
    g_autoptr(GPtrArray) baseline_metrics = hr_samples_metrics(baseline);
    g_autoptr(GPtrArray) metrics = g_ptr_array_copy(baseline_metrics, NULL, NULL);
    g_autoptr(GPtrArray) candidate_metrics = hr_samples_metrics(candidate);
    for (guint i = 0; i < candidate_metrics->len; i++) {
        hr_metrics_insert(metrics, candidate_metrics->pdata[i]);
    }
    bool has_time = g_ptr_array_find(metrics, HR_METRIC(time), NULL);
    guint pairs = MIN(baseline->len, candidate->len);
    g_autofree double *before = g_new(double, pairs);
    g_autofree double *after = g_new(double, pairs);
    guint first = comparison->judgements->len;
    for (guint m = 0; m < metrics->len; m++) {
        const hr_metric *metric = metrics->pdata[m];
        double threshold = hr_threshold(rules->thresholds, metric, has_time);
        size_t count = 0;
        bool both_have = g_ptr_array_find(baseline_metrics, metric, NULL) &&
                         g_ptr_array_find(candidate_metrics, metric, NULL);
        for (guint i = 0; both_have && i < pairs; i++) {
            before[count] = hr_sample_get(baseline->pdata[i], metric);
            after[count] = hr_sample_get(candidate->pdata[i], metric);
            count += isnan(before[count]) || isnan(after[count]) ? 0 : 1;
        }
        if (threshold > 0 && count == 0) {
            hr_judge_one_sided(comparison, cell, metric,
                               g_ptr_array_find(candidate_metrics, metric, NULL),
                               rules->thresholds);
        } else if (threshold > 0) {
            hr_judgement *judgement = hr_comparison_add(comparison, cell, metric);
            judgement->threshold = threshold;
            paired_values values = {before, after, count, fallback_for(metric, baseline, rules)};
            judge_metric(judgement, &values, rules->alpha);
        }
    }
    hr_require_cost(comparison, cell, first);
}
