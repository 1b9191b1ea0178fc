/* An experiment's cells, resolved against one build. To measure them, see runner/rig.h. */
#ifndef HR_RUNNER_PLAN_H
#define HR_RUNNER_PLAN_H

#include "cgroup/cgroup.h"
#include "experiment/matrix.h"
#include "placement/placement.h"

typedef struct hr_plan hr_plan;

/* A cell, with what it takes to measure it. */
typedef struct {
    hr_cell *cell; /* owned; hr_cell_key matches it with the same cell of another plan */
    const hr_plan *plan;
    const hr_combination *combination;
    const char *executable; /* absolute and interned */

    /* hr_rig_prepare fills these. Equal placements are shared. */
    const hr_placement *placement;
    hr_cgroup_limits limits;
    uint64_t target_ns;    /* how long a sample should measure */
    uint64_t least_ns;     /* how long it must, to span enough periods of its quota */
    uint64_t aim_ns;       /* what calibration is asked for, as a sample may run faster than it */
    const char *neighbour; /* its kind, or NULL */
    const char *allocator; /* the library that must serve malloc, or NULL for any */

    /* Of the samples that fell short of `least_ns`: how many, and the first one's operations. */
    unsigned short_samples;
    uint64_t first_short_operations;
} hr_job;

struct hr_plan {
    const hr_experiment *experiment; /* borrowed */
    char *prefix;                    /* where the shipped suites are from */
    char *directory;                 /* where programs run and their relative paths start */
    const char *build;               /* the same, if it was given as a build folder; else NULL */
    GPtrArray *benchmarks;           /* hr_benchmark */
    GArray *combinations;            /* hr_combination */
    GPtrArray *jobs;                 /* hr_job, in the experiment's order, after --filter */
    /* NULL, or the first thing that the experiment names and this build lacks: a program, a
     * benchmark, an axis, a value. The jobs are those that remain. For one build that is bad input;
     * in a gate it is so only if both builds have a mismatch. */
    GError *mismatch;
};

/* Asks each program for its benchmarks, and measures nothing. With a `build` folder, the shipped
 * suites and the programs' relative paths come from there; with NULL, from beside this executable
 * and the experiment's file. A program that cannot list its benchmarks is one failed cell. */
hr_plan *hr_plan_resolve(const hr_experiment *experiment, const char *build, GError **error);
void hr_plan_free(hr_plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_plan, hr_plan_free)

/* Keeps the jobs of shard `index` (from 1) of `count`. A benchmark's cells are compared with one
 * another, so they stay together. Every machine makes the same split. */
void hr_plan_keep_shard(hr_plan *plan, unsigned index, unsigned count);

/* The jobs' hr_cell, borrowed, as hr_store_add_run takes them. */
GPtrArray *hr_plan_cells(const hr_plan *plan);

/* Prints each reason for which cells are not ok, once, with the cells that it cost. */
void hr_plan_report_losses(const hr_plan *plan);

/* The job's value on one of the harness's axes, as hr_axis_parse gives it, or the default. */
const char *hr_job_value(const hr_job *job, const char *axis);

/* `text` with the job's values in place of its placeholders. The caller frees it. */
char *hr_job_fill(const hr_job *job, const char *text);

#endif
