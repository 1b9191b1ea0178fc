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

enum { HR_MOST_SHARES = 32 };

/* One process of a costly meter. Several shares must be of one program and its same settings, under
 * a meter that emulates and a driver that can steer them. */
typedef struct {
    const hr_costly_meter *meter;
    bool with_profile;
    hr_share shares[HR_MOST_SHARES];
    unsigned count;
    /* As an hr_process's, for a meter that does not watch. It may run another process. */
    int64_t (*watch)(void *watcher, pid_t supervisor);
    void *watcher;
} hr_batch;

/* Fills in the metered samples of calibrated jobs. The cells stay ok whatever becomes of the
 * process: the first one's `metered` then says why the figures are absent. */
bool hr_rig_meter(hr_rig *rig, hr_batch *batch, GError **error);

/* Whether its deadline has passed, which makes the calls above fail. */
bool hr_rig_is_late(const hr_rig *rig);

#endif
