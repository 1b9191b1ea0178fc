/* Bounds on times are those that hold however loaded the machine is. */
#include "protocol/protocol.h"
#include "request.h"

#include <signal.h>

#define SAMPLE(...) request(PROBE_SUITE, HR_SAMPLE_FLAG " " __VA_ARGS__)
#define CALIBRATE(...) request(PROBE_SUITE, HR_CALIBRATE_FLAG " " __VA_ARGS__)

TEST(a_description_gives_strategies_axes_and_metrics) {
    json_object *sleep = find_named(request(PROBE_SUITE, HR_DESCRIBE_FLAG), "/benchmarks", "sleep");
    ck_assert_str_eq(text_at(sleep, "/strategies/0/name"), "glibc");
    ck_assert_str_eq(text_at(find_named(sleep, "/strategies", "tcmalloc"), "/malloc"), "true");
    json_object *mood = find_named(sleep, "/axes", "mood");
    ck_assert_str_eq(text_at(mood, "/choices/1"), "cross");
    ck_assert_ptr_null(find(mood, "/strategies"));
    json_object *depth = find_named(sleep, "/axes", "depth");
    ck_assert_str_eq(text_at(depth, "/strategies"), "[ \"jemalloc\" ]");
    ck_assert_double_eq(number_at(depth, "/maximum"), 9);
    ck_assert_ptr_null(find_named(sleep, "/axes", "heap"));
    ck_assert_str_eq(text_at(find_named(sleep, "/metrics", "naps"), "/better"), "lower");
}

TEST(wall_time_is_not_divided_by_the_threads) {
    json_object *reply = SAMPLE("benchmark=sleep threads=4 operations=20");
    double span_ns = number_at(reply, "/end_ns") - number_at(reply, "/start_ns");
    ck_assert_double_ge(number_at(reply, "/metrics/time"), 1e6);
    ck_assert_double_eq_tol(number_at(reply, "/metrics/time") * 20 / span_ns, 1, 1e-6);
    ck_assert_double_eq_tol(number_at(reply, "/metrics/throughput") * span_ns / 1e9, 80, 1e-3);
    ck_assert_double_ge(number_at(reply, "/metrics/thread_count"), 4);
}

TEST(cpu_time_covers_every_thread_and_leaves_out_the_warm_up) {
    json_object *reply = SAMPLE("benchmark=burn threads=2 operations=100");
    ck_assert_double_ge(number_at(reply, "/metrics/cpu_time"), 1e6);
    ck_assert_double_lt(number_at(reply, "/metrics/cpu_time"), 1.25e6);
}

TEST(own_metrics_and_requests_add_up_over_threads_and_leave_out_the_warm_up) {
    json_object *reply = SAMPLE("benchmark=sleep threads=3 operations=8");
    ck_assert_double_eq(number_at(reply, "/metrics/naps"), 24);
    ck_assert_double_eq(number_at(reply, "/metrics/naps_each"), 1);
    ck_assert_double_eq(event_count(reply, "request"), 3);
    ck_assert_double_eq(number_at(reply, "/distributions/request/maximum"), 123456789);
}

TEST(the_warm_up_lasts_until_memory_stops_growing_but_not_for_ever) {
    ck_assert_double_eq(number_at(SAMPLE("benchmark=grow calls=3 operations=4"), "/metrics/grew"),
                        0);
    ck_assert_double_eq(number_at(SAMPLE("benchmark=grow calls=40 operations=4"), "/metrics/grew"),
                        1);
}

TEST(what_was_not_measured_is_absent) {
    json_object *reply = SAMPLE("benchmark=sleep threads=1 operations=1");
    const char *absent[] = {"/metrics/never_counted",
                            "/metrics/allocated",
                            "/metrics/heap_live",
                            "/metrics/paused_share",
                            "/metrics/throttled",
                            "/distributions/pause",
                            "/timeline"};
    for (size_t i = 0; i < COUNT_OF(absent); i++) {
        ck_assert_msg(!find(reply, absent[i]), "%s is there", absent[i]);
    }
}

