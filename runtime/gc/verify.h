#ifndef HR_GC_VERIFY_H
#define HR_GC_VERIFY_H

#include "heap/watch.h"

/* Aborts unless every reachable reference leads to a sound object, and every old slot that holds
 * a young one is logged. If `survivor` is given, it must accept every reachable object.
 * The world is stopped. */
void hr_verify_heap(const char *when, hr_survivor *survivor);

#endif
