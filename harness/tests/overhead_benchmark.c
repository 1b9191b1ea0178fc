/* Prints what `heaprig run` spends on a sample of `true`, beside a floor that only makes the same
 * cgroup, starts `true` pinned in it, waits, and removes the group. The two take turns. */
#include "cgroup/cgroup.h"
#include "placement/placement.h"
#include "stats/order.h"
#include "support/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SAMPLES = 200, TURNS = 9 };

static const char experiment[] = "programs: {name: t, command: /bin/true}\n"
                                 "matrix: {cores: 1, cpu_request: 1, memory_limit: 64Mi}\n";
static const hr_cgroup_limits limits = {.cpu_request_millicpus = 1000,
                                        .memory_limit_bytes = 64 << 20};

static void become_true(void *placement) {
    if (hr_placement_apply(placement) == 0) {
        execl("/bin/true", "true", NULL);
    }
    _exit(EXIT_FAILURE);
}

static bool time_floor(hr_placement *placement, double *ms, GError **error) {
    g_autoptr(hr_cgroups) cgroups = hr_cgroups_open();
    int64_t start_us = g_get_monotonic_time();
    for (int i = 0; i < SAMPLES; i++) {
        hr_cgroup *group = hr_cgroup_create(cgroups, &limits, error);
        pid_t child = group ? hr_cgroup_spawn(group, become_true, placement, error) : -1;
        if (child < 0 || waitpid(child, NULL, 0) < 0 || !hr_cgroup_remove(group, error)) {
            return false;
        }
    }
    *ms = (double)(g_get_monotonic_time() - start_us) / 1000 / SAMPLES;
    return true;
}

/* The whole command, so that its start and its summary count too. */
static bool time_heaprig(const char *folder, double *ms, GError **error) {
    static const char heaprig[] = HR_BUILD_DIR "/bin/heaprig";
    g_autofree char *samples = g_strdup_printf("--samples=%d", SAMPLES - 1);
    const char *const words[] = {heaprig, "run", "e.yaml", "--out=.", "--no-report", samples, NULL};
    int status = 0;
    int64_t start_us = g_get_monotonic_time();
    bool ran = g_spawn_sync(folder, (char **)words, NULL,
                            G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                            NULL, NULL, &status, error);
    *ms = (double)(g_get_monotonic_time() - start_us) / 1000 / SAMPLES;
    return ran && (status == 0 || hr_cannot_measure(error, "heaprig run failed in %s", folder));
}

static void print(const char *name, double *values, const char *unit) {
    hr_sort(values, TURNS);
    hr_interval interval = hr_median_interval(values, TURNS);
    printf("%-8s %.2f%s (95%%: %.2f to %.2f)\n", name, values[TURNS / 2], unit, interval.low,
           interval.high);
}

static bool compare(const char *folder, GError **error) {
    g_autofree char *file = g_build_filename(folder, "e.yaml", NULL);
    g_autoptr(hr_topology) topology = hr_topology_load(error);
    static hr_placement placement;
    if (!topology || !hr_placement_choose(topology, 1, HR_PLACEMENT_COMPACT, &placement, error) ||
        !g_file_set_contents(file, experiment, -1, error)) {
        return false;
    }
    double floors[TURNS];
    double ours[TURNS];
    double ratios[TURNS];
    for (int i = 0; i < TURNS; i++) {
        if (!time_floor(&placement, &floors[i], error) || !time_heaprig(folder, &ours[i], error)) {
            return false;
        }
        ratios[i] = ours[i] / floors[i];
    }
    print("floor", floors, " ms");
    print("heaprig", ours, " ms");
    print("ratio", ratios, "");
    return true;
}

int main(void) {
    const char *folder = HR_BUILD_DIR "/overhead";
    g_autoptr(GError) error = NULL;
    g_mkdir_with_parents(folder, 0755);
    return compare(folder, &error) ? EXIT_SUCCESS : (int)hr_error_report(error);
}
