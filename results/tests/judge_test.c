#include "compare/judge.h"
#include "compare/runs.h"
#include "formats/verdicts.h"
#include "support.h"

static const hr_pairs no_thresholds;

static const hr_judgement *first_of(const hr_comparison *comparison) {
    ck_assert_uint_gt(comparison->judgements->len, 0);
    return comparison->judgements->pdata[0];
}

static const struct {
    const char *metric;
    double baseline, candidate, noise;
    hr_verdict verdict;
} paired[] = {
    {"time", 100, 105, 0.005, HR_VERDICT_REGRESSED},
    {"time", 100, 101, 0.005, HR_VERDICT_UNCHANGED},
    {"time", 100, 90, 0.005, HR_VERDICT_IMPROVED},
    {"time", 100, 103, 0.2, HR_VERDICT_UNDECIDED},
    {"throughput", 100, 90, 0.005, HR_VERDICT_REGRESSED},
    {"throughput", 100, 110, 0.005, HR_VERDICT_IMPROVED},
    {"allocated", 0, 0, 0, HR_VERDICT_UNCHANGED},
    {"allocated", 0, 32, 0, HR_VERDICT_REGRESSED},
    {"allocated", 32, 0, 0, HR_VERDICT_IMPROVED},
    {"peak_rss", 2e6, 2.2e6, 0.001, HR_VERDICT_UNCHANGED}, /* within the meter's resolution */
    {"peak_rss", 2e8, 2.2e8, 0.001, HR_VERDICT_REGRESSED},
};

TEST_EACH(pairs_are_judged_in_the_metrics_direction_through_drift, COUNT_OF(paired)) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(hr_recording) run = new_run(NULL);
    hr_recorded_cell *sides[] = {hr_recording_cell(run, "a", NULL),
                                 hr_recording_cell(run, "b", NULL)};
    const double levels[] = {paired[_i].baseline, paired[_i].candidate};
    for (int pair = 0; pair < 20; pair++) {
        double drift = 1 + pair / 20.0;
        for (int side = 0; side < 2; side++) {
            hr_sample_set(hr_recorded_cell_add_sample(sides[side]),
                          hr_metric_find(paired[_i].metric),
                          levels[side] * drift * exp(paired[_i].noise * normal(random)));
        }
    }
    g_autoptr(hr_comparison) comparison = hr_comparison_new("a", "b", true);
    hr_judge_pairs(comparison, sides[1]->cell, sides[0]->samples, sides[1]->samples,
                   &(hr_paired_rules){&no_thresholds, 1e-4, false});
    bool clear = !hr_any_is_open(comparison, 0);
    ck_assert_str_eq(hr_verdict_name(first_of(comparison)->verdict),
                     hr_verdict_name(paired[_i].verdict));
    ck_assert(clear == (paired[_i].verdict != HR_VERDICT_UNDECIDED));
    if (!clear) {
        ASSERT_CONTAINS(first_of(comparison)->note, "could be hiding");
    }
}

TEST_EACH(preemption_widens_the_wall_threshold_but_hides_no_long_wait, 2) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(hr_recording) run = new_run(NULL);
    hr_recorded_cell *sides[] = {hr_recording_cell(run, "a", NULL),
                                 hr_recording_cell(run, "b", NULL)};
    for (int i = 0; i < 2 * 28; i++) {
        hr_sample *sample = hr_recorded_cell_add_sample(sides[i % 2]);
        double preempted = g_rand_double(random) < 0.4 ? g_rand_double_range(random, 20, 150) : 0;
        hr_sample_set(sample, HR_METRIC(cpu_time), 100);
        hr_sample_set(sample, HR_METRIC(time),
                      102 + normal(random) + preempted + (i % 2) * _i * 15);
    }
    g_autoptr(hr_comparison) comparison = hr_comparison_new("a", "b", true);
    hr_judge_pairs(comparison, sides[1]->cell, sides[0]->samples, sides[1]->samples,
                   &(hr_paired_rules){&no_thresholds, 1e-4, false});
    ck_assert((first_of(comparison)->verdict == HR_VERDICT_UNCHANGED) == (_i == 0));
    ck_assert_double_eq(first_of(comparison)->threshold, _i == 0 ? 0.1 : 0.03);
}

