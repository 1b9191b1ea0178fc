#include "compare/runs.h"

#include "compare/coverage.h"
#include "compare/judge.h"
#include "compare/match.h"
#include "model/identity.h"
#include "stats/student.h"

#include <math.h>

enum { FEWEST_RUNS_TO_LEARN = 8, MOST_FREEDOM = 100 };

static const double wide_margins[] = {[HR_FAMILY_COST] = 0.2,
                                      [HR_FAMILY_PAUSE] = 1,
                                      [HR_FAMILY_FOOTPRINT] = 0.1,
                                      [HR_FAMILY_OWN] = 0.2};
static const double z_of_interval = 1.96;

/* Facts of a run that bear on its figures. */
static const char *const settings[] = {
    "governor",           "turbo",           "smt",        "cgroups",
    "library_build_type", "library_version", "jdkVersion", "vmName",
    "cpu_scaling_enabled"};

typedef struct {
    hr_comparison *comparison;
    const hr_pairs *thresholds;
    const hr_history *history;
    GHashTable *series; /* by series_key */
    double alpha;
    size_t learnt, assumed; /* margins */
} comparer;

static char *series_key(const hr_history *history, const hr_cell *cell, const hr_metric *metric) {
    g_autofree char *key = hr_cell_key(cell, history->defaults);
    return g_strdup_printf("%p %s", (const void *)metric, key);
}

static GHashTable *index_series(const hr_history *history, const hr_run *baseline,
                                const hr_run *candidate) {
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    HR_EACH(hr_series, series, history->series) {
        const hr_machine *machine = &g_array_index(history->machines, hr_machine, series->machine);
        if (series->values->len >= FEWEST_RUNS_TO_LEARN &&
            hr_machine_alike(machine, &baseline->machine) &&
            hr_machine_alike(machine, &candidate->machine)) {
            g_hash_table_insert(index, series_key(history, series->cell, series->metric), series);
        }
    }
    return index;
}

/* The change, as a fraction, that two runs of the same code exceed with a chance of `alpha`. */
static double drift_margin(comparer *with, const hr_cell *cell, const hr_metric *metric) {
    g_autofree char *key = series_key(with->history, cell, metric);
    const hr_series *series = g_hash_table_lookup(with->series, key);
    size_t runs = series ? series->values->len : 0;
    double noise = series ? hr_relative_noise((const void *)series->values->data, runs) : NAN;
    if (isnan(noise)) {
        with->assumed++;
        return wide_margins[metric->family];
    }
    with->learnt++;
    /* Neighbouring differences share a point, so they are worth fewer degrees of freedom. */
    return expm1(M_SQRT2 * noise *
                 hr_student_critical(with->alpha, MIN(runs * 3 / 5, MOST_FREEDOM)));
}

static bool is_positive(const hr_figure *figure) {
    return figure->median > 0 && !(figure->ci_low <= 0);
}

static void estimate(hr_evidence *evidence, const hr_figure *before, const hr_figure *after) {
    if (evidence->logarithmic) {
        hr_measurement ratio = hr_figure_ratio(after, before);
        evidence->shift = log(ratio.value);
        evidence->interval = (hr_interval){log(ratio.low), log(ratio.high)};
        return;
    }
    double shift = after->median - before->median;
    evidence->shift = shift;
    evidence->interval = (hr_interval){
        shift - hypot(after->median - after->ci_low, before->ci_high - before->median),
        shift + hypot(after->ci_high - after->median, before->median - before->ci_low)};
}

/* Whether the interval, or without one the estimate, is wholly on the bad side of `threshold`. */
static bool is_past(const hr_judgement *judgement, double threshold) {
    const hr_metric *metric = judgement->metric;
    double low = isnan(judgement->ci_low) ? judgement->ratio : judgement->ci_low;
    double high = isnan(judgement->ci_high) ? judgement->ratio : judgement->ci_high;
    return fabs(judgement->candidate - judgement->baseline) > metric->resolution &&
           ((metric->better != HR_BENCH_HIGHER_IS_BETTER && low > 1 + threshold) ||
            (metric->better != HR_BENCH_LOWER_IS_BETTER && high < 1 / (1 + threshold)));
}

/* No other figure has an interval from so few samples. */
static bool is_metered_count(const hr_figure *figure) {
    return figure->samples < HR_FEWEST_FOR_INTERVAL && !isnan(figure->ci_low);
}

static void judge_figures(comparer *with, const hr_cell *cell, const hr_figure *before,
                          const hr_figure *after, double threshold) {
    hr_judgement *judgement = hr_comparison_add(with->comparison, cell, after->metric);
    judgement->baseline = before->median;
    judgement->candidate = after->median;
    judgement->samples = MIN(before->samples, after->samples);
    /* A figure that is the same in every sample does not drift, nor does a count that may not grow.
     */
    bool is_given = hr_pairs_get(with->thresholds, after->metric->name) != NULL;
    bool repeats = before->ci_low == before->ci_high && after->ci_low == after->ci_high;
    bool is_counted =
        after->metric->per_operation && is_metered_count(before) && is_metered_count(after);
    bool is_exact = is_counted || (is_given && (repeats || threshold <= HR_ANY_CHANGE));
    judgement->threshold =
        is_exact ? threshold : fmax(threshold, drift_margin(with, cell, after->metric));

    hr_evidence evidence = hr_evidence_start(judgement, is_positive(before) && is_positive(after));
    estimate(&evidence, before, after);
    /* With too few samples for an interval, the margin stands for their error too. */
    bool has_interval = !isnan(evidence.interval.low);
    if (!has_interval) {
        evidence.interval = (hr_interval){evidence.shift - evidence.margin / 2,
                                          evidence.shift + evidence.margin / 2};
    }
    double towards_none = evidence.shift > 0 ? evidence.interval.low : evidence.interval.high;
    double z = z_of_interval * fabs(evidence.shift) / fabs(evidence.shift - towards_none);
    evidence.significant = hr_normal_tail(z) <= with->alpha;
    hr_judgement_decide(judgement, &evidence);
    if (!has_interval) {
        judgement->ci_low = judgement->ci_high = NAN;
    }
    if (is_given && judgement->verdict == HR_VERDICT_UNCHANGED && is_past(judgement, threshold)) {
        judgement->verdict = HR_VERDICT_UNDECIDED;
        judgement->note = g_strdup("it is past the experiment's threshold, but within the drift "
                                   "between runs; heaprig gate can tell");
    }
}

