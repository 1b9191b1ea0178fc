/* Finding how many operations a sample of the selected cell should run. */
#ifndef HR_BENCH_CALIBRATE_H
#define HR_BENCH_CALIBRATE_H

#include "outcome.h"

/* Starts the cell's Java twin, which then runs the trials of hr_calibrate. */
void hr_calibrate_on_twin(char *const *request);

/* Abandons as its trial did if one fails, and dies of the signal that killed one. */
uint64_t hr_calibrate(uint64_t target_ns, uint64_t least_ns);

/* How many times longer `trial` can be before a heap that is never collected is full. */
double hr_growth_that_fits(const hr_outcome *trial);

#endif
