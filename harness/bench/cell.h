/* The benchmark, strategy and axis values that this process measures. */
#ifndef HR_BENCH_CELL_H
#define HR_BENCH_CELL_H

#include "registry.h"

/* Makes this the process's cell. Takes from `arguments` the axes that apply, and abandons the trial
 * if one has a bad value. `strategy` may be NULL for the default. */
void hr_cell_select(const char *benchmark, const char *strategy, char *const *arguments);

/* Switches to that build of the benchmark's code, once its host has started. */
void hr_cell_select_variant(unsigned variant);

/* Switches to or from the audited build, before a trial. Returns false if there is none. */
bool hr_cell_select_audited(bool is_audited);

/* What the cgroup and the affinity lead to, before any `heap` or `direct_limit`. */
const hr_ergonomics *hr_cell_ergonomics(void);

/* What each thread's hr_bench starts as. */
const hr_bench *hr_cell_bench(void);

#endif
