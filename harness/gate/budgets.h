/* An experiment's absolute budgets, such as a longest pause under 5 ms. */
#ifndef HR_GATE_BUDGETS_H
#define HR_GATE_BUDGETS_H

#include "compare/comparison.h"

/* Adds a judgement for each of `budgets` (see hr_experiment) that a cell measures. `samples`
 * (hr_sample) are those behind its figures. */
void hr_check_cell_budgets(hr_comparison *comparison, const hr_pairs *budgets, const hr_cell *cell,
                           const GPtrArray *samples);

/* After the last cell: a budget that no cell measured is undecided, never passed. */
void hr_check_budgets_were_measured(hr_comparison *comparison, const hr_pairs *budgets);

/* Both of the above, for a stored run's `cells` (hr_cell), with their figures. */
bool hr_check_stored_budgets(hr_store *store, const GPtrArray *cells, const hr_pairs *budgets,
                             hr_comparison *comparison, GError **error);

#endif
