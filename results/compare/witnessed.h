/* What the clock's verdicts on a cell become, given what a second witness saw of its work. */
#ifndef HR_COMPARE_WITNESSED_H
#define HR_COMPARE_WITNESSED_H

#include "model/comparison.h"

/* A cell's judgements, which are the comparison's last, and its timed samples (hr_sample). */
typedef struct {
    hr_comparison *comparison;
    guint first;
    const GPtrArray *baseline, *candidate;
    double most_moved; /* as hr_most_moved gives it, or may yet */
} hr_hearing;

/* Its judgement on the metric, or NULL. */
hr_judgement *hr_hearing_find(const hr_hearing *hearing, const hr_metric *metric);

/* Whether it is the clock's judgement on time or on a twin of time. */
bool hr_is_by_clock(const hr_judgement *judgement);

/* Whether the clock's verdicts would change if the work proved to be the same. Unless `at_last`, an
 * undecided one counts only if it leans past its threshold: more pairs are the cheaper cure. */
bool hr_may_have_moved(const hr_hearing *hearing, bool at_last);

/* Keeps a regression open while its interval reaches below the most that moving may explain. */
void hr_doubt_near_limit(const hr_hearing *hearing);

/* For work that is the same. A change of time becomes `moved`, unless the files are the same to
 * the byte, so that nothing can have. A time that stays undecided need rule out only a change that
 * moving could not explain. */
void hr_excuse_same_work(const hr_hearing *hearing, bool could_move);

/* Gives each of the clock's regressions this verdict, and says why. */
void hr_qualify_regressions(const hr_hearing *hearing, hr_verdict verdict, const char *note);

/* After a rise in instructions. More of them are no regression if the loop `is_rewritten` and the
 * clock proves it faster. Otherwise the clock need only go on while it may yet prove that. */
void hr_weigh_more_instructions(const hr_hearing *hearing, bool is_rewritten);

#endif
