/* One process that calibrates or samples a job, and the two things that plug into it: the driver of
 * its kind of program, and meters. In order:
 *
 *     the driver's prepare, each meter's begin, the driver's ask, the process, each meter's stop;
 *     then, while the cell is still ok, the driver's read and each meter's read.
 *
 * A costly meter would disturb the time, so it gets processes of its own. Only the axes' meters
 * run beside it, and only what it puts in `metered` is kept. */
#ifndef HR_JOB_ATTEMPT_H
#define HR_JOB_ATTEMPT_H

#include "job/job.h"
#include "process/mailbox.h"
#include "protocol/pauses.h"

/* One job's part of a costly meter's process. */
typedef struct {
    hr_job *job;
    hr_sample *metered;
    uint64_t operations;
} hr_share;

typedef struct {
    hr_job *job;
    const hr_rig *rig;
    bool calibrates;
    uint64_t operations;     /* of each thread. Calibration starts with 0, and the driver sets it */
    uint64_t few_iterations; /* 0, or a power of ten that a costly meter would rather have */
    bool with_timeline;
    bool is_disproved; /* its allocator did not serve it, however the process ended */
    hr_process process;
    hr_mailbox reply;
    const char
        *cpu_stat_path; /* where the quota that it runs under counts its throttling, or NULL */
    hr_sample *sample;
    hr_sample *metered; /* NULL, unless the process is a costly meter's */
    bool with_profile;  /* for `metered` */
    uint64_t wanted_ns; /* how long a costly meter would like it to measure, or 0 */
    /* If there are any, the driver steers the process through exactly these, in order. The first is
     * `job` and `metered`. The driver rounds their operations, in the same way for any build. */
    hr_share *shares;
    unsigned share_count;
    unsigned later_passes; /* that the program made after the one that it reports */
    /* These are the whole process's, unless the driver knows better. */
    hr_time_span measured;
    unsigned threads;
    bool is_shared; /* the process ran other benchmarks too, so its totals are not this one's */
} hr_attempt;

/* Fails the attempt's cell with the message of `cause`. Returns false. */
static inline bool hr_attempt_fail(const hr_attempt *attempt, const GError *cause) {
    return hr_process_blame(&attempt->process, attempt->job->cell, HR_CELL_FAILED, "%s",
                            cause->message);
}

/* For a costly meter that cannot see this program: its figures are absent, for this reason. */
void hr_attempt_miss(const hr_attempt *attempt, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool hr_attempt_has_missed(const hr_attempt *attempt);

/* Any function may be NULL. `state` is zeroed memory that lasts for the attempt. */
typedef struct {
    size_t state_bytes;
    bool (*applies)(const hr_job *job);
    bool (*begin)(hr_attempt *attempt, void *state, GError **error);
    void (*stop)(hr_attempt *attempt, void *state); /* however the process ended */
    void (*read)(hr_attempt *attempt, void *state);
    void (*clear)(void *state); /* after `begin`, even if that failed */
} hr_meter;

typedef struct hr_costly_meter {
    const char *name;     /* under `meters` in an experiment */
    const char *metrics;  /* as words. A threshold or a budget on one of them turns it on */
    bool in_run, in_gate; /* whether it is on by default */
    int samples;          /* that a run takes of each cell. Only the first has a profile */
    hr_meter in_sample;
    /* The program runs many times slower and larger under it. So it runs without its limits, and a
     * sample with no profile is brief, and shares its process with others where it can. */
    bool emulates;
} hr_costly_meter;

typedef struct hr_inquiry hr_inquiry;

struct hr_driver {
    const char *key;     /* of a program of this kind in an experiment */
    const char *options; /* the other keys that go with it, as words */
    /* The key's value is a command line, and one operation is one whole run of it. Otherwise it is
     * a file, which times its own operations. */
    bool is_command;
    bool has_unlisted_metrics; /* whose names are known only once it has run */
    bool reports_allocator; /* as `allocator` in the sample's `effective`, so it needs no probe */
    bool reports_footprint; /* so its memory need not be watched */
    bool aligns_code; /* so that a gate need not count its instructions, unless it regresses */
    const char *timed_loop; /* how a costly meter finds it; see process/helpers/timed_loop.h */

    /* Adds the program's hr_workload to `found`, or none if it is of another kind. It fails only if
     * this process cannot do its own part. */
    bool (*discover)(hr_inquiry *inquiry, GPtrArray *found, GError **error);
    /* Runs what must come before each process, unseen by its cgroup and meters. It may be NULL, and
     * may blame the cell. */
    bool (*prepare)(hr_job *job, GError **error);
    /* Whether the job can be one of an attempt's `shares`. It may be NULL. */
    bool (*can_steer)(const hr_job *job);
    /* Completes the process's command line. */
    void (*ask)(hr_attempt *attempt);
    /* Reads the result of a process that ended well. Returns false once it has blamed the cell. */
    bool (*read)(hr_attempt *attempt);
};

#endif
