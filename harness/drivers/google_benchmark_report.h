/* A Google Benchmark's report, held against our own clock and the CPUs that it had. */
#ifndef HR_DRIVERS_GOOGLE_BENCHMARK_REPORT_H
#define HR_DRIVERS_GOOGLE_BENCHMARK_REPORT_H

#include "job/attempt.h"

/* Whether a benchmark of that name goes by wall or manual time, and not by CPU time. */
bool hr_gbench_is_by_wall_time(const char *name);

/* As a driver's `read`. */
bool hr_gbench_read_attempt(hr_attempt *attempt);

#endif
