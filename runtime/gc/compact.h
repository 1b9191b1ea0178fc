#ifndef HR_GC_COMPACT_H
#define HR_GC_COMPACT_H

#include <stddef.h>

/* Slides the reachable objects to the start of the heap's range, in their order, and returns their
 * size. All objects lie in its first `extent` bytes. Runs the weak phase, and clears the objects'
 * colours. The world is stopped. */
size_t hr_compact(size_t extent);

#endif
