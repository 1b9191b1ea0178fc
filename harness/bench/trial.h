/* One trial of the selected cell: set-up, warm-up, the measured operations and tear-down. */
#ifndef HR_BENCH_TRIAL_H
#define HR_BENCH_TRIAL_H

#include "outcome.h"

/* Runs `operations` on each thread. A process can run only one trial. */
void hr_trial_run(uint64_t operations, hr_outcome *outcome);

/* The same in a child process, so that no trial inherits another's heap. If the child dies of a
 * signal, returns that; otherwise 0. It gets SIGALRM after `most_seconds`, unless that is 0. */
int hr_trial_run_forked(uint64_t operations, unsigned most_seconds, hr_outcome *outcome);

/* The operations in each round that warms up a trial of `operations`. */
uint64_t hr_trial_warm_up_operations(uint64_t operations);

/* `operations` rounded up to whole granules. */
uint64_t hr_trial_whole_operations(double operations);

#endif
