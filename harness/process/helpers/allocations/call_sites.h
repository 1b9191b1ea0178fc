/* Charges allocations to their stacks. Unwinding takes a hundred times as long as a malloc, so
 * after a thread's first allocations it is done only for a new site, which is a return address at
 * a depth of the stack, and now and then at random. Any other allocation goes to the stack that its
 * site had last. So each site's sums are exact, and only their division among its stacks is not. */
#ifndef HR_PROCESS_HELPERS_CALL_SITES_H
#define HR_PROCESS_HELPERS_CALL_SITES_H

#include "../stacks.h"

#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

/* A number below 2^(mean_bits + 1). */
static inline uint32_t hr_random_gap(uint64_t *state, int mean_bits) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)(*state >> (63 - mean_bits));
}

/* Has the calling thread's next `count` allocations unwound. */
void hr_sites_unwind_next(uint32_t count);

/* `is_alone` says that no other thread uses the table. */
void hr_sites_charge(hr_stack_table *table, const void *caller, size_t bytes, bool is_alone);

#pragma GCC visibility pop

#endif
