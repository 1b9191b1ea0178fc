#include "peers/hotspot.h"
#include "peers/jdk.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns the child's standard output. */
static FILE *start_child(const char *const *arguments, pid_t *child) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        hr_bench_fail("cannot make a pipe: %m");
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    errno = posix_spawn(child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    FILE *output = errno ? NULL : fdopen(ends[0], "r");
    if (!output) {
        hr_bench_fail("cannot run %s: %m", arguments[0]);
    }
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return output;
}

static void run_child(hr_bench *bench, const char *const *arguments) {
    pid_t child;
    FILE *status = start_child(arguments, &child);
    for (char line[256]; fgets(line, sizeof line, status);) {
        const char *value = line + strcspn(line, "\t");
        if (strstr(line, "VmHWM:")) {
            hr_bench_count(bench, "peak_rss", 1024 * strtod(value, NULL));
        } else if (strstr(line, "Threads:")) {
            hr_bench_count(bench, "thread_count", strtod(value, NULL));
        }
    }
    fclose(status);
    int exit_status;
    if (waitpid(child, &exit_status, 0) < 0 || exit_status != 0) {
        hr_bench_fail("%s failed", arguments[0]);
    }
}

static void run(hr_bench *bench, uint64_t operations) {
    char idle[PATH_MAX];
    hr_peer_path("idle", idle);
    const hr_jdk *jdk = hr_jdk_find();
    const char *collector = hr_strategy_named(bench->strategy).jvm_option;
    const char *ours[] = {idle, NULL};
    const char *hotspot[] = {
        jdk->java, collector, "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", "-cp", jdk->twins,
        "Idle",    NULL};
    for (uint64_t i = 0; i < operations; i++) {
        run_child(bench, collector ? hotspot : ours);
    }
}

static const hr_bench_host spawning_host = {.strategies = "generational " HR_HOTSPOT_COLLECTORS,
                                            .unavailable = hr_hotspot_unavailable};

HR_BENCHMARK(.name = "runtime/start-up", .host = &spawning_host,
             .ignored_axes = "threads cpu_policy active_processors host_cpus",
             .description = "A whole process that starts the runtime and does next to nothing",
             .operation = "run the process, from spawn to exit", .run = run, .single_driver = true,
             .metrics = {{"peak_rss", "The idle process's", "bytes", .per_operation = true},
                         {"thread_count", "The idle process's", "count", .per_operation = true}})
