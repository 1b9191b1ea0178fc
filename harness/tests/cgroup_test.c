/* Real cgroups. Where none can be made, each test checks the refusal instead, unless
 * HEAPRIG_EXPECT_CGROUPS is set, as it is in the guests. */
#include "cgroup/cgroup.h"
#include "cgroup/internal.h"
#include "cli.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static const hr_cgroup_limits pod = {.cpu_request_millicpus = 2000,
                                     .cpu_limit_millicpus = 100,
                                     .cpu_period_us = 20000,
                                     .memory_limit_bytes = 32 << 20};

static hr_cgroups *open_or_skip(void) {
    g_autoptr(hr_cgroups) run = hr_cgroups_open();
    g_autofree char *obstacle = hr_cgroups_obstacle(run, &pod);
    if (obstacle == NULL) {
        return g_steal_pointer(&run);
    }
    ck_assert_msg(g_getenv("HEAPRIG_EXPECT_CGROUPS") == NULL, "%s", obstacle);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(hr_cgroup_create(run, &pod, &error));
    ck_assert_str_eq(error->message, obstacle);
    SKIP("no cgroup can be made: %s", obstacle);
}

static void run_shell(void *script) {
    execl("/bin/sh", "sh", "-c", (char *)script, NULL);
}

static pid_t start_script(const hr_cgroup *group, const char *script) {
    g_autoptr(GError) error = NULL;
    pid_t process = hr_cgroup_spawn(group, run_shell, (void *)script, &error);
    ck_assert_msg(process > 0, "%s", error != NULL ? error->message : "");
    return process;
}

static int finish(pid_t process) {
    int status = 0;
    ck_assert_int_eq(waitpid(process, &status, 0), process);
    return status;
}

