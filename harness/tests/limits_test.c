/* Runs under real cgroups. Where none can be made, each test says that it is skipped. */
#include "runs.h"

#include <signal.h>
#include <stdlib.h>

static long effective_number(const hr_cell *cell, const char *name) {
    return strtol(hr_pairs_get(&cell->effective, name), NULL, 10);
}

TEST(a_quota_holds_a_suite_and_a_short_command_back_over_ten_periods) {
    if (!hr_test_has_cgroups()) {
        return;
    }
    hr_test_output output = RUN("benchmarks: objects/ring\nprograms: {name: app, command: 'true'}\n"
                                "matrix: {cores: 1, cpu_limit: 100m, cpu_period: 50ms}\n"
                                "samples: 1\nsample_time: 1ms");
    ASSERT_STATUS(output, 0);
    for (int is_suite = 0; is_suite < 2; is_suite++) {
        const hr_cell *cell = hr_test_cell(is_suite ? "objects/ring" : "app");
        ck_assert_str_eq(hr_pairs_get(&cell->effective, "cpu_limit"), "100m");
        ck_assert_double_gt(hr_test_median(cell, "throttled"), 0);
        ck_assert_double_gt(hr_test_median(cell, "time"), 4 * hr_test_median(cell, "cpu_time"));
        /* A suite's count is fixed, and a loaded machine may have been slow to calibrate it. */
        double span_ns =
            hr_test_median(cell, "time") * (double)effective_number(cell, "operations");
        ck_assert_double_ge(span_ns, (is_suite ? 4 : 9.999) * 50e6);
    }
    const hr_cell *ring = hr_test_cell("objects/ring");
    ck_assert_ptr_nonnull(hr_cell_figure(ring, "pauses_throttled"));
    ck_assert_double_le(hr_test_median(ring, "pause_unthrottled_max"),
                        hr_test_median(ring, "pause_max"));
}

TEST(a_cell_over_its_memory_limit_is_stored_as_oom_and_the_run_goes_on) {
    if (!hr_test_has_cgroups()) {
        return;
    }
    hr_test_output output =
        RUN("programs: {name: app, command: [dd, if=/dev/zero, of=/dev/null, bs=48M, count=1]}\n"
            "matrix: {memory_limit: [16Mi, 128Mi]}\nsamples: 2");
    ASSERT_STATUS(output, 0);
    ck_assert_int_eq(hr_test_cell("memory_limit=16Mi")->status, HR_CELL_OOM);
    const hr_cell *roomy = hr_test_cell("memory_limit=128Mi");
    ck_assert_int_eq(roomy->sample_count, 2);
    ck_assert_int_eq(effective_number(roomy, "memory_limit"), 128 << 20);
}

TEST(a_neighbour_takes_the_cpu_from_a_small_request) {
    if (!hr_test_has_cgroups()) {
        return;
    }
    hr_test_write_script("spin", "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done");
    hr_test_output output = RUN("programs: {name: app, command: ./spin}\nsamples: 1\n"
                                "matrix: {cores: 1, cpu_request: 100m, neighbour: cpu}");
    ASSERT_STATUS(output, 0);
    const hr_cell *cell = hr_test_cell("app");
    ck_assert_double_gt(hr_test_median(cell, "time"), 3 * hr_test_median(cell, "cpu_time"));
}

/* Whether any cgroup that the file names, other than this process's own, still exists. */
static bool has_cgroup_left(const char *path) {
    const char *script = "cut -d: -f3- \"$0\" | grep heaprig | while read -r group; do\n"
                         "  grep -qF \"$group\" /proc/self/cgroup ||\n"
                         "  ls -d /sys/fs/cgroup\"$group\" /sys/fs/cgroup/*\"$group\"; done";
    return *hr_test_spawn((const char *const[]){"sh", "-c", script, path, NULL}).out;
}

TEST_EACH(no_cgroup_outlasts_an_interruption_or_the_run_after_a_kill, 2) {
    if (!hr_test_has_cgroups()) {
        return;
    }
    hr_test_write_script("app", "cat /proc/self/cgroup >groups; echo $$ >ids; exec sleep 600");
    hr_test_write("e.yaml", "programs: {name: app, command: ./app}\n"
                            "matrix: {cpu_limit: 1, memory_limit: 64Mi}");
    pid_t heaprig = hr_test_start_run();
    hr_test_await_lines("ids", 1);
    ASSERT_CONTAINS(hr_test_read("groups"), "heaprig");
    bool is_visible = has_cgroup_left("groups");
    kill(heaprig, _i ? SIGKILL : SIGINT);
    hr_test_wait(heaprig);
    hr_test_await_gone("ids");
    if (_i) {
        ASSERT_STATUS(RUN("programs: {name: app, command: 'true'}\nsamples: 1"), 0);
    }
    if (!is_visible) {
        g_print(
            "SKIPPED, as the sample's cgroups are not under /sys/fs/cgroup by their own paths\n");
    }
    ck_assert(!has_cgroup_left("groups"));
}
