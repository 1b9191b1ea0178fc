/* The readings around a trial's measured span, and the figures that follow from them. */
#ifndef HR_BENCH_METERS_H
#define HR_BENCH_METERS_H

#include "outcome.h"

/* `workers` threads will each run `outcome->operations`. */
void hr_meters_open(hr_outcome *outcome, unsigned workers);

/* One worker calls each of these four while the others wait. */
hr_bench_totals hr_meters_read_totals(hr_bench *bench);
void hr_meters_begin_warm_up(void);
void hr_meters_start(hr_bench *bench);
void hr_meters_stop(hr_bench *bench);

/* Between the last two, each worker widens the measured span to cover its own. */
void hr_meters_cover(hr_time_span span);

/* Once the host has stopped, and so can report no more pauses. */
void hr_meters_close(void);

#endif
