#include "compare/judge.h"

#include "stats/signed_rank.h"
#include "support/units.h"

#include <math.h>

static const double contended_threshold = 0.1;

double hr_threshold(const hr_pairs *thresholds, const hr_metric *metric, bool cell_has_time) {
    const char *given = hr_pairs_get(thresholds, metric->name);
    if (given && metric->better != HR_BETTER_NEITHER) {
        return fmax(g_ascii_strtod(given, NULL), 1e-9); /* 0% means that any change counts */
    }
    return cell_has_time && metric == hr_metric_find("throughput") ? 0 : metric->threshold;
}

GArray *hr_match_cells(hr_comparison *comparison, const GPtrArray *baseline,
                       const GPtrArray *candidate) {
    g_autoptr(GHashTable) indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < baseline->len; i++) {
        g_hash_table_insert(indexes, hr_cell_key(baseline->pdata[i]), GUINT_TO_POINTER(i));
    }
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(hr_match));
    g_autofree bool *matched = g_new0(bool, baseline->len);
    for (guint i = 0; i < candidate->len; i++) {
        g_autofree char *key = hr_cell_key(candidate->pdata[i]);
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
    double worst =
        judgement->metric->better == HR_BETTER_HIGHER ? judgement->ci_low : judgement->ci_high;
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
    bool flip = judgement->metric->better == HR_BETTER_HIGHER;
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

/* A sample that looked for pauses and saw none is better than any that saw one. */
static double paired_value(const hr_sample *sample, const hr_metric *metric) {
    const hr_events *events = metric->events ? hr_sample_find_events(sample, metric->events) : NULL;
    return events && events->total == 0 ? 0 : hr_sample_get(sample, metric);
}

static double median_of(const double *values, size_t count) {
    g_autofree double *copy = g_memdup2(values, count * sizeof *values);
    return hr_median(copy, count);
}

/* Whether other work kept the baseline off the CPU, in some samples more than in others. */
static bool was_contended(const GPtrArray *samples, double threshold) {
    g_autofree double *waits = g_new(double, samples->len);
    for (guint i = 0; i < samples->len; i++) {
        waits[i] = hr_sample_get(samples->pdata[i], hr_metric_find("time")) /
                   hr_sample_get(samples->pdata[i], hr_metric_find("cpu_time"));
        if (!isfinite(waits[i])) {
            return false;
        }
    }
    hr_sort(waits, samples->len);
    return waits[samples->len * 3 / 4] > waits[0] * (1 + 2 * threshold);
}

/* Being preempted adds far more to a few samples' wall time than any number of pairs would average
 * out. CPU time still guards the work, so wall time need only rule out a wider margin of waiting,
 * and by the median of the pairs, which the preempted ones move least. */
static bool rule_out_wide_margin(hr_judgement *judgement, double *differences, size_t count) {
    hr_evidence evidence = {.logarithmic = true, .margin = log1p(contended_threshold)};
    evidence.shift = hr_median(differences, count);
    hr_sort(differences, count);
    evidence.interval = hr_median_interval(differences, count);
    if (!(evidence.interval.high < evidence.margin) ||
        evidence.interval.low > log1p(judgement->threshold) / 2) {
        return false;
    }
    g_free(judgement->note);
    judgement->note = g_strdup("a wider threshold, since other work shared the CPU");
    judgement->threshold = contended_threshold;
    return hr_judgement_decide(judgement, &evidence);
}

typedef struct {
    double *baseline, *candidate;
    size_t count;
    bool contended;
} paired_values;

static bool judge_metric(hr_judgement *judgement, const paired_values *pairs, double alpha) {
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
        differences[i] = evidence.logarithmic ? log(pairs->candidate[i] / pairs->baseline[i])
                                              : pairs->candidate[i] - pairs->baseline[i];
    }
    hr_signed_rank test = hr_signed_rank_test(differences, count);
    evidence.shift = test.shift;
    evidence.interval = test.interval;
    evidence.significant = (test.shift > 0 ? test.p_greater : test.p_less) <= alpha;
    bool clear = hr_judgement_decide(judgement, &evidence);
    if (judgement->verdict == HR_VERDICT_UNDECIDED && pairs->contended && all_positive) {
        return rule_out_wide_margin(judgement, differences, count);
    }
    return clear;
}

bool hr_judge_pairs(hr_comparison *comparison, const hr_cell *cell, const GPtrArray *baseline,
                    const GPtrArray *candidate, const hr_paired_rules *rules) {
    g_autoptr(GPtrArray) metrics = hr_samples_metrics(baseline);
    g_autoptr(GPtrArray) candidate_metrics = hr_samples_metrics(candidate);
    for (guint i = 0; i < candidate_metrics->len; i++) {
        hr_metrics_insert(metrics, candidate_metrics->pdata[i]);
    }
    bool has_time = g_ptr_array_find(metrics, hr_metric_find("time"), NULL);
    guint pairs = MIN(baseline->len, candidate->len);
    g_autofree double *before = g_new(double, pairs);
    g_autofree double *after = g_new(double, pairs);
    bool clear = true;
    for (guint m = 0; m < metrics->len; m++) {
        const hr_metric *metric = metrics->pdata[m];
        double threshold = hr_threshold(rules->thresholds, metric, has_time);
        size_t count = 0;
        for (guint i = 0; i < pairs; i++) {
            before[count] = paired_value(baseline->pdata[i], metric);
            after[count] = paired_value(candidate->pdata[i], metric);
            count += isnan(before[count]) || isnan(after[count]) ? 0 : 1;
        }
        if (threshold > 0 && count == 0) {
            hr_comparison_note(comparison, "Only one side measures %s in %s.", metric->name,
                               cell->benchmark);
        } else if (threshold > 0) {
            hr_judgement *judgement = hr_comparison_add(comparison, cell, metric);
            judgement->threshold = threshold;
            bool contended = metric == hr_metric_find("time") &&
                             !hr_pairs_get(rules->thresholds, metric->name) &&
                             was_contended(baseline, threshold);
            clear = judge_metric(judgement, &(paired_values){before, after, count, contended},
                                 rules->alpha) &&
                    clear;
        }
    }
    return clear;
}

bool hr_judge_budget(hr_comparison *comparison, const hr_cell *cell, const GPtrArray *samples,
                     const char *metric_name, double budget) {
    const hr_figure *figure = hr_cell_figure(cell, metric_name);
    const hr_metric *metric = figure ? figure->metric : hr_metric_find(metric_name);
    if (!metric || cell->status != HR_CELL_OK || samples->len == 0) {
        return false;
    }
    double value = figure ? figure->median : paired_value(samples->pdata[0], metric);
    if (isnan(value)) {
        return false;
    }
    bool floor = metric->better == HR_BETTER_HIGHER;
    bool broken = floor ? value < budget : value > budget;
    g_autofree char *limit = hr_format_quantity(budget, metric->unit);
    hr_judgement *judgement = hr_comparison_add(comparison, cell, metric);
    judgement->verdict = broken ? HR_VERDICT_REGRESSED : HR_VERDICT_UNCHANGED;
    judgement->candidate = value;
    judgement->budget = budget;
    judgement->samples = samples->len;
    judgement->note = g_strdup_printf("%s its budget of %s",
                                      broken ? (floor ? "under" : "over") : "within", limit);
    return true;
}
