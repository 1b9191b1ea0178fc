/* How much of a sample's CPUs went to anything else: other processes, the kernel's own threads, or
 * the host of a virtual machine. It is the time for which they were not idle, less the sample's. */
#ifndef HR_METERS_OTHERS_H
#define HR_METERS_OTHERS_H

#include "placement/placement.h"

/* Some CPUs' counters at one moment, summed. */
typedef struct {
    int64_t time_ns;
    unsigned cpus; /* that were found */
    int64_t idle_ticks, all_ticks;
} hr_cpu_times;

/* From the text of /proc/stat. */
hr_cpu_times hr_cpu_times_parse(const char *text, const hr_placement *placement, int64_t time_ns);

/* The least share, from 0 to 1, that others can have taken between two moments, as the kernel
 * rounds each CPU's idle time to a tick of 10 ms. NAN if they are too close to tell. */
double hr_others_share(hr_cpu_times before, hr_cpu_times after, uint64_t own_cpu_ns,
                       int64_t throttled_periods);

#endif
