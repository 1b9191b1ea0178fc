/* A shortened form of every shipped experiment, through to its report. */
#include "request.h"

#define SHORTLY "--samples 1 --sample-time 1ms --out out"

static const struct {
    const char *name;
    const char *narrowing;
} experiments[] = {
    {"quick", ""},
    {"access", ""},
    {"safepoints", ""},
    {"nightly", "--set cores=1 --set entries=16384"},
    {"heap-sweep", "--filter objects/mixed --set heap=0.8x,3x"},
    {"strategies", "--set cores=1 --set size=8Ki --set entries=16384 --set cpu_period=10ms "
                   "--set strategy=generational,boehm,tcmalloc,pooled,heap-array,direct-paced"},
    {"peers", "--set cores=1 --set threads=1 --set size=256 --set entries=16384 "
              "--set layout=compact --set poll=flag --set operation=hash "
              "--set strategy=generational,pooled,hotspot-serial,netty,hotspot-direct-explicit"},
    {"cleaner-lag", ""},
    {"mallocs", "--set threads=2 --set calm_ms=10 --set cpu_period=10ms"},
};

static void check_report(hr_test_output output) {
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(hr_test_read("out/report/index.html"), "<img");
}

TEST_EACH(a_shortened_experiment_ends_in_a_report, COUNT_OF(experiments)) {
    check_report(run_suite(HR_TEST_HEAPRIG, "run %s " SHORTLY " %s", experiments[_i].name,
                           experiments[_i].narrowing));
}

/* Where cgroups can't be made, the experiment must say so, and measure nothing. */
static void run_in_cgroups(const char *arguments) {
    hr_test_output output = run_suite(HR_TEST_HEAPRIG, "run %s " SHORTLY, arguments);
    if (output.status == 3 && !g_getenv("HEAPRIG_EXPECT_CGROUPS")) {
        ASSERT_CONTAINS(output.err, "cgroup");
        ck_assert(!g_file_test("out/report/index.html", G_FILE_TEST_EXISTS));
        SKIP("%s", output.err);
    }
    check_report(output);
}

/* `cell` is the run of axis values in the CSV that picks it out. */
static double median_of(const char *cell, const char *metric) {
    g_autofree char *pattern =
        g_strdup_printf("%s.*,ok,%s,\\w*,\\w*,\\d*,\\d*,([^,]+)", cell, metric);
    g_autoptr(GRegex) row = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *table = HEAPRIG("export", "out", "--format", "csv").out;
    ck_assert_msg(g_regex_match(row, table, 0, &match), "no %s in:\n%.900s", pattern, table);
    return g_ascii_strtod(hr_test_keep(g_match_info_fetch(match, 1)), NULL);
}

TEST(a_request_of_one_cpu_starts_nine_times_the_workers_under_jdk11) {
    run_in_cgroups("cpu-request --set cpu_policy=jdk11");
    ck_assert_double_eq(median_of(",2,jdk11,0,", "io_workers"), 4);
    ck_assert_double_eq(median_of(",1,jdk11,0,", "io_workers"), 36);
    ck_assert_double_eq(median_of(",1001m,jdk11,0,", "io_workers"), 4);
    ck_assert_double_eq(median_of(",999m,jdk11,0,", "io_workers"), 4);
    ck_assert_double_eq(median_of(",1,jdk11,1,", "io_workers"), 4);
    ck_assert_double_gt(median_of(",1,jdk11,0,", "peak_rss"),
                        4 * median_of(",2,jdk11,0,", "peak_rss"));
}

/* The last request of a burst waits for the CPU time of all 100, and for the quota besides. */
TEST(a_tight_quota_throttles_and_delays_requests) {
    run_in_cgroups("throttling --set cpu_limit=50m --set rate=100 --set burst=100");
    ck_assert_double_gt(median_of(",50m,", "throttled"), 0);
    ck_assert_double_gt(median_of(",50m,", "request_p99"), 100 * median_of(",50m,", "cpu_time"));
}

/* The benchmark's default of 128 MiB, beside the JVM itself, would not fit. */
TEST(hotspots_default_direct_limit_yields_to_the_memory_limit) {
    hr_test_write("pod.yaml", "benchmarks: [buffers/cycle]\nunavailable: skip\n"
                              "matrix: {strategy: [pooled, hotspot-direct-cleaner], size: 64Ki, "
                              "cores: 1, memory_limit: 160Mi}\n");
    run_in_cgroups("pod.yaml");
    ASSERT_LACKS(HEAPRIG("export", "out", "--format", "csv").out, ",oom,");
}

TEST(every_peer_of_the_ring_runs_and_each_collector_shows_its_pauses) {
    check_report(run_suite(HR_TEST_HEAPRIG,
                           "run peers " SHORTLY
                           " --filter objects/ring --set cores=1 --set layout=default"));
    const char *table = HEAPRIG("export", "out", "--format", "csv").out;
    const char *collectors[] = {"generational",     "boehm",      "hotspot-serial",
                                "hotspot-parallel", "hotspot-g1", "hotspot-zgc"};
    g_autoptr(GString) absent = g_string_new(NULL);
    for (size_t i = 0; i < COUNT_OF(collectors); i++) {
        g_autofree char *skipped = g_strdup_printf(",%s,.*,skipped,", collectors[i]);
        if (g_regex_match_simple(skipped, table, 0, 0)) {
            g_string_append_printf(absent, " %s", collectors[i]);
        } else {
            ck_assert_double_gt(median_of(collectors[i], "pause_max"), 0);
        }
    }
    if (absent->len > 0) {
        SKIP("the others hold, but these cannot run here:%s", absent->str);
    }
}
