/* The benchmark, strategy and axis values that this process measures. */
#ifndef HR_BENCH_CELL_H
#define HR_BENCH_CELL_H

#include "registry.h"

/* The value of `name` in a NULL-ended list of NAME=VALUE arguments, or NULL. */
const char *hr_argument(char *const *arguments, const char *name);

/* The same as a whole number, or 0 if it is not given. */
uint64_t hr_argument_number(char *const *arguments, const char *name);

/* Makes this the process's cell. Takes from `arguments` the axes that apply, and abandons the trial
 * if one has a bad value. `strategy` may be NULL for the default. */
void hr_cell_select(const char *benchmark, const char *strategy, char *const *arguments);

/* Switches to that build of the benchmark's code, once its host has started. */
void hr_cell_select_variant(unsigned variant);

/* Whether `argument`, a NAME=VALUE, sets an axis of `definition` under `strategy`. */
bool hr_argument_is_axis(const char *argument, const hr_benchmark *definition,
                         const char *strategy);

/* What each thread's hr_bench starts as. */
const hr_bench *hr_cell_bench(void);

#endif
