#include "fixture.h"

#include "charts/canvas.h"
#include "model/profile.h"
#include "report/plot.h"
#include "report/report.h"

#include <glib/gstdio.h>

#define CELL hr_fixture_add_cell
#define TIME_CHART "report/charts/ring-time-for-one-operation"

static void add_matrix(void) {
    static const char *const strategies[] = {"generational", "semispace", "mark-compact"};
    for (int i = 0; i < 12; i++) {
        g_autofree char *axes =
            g_strdup_printf("strategy=%s;cores=%d;cpu_limit=%s", strategies[i / 4], 1 + i / 2 % 2,
                            i % 2 ? "500m" : "none");
        CELL("ring", axes,
             "time=%d;peak_rss=%de6;pause=%de4;mmu_1ms=0.2;mmu_10ms=0.6;paused_share=0.1",
             1000 * (i + 1), 40 - i, i + 1);
    }
}

TEST(a_matrix_gets_every_kind_of_chart_with_scaled_units) {
    static const char *const charts[][2] = {
        {"time-for-one-operation", "Time for one operation (µs)"},
        {"time-for-one-operation-by-cores", "mark-compact"},
        {"time-for-one-operation-by-cpu-limit", "500m"},
        {"time-for-one-operation-by-cpu-limit-and-cores", "4.00 µs"},
        {"peak-resident-memory", "Peak resident memory (MiB)"},
        {"pause-percentiles", "99.9%"},
        {"minimum-mutator-utilisation", "10 ms"},
        {"cost-against-footprint", "Pareto front"},
        {"timeline", "heap in use"}};
    add_matrix();
    const char *report = hr_fixture_report();
    for (size_t i = 0; i < COUNT_OF(charts); i++) {
        g_autofree char *path = g_strdup_printf("report/charts/ring-%s.svg", charts[i][0]);
        ASSERT_HAS(report, path + strlen("report/"));
        const char *text = hr_fixture_xml_text(path);
        ASSERT_HAS(text, charts[i][1]);
    }
}

TEST(the_page_stands_alone_and_says_how_to_repeat_the_run) {
    hr_run *run = hr_fixture_start_run();
    run->description = g_strdup("Which is\nfastest?\n\nRead the bars.");
    run->command = g_strdup("heaprig run trial.yaml");
    CELL("ring", "strategy=generational", "time=1");
    CELL("ring", "strategy=glibc", "time=4");
    hr_fixture_report();
    const char *page = hr_fixture_read("report/index.html");
    ASSERT_HAS(page, "<p>Which is fastest?</p>\n<p>Read the bars.</p>");
    ASSERT_HAS(page, "<pre>heaprig run trial.yaml</pre>");
    ASSERT_HAS(page, "Imaginary 9000");
    ASSERT_HAS(page, "<td>0-3</td>");
    ASSERT_HAS(page, "src=\"data:image/svg+xml;base64,");
    ck_assert(!g_regex_match_simple("src=\"(?!data:)|<link|https?:", page, 0, 0));
}

TEST(a_charts_script_redraws_it_alone_in_another_folder) {
    add_matrix();
    hr_fixture_report();
    ck_assert_int_eq(hr_fixture_shell("mkdir away && cp report/charts/*.gp away && cd away && "
                                      "for script in *.gp; do gnuplot $script || exit 1; done && "
                                      "grep -hv '<g ' *.svg > ../again && cd ../report/charts && "
                                      "grep -hv '<g ' *.svg | cmp - ../../again"),
                     0);
}

TEST(a_cell_without_figures_is_marked_and_has_no_value) {
    CELL("ring", "strategy=generational;cores=1", "time=1;spread=0");
    CELL("ring", "strategy=generational;cores=2", "time=2");
    CELL("ring", "strategy=epsilon;cores=1", "status=oom");
    CELL("ring", "strategy=epsilon;cores=2", "status=skipped");
    ASSERT_HAS(hr_fixture_report(), "Out of memory: 1 of 4 cells, with strategy epsilon, cores 1.");
    ASSERT_HAS(hr_fixture_xml_text(TIME_CHART ".svg"), "epsilon\nout of memory\n");
    ASSERT_HAS(hr_fixture_xml_text(TIME_CHART "-by-cores.svg"), "out of memory\nskipped\n");
    const char *data = hr_fixture_read(TIME_CHART ".csv");
    ASSERT_HAS(data, ",generational,cores 1,1,1,1,ns,\n");
    ASSERT_HAS(data, ",epsilon,cores 1,,,,ns,out of memory\n");
}

