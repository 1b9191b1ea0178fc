/* Runs under real cgroups. Where none can be made, each test says that it is skipped. */
#include "runs.h"

#include <signal.h>
#include <stdlib.h>

static long effective_number(const hr_cell *cell, const char *name) {
    return strtol(hr_pairs_get(&cell->effective, name), NULL, 10);
}

TEST(a_quota_holds_a_suite_and_a_short_command_back_over_ten_periods) {
    hr_test_need_cgroups();
    hr_test_output output = RUN("benchmarks: objects/ring\nprograms: {name: app, command: 'true'}\n"
                                "matrix: {cores: 1, cpu_limit: 100m, cpu_period: 50ms}\n"
                                "samples: 1\nsample_time: 1ms");
    ASSERT_STATUS(output, 0);
    for (int is_suite = 0; is_suite < 2; is_suite++) {
        const hr_cell *cell = hr_test_cell(is_suite ? "objects/ring" : "app");
        ck_assert_str_eq(hr_pairs_get(&cell->effective, "cpu_limit"), "100m");
        ck_assert_double_gt(hr_test_median(cell, "throttled"), 0);
        ck_assert_double_lt(hr_test_median(cell, "throttled"), 1.5 * hr_test_median(cell, "time"));
        ck_assert_double_gt(hr_test_median(cell, "time"), 4 * hr_test_median(cell, "cpu_time"));
        double span_ns =
            hr_test_median(cell, "time") * (double)effective_number(cell, "operations");
        ck_assert_double_ge(span_ns, 9.9 * 50e6);
    }
    const hr_cell *ring = hr_test_cell("objects/ring");
    ck_assert_ptr_nonnull(hr_cell_figure(ring, "pauses_throttled"));
    ck_assert_double_le(hr_test_median(ring, "pause_unthrottled_max"),
                        hr_test_median(ring, "pause_max"));
}

/* The outer heaprig is the pod. */
TEST(an_outer_quota_is_named_and_its_throttling_counts) {
    hr_test_need_cgroups();
    hr_test_write_script("pod", "[ -e out ] || exec '" HR_TEST_HEAPRIG
                                "' run inner.yaml --out out --no-report");
    hr_test_write_script("spin", "i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done");
    hr_test_write("inner.yaml", "programs: {name: app, command: ./spin}\nsamples: 1");
    hr_test_write("e.yaml", "programs: {name: pod, command: ./pod}\nsamples: 1\ntimeout: 200s\n"
                            "matrix: {cpu_limit: 200m, cpu_period: 20ms}");
    ASSERT_STATUS(HEAPRIG("run", "e.yaml", "--out=outer", "--no-report"), 0);
    const hr_cell *cell = hr_test_cell("app");
    ck_assert_str_eq(hr_pairs_get(&cell->conditions, "outer cpu_limit"), "200m");
    ck_assert_double_gt(hr_test_median(cell, "throttled"), 0);
    ck_assert_double_ge(hr_test_median(cell, "time") * (double)effective_number(cell, "operations"),
                        9.9 * 20e6);
}

#define UNDER_QUOTA                                                                                \
    "programs: {name: s, benchmark: suite}\nthresholds: {peak_rss: 900%}\nsamples: 3\n"            \
    "matrix: {cpu_limit: 500m, cpu_period: 100ms}"

/* A suite that only says how long it took. `changes` is a shell snippet that may set `count`, the
 * answer to a calibration, or `each`, the ns of an operation; `turn` counts its samples from 0. */
static void write_suite(const char *path, const char *changes) {
    g_autofree char *body = g_strdup_printf(
        "exec >$HEAPRIG_REPLY\n"
        "for word; do case $word in least_ns=*|operations=*) eval $word; esac; done\n"
        ": >>turns; turn=$(wc -l <turns) count=$((${least_ns:-0} / 1000000)) each=1000000\n%s\n"
        "case $1 in\n"
        "*list*) echo '{\"protocol\": 1, \"benchmarks\": [{\"name\": \"b\"}]}';;\n"
        "*calibrate) printf '{\"status\": \"ok\", \"operations\": %%s}' $count;;\n"
        "*) echo $operations >>turns; printf '{\"status\": \"ok\", \"start_ns\": 1, "
        "\"end_ns\": %%s, \"metrics\": {\"time\": %%s}}' $((1 + operations * each)) $each;;\n"
        "esac",
        changes);
    hr_test_write_script(path, body);
}

TEST(a_sample_under_ten_periods_makes_its_cell_start_again_with_a_larger_count) {
    hr_test_need_cgroups();
    write_suite("suite", "[ $turn -lt 2 ] || each=500000");
    hr_test_output output = RUN(UNDER_QUOTA "\nmeters: {allocations: false}");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.err, "starts again");
    ck_assert_str_eq(hr_test_read("turns"), "1150\n1150\n1150\n2300\n2300\n2300\n");
    const hr_cell *cell = hr_test_cell("b");
    ck_assert_uint_eq(cell->operations, 2300);
    ck_assert_int_eq(hr_cell_figure(cell, "time")->samples, 3);
    ck_assert_double_eq(hr_test_median(cell, "time"), 500000);
}

TEST_EACH(a_cell_that_never_spans_ten_periods_has_no_figures, 2) {
    hr_test_need_cgroups();
    write_suite("suite", _i ? "count=$((turn + 1))" : "count=7");
    ASSERT_CONTAINS(RUN(UNDER_QUOTA).err, "too soon for the quota to bind");
    ck_assert_int_eq(hr_test_cell("b")->status, _i ? HR_CELL_FAILED : HR_CELL_SKIPPED);
}

TEST(a_gate_lengthens_both_builds_when_the_faster_spans_under_ten_periods) {
    hr_test_need_cgroups();
    write_suite("old/suite", "");
    write_suite("new/suite", "each=500000");
    hr_test_write("e.yaml", UNDER_QUOTA "\nmeters: {instructions: false, allocations: false}");
    ASSERT_STATUS(HEAPRIG("gate", "e.yaml", "--baseline=old", "--candidate=new", "--out=out"), 0);
    const hr_cell *cell = hr_test_cell("b");
    ck_assert_uint_eq(cell->operations, 2300);
    g_autoptr(GString) counts = g_string_new(NULL);
    for (int64_t i = 0; i < cell->sample_count; i++) {
        g_string_append(counts, "2300\n");
    }
    ck_assert(g_str_has_suffix(hr_test_read("old/turns"), counts->str));
    ck_assert_str_eq(hr_test_read("new/turns"), g_string_prepend(counts, "1150\n")->str);
}

TEST(a_cell_over_its_memory_limit_is_stored_as_oom_and_the_run_goes_on) {
    hr_test_need_cgroups();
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
    hr_test_need_cgroups();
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
    hr_test_need_cgroups();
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
        SKIP("the sample's cgroups are not under /sys/fs/cgroup by their own paths");
    }
    ck_assert(!has_cgroup_left("groups"));
}
