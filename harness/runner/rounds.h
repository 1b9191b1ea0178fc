/* Measures a plan into a store: it calibrates each cell once, then takes rounds that each visit
 * every cell once, in an order that the run's seed shuffles. Drift of the machine so falls on all
 * cells alike. Each result is stored as it comes. A cell that has to start again catches up with
 * the others before they go on. */
#ifndef HR_RUNNER_ROUNDS_H
#define HR_RUNNER_ROUNDS_H

#include "runner/rig.h"
#include "store/store.h"

/* Finds the unfinished run that is `like` this one, and gives the plan's cells its progress. It is
 * bad input if the programs, CPUs or limits are no longer the same. */
hr_run *hr_rounds_resume(hr_store *store, hr_plan *plan, const hr_run *like, GError **error);

/* Takes the samples that the cells still lack, and finishes the run. */
bool hr_rounds_measure(hr_rig *rig, hr_plan *plan, hr_store *store, hr_run *run, GError **error);

#endif
