#include "compare/budgets.h"
#include "formats/verdicts.h"
#include "model/profile.h"
#include "support.h"

#define ASSERT_LACKS(text, part)                                                                   \
    ck_assert_msg(!strstr(text, part), "\"%s\" in:\n%.3000s", part, (const char *)(text))

static const hr_metric *bytes_per_second(void) {
    return hr_metric_define("bytes_per_second", "bytes/s", HR_BENCH_HIGHER_IS_BETTER);
}

static hr_judgement *add(hr_comparison *comparison, const char *benchmark, const hr_metric *metric,
                         hr_verdict verdict, double baseline, double ratio) {
    hr_judgement *judgement =
        hr_comparison_add(comparison, &(hr_cell){.benchmark = (char *)benchmark}, metric);
    judgement->verdict = verdict;
    judgement->baseline = baseline;
    judgement->candidate = baseline * ratio;
    judgement->ratio = ratio;
    judgement->threshold = metric->threshold;
    return judgement;
}

static hr_judgement *add_speed(hr_comparison *comparison, const char *benchmark, hr_verdict verdict,
                               double ratio) {
    add(comparison, benchmark, bytes_per_second(), verdict, 1e9, 1 / ratio);
    add(comparison, benchmark, HR_METRIC(cpu_time), verdict, 1000, ratio);
    return add(comparison, benchmark, HR_METRIC(time), verdict, 1000, ratio);
}

/* Runs of spaces become one. The text lasts until the next call. */
static const char *rendered(hr_comparison *comparison, const char *format) {
    static GString *out;
    out = g_string_truncate(out ?: g_string_new(NULL), 0);
    hr_comparison_conclude(comparison);
    hr_comparison_render(comparison, format, out);
    while (g_str_equal(format, "text") && g_string_replace(out, "  ", " ", 0) > 0) {
    }
    return out->str;
}

TEST(one_slowdown_is_one_row_and_the_rest_are_counted) {
    g_autoptr(hr_comparison) comparison = hr_comparison_new("a", "b", true);
    add_speed(comparison, "slow", HR_VERDICT_REGRESSED, 1.2);
    add_speed(comparison, "calm", HR_VERDICT_UNCHANGED, 0.9)->note = g_strdup("a wider threshold");
    add_speed(comparison, "still", HR_VERDICT_UNCHANGED, 1.005);
    add_speed(comparison, "shifted", HR_VERDICT_MOVED, 1.08);
    add(comparison, "slow", HR_METRIC(instructions), HR_VERDICT_REGRESSED, 4000, 1.25);
    ck_assert_str_eq(
        rendered(comparison, "text"),
        "verdict benchmark metric baseline candidate change 95% interval threshold samples note\n"
        "regressed slow time 1.00 µs 1.20 µs +20.0% 3% cpu_time +20.0%, instructions +25.0%\n\n"
        "1 moved (time +8.0%): the work is the same, and only the addresses of the code differ. "
        "That slowed shifted most.\n"
        "2 unchanged.\n"
        "In 1 of them, time: a wider threshold.\n"
        "The baseline is a, and the candidate is b.\n"
        "regressed: 1 regressed, 0 improved, 1 moved, 2 unchanged, 0 undecided\n");
    ASSERT_CONTAINS(rendered(comparison, "junit"), "tests=\"4\" failures=\"1\" errors=\"0\"");
    ASSERT_CONTAINS(rendered(comparison, "markdown"), "<summary>1 moved</summary>");
    ASSERT_CONTAINS(rendered(comparison, "markdown"), "threshold; no worse, and not proved better");
    ASSERT_LACKS(rendered(comparison, "markdown"), "bytes_per_second");
    ASSERT_CONTAINS(rendered(comparison, "csv"), "slow,,bytes_per_second,regressed");
}

TEST(code_that_only_moved_passes) {
    g_autoptr(hr_comparison) comparison = hr_comparison_new("a", "b", true);
    add_speed(comparison, "shifted", HR_VERDICT_MOVED, 1.08);
    add(comparison, "shifted", HR_METRIC(instructions), HR_VERDICT_UNCHANGED, 4000, 1);
    ASSERT_CONTAINS(rendered(comparison, "junit"),
                    "tests=\"1\" failures=\"0\" errors=\"0\" skipped=\"0\"");
    ck_assert_int_eq(hr_comparison_exit_status(comparison), HR_EXIT_OK);
}

