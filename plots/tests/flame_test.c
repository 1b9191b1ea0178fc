#include "fixture.h"
#include "report/report.h"

#define GRAPH "report/charts/parse-time-by-function"
#define HOSTILE "a<b>::</svg><script>&\"\x1b"

static void add_side(hr_store *store, hr_run *run, const hr_cost *costs, double time) {
    g_autoptr(hr_cell) cell = hr_cell_new("parse");
    ck_assert(hr_store_add_run(store, run, NULL, NULL) &&
              hr_store_add_cell(store, run, cell, NULL));
    g_autoptr(hr_sample) timed = hr_sample_new(0);
    hr_sample_set(timed, HR_METRIC(time), time);
    g_autoptr(hr_sample) metered = hr_sample_new(-1);
    metered->profile = hr_profile_new();
    for (; costs->metric; costs++) {
        hr_profile_add(metered->profile, *costs);
    }
    ck_assert(hr_store_add_sample(store, cell, timed, NULL) &&
              hr_store_add_sample(store, cell, metered, NULL) &&
              hr_store_finish_run(store, run, NULL));
}

/* The page of a gate whose one cell took 100 ns, and by its pairs half as much again. `cause` may
 * be NULL. */
static const char *report_gate(hr_verdict verdict, const hr_cost *before, const hr_cost *after,
                               const hr_cause *cause) {
    hr_fixture_add_cell("earlier", "", "time=1");
    hr_fixture_finish_run();
    g_autoptr(hr_store) store = hr_store_open(".", HR_STORE_WRITE, NULL);
    g_autoptr(hr_run) baseline = hr_run_new(HR_RUN_BASELINE);
    g_autoptr(hr_run) candidate = hr_run_new(HR_RUN_CANDIDATE);
    add_side(store, baseline, before, 100);
    add_side(store, candidate, after, 170);
    g_autoptr(hr_comparison) gate = hr_comparison_new("main", "branch", true);
    hr_judgement *judgement =
        hr_comparison_add(gate, &(hr_cell){.benchmark = "parse"}, HR_METRIC(time));
    judgement->verdict = verdict;
    judgement->baseline = 100;
    judgement->ratio = 1.5;
    if (cause) {
        judgement->causes = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *cause), cause, 1);
    }
    ck_assert(hr_store_add_gate(store, baseline, candidate, gate, NULL));
    hr_fixture_report();
    return hr_fixture_read("report/index.html");
}

static const hr_cost before[] = {{HR_METRIC(time), "_start\nmain\n", {.function = "scan"}, 8, ""},
                                 {HR_METRIC(time), "_start\nmain\n", {.function = "gone"}, 2, ""},
                                 {0}};
static const hr_cost after[] = {
    {HR_METRIC(time), "_start\nmain\nscan\n", {.function = "scan"}, 8, ""},
    {HR_METRIC(time), "_start\nmain\n", {.function = HOSTILE}, 7, "malloc\n"},
    {HR_METRIC(allocated), "_start\nmain\n", {.function = HOSTILE}, 1, "malloc\n"},
    {0}};

TEST(a_flame_graph_shows_each_stack_of_either_side_at_the_measured_time) {
    const char *page = report_gate(HR_VERDICT_REGRESSED, before, after, NULL);
    ASSERT_HAS(page, hr_fixture_read(GRAPH ".svg"));
    const char *text = hr_fixture_xml_text(GRAPH ".svg");
    ASSERT_HAS(text, "main: 100 ns → 150 ns\n");
    ASSERT_HAS(text, "scan: 80.0 ns → 80.0 ns\n");
    ASSERT_HAS(text, "gone: 20.0 ns → 0 ns\n");
    ASSERT_HAS(text, "malloc: 0 ns → 70.0 ns\n");
    ASSERT_HAS_NO(text, "_start");
    ASSERT_HAS(hr_fixture_read(GRAPH ".csv"), ",baseline,\"main;gone\",20,");
    ASSERT_HAS(hr_fixture_read("report/index.md"), "(charts/parse-time-by-function.svg)");
}

TEST(a_functions_name_stays_text_in_a_flame_graph) {
    ASSERT_HAS_NO(report_gate(HR_VERDICT_REGRESSED, before, after, NULL), "</svg><script>");
    ASSERT_HAS(hr_fixture_xml_text(GRAPH ".svg"), "a<b>::</svg><script>&\"");
}

TEST_EACH(a_metric_that_the_baseline_lacks_is_drawn_only_if_a_cause_says_it_was_zero, 2) {
    const hr_cause cause = {HR_METRIC(allocated), {.function = "scan"}, 0, 1};
    const char *page = report_gate(HR_VERDICT_REGRESSED, before, after, _i ? &cause : NULL);
    ck_assert_int_eq(strstr(page, "parse: allocated by function") != NULL, _i);
}

TEST(a_name_that_does_not_fit_loses_its_template_arguments) {
    g_autofree char *argument = g_strnfill(200, 'x');
    g_autofree char *name = g_strdup_printf("list<pair<%s>>::grow", argument);
    const hr_cost costs[] = {{HR_METRIC(time), "main\n", {.function = name}, 1, ""}, {0}};
    report_gate(HR_VERDICT_REGRESSED, before, costs, NULL);
    ASSERT_HAS(hr_fixture_xml_text(GRAPH ".svg"), "\nlist::grow\n");
}

TEST(only_a_regression_gets_a_flame_graph) {
    ASSERT_HAS_NO(report_gate(HR_VERDICT_MOVED, before, after, NULL), "Flame graphs");
}
