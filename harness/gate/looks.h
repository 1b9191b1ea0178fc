/* When a gate stops: at fixed rounds it looks at each cell, and closes those whose verdicts are
 * clear. */
#ifndef HR_GATE_LOOKS_H
#define HR_GATE_LOOKS_H

#include "gate/evidence.h"
#include "plan/plan.h"

typedef struct {
    hr_inquest inquest;  /* the first look sets its `alpha`, and whether the builds are the same */
    const GArray *tasks; /* hr_task */
    int first_look, most_pairs;
    const hr_plan *plans[HR_SIDES];
    bool ids_are_same;
    bool has_counted; /* the costly meters' first samples are taken */
} hr_looks;

/* The `look` of an hr_stop_rule whose context is an hr_looks. */
bool hr_look(void *looks, const hr_task *task, int rounds, bool *settled, GError **error);

/* After the last pair: takes the costly samples that the final verdicts want. */
bool hr_looks_close(hr_looks *looks, GError **error);

/* Adds the verdicts on a task's cell, by the rules that it was stopped by. It also gives the
 * candidate's cell its figures. */
bool hr_looks_judge(hr_looks *looks, const hr_task *task, hr_comparison *comparison,
                    GError **error);

#endif