TEST(twins_that_disagree_hide_nothing) {
    g_autoptr(hr_comparison) comparison = hr_comparison_new("a", "b", true);
    add(comparison, "parallel", HR_METRIC(time), HR_VERDICT_IMPROVED, 100, 0.6);
    add(comparison, "parallel", HR_METRIC(cpu_time), HR_VERDICT_REGRESSED, 100, 1.2);
    add(comparison, "sleeps", HR_METRIC(time), HR_VERDICT_REGRESSED, 100, 1.5);
    add(comparison, "sleeps", HR_METRIC(cpu_time), HR_VERDICT_UNCHANGED, 100, 1);
    add(comparison, "sleeps", bytes_per_second(), HR_VERDICT_REGRESSED, 100, 0.1);
    add(comparison, "noisy", HR_METRIC(time), HR_VERDICT_UNDECIDED, 100, 1);
    add(comparison, "noisy", HR_METRIC(cpu_time), HR_VERDICT_UNDECIDED, 100, 1)->is_required = true;
    const char *text = rendered(comparison, "text");
    ASSERT_CONTAINS(text, "regressed parallel cpu_time");
    ASSERT_CONTAINS(text, "improved parallel time");
    ASSERT_CONTAINS(text, "+50.0% 3% cpu_time unchanged, bytes_per_second -90.0%");
    ASSERT_CONTAINS(rendered(comparison, "junit"), "failures=\"2\" errors=\"1\" skipped=\"0\"");
    ASSERT_CONTAINS(rendered(comparison, "json"), "\"decided\": false");
}

static const struct {
    const char *metric;
    double baseline, candidate, ratio;
    const char *reads;
} figures[] = {
    {"time", 44400, 44600, 0.95, "44.4 µs 42.2 µs -5.0%"},
    {"time", 100.4, 104.6, 104.6 / 100.4, "100.4 ns 104.6 ns +4.2%"},
    {"time", 980, 1078, 1.1, "980 ns 1,078 ns +10.0%"},
    {"time", 500, 2e6, 4000, "500 ns 2.00 ms 4000x"},
    {"instructions", 48123, 48124, 48124.0 / 48123, "48,123 48,124 +0.002%"},
    {"instructions", 10, 11, 1.1, " 10 11 +10.0%"},
    {"instructions", 2.5, 1234567, 493826.8, " 2.50 1,234,567 "},
    {"allocated", 0, 32, INFINITY, "0 B 32 B +∞"},
    {"throughput", 1000, 970.8, 0.9708, "-2.9% 2.9%"},
};

TEST_EACH(a_rows_figures_bear_out_its_change, COUNT_OF(figures)) {
    g_autoptr(hr_comparison) comparison = hr_comparison_new("a", "b", true);
    add(comparison, "x", hr_metric_find(figures[_i].metric), HR_VERDICT_REGRESSED,
        figures[_i].baseline, figures[_i].ratio)
        ->candidate = figures[_i].candidate;
    ASSERT_CONTAINS(rendered(comparison, "text"), figures[_i].reads);
}

TEST(any_two_times_are_written_so_that_their_change_can_be_worked_out) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 2000; i++) {
        double before = exp(g_rand_double_range(random, -2, 6));
        double ratio = exp(0.05 * normal(random));
        g_autofree char *first = NULL;
        g_autofree char *second = NULL;
        hr_format_pair(before, before * ratio, HR_UNIT_NS, &first, &second);
        double shown = g_ascii_strtod(second, NULL) / g_ascii_strtod(first, NULL);
        ck_assert_msg(fabs(shown - ratio) <= 0.001 && (shown > 1) == (ratio > 1), "%s, %s, %g",
                      first, second, ratio);
    }
}

TEST(a_broken_budget_never_reads_as_equal) {
    g_autoptr(hr_store) store = scratch_store("budget");
    hr_recording *run = new_run("a");
    add_level(run, "x", "time", 5.001e6, 3);
    keep_run(store, run);
    g_auto(loaded_run) loaded = load_run(store, "a");
    hr_pairs budgets = {0};
    hr_pairs_set(&budgets, "time", "5000000");
    g_autoptr(hr_comparison) comparison = hr_comparison_new("a", "b", true);
    hr_judge_budgets(comparison, loaded.summary->cells, &budgets, false);
    ASSERT_CONTAINS(rendered(comparison, "text"), "x time 5.001 ms 3 over its budget of 5.000 ms");
    hr_pairs_clear(&budgets);
}

#define LONG_NAME                                                                                  \
    "std::map<std::basic_string<char, std::char_traits<char>, std::allocator<char> >, "            \
    "int>::operator<<(std::basic_string<char, std::char_traits<char> > const&)"

