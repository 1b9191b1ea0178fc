/* An experiment's absolute budgets, such as a longest pause under 5 ms. */
#ifndef HR_COMPARE_BUDGETS_H
#define HR_COMPARE_BUDGETS_H

#include "model/comparison.h"

/* Holds each of `cells` (hr_cell, with figures) against each of `budgets` (see hr_experiment) that
 * it measures. A budget that no cell measured is undecided, unless the cells are only a part of the
 * experiment. */
void hr_judge_budgets(hr_comparison *comparison, const GPtrArray *cells, const hr_pairs *budgets,
                      bool is_part);

#endif
