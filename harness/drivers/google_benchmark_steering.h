/* Makes any version of Google Benchmark run several benchmarks in one process, each for a count of
 * iterations that does not depend on its speed. The library searches for a count by the CPU time of
 * each pass, and a costly meter's preloaded library tells it the times that lead to ours. */
#ifndef HR_DRIVERS_GOOGLE_BENCHMARK_STEERING_H
#define HR_DRIVERS_GOOGLE_BENCHMARK_STEERING_H

#include "job/attempt.h"

bool hr_gbench_can_steer(const hr_job *job);

/* The parts of a driver's `ask` and `read` for an attempt that has shares. */
void hr_gbench_steer(hr_attempt *attempt);
bool hr_gbench_read_steered(hr_attempt *attempt);

#endif
