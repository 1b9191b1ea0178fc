/* Between the harness and the small process that stands over each sample:
 *
 *     supervise RUNS LEAST_NS TRACE [NAME=VALUE...] -- PATH ARGUMENT0 [ARGUMENT...]
 *
 * It runs the program RUNS times, and on until LEAST_NS have passed, or until a run fails. Being
 * small, it hands no peak of its own down to the program's `ru_maxrss`. Being a subreaper, it can
 * end every descendant, which it also does on any signal and when the harness dies. Unless TRACE is
 * empty, the first run is traced into that file: see tracer.h. */
#ifndef HR_PROCESS_SUPERVISION_H
#define HR_PROCESS_SUPERVISION_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

enum { HR_SUPERVISION_FD = 3 };

/* Written once to HR_SUPERVISION_FD. */
typedef struct {
    int start_errno; /* why the program could not be started, or 0 */
    int wait_status; /* of the last run */
    int signal;      /* that reached the supervisor itself, or 0 */
    bool left_processes;
    uint64_t runs;
    uint64_t start_ns, end_ns; /* on CLOCK_MONOTONIC */
    uint64_t cpu_ns;           /* of all runs and their descendants */
    uint64_t peak_rss_bytes;   /* of the largest single process */
} hr_supervision;

static inline uint64_t hr_usage_cpu_ns(const struct rusage *usage) {
    return (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000000 +
           (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000;
}

/* The parent of the process that an entry of /proc names; 0 if it is none, or is gone. */
pid_t hr_parent_process(const char *entry);

#endif