TEST(a_cell_that_never_paused_is_best_at_zero) {
    CELL("ring", "strategy=pooled", "time=1;paused_share=0;pause_p99=0");
    CELL("ring", "strategy=netty", "time=2;paused_share=0.1;pause=1e5");
    CELL("ring", "strategy=glibc", "time=3");
    ASSERT_HAS(hr_fixture_report(), "pause (among those with a figure): pooled is best");
    const char *chart = hr_fixture_xml_text("report/charts/ring-99th-percentile-pause.svg");
    ASSERT_HAS(chart, "pooled\n0 ");
    ASSERT_HAS_NO(chart, "glibc");
}

TEST(a_percentile_without_events_shows_no_count) {
    CELL("ring", "", "pause_p99=5000;spread=0");
    ASSERT_HAS(hr_fixture_report(), "| ring | 5.00 µs | 10 |");
}

TEST(a_run_with_no_figure_at_all_still_gets_a_report) {
    CELL("ring", "strategy=epsilon", "status=failed");
    ASSERT_HAS(hr_fixture_report(), "Cells without figures");
}

TEST(zero_negative_and_huge_values_are_drawn) {
    CELL("odd", "size=1", "zero=0;signed=-5;huge=1e300;tiny=1e-300");
    CELL("odd", "size=2", "zero=0;signed=7;huge=1;tiny=2e-300");
    CELL("odd", "size=3", "zero=0;signed=0;huge=1e9;tiny=3e-300");
    hr_fixture_report();
    ASSERT_HAS(hr_fixture_xml_text("report/charts/odd-signed-by-size.svg"), "\n-4\n");
    ASSERT_HAS(hr_fixture_xml_text("report/charts/odd-huge-by-size.svg"), "log scale");
}

static const char *const hostile_names[] = {"`touch pwned`",
                                            "\" . system('touch pwned') . \"",
                                            "'a''b' \\",
                                            "<script>alert(1)</script>",
                                            "a_b^2@c&d{e}~f",
                                            "../../pwned",
                                            "%s%n 100% &12 #1",
                                            "$(touch pwned) | [x](y) *z*",
                                            "이름 ✓"};

TEST_EACH(a_hostile_name_stays_text, COUNT_OF(hostile_names)) {
    const char *name = hostile_names[_i];
    hr_fixture_start_run()->description = g_strdup(name);
    for (int i = 0; i < 4; i++) {
        g_autofree char *axes =
            g_strdup_printf("strategy=%s;mode=%s", i / 2 ? name : "glibc", i % 2 ? name : "plain");
        CELL(name, axes, "%s=%d", name, i + 1);
    }
    const char *markdown = hr_fixture_report();
    ASSERT_HAS_NO(markdown, "<script>");
    ASSERT_HAS_NO(markdown, "[x](y)");
    ASSERT_HAS_NO(hr_fixture_read("report/index.html"), "<script>alert");
    ck_assert(hr_plot_write(&(hr_plot_request){".", "one.svg", .x = "mode"}, NULL));
    g_autofree char *line = g_strdup_printf("\n%s\n", name);
    const char *tick = strstr(hr_fixture_xml_text("one.svg"), line);
    ck_assert_msg(tick && strstr(tick + 1, line), "%s is not both a tick and in the legend", name);
    ck_assert_int_eq(hr_fixture_shell("test -z \"$(find . -name pwned)\" && ! ls report/charts | "
                                      "grep -vE '^[a-z0-9-]+[.](svg|gp|csv)$'"),
                     0);
}

TEST(line_breaks_references_and_bad_bytes_leave_a_chart_well_formed) {
    const char *name = "a\nsystem 'touch pwned'\n&#xZZ; \xff\x01";
    CELL(name, "strategy=glibc", "time=1");
    ck_assert_ptr_nonnull(hr_fixture_report());
    ASSERT_HAS(hr_fixture_xml_text("report/charts/time-for-one-operation.svg"), "a system 'touch");
    ck_assert_int_eq(hr_fixture_shell("test -z \"$(find . -name pwned)\""), 0);
}

TEST(random_punctuation_reads_back_from_a_chart) {
    enum { NAMES = 40, LENGTH = 16 };
    static const char letters[] = "\"'`\\%&<>@$^_~{}[];!*?|=0178xU+";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    char names[NAMES][LENGTH + 1] = {{0}};
    for (int i = 0; i < NAMES; i++) {
        for (int j = 0; j < LENGTH; j++) {
            names[i][j] = letters[g_rand_int_range(random, 0, sizeof letters - 1)];
        }
        CELL(names[i], "", "time=1;samples=1");
    }
    hr_fixture_report();
    const char *text = hr_fixture_xml_text("report/charts/time-for-one-operation.svg");
    for (int i = 0; i < NAMES; i++) {
        ASSERT_HAS(text, names[i]);
    }
}

