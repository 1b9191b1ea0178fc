/* Finds each of the candidate's cells in the baseline, and judges what only one side has. */
#ifndef HR_COMPARE_MATCH_H
#define HR_COMPARE_MATCH_H

#include "model/comparison.h"

/* For each of `candidate` (hr_cell), its index in `baseline`, or -1. The caller frees it.
 *
 * A cell that the candidate lacks is listed as removed. That is undecided if the experiment named
 * it, or if its benchmark remains, unless the candidate `is_part` of its experiment. */
int *hr_match_cells(hr_comparison *comparison, const GPtrArray *baseline,
                    const GPtrArray *candidate, bool is_part);

#endif
