/* Measures cells on this machine: each sample is a fresh process, pinned, in a fresh cgroup.
 *
 *     experiment = hr_experiment_load("quick", &changes, error);
 *     plan = hr_plan_resolve(experiment, NULL, error);            then look at plan->mismatch
 *     rig = hr_rig_open(error);
 *     hr_rig_prepare(rig, plan, target_ns, error);
 *     hr_rig_calibrate(rig, job, error);                          once for each job
 *     hr_rig_sample(rig, job, round, false, &sample, error);
 *
 * When a program crashes, hangs or runs out of memory, these calls still succeed: they set the
 * status, message and output of `job->cell`. Give them only jobs whose status is ok. They fail when
 * the run cannot go on, as after Ctrl-C. No store is involved. */
#ifndef HR_RUNNER_RIG_H
#define HR_RUNNER_RIG_H

#include "runner/plan.h"

typedef struct hr_rig hr_rig;

/* From here on Ctrl-C makes the calls below fail, so that closing can remove the cgroups. */
hr_rig *hr_rig_open(GError **error);
void hr_rig_close(hr_rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_rig, hr_rig_close)

/* Chooses each job's CPUs, limits and allocator, and fills in its cell's `asked`. What this machine
 * cannot do is an error or, under `unavailable: skip`, a skipped cell. The rig must outlive the
 * jobs' use. `target_ns` is how long a sample measures if the experiment does not say. */
bool hr_rig_prepare(hr_rig *rig, hr_plan *plan, uint64_t target_ns, GError **error);

/* Sets `job->cell->operations` so that a sample measures for about its target, or as much longer
 * as its collections and its quota need. A command's operation is one whole run. */
bool hr_rig_calibrate(hr_rig *rig, hr_job *job, GError **error);

/* Takes a sample of the cell's count of operations. Google Benchmark before 1.8 cannot be given a
 * count, so it is given the target time instead. The caller frees `sample`, which is NULL if:
 *
 * - the cell is no longer ok, unless a timeline shows how it ran out of memory;
 * - the sample spanned too few periods of its quota. The cell's count is then 0 again: drop its
 *   earlier samples and calibrate, which now aims higher. After a few such turns it is not ok. */
bool hr_rig_sample(hr_rig *rig, hr_job *job, int round, bool with_timeline, hr_sample **sample,
                   GError **error);

/* What to tell the user of the second case. */
#define HR_SHORT_SAMPLE_NOTE "a sample spanned under 10 periods, so the cell starts again"

/* A new run that records the experiment, the machine, the kernel, the compiler, the commit, the
 * seed and, as the fact HR_BUILD_ID_FACT, a checksum of the plan's programs. The caller adds label
 * and command. */
hr_run *hr_rig_describe(const hr_rig *rig, const hr_plan *plan, hr_run_kind kind);

#define HR_BUILD_ID_FACT "build id"

#endif