TEST(names_that_differ_only_in_punctuation_keep_their_own_files) {
    for (int i = 0; i < 4; i++) {
        CELL(i / 2 ? "ring!" : "ring?", i % 2 ? "cores=1" : "cores=2", "time=1");
    }
    hr_fixture_report();
    ASSERT_HAS(hr_fixture_xml_text(TIME_CHART ".svg"), "ring?");
    ASSERT_HAS(hr_fixture_xml_text(TIME_CHART "-2.svg"), "ring!");
}

TEST(a_long_name_wraps_within_its_width_and_keeps_both_ends) {
    g_autoptr(GString) name = g_string_new("BM_Insert<");
    for (int i = 0; i < 30; i++) {
        g_string_append(name, "std::vector<int>, ");
    }
    g_auto(GStrv) lines = hr_text_wrap(g_string_append(name, ">/4096")->str, 300, 4);
    ck_assert_uint_eq(g_strv_length(lines), 4);
    for (char **line = lines; *line; line++) {
        ck_assert_int_le(hr_text_width(*line), 300);
    }
    ck_assert(g_str_has_prefix(lines[0], "BM_Insert<") && g_str_has_suffix(lines[3], ">/4096"));
}

TEST_EACH(strategies_that_share_a_chart_differ_in_colour_and_in_marker, 2) {
    static const char *const families[] = {
        "generational semispace mark-compact epsilon boehm glibc jemalloc tcmalloc mimalloc "
        "hotspot-serial hotspot-parallel hotspot-g1 hotspot-zgc",
        "pooled unpooled heap-array direct-cleaner direct-paced direct-explicit glibc jemalloc "
        "tcmalloc mimalloc hotspot-direct-cleaner hotspot-direct-explicit hotspot-arena netty"};
    g_auto(GStrv) names = g_strsplit(families[_i], " ", -1);
    for (char **one = names; *one; one++) {
        for (char **other = one + 1; *other; other++) {
            ck_assert_uint_ne(hr_strategy_named(*one).colour, hr_strategy_named(*other).colour);
            ck_assert_int_ne(hr_strategy_named(*one).marker, hr_strategy_named(*other).marker);
        }
    }
}

TEST(a_new_report_drops_old_charts_and_keeps_a_users_files) {
    add_matrix();
    hr_fixture_report();
    ck_assert(g_file_set_contents("report/charts/mine.svg", "mine", -1, NULL));
    hr_fixture_start_run();
    CELL("other", "", "time=1");
    hr_fixture_report();
    ck_assert_int_eq(hr_fixture_shell("LC_ALL=C ls -A report/charts > listing"), 0);
    ck_assert_str_eq(hr_fixture_read("listing"),
                     "mine.svg\ntime-for-one-operation.csv\ntime-for-one-operation.gp\n"
                     "time-for-one-operation.svg\n");
}

TEST(without_gnuplot_the_earlier_report_stays_and_the_cure_is_named) {
    CELL("ring", "", "time=1");
    const char *before = hr_fixture_report();
    g_autofree char *path = g_strdup(g_getenv("PATH"));
    g_setenv("PATH", "/nowhere", TRUE);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(hr_report_write(".", &error));
    g_setenv("PATH", path, TRUE);
    ck_assert_int_eq(error->code, HR_EXIT_CANNOT_MEASURE);
    ASSERT_HAS(error->message, "gnuplot-nox");
    ck_assert_str_eq(hr_fixture_read("report/index.md"), before);
    hr_fixture_xml_text("report/charts/time-for-one-operation.svg");
}

TEST(a_thousand_cells_are_all_tabled_in_few_charts) {
    for (int i = 0; i < 1000; i++) {
        g_autofree char *name = g_strdup_printf("BM_Sort<int>/%d", i);
        CELL(name, "", "time=%d;samples=1", i + 1);
    }
    ASSERT_HAS(hr_fixture_report(), "ranges from 1.00 ns");
    ck_assert_int_eq(hr_fixture_shell("test $(ls report/charts/*.svg | wc -l) -le 30 && "
                                      "test $(cat report/charts/*.csv | grep -c BM_Sort) = 1000"),
                     0);
}

TEST(history_is_drawn_with_its_change_point) {
    for (int night = 0; night < 30; night++) {
        hr_fixture_start_run();
        CELL("ring", "", "time=%d;samples=1", (night < 18 ? 1000 : 1300) + night * 7 % 5);
    }
    const char *report = hr_fixture_report();
    ASSERT_HAS(report, "2023-12-02");
    ASSERT_HAS(report, "| step | regression |");
    ASSERT_HAS(hr_fixture_xml_text("report/charts/ring-history-of-time-for-one-operation.svg"),
               "regression");
}

