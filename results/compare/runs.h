/* Compares two stored runs.
 *
 * They were not measured in pairs, so whatever drifted between them (temperature, neighbours, page
 * layout) looks like a change. Each threshold is therefore widened to the drift that the history
 * shows for that cell and metric, or to a fixed wide margin where there is too little history. */
#ifndef HR_COMPARE_RUNS_H
#define HR_COMPARE_RUNS_H

#include "history/history.h"
#include "model/comparison.h"
#include "store/store.h"

/* Fills and concludes `comparison`. */
void hr_compare_runs(hr_comparison *comparison, const hr_summary *baseline,
                     const hr_summary *candidate, const hr_history *history);

#endif