TEST_EACH(the_cpu_time_of_a_sleeper_gets_a_wider_threshold_only_in_the_end, 2) {
    g_autoptr(hr_recording) run = new_run(NULL);
    add_level(run, "a", "time", 1000, 20);
    hr_recorded_cell *before = add_level(run, "a", "cpu_time", 50, 20);
    hr_recorded_cell *after = add_level(run, "b", "time", 1000, 20);
    for (guint i = 0; i < 20; i++) {
        hr_sample_set(after->samples->pdata[i], HR_METRIC(cpu_time), i % 2 ? 45 : 56);
    }
    g_autoptr(hr_comparison) comparison = hr_comparison_new("a", "b", true);
    hr_judge_pairs(comparison, after->cell, before->samples, after->samples,
                   &(hr_paired_rules){&no_thresholds, 1e-4, _i == 1});
    ck_assert_uint_eq(hr_comparison_count(comparison, HR_VERDICT_UNDECIDED), _i == 0);
}

static const struct {
    hr_cell_status baseline, candidate;
    hr_exit_status status;
} statuses[] = {
    {HR_CELL_OK, HR_CELL_OOM, HR_EXIT_REGRESSION},
    {HR_CELL_OK, HR_CELL_FAILED, HR_EXIT_REGRESSION},
    {HR_CELL_OK, HR_CELL_TIMEOUT, HR_EXIT_REGRESSION},
    {HR_CELL_OK, HR_CELL_SKIPPED, HR_EXIT_CANNOT_MEASURE},
    {HR_CELL_FAILED, HR_CELL_OK, HR_EXIT_OK},
    {HR_CELL_OOM, HR_CELL_OOM, HR_EXIT_OK},
    {HR_CELL_FAILED, HR_CELL_FAILED, HR_EXIT_CANNOT_MEASURE},
    {HR_CELL_SKIPPED, HR_CELL_SKIPPED, HR_EXIT_OK},
};

static void add_verdicts(hr_comparison *comparison, const char *metric, hr_verdict verdict,
                         int count) {
    for (int i = 0; i < count; i++) {
        hr_comparison_add(comparison, &(hr_cell){.benchmark = "<a&b>"}, hr_metric_find(metric))
            ->verdict = verdict;
    }
}

static hr_exit_status concluded(hr_comparison *comparison) {
    hr_comparison_conclude(comparison);
    return hr_comparison_exit_status(comparison);
}

TEST_EACH(one_cells_status_outweighs_many_that_are_fine, COUNT_OF(statuses)) {
    g_autoptr(hr_comparison) comparison = hr_comparison_new("a", "b", true);
    add_verdicts(comparison, "time", HR_VERDICT_UNCHANGED, 20);
    hr_judge_status(comparison, &(hr_cell){.benchmark = "a", .status = statuses[_i].baseline},
                    &(hr_cell){.benchmark = "a", .status = statuses[_i].candidate});
    ck_assert_int_eq(concluded(comparison), statuses[_i].status);
}

TEST(more_than_a_fifth_undecided_is_no_verdict_and_a_regression_outranks_it) {
    g_autoptr(hr_comparison) comparison = hr_comparison_new("a", "b", true);
    ck_assert_int_eq(concluded(comparison), HR_EXIT_CANNOT_MEASURE);
    add_verdicts(comparison, "time", HR_VERDICT_UNCHANGED, 4);
    add_verdicts(comparison, "time", HR_VERDICT_UNDECIDED, 1);
    ck_assert_int_eq(concluded(comparison), HR_EXIT_OK);
    add_verdicts(comparison, "time", HR_VERDICT_UNDECIDED, 1);
    add_verdicts(comparison, "peak_rss", HR_VERDICT_UNCHANGED, 50);
    ck_assert_int_eq(concluded(comparison), HR_EXIT_CANNOT_MEASURE);
    add_verdicts(comparison, "peak_rss", HR_VERDICT_REGRESSED, 1);
    ck_assert_int_eq(concluded(comparison), HR_EXIT_REGRESSION);
}

