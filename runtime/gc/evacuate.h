/* Copying the reachable objects out of a range, on every thread that can help. */
#ifndef HR_GC_EVACUATE_H
#define HR_GC_EVACUATE_H

#include "heap/mutator.h"

/* Provides memory for copies: `least` bytes, or up to `most`. Threads call it concurrently. */
typedef hr_region hr_copy_source(hr_mutator *worker, size_t least, size_t most);

/* Copies what the roots and the logged slots reach within `from`, empties the logs, and returns
 * the bytes copied. With `marking`, shades each object outside `from` that it meets. The world is
 * stopped. */
size_t hr_evacuate(hr_mutator *self, hr_region from, hr_copy_source *source, bool marking);

/* For the weak phase of the latest evacuation. */
char *hr_evacuated_survivor(char *object);

/* A thread keeps its copy buffer and holes for the next evacuation, unless this is called. */
void hr_copy_buffers_retire(void);

void hr_evacuation_stop(void);

#endif
