/* What surrounds every collection, whichever the collector. */
#ifndef HR_GC_COLLECT_H
#define HR_GC_COLLECT_H

#include "heap/mutator.h"
#include "heaprig/runtime.h"

/* Needs the world lock. Stops the world. */
void hr_collection_begin(hr_mutator *self);

/* Returns the kind that was done, which is at least the kind that was asked for. */
hr_collection hr_collection_run(hr_mutator *self, hr_collection kind);

/* Resumes the world, and releases its lock. */
void hr_collection_end(hr_mutator *self);

/* Under stress, called wherever the thread must be ready for a collection. */
void hr_stress_point(hr_thread *thread);

#endif