static bool exists(const char *path) {
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

TEST(a_process_without_limits_runs_anywhere) {
    g_autoptr(hr_cgroups) run = hr_cgroups_open();
    hr_cgroup *group = hr_cgroup_create(run, &(hr_cgroup_limits){0}, NULL);
    ck_assert_int_eq(finish(start_script(group, "exit 7")), 7 << 8);
    ck_assert(hr_cgroup_remove(group, NULL));
}

TEST(a_quota_throttles_a_spinning_member) {
    g_autoptr(hr_cgroups) run = open_or_skip();
    hr_cgroup *group = hr_cgroup_create(run, &pod, NULL);
    ck_assert_uint_eq(hr_cgroup_get_settings(group)->cpu_quota_us, 2000);
    int64_t started_us = g_get_monotonic_time();
    pid_t spinner = start_script(group, "while :; do :; done");
    hr_cgroup_usage usage;
    do {
        g_usleep(20000);
        hr_cgroup_read_usage(group, &usage);
    } while (usage.throttled_periods < 10);
    ck_assert_int_gt(usage.throttled_ns, 1000000);
    ck_assert_int_lt(usage.cpu_ns / 1000, (g_get_monotonic_time() - started_us) / 2);
    ck_assert(hr_cgroup_remove(group, NULL));
    ck_assert_int_eq(finish(spinner), SIGKILL);
}

TEST(a_member_past_its_memory_limit_is_killed_and_counted) {
    g_autoptr(hr_cgroups) run = open_or_skip();
    hr_cgroup *group =
        hr_cgroup_create(run, &(hr_cgroup_limits){.memory_limit_bytes = 32 << 20}, NULL);
    const char *script = "exec dd if=/dev/zero of=/dev/null bs=100M count=1";
    ck_assert_int_eq(finish(start_script(group, script)), SIGKILL);
    hr_cgroup_usage usage;
    hr_cgroup_read_usage(group, &usage);
    ck_assert_int_ge(usage.oom_kills, 1);
    if (usage.memory_peak_bytes != HR_CGROUP_UNMEASURED) {
        ck_assert_int_gt(usage.memory_peak_bytes, 24 << 20);
        ck_assert_int_lt(usage.memory_peak_bytes, 40 << 20);
    }
    ck_assert(hr_cgroup_remove(group, NULL));
}

TEST(removal_takes_detached_children_and_their_subgroups) {
    g_autoptr(hr_cgroups) run = open_or_skip();
    hr_cgroup *group = hr_cgroup_create(run, &(hr_cgroup_limits){0}, NULL);
    g_autofree char *directory = g_strdup(hr_cgroup_directory(group, HR_CGROUP_CPU));
    g_autofree char *script = g_strdup_printf(
        "cd '%s' && mkdir inner && { setsid sleep 100 & echo $! >inner/cgroup.procs; }", directory);
    ck_assert_int_eq(finish(start_script(group, script)), 0);
    ck_assert_int_gt(hr_cgroup_file_number(directory, "inner/cgroup.procs", ""), 0);
    ck_assert(hr_cgroup_remove(group, NULL));
    ck_assert(!exists(directory));
}

TEST(closing_removes_a_group_in_flight_and_returns_the_process) {
    hr_cgroups *run = open_or_skip();
    hr_cgroup *group = hr_cgroup_create(run, &pod, NULL);
    pid_t sleeper = start_script(group, "exec sleep 100");
    g_autofree char *directory = g_strdup(run->serving[HR_CGROUP_CPU]->directory);
    g_autofree char *parent = g_path_get_dirname(directory);
    hr_cgroups_close(run);
    ck_assert_int_eq(finish(sleeper), SIGKILL);
    ck_assert(!exists(directory));
    hr_cgroup_locations now;
    hr_cgroup_locate("", &now);
    ck_assert_str_eq(now.of[HR_CGROUP_CPU].directory, parent);
    hr_cgroup_remove(group, NULL);
}

TEST(the_next_run_clears_a_dead_run_and_spares_a_live_one) {
    g_autoptr(hr_cgroups) live = open_or_skip();
    if (live == NULL) {
        return;
    }
    hr_hierarchy dead = {.parent = live->serving[HR_CGROUP_CPU]->parent};
    ck_assert(hr_hierarchy_claim(&dead));
    g_autofree char *leftover = dead.directory;
    hr_cgroup *group = hr_cgroup_create(live, &(hr_cgroup_limits){0}, NULL);
    pid_t orphan = start_script(group, "exec sleep 100");
    ck_assert(hr_cgroup_file_write(leftover, "cgroup.procs", "%d", orphan));
    close(dead.lock);

    hr_cgroup_clear_leftovers(dead.parent);
    ck_assert_int_eq(finish(orphan), SIGKILL);
    ck_assert(exists(hr_cgroup_directory(group, HR_CGROUP_CPU)));
    ck_assert(hr_cgroup_remove(group, NULL));
    /* A test that runs beside this one may be the one that is removing it. */
    while (exists(leftover)) {
        g_usleep(1000);
    }
}

TEST(a_limit_looser_than_the_inherited_one_is_refused) {
    hr_cgroups run = {
        .inherited = {.cpu_quota_us = 5000, .cpu_period_us = 100000, .memory_limit_bytes = 4096}};
    g_autofree char *cpu = hr_cgroups_obstacle(&run, &pod);
    ASSERT_CONTAINS(cpu, "limited to 50m of CPU");
    g_autofree char *memory =
        hr_cgroups_obstacle(&run, &(hr_cgroup_limits){.memory_limit_bytes = 8192});
    ASSERT_CONTAINS(memory, "lower memory_limit");
    ck_assert_ptr_null(hr_cgroups_obstacle(&run, &(hr_cgroup_limits){.cpu_limit_millicpus = 50}));
}

TEST(a_limit_below_the_kernels_smallest_quota_is_refused) {
    hr_cgroups run = {0};
    hr_cgroup_limits limits = {.cpu_limit_millicpus = 333, .cpu_period_us = 3000};
    g_autofree char *obstacle = hr_cgroups_obstacle(&run, &limits);
    ASSERT_CONTAINS(obstacle, "334m");
    limits.cpu_limit_millicpus++;
    ck_assert_ptr_null(hr_cgroups_obstacle(&run, &limits));
}

TEST(a_key_matches_only_a_whole_name) {
    ck_assert_int_eq(hr_cgroup_text_number("oom_kill_disable 5\noom_kill 2", "oom_kill "), 2);
    ck_assert_int_eq(hr_cgroup_text_number("core_sched.usage_usec 5", "usage_usec "), -1);
    ck_assert_int_eq(hr_cgroup_text_number("max 100000", ""), -1);
}
