/* Gives each thread of a Google Benchmark a CPU of its own while it is timed. A kernel may leave
 * new threads on one CPU for far longer than a sample, and there they meet no contention. A thread
 * that the benchmark has placed itself stays where it is. */
#ifndef HR_PROCESS_HELPERS_SPREAD_H
#define HR_PROCESS_HELPERS_SPREAD_H

#include "timed_loop.h"

void hr_spread_threads(hr_loop_event event);

#endif
