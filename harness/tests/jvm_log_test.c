#include "cli.h"
#include "meters/jvm_log.h"

static const hr_time_span measured = {1000000000, 1100000000};

static double get(const hr_sample *sample, const char *metric) {
    return hr_sample_get(sample, hr_metric_find(metric));
}

static const char *const forms[] = {
    "[1010000000ns][7] Safepoint \"G1CollectForAllocation\", Time since last: 9 ns, Reaching "
    "safepoint: 4000 ns, At safepoint: 1996000 ns, Total: 2000000 ns\n",
    "[1010000000ns][7] Safepoint \"SerialCollectForAllocation\", Time since last: 9 ns, Reaching "
    "safepoint: 4000 ns, At safepoint: 1995000 ns, Leaving safepoint: 1000 ns, Total: 2000000 ns, "
    "Threads: 0 runnable, 11 total\n",
    "[1010000000ns][7] Total time for which application threads were stopped: 0,0020000 seconds, "
    "Stopping threads took: 0,0000040 seconds\n",
};

TEST_EACH(each_version_of_the_log_gives_the_pause_and_its_time_to_safepoint, COUNT_OF(forms)) {
    g_autoptr(hr_sample) sample = hr_sample_new(0);
    hr_jvm_log_parse(forms[_i], measured, 2, sample);
    ck_assert_double_eq(get(sample, "pause_max"), 2000000);
    ck_assert_double_eq_tol(get(sample, "ttsp_p50"), 4000, 0.01);
    ck_assert_uint_eq(hr_sample_find_events(sample, "pause")->total, 2);
    ck_assert_double_eq_tol(get(sample, "paused_share"), 0.02, 1e-9);
    ck_assert_double_eq_tol(get(sample, "mmu_10ms"), 0.8, 1e-9);
}

TEST(a_stall_is_a_pause_of_one_thread_and_joins_a_safepoint_inside_it) {
    g_autoptr(hr_sample) sample = hr_sample_new(0);
    g_autofree char *log =
        g_strconcat(forms[0], "[1015000000ns][7] Allocation Stall (worker (1)) 12.500ms\n", NULL);
    hr_jvm_log_parse(log, measured, 2, sample);
    ck_assert_uint_eq(hr_sample_find_events(sample, "pause")->total, 2);
    ck_assert_double_eq(get(sample, "pause_max"), 12500000);
    ck_assert_double_eq(get(sample, "pause_p50"), 2000000);
}

TEST(pauses_of_the_warm_up_are_left_out) {
    g_autoptr(hr_sample) sample = hr_sample_new(0);
    hr_jvm_log_parse(forms[0], (hr_time_span){1020000000, 1100000000}, 1, sample);
    ck_assert_double_nan(get(sample, "ttsp_p50"));
    ck_assert_double_eq(get(sample, "pause_max"), 0);
}

TEST(pauses_of_two_jvms_keep_their_own_lengths) {
    g_autoptr(hr_sample) sample = hr_sample_new(0);
    hr_jvm_log_parse("[1020000000ns][7] Allocation Stall (main) 10.000ms\n"
                     "[1020000000ns][7] Allocation Stall (main) 10.000ms\n"
                     "[1025000000ns][8] Allocation Stall (main) 10.000ms\n",
                     measured, 1, sample);
    ck_assert_uint_eq(hr_sample_find_events(sample, "pause")->total, 2);
    ck_assert_double_eq(get(sample, "pause_max"), 10000000);
    ck_assert_double_eq_tol(get(sample, "paused_share"), 0.15, 1e-6);
}

/* Half of the first cycle lies before the span. */
TEST(pacing_adds_to_the_paused_share_and_leaves_the_lengths_unknown) {
    g_autoptr(hr_sample) sample = hr_sample_new(0);
    g_autofree char *log = g_strconcat(forms[0],
                                       "[1020000000ns][7]      20 of    40 ms ( 50.0%): main\n"
                                       "[1020000001ns][7]      20 of    40 ms ( 50.0%): <total>\n"
                                       "[1020000002ns][7]   2 of  40 ms (  5.0%): <average total>\n"
                                       "[1090000000ns][7]      30 of    70 ms ( 42.9%): main\n",
                                       NULL);
    hr_jvm_log_parse(log, measured, 1, sample);
    ck_assert_double_eq_tol(get(sample, "paused_share"), 0.42, 1e-6);
    ck_assert_double_nan(get(sample, "pause_max"));
    ck_assert_double_nan(get(sample, "mmu_10ms"));

    g_autoptr(hr_sample) unpaced = hr_sample_new(1);
    hr_jvm_log_parse(forms[0], measured, 1, unpaced);
    g_autoptr(GPtrArray) samples = g_ptr_array_new();
    g_ptr_array_add(samples, unpaced);
    g_ptr_array_add(samples, sample);
    g_autoptr(GPtrArray) metrics = hr_samples_metrics(samples);
    ck_assert(g_ptr_array_find(metrics, HR_METRIC(paused_share), NULL));
    ck_assert(!g_ptr_array_find(metrics, HR_METRIC(pause_max), NULL));
}