TEST(a_comparison_is_drawn_as_a_forest_plot_with_regressions_first) {
    CELL("ring", "", "time=1");
    g_autoptr(hr_comparison) comparison = hr_comparison_new("main", "branch", true);
    for (int i = 0; i < 2; i++) {
        g_autoptr(hr_cell) cell = hr_cell_new(i ? "slow" : "steady");
        hr_judgement *judgement = hr_comparison_add(comparison, cell, HR_METRIC(time));
        judgement->verdict = i ? HR_VERDICT_REGRESSED : HR_VERDICT_UNCHANGED;
        judgement->ratio = 1 + 0.2 * i;
        judgement->ci_low = judgement->ratio - 0.01;
        judgement->ci_high = judgement->ratio + 0.01;
    }
    const hr_cause cause = {HR_METRIC(instructions), {"parse<int>", "parse.h", 12}, 1200, 48123};
    ((hr_judgement *)comparison->judgements->pdata[1])->causes =
        g_array_append_val(g_array_new(FALSE, FALSE, sizeof cause), cause);
    hr_comparison_conclude(comparison);
    g_autofree char *page = hr_report_write_comparison(".", comparison, NULL);
    ASSERT_HAS(hr_fixture_read(page), "slow: time regressed, +20.0% (+19.0% to +21.0%).");
    static const char *const why[] = {"Why slow regressed", "48,123", "parse&lt;int&gt;",
                                      "parse.h:12"};
    for (size_t i = 0; i < G_N_ELEMENTS(why); i++) {
        ASSERT_HAS(hr_fixture_read(page), why[i]);
    }
    ASSERT_HAS(
        hr_fixture_xml_text("report/charts/time-for-one-operation-candidate-over-baseline.svg"),
        "slow\n+20.0% regressed\nsteady\n+0.0% unchanged\n");
}

TEST_EACH(a_plot_has_the_format_that_its_name_asks_for, 3) {
    static const char *const files[][2] = {
        {"a b.svg", "<?xml"}, {"new/|chart.PNG", "\x89PNG"}, {"`x`.pdf", "%PDF"}};
    add_matrix();
    hr_fixture_finish_run();
    char *where[] = {"cpu_limit=none", NULL};
    ck_assert(hr_plot_write(&(hr_plot_request){".", files[_i][0], "time", "cores", .where = where},
                            NULL));
    ck_assert(g_str_has_prefix(hr_fixture_read(files[_i][0]), files[_i][1]));
    g_autofree char *data = g_strconcat(files[_i][0], ".csv", NULL);
    ASSERT_HAS(hr_fixture_read(data), "cpu_limit none,semispace,2,7000,");
    ASSERT_HAS_NO(hr_fixture_read(data), "500m");
}

TEST(a_plot_gives_each_other_setting_a_panel) {
    add_matrix();
    hr_fixture_finish_run();
    ck_assert(hr_plot_write(&(hr_plot_request){".", "a.svg", "time", "cores", .series = "strategy"},
                            NULL));
    ASSERT_HAS(hr_fixture_xml_text("a.svg"), "\ncpu_limit none\n");
    ASSERT_HAS(hr_fixture_xml_text("a.svg"), "\ncpu_limit 500m\n");
}

static char *wrong_value[] = {"cores=3", NULL};
static char *no_value[] = {"cores", NULL};
static char *wrong_benchmark[] = {"ring", "rign", NULL};
static const struct {
    hr_plot_request request;
    const char *message;
} bad_plots[] = {
    {{".", .output = "a.jpg"}, "must end in .svg, .png or .pdf"},
    {{".", "a.svg", .metric = "tiem"}, "no metric \"tiem\"; did you mean \"time\"?"},
    {{".", "a.svg", .x = "core"}, "--x: this run has no axis \"core\"; did you mean \"cores\"?"},
    {{".", "a.svg", .series = "zzzzzz"}, "choose from strategy, cores, cpu_limit"},
    {{".", "a.svg", .where = wrong_value}, "no cores \"3\""},
    {{".", "a.svg", .where = no_value}, "write AXIS=VALUE"},
    {{".", "a.svg", .benchmarks = wrong_benchmark}, "did you mean \"ring\"?"},
};

TEST_EACH(a_bad_plot_names_the_cause_and_writes_nothing, COUNT_OF(bad_plots)) {
    CELL("ring", "strategy=glibc;cores=1;cpu_limit=none", "time=1");
    hr_fixture_finish_run();
    g_autoptr(GError) error = NULL;
    ck_assert(!hr_plot_write(&bad_plots[_i].request, &error));
    ck_assert_int_eq(error->code, HR_EXIT_BAD_INPUT);
    ASSERT_HAS(error->message, bad_plots[_i].message);
    ck_assert(!g_file_test(bad_plots[_i].request.output, G_FILE_TEST_EXISTS));
}
