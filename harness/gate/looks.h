/* When a gate stops: at fixed rounds it looks at each cell, and closes those whose verdicts are
 * clear. */
#ifndef HR_GATE_LOOKS_H
#define HR_GATE_LOOKS_H

#include "compare/judge.h"
#include "schedule/scheduler.h"

enum { HR_BASELINE, HR_CANDIDATE, HR_SIDES };

typedef struct {
    hr_store *store;
    const GArray *tasks; /* hr_task */
    int first_look, most_pairs;
    hr_paired_rules rules; /* the first look sets `alpha` */
} hr_looks;

/* The `look` of an hr_stop_rule whose context is an hr_looks. */
bool hr_look(void *looks, const hr_task *task, int rounds, bool *settled, GError **error);

/* Adds the verdicts on a task's cell, by the rules that it was stopped by. It also gives the
 * candidate's cell its figures. */
bool hr_looks_judge(hr_looks *looks, const hr_task *task, hr_comparison *comparison,
                    GError **error);

#endif
