#include "meters/others.h"

#include "meters/meters.h"
#include "support/file.h"

#include <limits.h>
#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { FEWEST_TICKS = 5 };

/* A CPU's columns in /proc/stat. Those after them repeat parts of the first two. */
enum { USER, NICE, SYSTEM, IDLE, IO_WAIT, INTERRUPTS, SOFT_INTERRUPTS, STOLEN, COLUMNS };

static bool holds(const hr_placement *placement, uint64_t cpu) {
    const size_t bits = sizeof *placement->cpu_mask * CHAR_BIT;
    return cpu / bits < HR_PLACEMENT_MASK_WORDS &&
           placement->cpu_mask[cpu / bits] >> cpu % bits & 1;
}

hr_cpu_times hr_cpu_times_parse(const char *text, const hr_placement *placement, int64_t time_ns) {
    hr_cpu_times times = {.time_ns = time_ns};
    /* The first line, which is the sum of all CPUs, follows no newline. */
    for (char *at = strstr(text, "\ncpu"); at; at = strstr(at, "\ncpu")) {
        if (!holds(placement, g_ascii_strtoull(at + strlen("\ncpu"), &at, 10))) {
            continue;
        }
        times.cpus++;
        for (int column = 0; column < COLUMNS; column++) {
            int64_t ticks = g_ascii_strtoll(at, &at, 10);
            times.all_ticks += ticks;
            times.idle_ticks += column == IDLE || column == IO_WAIT ? ticks : 0;
        }
    }
    return times;
}

static hr_cpu_times cpu_times_now(const hr_placement *placement) {
    g_autofree char *text = hr_file_text("/proc", "stat");
    return hr_cpu_times_parse(text ? text : "", placement, g_get_monotonic_time() * 1000);
}

/* Throttling begins on a tick of the scheduler, which then finds the CPU busy and may count all of
 * its length so. Under a short period that would pass for another process. */
static double idle_lost_to_throttling_ns(int64_t throttled_periods) {
    struct timespec scheduler_tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &scheduler_tick);
    return (double)MAX(throttled_periods, 0) * (double)scheduler_tick.tv_nsec;
}

double hr_others_share(hr_cpu_times before, hr_cpu_times after, uint64_t own_cpu_ns,
                       int64_t throttled_periods) {
    double tick_ns = 1e9 / (double)sysconf(_SC_CLK_TCK);
    double span_ns = (double)(after.time_ns - before.time_ns);
    /* Some sandboxes show counters that never move. */
    if (span_ns < FEWEST_TICKS * tick_ns || after.all_ticks == before.all_ticks ||
        after.cpus != before.cpus) {
        return NAN;
    }
    double most_idle_ns = (double)(after.idle_ticks - before.idle_ticks + after.cpus) * tick_ns +
                          after.cpus * idle_lost_to_throttling_ns(throttled_periods);
    return fmax(1 - (most_idle_ns + (double)own_cpu_ns) / (span_ns * after.cpus), 0);
}

static bool is_alone(const hr_job *job) {
    return !hr_pairs_get(&job->cell->asked, "neighbour");
}

static bool begin(hr_attempt *attempt, void *before, GError **error G_GNUC_UNUSED) {
    *(hr_cpu_times *)before = cpu_times_now(attempt->job->placement);
    return true;
}

static void stop(hr_attempt *attempt, void *before) {
    hr_cpu_times after = cpu_times_now(attempt->job->placement);
    hr_cgroup_usage usage = {0};
    if (attempt->job->least_ns) {
        hr_cgroup_read_usage(attempt->process.group, &usage);
    }
    hr_sample_set(attempt->sample, HR_METRIC(others_share),
                  hr_others_share(*(hr_cpu_times *)before, after, attempt->process.tree_cpu_ns,
                                  usage.throttled_periods));
}

const hr_meter hr_others_meter = {sizeof(hr_cpu_times), is_alone, begin, .stop = stop};
