/* Measures jobs on this machine: each sample is a fresh process, pinned, in a fresh cgroup.
 *
 * When a program crashes, hangs or runs out of memory, these calls still succeed: they set the
 * status, message and output of `job->cell`. Give them only jobs whose status is ok. They fail when
 * the run cannot go on, as after Ctrl-C. No store is involved. */
#ifndef HR_SCHEDULE_RIG_H
#define HR_SCHEDULE_RIG_H

#include "job/attempt.h"

/* From here on Ctrl-C makes the calls below fail, so that closing can remove the cgroups. */
hr_rig *hr_rig_open(GError **error);
void hr_rig_close(hr_rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_rig, hr_rig_close)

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

/* Fills in a metered sample of a calibrated job. The cell stays ok whatever becomes of the process:
 * its `metered` then says why the figures are absent. */
bool hr_rig_meter(hr_rig *rig, hr_job *job, const hr_costly_meter *meter, bool with_profile,
                  hr_sample *sample, GError **error);

#endif
