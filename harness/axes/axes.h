/* The axes that the harness enforces, for every benchmark. Each is one row of `hr_enforced_axes`.
 */
#ifndef HR_AXES_AXES_H
#define HR_AXES_AXES_H

#include "job/attempt.h"

typedef struct {
    hr_axis axis;
    /* Once for each cell, in the order of the table: turns its value into what the job's samples
     * need, and notes that in its `asked`. It fails, with the cure, if this machine cannot. */
    bool (*prepare)(hr_job *job, const hr_rig *rig, GError **error);
    /* For each sample: applies what the job's placement and cgroup do not, and reads back what took
     * effect. */
    hr_meter in_sample;
} hr_enforced_axis;

/* It ends with NULL. */
extern const hr_enforced_axis *const hr_enforced_axes[];

/* NULL if the harness has no axis of that name. */
const hr_axis *hr_harness_axis(const char *name);

#endif
