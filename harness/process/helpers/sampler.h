/* Between the harness and the preloaded library that samples wall time.
 *
 * Each thread has a timer, whose signal notes the thread's stack. A moment is charged once: to a
 * thread that works in it or, if none does, to the wait that ends first, since the others waited
 * for that one. Where several threads time a loop, each is charged for all of its own time. */
#ifndef HR_PROCESS_HELPERS_SAMPLER_H
#define HR_PROCESS_HELPERS_SAMPLER_H

#include "stacks.h"

/* It holds the path of a file that is an hr_sampled_time. */
#define HR_SAMPLER_VARIABLE "HEAPRIG_SAMPLER"

/* A stack's sums. The second is of waits during which another thread was charged. */
enum { HR_CHARGED_NS, HR_WAITED_NS };

typedef struct {
    _Atomic uint32_t processes, passes, timing_threads;
    _Atomic uint64_t charged_until_ns;
    _Atomic uint64_t delayed_ns; /* charged to no stack, as the thread had been kept from its CPU */
    hr_stack_table table;
} hr_sampled_time;

#endif
