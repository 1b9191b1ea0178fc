/* The threads of a trial. */
#ifndef HR_BENCH_THREADS_H
#define HR_BENCH_THREADS_H

#include <heaprig/bench_host.h>

/* Runs `body` on `count` attached threads, the first of them the caller, and joins them. */
void hr_threads_run(unsigned count, void (*body)(hr_bench *bench));

/* A barrier that its threads leave within microseconds of each other, since they do not sleep. */
void hr_threads_line_up(hr_bench *bench);

/* The most threads that were attached at once, helpers included. */
unsigned hr_threads_most_attached(void);

#endif
