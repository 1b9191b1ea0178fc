/* All that a gate knows of one cell: the clock's pairs, and the counts of the costly meters. A
 * costly sample is taken only when a verdict depends on it. */
#ifndef HR_GATE_EVIDENCE_H
#define HR_GATE_EVIDENCE_H

#include "compare/judge.h"
#include "experiment/experiment.h"
#include "schedule/scheduler.h"

enum { HR_BASELINE, HR_CANDIDATE, HR_SIDES };

typedef struct {
    hr_rig *rig;
    hr_store *store;
    const hr_experiment *experiment;
    bool builds_are_same; /* to the byte, with all that their programs read */
    hr_paired_rules rules;
} hr_inquest;

/* A meter's sample of both sides. Without a meter, nothing is wanted. */
typedef struct {
    const hr_costly_meter *meter;
    int number;
} hr_want;

bool hr_task_is_sound(const hr_task *task);

/* Whether the gate may use the meter on both sides of a task. */
bool hr_inquest_may_use(const hr_inquest *inquest, const hr_task *task,
                        const hr_costly_meter *meter, int number);

/* Why a meter that the gate would use cannot serve for the job, or NULL. */
const char *hr_inquest_obstacle(const hr_inquest *inquest, const hr_job *job,
                                const hr_costly_meter *meter);

/* Adds the verdicts on a task's figures from what is stored, and sets what would make them surer.
 */
bool hr_inquest_judge(const hr_inquest *inquest, const hr_task *task, hr_comparison *comparison,
                      hr_want *want, GError **error);

bool hr_inquest_take(const hr_inquest *inquest, const hr_task *task, hr_want want, GError **error);

/* Takes samples until the task's verdicts want no more, and sets whether more timed pairs could
 * change them. */
bool hr_inquest_pursue(const hr_inquest *inquest, const hr_task *task, bool *is_open,
                       GError **error);

/* Takes each meter's first counts of all `tasks` (hr_task) at once, where they are cheap. */
bool hr_inquest_open(const hr_inquest *inquest, const GArray *tasks, GError **error);

#endif
