#include "runs.h"

#include <signal.h>

#define MIB (1024.0 * 1024)

TEST(an_experiment_runs_through_to_its_charts) {
    hr_test_write("e.yaml", "name: end-to-end\nbenchmarks: [objects/ring, buffers/cycle]\n"
                            "matrix: {strategy: [generational, glibc, pooled], cores: 1}\n"
                            "samples: 6\nsample_time: 2ms\n");
    hr_test_output output = HEAPRIG("run", "e.yaml", "--out", "out", "--label", "first");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "/out/report/index.html\n");
    ASSERT_CONTAINS(output.err, "round 6 of 6");
    ASSERT_LACKS(output.err, "\r");

    const hr_summary *summary = hr_test_summary();
    ck_assert_uint_eq(summary->cells->len, 4);
    ck_assert(summary->run->finished && summary->run->compiler && summary->run->kernel);
    const hr_cell *ring = hr_test_cell("objects/ring strategy=generational");
    ck_assert_double_gt(hr_cell_figure(ring, "time")->ci_low, 0);
    ck_assert_double_gt(hr_test_median(ring, "pause_max"), 0);
    ck_assert_double_gt(hr_test_median(ring, "peak_rss"), MIB);
    ck_assert_ptr_null(hr_cell_figure(ring, "throttled"));

    ASSERT_CONTAINS(HEAPRIG("export", "out@first").out,
                    ",buffers/cycle,pooled,1,ok,time,ns,lower,6,");
    ASSERT_CONTAINS(hr_test_read("out/report/index.html"), "end-to-end");
    hr_test_output charts = hr_test_spawn(
        (const char *const[]){"sh", "-c", "grep -l generational out/report/charts/*.svg", NULL});
    ASSERT_STATUS(charts, 0);
}

#define NOTING                                                                                     \
    "programs: {name: app, command: [sh, -c, 'printf {x} >>order']}\n"                             \
    "matrix: {x: [a, b, c, d, e, f]}\nsamples: 3\nmeters: {allocations: false}\n"

TEST(each_round_visits_every_cell_once_in_an_order_that_the_seed_repeats) {
    enum { CELLS = 6, STEPS = 4 * CELLS };
    ASSERT_STATUS(RUN(NOTING "seed: 1"), 0);
    ASSERT_STATUS(RUN(NOTING, "--seed", "1"), 0);
    ASSERT_STATUS(RUN(NOTING "seed: 2"), 0);
    const char *order = hr_test_read("order");
    ck_assert_uint_eq(strlen(order), 3 * STEPS);
    for (const char *round = order; *round; round += CELLS) {
        for (int cell = 0; cell < CELLS; cell++) {
            ck_assert_ptr_nonnull(memchr(round, 'a' + cell, CELLS));
        }
    }
    ck_assert_mem_ne(order + CELLS, order + 2 * CELLS, CELLS);
    ck_assert_mem_eq(order, order + STEPS, STEPS);
    ck_assert_mem_ne(order, order + 2 * STEPS, STEPS);
}

TEST(a_dry_run_lists_the_cells_and_runs_nothing) {
    hr_test_output output = RUN(NOTING, "--dry-run", "--format", "csv");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "app,f,planned,");
    ASSERT_CONTAINS(output.err, "6 cells of 3 samples: at least");
    ck_assert(!g_file_test("order", G_FILE_TEST_EXISTS) && !g_file_test("out", G_FILE_TEST_EXISTS));
}

TEST(an_estimate_counts_what_a_suite_says_of_its_warm_up_and_shortest_sample) {
    hr_test_write_script("suite", "echo '{\"protocol\": 1, \"benchmarks\": [{\"name\": \"b\", "
                                  "\"minimum_ns\": 2000000000, \"strategies\": [{\"name\": \"s\", "
                                  "\"warm_up_ns\": 3000000000}]}]}' >$HEAPRIG_REPLY");
    ASSERT_CONTAINS(RUN("programs: {name: p, benchmark: suite}\nsamples: 9", "--dry-run").err,
                    "at least 1 min 0 s, and 2 min 0 s or more if");
}

TEST(an_estimate_goes_by_the_whole_time_of_an_earlier_sample) {
    const char *yaml = "programs: {name: app, command: [sleep, '0.1']}\nsamples: 1";
    ASSERT_CONTAINS(RUN(yaml, "--dry-run").err, "the commands' own time comes on top");
    ASSERT_STATUS(RUN(yaml), 0);
    ASSERT_STATUS(RUN("programs: {name: other, command: 'true'}\nsamples: 1"), 0);
    hr_test_output output = RUN(yaml, "--dry-run", "--samples=99", "--format=csv");
    ASSERT_CONTAINS(output.err, "going by earlier runs");
    ck_assert_double_ge(g_ascii_strtod(strrchr(output.out, ',') + 1, NULL), 100 * 0.1e9);
    ASSERT_CONTAINS(RUN(yaml, "--dry-run", "--sample-time=1s").err, "at least");
}

