#include "compare/runs.h"

#include "compare/judge.h"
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
    for (guint i = 0; i < history->series->len; i++) {
        hr_series *series = history->series->pdata[i];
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

static void judge_figures(comparer *with, const hr_cell *cell, const hr_figure *before,
                          const hr_figure *after, double threshold) {
    hr_judgement *judgement = hr_comparison_add(with->comparison, cell, after->metric);
    judgement->baseline = before->median;
    judgement->candidate = after->median;
    judgement->samples = MIN(before->samples, after->samples);
    judgement->threshold = fmax(threshold, drift_margin(with, cell, after->metric));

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
}

static void note_difference(hr_comparison *comparison, const char *what, const char *before,
                            const char *after) {
    if (before && after && !g_str_equal(before, after)) {
        hr_comparison_note(comparison, "The runs differ in %s: \"%s\" against \"%s\".", what,
                           before, after);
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
    note_difference(comparison, "kernel", a->kernel, b->kernel);
    note_difference(comparison, "compiler", a->compiler, b->compiler);
    note_difference(comparison, "flags", a->flags, b->flags);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        note_difference(comparison, settings[i], hr_pairs_get(&a->facts, settings[i]),
                        hr_pairs_get(&b->facts, settings[i]));
    }
    if (!a->finished || !b->finished) {
        hr_comparison_note(comparison, "The %s is unfinished.",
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
    for (size_t i = 0; i < candidate->asked.count; i++) {
        const hr_pair *asked = &candidate->asked.items[i];
        note_difference(with->comparison, asked->name, hr_pairs_get(&baseline->asked, asked->name),
                        asked->value);
    }
    bool has_time =
        hr_figure_of(baseline, HR_METRIC(time)) && hr_figure_of(candidate, HR_METRIC(time));
    for (guint i = 0; i < candidate->figures->len; i++) {
        const hr_figure *after = &g_array_index(candidate->figures, hr_figure, i);
        const hr_figure *before = hr_figure_of(baseline, after->metric);
        double threshold = hr_threshold(with->thresholds, after->metric, has_time);
        if (threshold > 0 && before) {
            judge_figures(with, candidate, before, after, threshold);
        } else if (threshold > 0) {
            hr_comparison_note(with->comparison, "Only the candidate has %s in %s.",
                               after->metric->name, candidate->benchmark);
        }
    }
    for (guint i = 0; i < baseline->figures->len; i++) {
        const hr_metric *metric = g_array_index(baseline->figures, hr_figure, i).metric;
        if (hr_threshold(with->thresholds, metric, has_time) > 0 &&
            !hr_figure_of(candidate, metric)) {
            hr_comparison_note(with->comparison, "Only the baseline has %s in %s.", metric->name,
                               candidate->benchmark);
        }
    }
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
    size_t tests = 1;
    for (guint i = 0; i < baseline->cells->len; i++) {
        tests += ((const hr_cell *)baseline->cells->pdata[i])->figures->len;
    }
    g_autoptr(GHashTable) series = index_series(history, baseline->run, candidate->run);
    comparer with = {comparison, &candidate->run->thresholds,         history,
                     series,     HR_FALSE_ALARM_RATE / (double)tests, 0,
                     0};
    g_autoptr(GArray) matches = hr_match_cells(comparison, baseline->cells, candidate->cells);
    if (candidate->run->kind != HR_RUN_IMPORTED) {
        hr_judge_added_failures(comparison, candidate->cells);
    }
    for (guint i = 0; i < matches->len; i++) {
        const hr_match *match = &g_array_index(matches, hr_match, i);
        judge_cell(&with, baseline->cells->pdata[match->baseline],
                   candidate->cells->pdata[match->candidate]);
    }
    note_margins(&with);
    hr_comparison_conclude(comparison);
}