TEST(junit_is_well_formed_and_fails_what_regressed) {
    g_autoptr(hr_comparison) comparison = hr_comparison_new("a", "b", true);
    add_verdicts(comparison, "time", HR_VERDICT_REGRESSED, 1);
    add_verdicts(comparison, "time", HR_VERDICT_UNCHANGED, 2);
    hr_comparison_note(comparison, "]]>\001");
    hr_comparison_conclude(comparison);
    g_autoptr(GString) out = g_string_new(NULL);
    hr_comparison_render(comparison, "junit", out);
    static const GMarkupParser parser;
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, NULL, NULL);
    ck_assert(g_markup_parse_context_parse(context, out->str, -1, NULL) &&
              g_markup_parse_context_end_parse(context, NULL));
    ASSERT_CONTAINS(out->str, "tests=\"3\" failures=\"1\"");
    ASSERT_CONTAINS(out->str, "classname=\"&lt;a&amp;b&gt;\" name=\"time\"><failure");
}

/* ---- Stored runs ---- */

enum { CELLS = 10 };

static void add_night(hr_store *store, GRand *random, double drift, double slowdown) {
    hr_recording *run = new_run(NULL);
    for (int i = 0; i < CELLS; i++) {
        add_level(run, (char[]){(char)('a' + i), '\0'}, "time",
                  100 * exp(drift * normal(random)) * (i == 0 ? slowdown : 1), 10);
    }
    keep_run(store, run);
}

static hr_comparison *compare_nights(hr_store *store, int first, int second) {
    g_autofree char *before = g_strdup_printf("#%d", first);
    g_autofree char *after = g_strdup_printf("#%d", second);
    g_auto(loaded_run) baseline = load_run(store, before);
    g_auto(loaded_run) candidate = load_run(store, after);
    g_autoptr(hr_history) history = hr_history_load(store, NULL);
    hr_comparison *comparison = hr_comparison_new(before, after, false);
    hr_compare_runs(comparison, baseline.summary, candidate.summary, history);
    return comparison;
}

TEST(without_a_history_only_large_changes_count) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(hr_store) store = scratch_store("s");
    add_night(store, random, 0, 1);
    add_night(store, random, 0, 1.1);
    add_night(store, random, 0, 1.3);
    g_autoptr(hr_comparison) small = compare_nights(store, 1, 2);
    g_autoptr(hr_comparison) large = compare_nights(store, 1, 3);
    ck_assert_int_eq(small->verdict, HR_VERDICT_UNCHANGED);
    ASSERT_CONTAINS((char *)small->notes->pdata[0], "20% for cost");
    ck_assert_int_eq(large->verdict, HR_VERDICT_REGRESSED);
    ASSERT_CLOSE(first_of(large)->ratio, 1.3);
}

TEST(a_metric_that_the_candidate_lost_is_named) {
    g_autoptr(hr_store) store = scratch_store("s");
    for (int night = 1; night <= 2; night++) {
        hr_recording *run = new_run(NULL);
        add_level(run, "a", "time", 100, 10);
        add_level(run, "a", "peak_rss", 4e6, night == 1 ? 10 : 0);
        keep_run(store, run);
    }
    g_autoptr(hr_comparison) comparison = compare_nights(store, 1, 2);
    ck_assert_str_eq(comparison->notes->pdata[0], "Only the baseline has peak_rss in a.");
}

TEST(a_calm_history_narrows_the_margin) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(hr_store) store = scratch_store("s");
    for (int night = 1; night <= 20; night++) {
        add_night(store, random, 0.005, night == 20 ? 1.1 : 1);
    }
    g_autoptr(hr_comparison) comparison = compare_nights(store, 19, 20);
    ck_assert_uint_eq(hr_comparison_count(comparison, HR_VERDICT_REGRESSED), 1);
}

TEST_EACH(drift_between_nights_rarely_fails_a_comparison, 2) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(hr_store) store = scratch_store("s");
    int failures = 0;
    for (int night = 1; night <= 68; night++) {
        add_night(store, random, _i == 0 ? 0.03 : 0.15, 1);
        if (night > 8) {
            g_autoptr(hr_comparison) comparison = compare_nights(store, night - 1, night);
            failures += comparison->verdict == HR_VERDICT_REGRESSED;
        }
    }
    ck_assert_int_le(failures, 3);
}