TEST(the_peak_and_the_timeline_show_touched_memory) {
    json_object *reply = SAMPLE("benchmark=touch operations=1 timeline=1");
    ck_assert_double_ge(number_at(reply, "/metrics/peak_rss"), 64 << 20);
    ck_assert_str_eq(text_at(reply, "/timeline/columns"), "[ \"time_ns\", \"rss\" ]");
    ck_assert_double_ge(number_at(reply, "/timeline/rows/1/1"), 64 << 20);
}

TEST(the_threads_follow_the_processor_count) {
    json_object *reply = SAMPLE("benchmark=sleep active_processors=5 operations=1");
    ck_assert_double_eq(number_at(reply, "/threads"), 5);
}

TEST(a_sample_names_the_library_that_served_malloc_and_not_the_one_asked_for) {
    json_object *reply = SAMPLE("benchmark=sleep strategy=jemalloc operations=1");
    ASSERT_CONTAINS(text_at(reply, "/effective/allocator"), "/");
    ASSERT_LACKS(text_at(reply, "/effective/allocator"), "jemalloc");
}

TEST(google_benchmarks_variables_do_not_reach_a_sample) {
    g_setenv("BENCHMARK_REPETITIONS", "3", TRUE);
    g_setenv("BENCHMARK_FILTER", "none", TRUE);
    ck_assert_double_eq(
        number_at(SAMPLE("benchmark=sleep threads=1 operations=4"), "/metrics/naps"), 4);
}

TEST(a_calibrated_sample_spans_collections_however_short_the_target) {
    const char *cell = "benchmark=allocate strategy=semispace threads=2 heap=2000000";
    double operations = number_at(CALIBRATE("%s target_ns=1", cell), "/operations");
    ck_assert_int_eq((int)operations % 10, 0);
    json_object *reply = SAMPLE("%s operations=%.0f", cell, operations);
    ck_assert_double_eq_tol(number_at(reply, "/metrics/allocated"), 1024, 1e-6);
    ck_assert_double_ge(2 * operations * 1024, 2 * 2000000);
    ck_assert_double_gt(number_at(reply, "/metrics/paused_share"), 0);
    ck_assert_double_ge(event_count(reply, "pause"), 1);
}

static const unsigned rooms_in_mebibytes[] = {500, 2048, 30000, 100000};

TEST_EACH(a_calibrated_sample_spans_the_cycles_of_a_large_old_space, COUNT_OF(rooms_in_mebibytes)) {
    unsigned room = rooms_in_mebibytes[_i];
    double operations =
        number_at(CALIBRATE("benchmark=tenure room=%u target_ns=1", room), "/operations");
    json_object *reply = SAMPLE("benchmark=tenure room=%u operations=%.0f", room, operations);
    ck_assert_double_ge(number_at(reply, "/metrics/cycles"), 2);
    ck_assert_double_le(number_at(reply, "/metrics/cycles"), 20);
}

TEST(one_stall_does_not_shorten_the_samples) {
    hr_test_write("stall", "");
    json_object *reply = CALIBRATE("benchmark=stall target_ns=30000000");
    ck_assert_double_gt(number_at(reply, "/operations"), 1000);
}

#define SMALL_EPSILON "benchmark=allocate strategy=epsilon threads=2 heap=16777216"

TEST(epsilon_runs_as_many_operations_as_fit) {
    double operations = number_at(CALIBRATE(SMALL_EPSILON " target_ns=60000000000"), "/operations");
    ASSERT_OK(SAMPLE(SMALL_EPSILON " operations=%.0f", operations));
    json_object *doubled = SAMPLE(SMALL_EPSILON " operations=%.0f", 2 * operations);
    ck_assert_str_eq(text_at(doubled, "/status"), "oom");
}

TEST(a_cell_too_short_for_its_quota_is_skipped) {
    json_object *reply = CALIBRATE(SMALL_EPSILON " target_ns=1 least_ns=60000000000");
    ck_assert_str_eq(text_at(reply, "/status"), "skipped");
    ASSERT_CONTAINS(text_at(reply, "/message"), "quota");
}

