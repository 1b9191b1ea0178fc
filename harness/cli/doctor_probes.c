#include "doctor_probes.h"

#include "stats/order.h"
#include "support/error.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SLICES = 48, SLICE_NS = 10000000, BLOCK_BYTES = 1 << 20, THROTTLE_WAIT_MS = 5000 };

static void spin(void *unused G_GNUC_UNUSED) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execl("/bin/sh", "sh", "-c", "while :; do :; done", NULL);
}

static bool watch(const hr_cgroup *group, bool has_quota, hr_cgroup_usage *usage, GError **error) {
    for (int waited_ms = 0; waited_ms < THROTTLE_WAIT_MS; waited_ms += 5) {
        hr_cgroup_read_usage(group, usage);
        if (!has_quota || usage->throttled_periods > 0) {
            return true;
        }
        g_usleep(5000);
    }
    return hr_cannot_measure(error, "the kernel took a quota but never throttled a busy process; "
                                    "leave any sandbox or sched_ext scheduler");
}

bool hr_probe_limits(hr_cgroups *cgroups, const hr_cgroup_limits *limits, hr_cgroup_usage *usage,
                     GError **error) {
    hr_cgroup *group = hr_cgroup_create(cgroups, limits, error);
    if (group == NULL) {
        return false;
    }
    pid_t process = hr_cgroup_spawn(group, spin, NULL, error);
    bool enforced = process > 0 && watch(group, limits->cpu_limit_millicpus != 0, usage, error);
    if (process > 0) {
        kill(process, SIGKILL);
        waitpid(process, NULL, 0);
    }
    return hr_cgroup_remove(group, enforced ? error : NULL) && enforced;
}

static double seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Streams through a block the size of a nursery, as an allocation benchmark does. */
static double time_work(char *block, unsigned passes) {
    double start = seconds_on(CLOCK_MONOTONIC);
    for (unsigned pass = 0; pass < passes; pass++) {
        memset(block, (int)pass, BLOCK_BYTES);
        __asm__ volatile("" : : "r"(block) : "memory");
    }
    return seconds_on(CLOCK_MONOTONIC) - start;
}

bool hr_probe_noise(const hr_topology *topology, hr_noise *out, GError **error) {
    hr_placement core;
    if (!hr_placement_choose(topology, 1, HR_PLACEMENT_COMPACT, &core, error)) {
        return false;
    }
    int cause = hr_placement_apply(&core);
    if (cause != 0) {
        return hr_cannot_measure(error, "cannot pin a process: %s", g_strerror(cause));
    }
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    time_work(block, 1);
    unsigned passes = 0;
    for (double spent = 0; spent < SLICE_NS / 1e9; passes++) {
        spent += time_work(block, 1);
    }
    double times[SLICES];
    double wall = 0;
    double cpu_start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < SLICES; i++) {
        times[i] = time_work(block, passes);
        wall += times[i];
    }
    double cpu = seconds_on(CLOCK_THREAD_CPUTIME_ID) - cpu_start;
    out->waiting = MAX(1 - cpu / wall, 0);
    hr_sort(times, SLICES);
    out->spread = (times[SLICES * 3 / 4] - times[SLICES / 4]) / times[SLICES / 2];
    return true;
}
