#include "meters/others.h"
#include "runs.h"

enum { MS = 1000000 };

static const hr_placement cpus_1_and_2 = {.cpu_mask = {6}};

static hr_cpu_times times_at(int ms, int busy_ticks, int idle_ticks) {
    g_autofree char *text = g_strdup_printf(
        "cpu  9 9 9 %d 9 9 9 9 9 9\ncpu0 9 9 9 %d 9 9 9 9 9 9\ncpu1 %d 0 0 0 0 0 0 0 0 0\n"
        "cpu2 0 0 0 %d 7 0 0 0 0 0\ncpu12 9 9 9 %d 9 9 9 9 9 9\nintr 1 2\n",
        ms, ms, busy_ticks, idle_ticks, ms);
    return hr_cpu_times_parse(text, &cpus_1_and_2, (int64_t)ms * MS);
}

TEST(others_took_what_was_neither_idle_nor_the_samples_less_what_ticks_can_hide) {
    hr_cpu_times before = times_at(0, 0, 0);
    hr_cpu_times after = times_at(1000, 100, 100);
    ck_assert_double_eq_tol(hr_others_share(before, after, 500 * MS, 0), 0.24, 1e-9);
    ck_assert_double_eq(hr_others_share(before, after, 1000 * MS, 0), 0);
    ck_assert_double_eq(hr_others_share(before, after, 500 * MS, 1000), 0);
}

TEST(a_short_sample_or_counters_that_stand_still_give_no_share) {
    ck_assert_double_nan(hr_others_share(times_at(0, 0, 0), times_at(20, 2, 2), 0, 0));
    ck_assert_double_nan(hr_others_share(times_at(0, 0, 0), times_at(1000, 0, 0), 0, 0));
}

TEST(a_run_says_when_another_process_kept_its_cpu_busy) {
    const char *yaml = "programs: {name: app, command: [sleep, '0.1']}\n"
                       "matrix: {cores: 1}\nsamples: 1";
    ASSERT_STATUS(RUN(yaml), 0);
    const char *cpu = hr_pairs_get(&hr_test_cell("app")->asked, "affinity");
    const char *script = "taskset -c \"$1\" timeout 60 yes >/dev/null & "
                         "\"$0\" run e.yaml --out out --no-report; kill $!";
    hr_test_output output =
        hr_test_spawn((const char *const[]){"sh", "-c", script, hr_test_heaprig, cpu, NULL});
    ASSERT_CONTAINS(output.err, "ther processes took");
    ck_assert_double_gt(hr_test_median(hr_test_cell("app"), "others_share"), 0.05);
}
