/* Finds the functions behind a regression, from the profiles (hr_cost) of both builds. */
#ifndef HR_COMPARE_CAUSES_H
#define HR_COMPARE_CAUSES_H

#include "model/comparison.h"

/* Gives a regression its `causes`, if the profiles show any. `time` is the same cell's judgement on
 * time, or NULL. */
void hr_judgement_explain(hr_judgement *judgement, const hr_judgement *time, const GArray *baseline,
                          const GArray *candidate);

/* Whether more instructions account for most of the change in `time`. */
bool hr_instructions_explain(const hr_judgement *time, const GArray *baseline,
                             const GArray *candidate);

#endif