static void note_run_differences(hr_comparison *comparison, const hr_run *a, const hr_run *b) {
    if (!hr_machine_alike(&a->machine, &b->machine)) {
        g_autofree char *before = hr_machine_text(&a->machine);
        g_autofree char *after = hr_machine_text(&b->machine);
        hr_comparison_note(comparison,
                           "The machines differ, so a change need not be the code's: \"%s\" "
                           "against \"%s\".",
                           before, after);
    }
    hr_note_difference(comparison, "kernel", a->kernel, b->kernel);
    hr_note_difference(comparison, "compiler", a->compiler, b->compiler);
    hr_note_difference(comparison, "flags", a->flags, b->flags);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        hr_note_difference(comparison, settings[i], hr_pairs_get(&a->facts, settings[i]),
                           hr_pairs_get(&b->facts, settings[i]));
    }
    if (!a->finished || !b->finished) {
        hr_comparison_lack(comparison, &hr_every_cell, hr_metric_status(),
                           "the %s is unfinished; see --resume",
                           a->finished ? "candidate" : "baseline");
    }
    if (g_strcmp0(a->uid, b->uid) == 0) {
        hr_comparison_note(comparison, "Both sides are the same run; choose one with DIR@LABEL.");
    }
}

static void judge_cell(comparer *with, const hr_cell *baseline, const hr_cell *candidate) {
    if (!hr_judge_status(with->comparison, baseline, candidate)) {
        return;
    }
    HR_EACH(const hr_pair, asked, &candidate->asked) {
        hr_note_difference(with->comparison, asked->name,
                           hr_pairs_get(&baseline->asked, asked->name), asked->value);
    }
    guint first = with->comparison->judgements->len;
    unsigned traits = 0;
    if (hr_figure_of(baseline, HR_METRIC(time)) && hr_figure_of(candidate, HR_METRIC(time))) {
        traits |= HR_HAS_TIME;
    }
    if (hr_figure_of(baseline, HR_METRIC(heap_peak)) ||
        hr_figure_of(candidate, HR_METRIC(heap_peak))) {
        traits |= HR_HAS_MALLOC;
    }
    HR_EACH(const hr_figure, after, candidate->figures) {
        const hr_figure *before = hr_figure_of(baseline, after->metric);
        double threshold = hr_threshold(with->thresholds, after->metric, traits);
        if (threshold > 0 && before) {
            judge_figures(with, candidate, before, after, threshold);
        } else if (threshold > 0) {
            hr_judge_one_sided(with->comparison, candidate, after->metric, true, with->thresholds);
        }
    }
    for (guint i = 0; i < baseline->figures->len; i++) {
        const hr_metric *metric = g_array_index(baseline->figures, hr_figure, i).metric;
        if (hr_threshold(with->thresholds, metric, traits) > 0 &&
            !hr_figure_of(candidate, metric)) {
            hr_judge_one_sided(with->comparison, candidate, metric, false, with->thresholds);
        }
    }
    hr_require_cost(with->comparison, candidate, first);
}

static void note_margins(const comparer *with) {
    if (with->learnt > 0) {
        hr_comparison_note(with->comparison, "%zu thresholds allow for the drift in the history.",
                           with->learnt);
    }
    if (with->assumed > 0) {
        hr_comparison_note(with->comparison,
                           "%zu thresholds have fewer than %d runs to learn drift from, so their "
                           "margin is %.0f%% for cost, %.0f%% for pauses and %.0f%% for footprint. "
                           "heaprig gate finds smaller changes.",
                           with->assumed, FEWEST_RUNS_TO_LEARN, 100 * wide_margins[HR_FAMILY_COST],
                           100 * wide_margins[HR_FAMILY_PAUSE],
                           100 * wide_margins[HR_FAMILY_FOOTPRINT]);
    }
}

void hr_compare_runs(hr_comparison *comparison, const hr_summary *baseline,
                     const hr_summary *candidate, const hr_history *history) {
    note_run_differences(comparison, baseline->run, candidate->run);
    size_t tests = 1 + HR_COUNT(hr_cell, cell, baseline->cells, cell->figures->len);
    g_autoptr(GHashTable) series = index_series(history, baseline->run, candidate->run);
    comparer with = {comparison, &candidate->run->thresholds, history, series,
                     .alpha = HR_FALSE_ALARM_RATE / (double)tests};
    const hr_request request = {with.thresholds, true, hr_run_is_part(candidate->run)};
    g_autofree int *partners =
        hr_match_cells(comparison, baseline->cells, candidate->cells, request.is_part);
    for (guint i = 0; i < candidate->cells->len; i++) {
        judge_cell(&with, partners[i] < 0 ? NULL : baseline->cells->pdata[partners[i]],
                   candidate->cells->pdata[i]);
    }
    hr_judge_coverage(comparison, candidate->cells, &request);
    note_margins(&with);
    hr_comparison_conclude(comparison);
}