static hr_comparison *explained(void) {
    hr_comparison *comparison = hr_comparison_new("a", "b", true);
    const hr_cause causes[] = {
        {HR_METRIC(instructions), {LONG_NAME, "src/map.h", 12}, 1200, 48123},
        {HR_METRIC(time), {"a|b\n<i>\033[1m\xff", NULL, 0}, 0, 1500},
        {HR_METRIC(allocated), {"grow", NULL, 0}, 8, 16},
    };
    hr_judgement *regressed[] = {
        add_speed(comparison, "slow", HR_VERDICT_REGRESSED, 1.2),
        add(comparison, "slow", HR_METRIC(allocated), HR_VERDICT_REGRESSED, 8, 2)};
    for (size_t i = 0; i < G_N_ELEMENTS(regressed); i++) {
        regressed[i]->causes =
            g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(hr_cause)), causes, 2 + (guint)i);
    }
    return comparison;
}

TEST(people_read_a_cells_causes_once_with_short_names) {
    g_autoptr(hr_comparison) comparison = explained();
    hr_comparison_shorten_files(comparison, NULL);
    hr_comparison_shorten_files(comparison, "sr");
    const char *text = rendered(comparison, "text");
    ASSERT_CONTAINS(text, "Why slow regressed:\n metric baseline candidate function where\n"
                          " instructions 1,200 48,123 std::map<…>::operator<<(…) src/map.h:12\n"
                          " time 0 ns 1.50 µs a|b");
    ASSERT_CONTAINS(text, "\n allocated 8 B 16 B grow\n");
    ASSERT_LACKS(strstr(text, "Why") + 1, "Why");
    ASSERT_LACKS(strstr(text, "map.h") + 1, "map.h");
    ASSERT_LACKS(text, "\033");
    hr_comparison_shorten_files(comparison, "src");
    ASSERT_CONTAINS(rendered(comparison, "text"), "(…) map.h:12\n");
    const char *markdown = rendered(comparison, "markdown");
    ASSERT_CONTAINS(markdown, "Why slow regressed:\n\n    metric");
    ASSERT_LACKS(markdown, "\n<i>");
    ck_assert(g_utf8_validate(markdown, -1, NULL));
}

TEST(programs_get_every_cause_in_full) {
    g_autoptr(hr_comparison) comparison = explained();
    const char *junit = rendered(comparison, "junit");
    ASSERT_CONTAINS(junit, "\">instructions 1,200 → 48,123 in std::map&lt;std::basic_string");
    ASSERT_CONTAINS(junit, "const&amp;) at src/map.h:12\n");
    static const GMarkupParser parser;
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, NULL, NULL);
    ck_assert(g_markup_parse_context_parse(context, junit, -1, NULL) &&
              g_markup_parse_context_end_parse(context, NULL));

    g_autoptr(json_object) document = json_tokener_parse(rendered(comparison, "json"));
    static const char *const expected[][2] = {{"/cells/0/causes", "[ ]"},
                                              {"/cells/2/causes/0/function", "\"" LONG_NAME "\""},
                                              {"/cells/2/causes/0/metric", "\"instructions\""},
                                              {"/cells/2/causes/0/candidate", "48123"},
                                              {"/cells/2/causes/0/line", "12"},
                                              {"/cells/2/causes/1/baseline", "0"},
                                              {"/cells/2/causes/1/file", "null"},
                                              {"/cells/2/causes/1/line", "null"}};
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        json_object *value = NULL;
        ck_assert_int_eq(json_pointer_get(document, expected[i][0], &value), 0);
        ck_assert_str_eq(json_object_to_json_string(value), expected[i][1]);
    }
}

TEST(a_threshold_on_time_governs_the_twins_that_have_none) {
    hr_pairs given = {0};
    hr_pairs_set(&given, "time", "0.25");
    ck_assert_double_eq(hr_threshold(&given, HR_METRIC(cpu_time), true), 0.25);
    ck_assert_double_eq(hr_threshold(&given, HR_METRIC(instructions), true), 0.25);
    ck_assert_double_eq(hr_threshold(&given, bytes_per_second(), true), 0.25);
    ck_assert_double_eq(hr_threshold(&given, HR_METRIC(throughput), false), 0.25);
    ck_assert_double_eq(hr_threshold(&given, HR_METRIC(throughput), true), 0);
    ck_assert_double_eq(hr_threshold(&given, HR_METRIC(peak_rss), true), 0.05);
    const hr_metric *errors = hr_metric_define("errors", "1/s", HR_BENCH_LOWER_IS_BETTER);
    ck_assert_double_eq(hr_threshold(&given, errors, true), 0.05);
    hr_pairs_set(&given, "cpu_time", "0.01");
    ck_assert_double_eq(hr_threshold(&given, HR_METRIC(cpu_time), true), 0.01);
    hr_pairs_clear(&given);
}
