/* Finding how many operations a sample of the selected cell should run. */
#ifndef HR_BENCH_CALIBRATE_H
#define HR_BENCH_CALIBRATE_H

#include "outcome.h"

typedef struct hr_calibration {
    uint64_t operations;
    uint64_t expected_ns;
} hr_calibration;

/* Abandons as its trial did if one fails, and dies of the signal that killed one. */
hr_calibration hr_calibrate(uint64_t target_ns, uint64_t least_ns);

/* How many times longer `trial` can be before a heap that is never collected is full. */
double hr_growth_that_fits(const hr_outcome *trial);

#endif