TEST(a_pause_that_throttling_stretched_is_told_from_the_others) {
    hr_test_write("cpu.stat", "throttled_usec 0\n");
    json_object *reply = SAMPLE("benchmark=pause operations=1 timeline=1 cpu_stat=cpu.stat");
    ck_assert_double_eq(number_at(reply, "/metrics/throttled"), 20e6);
    ck_assert_double_eq(number_at(reply, "/metrics/pauses_throttled"), 1);
    ck_assert_double_ge(number_at(reply, "/distributions/pause/maximum"), 20e6);
    ck_assert_double_eq(number_at(reply, "/distributions/pause_unthrottled/maximum"), 100000);
    ck_assert_str_eq(text_at(reply, "/timeline/pauses/1/throttled"), "true");
    ck_assert_double_eq(number_at(reply, "/metrics/mmu_10ms"), 0);
}

TEST(a_sample_that_runs_out_of_memory_keeps_its_timeline) {
    json_object *reply = SAMPLE("benchmark=end-while-measured how=oom operations=10 timeline=1");
    ck_assert_str_eq(text_at(reply, "/status"), "oom");
    ck_assert_ptr_nonnull(find(reply, "/timeline/rows/1"));
}

static const char *const failures[][3] = {
    {"benchmark=end threads=3", "failed", "a \"quoted\"\ncause"},
    {"benchmark=end how=oom", "oom", "full"},
    {"benchmark=end how=typo", "failed", "no parameter \"hwo\""},
    {"benchmark=end how=gently", "failed", "choose one of: fail oom"},
    {"benchmark=sleep threads=0", "failed", "the least is 1"},
    {"benchmark=sleep threads=-1", "failed", "whole number"},
    {"benchmark=sleep strategy=pooled", "failed", "no strategy \"pooled\""},
    {"benchmark=slep", "failed", "no benchmark \"slep\""},
    {"benchmark=allocate heap=3x", "skipped", "live size"},
};

TEST_EACH(both_requests_say_why_they_could_not_measure, COUNT_OF(failures)) {
    json_object *replies[] = {SAMPLE("%s operations=1", failures[_i][0]),
                              CALIBRATE("%s target_ns=1", failures[_i][0])};
    for (size_t i = 0; i < COUNT_OF(replies); i++) {
        ck_assert_str_eq(text_at(replies[i], "/status"), failures[_i][1]);
        ASSERT_CONTAINS(text_at(replies[i], "/message"), failures[_i][2]);
    }
}

TEST(a_benchmark_that_takes_no_time_is_refused) {
    json_object *reply = CALIBRATE("benchmark=nothing threads=1 target_ns=10000000000");
    ASSERT_CONTAINS(text_at(reply, "/message"), "hr_bench_keep");
}

TEST(calibration_dies_of_the_signal_that_killed_its_trial) {
    g_setenv(HR_REPLY_VARIABLE, "reply.json", TRUE);
    hr_test_output output = run_suite(PROBE_SUITE, HR_CALIBRATE_FLAG " benchmark=end how=kill");
    ASSERT_STATUS(output, 128 + SIGKILL);
}

TEST(by_hand_a_suite_is_a_google_benchmark_executable_with_true_times) {
    hr_test_output output = run_suite(PROBE_SUITE, "--benchmark_filter=^(burn|end)/ threads=2 "
                                                   "--benchmark_min_time=0.02 --benchmark_out=out");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "burn/strategy:");
    json_object *written = json_object_from_file("out");
    ck_assert_double_ge(number_at(written, "/benchmarks/0/real_time"), 1e6);
    ck_assert_double_ge(number_at(written, "/benchmarks/0/cpu_time"), 1e6);
    ASSERT_CONTAINS(text_at(written, "/benchmarks/1/error_message"), "quoted");
    json_object_put(written);
}

TEST(by_hand_a_suite_writes_the_format_that_was_asked_for) {
    ASSERT_STATUS(run_suite(PROBE_SUITE, "--benchmark_filter=^burn/ --benchmark_min_time=0.002 "
                                         "--benchmark_out=out --benchmark_out_format=csv"),
                  0);
    ASSERT_CONTAINS(hr_test_read("out"), "name,iterations,real_time");
}

TEST(by_hand_an_unknown_argument_is_refused) {
    hr_test_output output = run_suite(PROBE_SUITE, "thraeds=2");
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "thraeds=2");
}
