/* Between the harness and the small process that stands over each sample:
 *
 *     supervise RUNS LEAST_NS WARM_UP_NS STATUSES TRACE [NAME=VALUE...] -- PATH ARGUMENT...
 *
 * It runs the program RUNS times, and on until LEAST_NS have passed, or until a run fails. A
 * first run that is shorter than WARM_UP_NS only warms up. STATUSES holds a letter for each exit
 * status from 0, which is `y` if a run may end so. Standard input is rewound for each run. Being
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
    int start_errno;   /* why the program could not be started, or 0 */
    int wait_status;   /* of the last run; 0 for an exit status that is allowed */
    int signal;        /* that reached the supervisor itself, or 0 */
    bool refused_zero; /* the last run exited with 0, which is not allowed */
    bool left_processes;
    uint64_t runs;             /* that count */
    uint64_t start_ns, end_ns; /* on CLOCK_MONOTONIC */
    uint64_t warm_ns;          /* when the runs that count began */
    uint64_t cpu_ns;           /* of those runs and their descendants */
    uint64_t page_faults;      /* likewise */
    uint64_t peak_rss_bytes;   /* of the largest single process */
} hr_supervision;

static inline uint64_t hr_usage_cpu_ns(const struct rusage *usage) {
    return (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000000 +
           (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000;
}

/* The parent of the process that an entry of /proc names; 0 if it is none, or is gone. */
pid_t hr_parent_process(const char *entry);

#endif
