#include "fixture.h"

#define CELL hr_fixture_add_cell

TEST(the_best_strategy_is_named_with_its_margin) {
    CELL("ring", "strategy=generational;cores=1", "time=1");
    CELL("ring", "strategy=generational;cores=2", "time=1");
    CELL("ring", "strategy=glibc;cores=1", "time=4");
    CELL("ring", "strategy=glibc;cores=2", "time=6");
    const char *report = hr_fixture_report();
    ASSERT_HAS(report, "in both settings, generational is best (4.00× to 6.00× ahead of glibc).");
    ASSERT_HAS(report, "rises (1.50×) in 1 of 2 comparisons from cores 1 to 2.");
}

TEST(each_setting_has_its_own_winner) {
    CELL("cycle", "strategy=pooled;size=256", "time=2");
    CELL("cycle", "strategy=pooled;size=8Ki", "time=90");
    CELL("cycle", "strategy=tcmalloc;size=256", "time=8");
    CELL("cycle", "strategy=tcmalloc;size=8Ki", "time=30");
    ASSERT_HAS(hr_fixture_report(), "with size 256, pooled is best (4.00× ahead of tcmalloc); "
                                    "with size 8Ki, tcmalloc is best (3.00× ahead of pooled).");
}

TEST(overlapping_intervals_are_a_tie) {
    CELL("ring", "strategy=generational", "time=10;spread=0.2");
    CELL("ring", "strategy=semispace", "time=11;spread=0.2");
    CELL("ring", "strategy=glibc", "time=40");
    const char *report = hr_fixture_report();
    ASSERT_HAS(report, "generational and semispace tie for best");
    ASSERT_HAS_NO(report, " is best");
}

TEST(a_wide_interval_ties_from_behind_a_narrow_one) {
    CELL("ring", "strategy=generational", "time=10");
    CELL("ring", "strategy=semispace", "time=12");
    CELL("ring", "strategy=glibc", "time=14;spread=0.9");
    ASSERT_HAS(hr_fixture_report(), "generational and glibc tie for best");
}

TEST(a_difference_below_the_meters_resolution_is_a_tie) {
    CELL("ring", "strategy=generational", "peak_rss=4000000;spread=0");
    CELL("ring", "strategy=glibc", "peak_rss=4004096;spread=0");
    ASSERT_HAS(hr_fixture_report(), "generational and glibc tie.");
}

TEST(too_few_samples_name_no_winner) {
    CELL("ring", "strategy=generational", "time=1;samples=3");
    CELL("ring", "strategy=glibc", "time=4;samples=3");
    const char *report = hr_fixture_report();
    ASSERT_HAS(report, "no interval, so a lead may be noise");
    ASSERT_HAS_NO(report, " is best");
}

TEST(cells_of_different_settings_are_never_compared) {
    CELL("ring", "strategy=generational;cores=1", "time=1");
    CELL("ring", "strategy=glibc;cores=2", "time=4");
    const char *report = hr_fixture_report();
    ASSERT_HAS_NO(report, " is best");
    ASSERT_HAS_NO(report, "rises");
    ASSERT_HAS_NO(report, "Against the peers");
}

TEST(a_strategy_without_an_axis_competes_at_each_of_its_values) {
    CELL("trees", "strategy=generational;heap=2x", "time=20");
    CELL("trees", "strategy=generational;heap=4x", "time=5");
    CELL("trees", "strategy=glibc", "time=10");
    ASSERT_HAS(hr_fixture_report(), "with heap 2x, glibc is best (2.00× ahead of generational); "
                                    "with heap 4x, generational is best (2.00× ahead of glibc).");
}

TEST(a_cell_that_names_no_limit_is_compared_only_with_unlimited_ones) {
    CELL("ring", "strategy=epsilon;default:cpu_limit=none", "time=3");
    CELL("ring", "strategy=generational;default:cpu_limit=none", "time=4");
    CELL("ring", "strategy=generational;cpu_limit=500m;cpu_period=20ms", "time=8");
    const char *report = hr_fixture_report();
    ASSERT_HAS(report, "with cpu_limit none, epsilon is best (1.33× ahead of generational).");
    ASSERT_HAS(report, "rises (2.00×) from cpu_limit none to 500m.");
}

TEST(a_default_size_is_not_compared_with_a_given_one) {
    CELL("cycle", "strategy=pooled;default:size=256", "time=3");
    CELL("cycle", "strategy=glibc;size=64Ki", "time=40");
    ASSERT_HAS_NO(hr_fixture_report(), " is best");
}

TEST(an_axis_of_one_of_a_users_strategies_keeps_no_other_from_competing) {
    CELL("mine", "strategy=arena;chunk=4Ki", "time=1");
    CELL("mine", "strategy=arena;chunk=64Ki", "time=1");
    CELL("mine", "strategy=glibc", "time=3");
    ASSERT_HAS(hr_fixture_report(), "in both settings, arena is best (3.00× ahead of glibc).");
}

TEST(a_users_own_malloc_stands_against_the_peers) {
    CELL("parse", "strategy=./libmine.so", "time=1");
    CELL("parse", "strategy=jemalloc", "time=3");
    const char *section = strstr(hr_fixture_report(), "## Against the peers");
    ck_assert_ptr_nonnull(section);
    ck_assert(g_regex_match_simple("libmine.so .* jemalloc .* 3.00×", section, 0, 0));
}