TEST(a_broken_budget_exits_1_even_beside_a_failed_cell) {
    const char *programs = "programs: [{name: a, command: 'true'}, {name: b, command: 'false'}]\n";
    hr_test_output output =
        RUN(hr_test_keep(g_strconcat(programs, "budgets: {peak_rss: 1Ki}", NULL)));
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.err, "over its budget");
    ASSERT_STATUS(RUN(hr_test_keep(g_strconcat(programs, "budgets: {peak_rss: 1Gi}", NULL))), 3);
}

/* Its fifth run hangs, with a child. */
static pid_t start_run_that_hangs(void) {
    hr_test_write_script("app", "echo >>runs; test $(wc -l <runs) = 5 || exit 0\n"
                                "sleep 600 & printf '%s\\n' $$ $! >ids; wait");
    hr_test_write("e.yaml", "programs: {name: app, command: [./app, '{x}']}\n"
                            "matrix: {x: [1, 2]}\nsamples: 4\nmeters: {allocations: false}");
    pid_t heaprig = hr_test_start_run();
    hr_test_await_lines("ids", 2);
    return heaprig;
}

#define RESUME() HEAPRIG("run", "e.yaml", "--out", "out", "--no-report", "--resume")

TEST_EACH(a_run_resumes_after_a_signal_and_loses_only_the_sample_in_flight, 2) {
    pid_t heaprig = start_run_that_hangs();
    ASSERT_CONTAINS(RESUME().err, "still measuring");
    kill(heaprig, _i ? SIGKILL : SIGINT);
    ck_assert_int_eq(hr_test_wait(heaprig), _i ? 128 + SIGKILL : 3);
    hr_test_await_gone("ids");
    ASSERT_STATUS(RESUME(), 0);
    ck_assert_uint_eq(hr_test_count_lines("runs"), 2 * (1 + 4) + 1);
    ck_assert_int_eq(hr_test_summary()->run->id, 1);
    ck_assert_int_eq(hr_test_cell("x=1")->sample_count, 4);
    ck_assert_int_eq(hr_test_cell("x=2")->sample_count, 4);
}

TEST(a_run_does_not_resume_with_a_changed_program) {
    pid_t heaprig = start_run_that_hangs();
    kill(heaprig, SIGTERM);
    hr_test_wait(heaprig);
    hr_test_write_script("app", "true");
    hr_test_output output = RESUME();
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "the programs have changed");
}

TEST(a_run_resumes_after_its_store_could_not_grow) {
    hr_test_write("e.yaml", "programs: {name: app, command: 'true'}\nsamples: 100");
    hr_test_output full = hr_test_spawn((const char *const[]){
        "sh", "-c", "trap '' XFSZ; ulimit -f 400; exec \"$0\" run e.yaml --out out",
        hr_test_heaprig, NULL});
    ASSERT_STATUS(full, 3);
    ASSERT_CONTAINS(full.err, "--resume");
    ck_assert_int_gt(hr_test_cell("app")->sample_count, 0);
    ASSERT_STATUS(RESUME(), 0);
    ck_assert_int_eq(hr_test_cell("app")->sample_count, 100);
}

TEST(two_runs_share_one_store) {
    hr_test_write("e.yaml", "programs: {name: app, command: 'true'}\nsamples: 50");
    pid_t first = hr_test_start_run();
    pid_t second = hr_test_start_run();
    ck_assert_int_eq(hr_test_wait(first), 0);
    ck_assert_int_eq(hr_test_wait(second), 0);
    ASSERT_CONTAINS(HEAPRIG("export", "out@#1").out, ",ok,time,ns,lower,50,");
    ASSERT_CONTAINS(HEAPRIG("export", "out@#2").out, ",ok,time,ns,lower,50,");
}

TEST(shards_merge_into_the_whole_run_even_if_one_is_empty) {
    hr_test_write("e.yaml", "programs: [{name: a, command: 'true'}, {name: b, command: 'true'}]\n"
                            "samples: 1");
    static const char *const shards[][2] = {{"1/3", "one"}, {"2/3", "two"}, {"3/3", "three"}};
    for (size_t i = 0; i < COUNT_OF(shards); i++) {
        hr_test_output output =
            HEAPRIG("run", "e.yaml", "--no-report", "--shard", shards[i][0], "--out", shards[i][1]);
        ASSERT_STATUS(output, 0);
    }
    hr_test_output merged = HEAPRIG("merge", "one", "two", "three", "--out", "out");
    ASSERT_STATUS(merged, 0);
    ck_assert_uint_eq(hr_test_summary()->cells->len, 2);
}
