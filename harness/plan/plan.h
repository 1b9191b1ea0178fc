/* An experiment's cells, resolved against one build and prepared for this machine. */
#ifndef HR_PLAN_PLAN_H
#define HR_PLAN_PLAN_H

#include "experiment/matrix.h"
#include "model/run.h"

/* Something that the experiment names and a build lacks: a program, a benchmark, an axis, a value.
 */
typedef struct {
    GError *error;
    bool is_pattern; /* it is a glob that matches nothing, and so no exact name */
} hr_mismatch;

typedef struct {
    const hr_experiment *experiment; /* borrowed */
    char *directory;                 /* of `site` */
    char *origin;                    /* the folder of its programs; mostly `directory` */
    const char *file;                /* that stands for the experiment's program, or NULL */
    char *prefix;                    /* where the shipped suites are from */
    hr_site site;
    GPtrArray *workloads; /* hr_workload */
    GPtrArray *jobs;      /* hr_job, in the experiment's order, after --filter */
    char *checksum;       /* of all that decides the cells and their samples, but not the shard */
    /* hr_mismatch; the jobs are those that remain. For one build each is bad input. */
    GArray *mismatches;
} hr_plan;

/* Asks each program for its benchmarks, and measures nothing. With a `build` folder, the shipped
 * suites and the programs' relative paths come from there; with NULL, from beside this executable
 * and the experiment's file. For an experiment of two files, `build` is one of them. A program that
 * cannot list its benchmarks is one failed cell. */
hr_plan *hr_plan_resolve(const hr_experiment *experiment, const char *build, GError **error);
void hr_plan_free(hr_plan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_plan, hr_plan_free)

/* Keeps the jobs of shard `index` (from 1) of `count`. A benchmark's cells are compared with one
 * another, so they stay together. Every machine makes the same split. */
void hr_plan_keep_shard(hr_plan *plan, unsigned index, unsigned count);

/* Lets each of the harness's axes prepare each job. What this machine cannot do is an error or,
 * under `unavailable: skip`, a skipped cell. The rig must outlive the jobs' use. `target_ns` is how
 * long a sample measures if the experiment does not say. */
bool hr_plan_prepare(hr_plan *plan, const hr_rig *rig, uint64_t target_ns, GError **error);

/* Fills in the `conditions` that are known before a prepared job runs. */
void hr_job_note_conditions(hr_job *job, const hr_rig *rig);

/* A new run that records the experiment, the machine, the kernel, the compiler, the commit, the
 * seed and, as the fact HR_BUILD_ID_FACT, a checksum of the plan's programs. The caller adds label
 * and command. */
hr_run *hr_plan_describe(const hr_plan *plan, const hr_rig *rig, hr_run_kind kind);

#define HR_BUILD_ID_FACT "build id"

/* Prints each reason for which cells are not ok, once, with the cells that it cost. */
void hr_plan_report_losses(const hr_plan *plan);

#endif