TEST(an_own_metric_is_ranked_in_its_own_direction) {
    CELL("leak", "leak_detection=simple", "time=1;caught=10");
    CELL("leak", "leak_detection=paranoid", "time=30;caught=900");
    const char *report = hr_fixture_report();
    ASSERT_HAS(report, "caught: leak_detection paranoid is best (90.0× ahead of simple)");
    ASSERT_HAS(report, "charts/leak-caught.svg");
}

TEST(values_that_probe_an_edge_are_listed_in_the_experiments_order) {
    CELL("server", "cpu_request=2", "workers=4;spread=0");
    CELL("server", "cpu_request=1", "workers=36;spread=0");
    CELL("server", "cpu_request=1001m", "workers=4;spread=0");
    CELL("server", "cpu_request=999m", "workers=4;spread=0");
    ASSERT_HAS(hr_fixture_report(),
               "workers at cpu_request 2, 1, 1001m and 999m is 4, 36, 4 and 4.");
}

TEST(a_limit_is_compared_with_none_wherever_that_is_listed) {
    CELL("ring", "cpu_limit=500m", "time=2");
    CELL("ring", "cpu_limit=none", "time=1");
    ASSERT_HAS(hr_fixture_report(), "rises (2.00×) from cpu_limit none to 500m.");
}

TEST(a_heap_sweep_gives_the_minimum_heap_and_the_overhead_bound) {
    CELL("trees", "strategy=semispace;heap=6x", "time=10;paused_share=0.2");
    CELL("trees", "strategy=semispace;heap=1.5x", "status=oom");
    CELL("trees", "strategy=semispace;heap=3x", "time=16;paused_share=0.4");
    CELL("trees", "strategy=mark-compact;heap=1.5x", "time=24;paused_share=0.99");
    hr_fixture_report();
    ck_assert_int_eq(hr_fixture_shell("tr -s ' ' < report/index.md > squeezed"), 0);
    const char *report = hr_fixture_read("squeezed");
    ASSERT_HAS(report, "| semispace | 1.5x | 3x | 2.00× (");
    ASSERT_HAS(report, "| mark-compact | | 1.5x | 3.00× (");
    ASSERT_HAS(report, "| 6x | 1.25× (");
    ASSERT_HAS(report, "the smallest heap that ran is 3x for semispace and 1.5x for mark-compact.");
}

TEST(the_ratio_is_to_the_best_peer_and_shows_a_loss) {
    CELL("cycle", "strategy=pooled", "time=4");
    CELL("cycle", "strategy=unpooled", "time=16");
    CELL("cycle", "strategy=netty", "time=40");
    CELL("cycle", "strategy=tcmalloc", "time=8");
    hr_fixture_report();
    const char *chart = hr_fixture_xml_text("report/charts/ratio-to-the-best-peer.svg");
    ASSERT_HAS(chart, "\npooled\n2.00× tcmalloc\n");
    ASSERT_HAS(chart, "\nunpooled\n0.50× tcmalloc\n");
}

TEST(cells_whose_cpus_were_shared_get_a_warning) {
    CELL("ring", "cores=1", "time=1;others_share=0.02");
    ASSERT_HAS_NO(hr_fixture_report(), "Warning");
    CELL("ring", "cores=1", "time=1;others_share=0.02");
    CELL("ring", "cores=2", "time=2;others_share=0.48;spread=0");
    CELL("ring", "cores=4", "time=1;others_share=0.1");
    ASSERT_HAS(hr_fixture_report(), "up to 48% of the CPUs of 2 of 3 cells, most in ring cores=2.");
}

TEST_EACH(a_shard_says_that_it_is_one_and_a_merged_run_does_not, 2) {
    hr_run *run = hr_fixture_start_run();
    run->shard_index = _i;
    run->shard_count = 2;
    CELL("ring", "", "time=1");
    ck_assert_int_eq(strstr(hr_fixture_report(), "only shard") != NULL, _i);
}

TEST_EACH(time_to_safepoint_is_the_main_metric_only_where_each_operation_stops, 2) {
    CELL("handoff", "strategy=pooled", "time=4;allocated=0;stops=%d", _i ? 1000 : 0);
    CELL("handoff", "strategy=netty", "time=40;stops=%d", _i ? 1000 : 8);
    hr_fixture_report();
    ASSERT_HAS(hr_fixture_xml_text("report/charts/ratio-to-the-best-peer.svg"),
               _i ? "handoff: ttsp_p50" : "handoff: time");
}

TEST(many_ratios_to_peers_are_drawn_on_several_charts) {
    for (int i = 0; i < 2 * 62; i++) {
        g_autofree char *axes =
            g_strdup_printf("strategy=%s;size=%d", i % 2 ? "pooled" : "glibc", 1 + i / 2);
        CELL("cycle", axes, "time=%d;samples=1", 2 - i % 2);
    }
    hr_fixture_report();
    ASSERT_HAS(hr_fixture_xml_text("report/charts/ratio-to-the-best-peer-2.svg"),
               "\nsize 62\n2.00× glibc\n");
}

TEST(each_mode_of_a_jmh_benchmark_gets_a_chart_of_its_score) {
    CELL("parse", "mode=thrpt", "throughput=1e6");
    CELL("parse", "mode=sample", "time=1000;request_p99=4000");
    const char *report = hr_fixture_report();
    ASSERT_HAS(report, "charts/parse-throughput.svg");
    ASSERT_HAS(report, "charts/parse-time-for-one-operation.svg");
}
