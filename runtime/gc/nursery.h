/* The nursery of `generational`: the top of the heap's range, in one stripe for each allocating
 * thread, up to the number of CPUs. A thread returns to its own stripe after every collection, so
 * the stripe stays in its cache; when that is used up it takes from the others. */
#ifndef HR_GC_NURSERY_H
#define HR_GC_NURSERY_H

#include "heap/mutator.h"

/* The most that it holds, and the address space that it needs. */
size_t hr_nursery_capacity(void);
size_t hr_nursery_reservation(void);

void hr_nursery_start(char *start);

/* The most that a stripe holds now. */
size_t hr_nursery_stripe_capacity(void);
uint32_t hr_nursery_stripes(void);

/* Takes from the first `stripe_bytes` of a stripe. Threads call it concurrently. */
hr_region hr_nursery_take(hr_mutator *self, size_t least, size_t most, size_t stripe_bytes);

size_t hr_nursery_used(void);
hr_region hr_nursery_range(void);
bool hr_nursery_holds(hr_region object);

/* Empties it and deals out the stripes. The world is stopped. */
void hr_nursery_reset(void);

#endif
