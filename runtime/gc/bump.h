/* A space that threads take from in address order, and that is emptied as a whole. */
#ifndef HR_GC_BUMP_H
#define HR_GC_BUMP_H

#include "base/wait.h"
#include "heap/heap.h"

typedef struct {
    HR_CACHE_ALIGNED char *start;
    _Atomic size_t used;
} hr_bump;

/* Takes `least` bytes, or up to `most` if that is more, from the first `capacity` bytes. */
hr_region hr_bump_take(hr_bump *space, size_t least, size_t most, size_t capacity);

bool hr_bump_holds(const hr_bump *space, hr_region object);

/* How far a whole-heap collector lets a space fill before it collects again: in proportion to the
 * live data, at least `floor`, and at most `capacity`. */
size_t hr_bump_target(size_t live, size_t floor, size_t capacity);

/* Prepares the range for a collector that fills it from `start`, of which `floor` is in use from
 * the outset. The first huge page is left small, so that an idle runtime stays small. */
void hr_space_prepare(hr_region space, size_t floor);

#endif
