/* What the sampler's two halves share: sampler_ticks.c samples, and sampler_calls.c hides that from
 * the program. */
#ifndef HR_PROCESS_HELPERS_SAMPLER_TICKS_H
#define HR_PROCESS_HELPERS_SAMPLER_TICKS_H

#include <signal.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)

/* 0 in a process that is not sampled. */
extern int hr_tick_signal;

/* Begins to sample the calling thread, until it ends. */
void hr_ticks_start(void);

/* Keeps ticks from the calling thread. Returns whether hr_ticks_release must follow. */
bool hr_ticks_hold(void);

/* Charges the caller's stack with the ticks that were kept back. It leaves errno alone. */
void hr_ticks_release(void);

/* Installs a handler for the signals of a bad address, and adds them to `faults`. It calls
 * hr_ticks_abandon_walk, which returns only if the fault is the program's. */
void hr_watch_faults(sigset_t *faults);
void hr_ticks_abandon_walk(void);

#pragma GCC visibility pop

#endif
