/* A cell, with what it takes to measure it. */
#ifndef HR_JOB_JOB_H
#define HR_JOB_JOB_H

#include "cgroup/outer.h"
#include "job/workload.h"
#include "model/identity.h"

/* Where and how one build's programs run. */
typedef struct {
    const char *directory; /* where they start, and their relative paths too; NULL stays here */
    const char *build;     /* a build folder, whose libraries come first; or NULL */
    uint64_t timeout_ns;
} hr_site;

/* What this machine offers. */
typedef struct {
    hr_topology *topology;
    hr_cgroups *cgroups;
    hr_outer_limits outer;
    GHashTable *placements; /* by their CPUs, so that equal ones are shared */
    int64_t deadline_us;    /* as g_get_monotonic_time counts; 0 for none */
} hr_rig;

typedef struct {
    hr_cell *cell; /* owned */
    const hr_workload *workload;
    const hr_site *site;
    const char *executable; /* absolute and interned */
    /* Likewise, a command's `cwd`, its `stdin` and the program of its `prepare`. Or NULL. */
    const char *directory, *input, *preparer;
    const hr_named_strategy *named; /* NULL unless the experiment defines its strategy */

    /* The harness's axes fill these in. */
    const hr_placement *placement;
    hr_cgroup_limits limits;
    const char *allocator; /* the library that must serve malloc, or NULL for any */
    uint64_t least_ns;     /* how long a sample must measure, to span enough periods of its quota */

    uint64_t target_ns;  /* how long it should */
    bool repeats;        /* a command runs again until then */
    double operation_ns; /* how long an operation took when it last ran; 0 until then */
    uint64_t aim_ns;     /* `least_ns` with a margin, as a sample may run faster than calibration */
    /* Of the samples that fell short of `least_ns`: how many, and the first one's operations. */
    unsigned short_samples;
    uint64_t first_short_operations;
    bool displaces_allocator; /* its first run showed that the program brings its own */
    GHashTable *inputs;       /* see hr_inputs_of; NULL until a calibration has been traced */
    GPtrArray *programs;      /* the interned path of each that it started, as that trace showed */
    double cpu_time_ns;       /* of one operation, when it was last timed; 0 until then */
} hr_job;

/* Whether its next calibration is traced. A sanitized suite would not bear it. */
bool hr_job_awaits_trace(const hr_job *job);

/* Whether it starts a JVM, even one whose log is not read. */
bool hr_job_runs_jvm(const hr_job *job);

/* An array that owns its hr_job. One that is stolen from it may leave NULL. */
GPtrArray *hr_jobs_new(void);

/* The hr_cell of `jobs`, borrowed. */
GPtrArray *hr_jobs_cells(const GPtrArray *jobs);

/* The cell's canonical value as a number; 0 for `none` and `all`. */
uint64_t hr_job_number(const hr_job *job, const char *axis);

/* An hr_placeholder_lookup whose context is a job. */
const char *hr_job_placeholder(const char *axis, void *job);

#endif
