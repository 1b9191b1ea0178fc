/* The roots: every thread's handles, and the global ones. */
#ifndef HR_HEAP_ROOTS_H
#define HR_HEAP_ROOTS_H

#include "heap/mutator.h"

/* Receives `count` adjacent roots, of which any may be null. The world is stopped. */
typedef void hr_root_visitor(hr_ref *roots, size_t count, void *data);

void hr_visit_thread_roots(hr_mutator *mutator, hr_root_visitor *visit, void *data);
void hr_visit_global_roots(hr_root_visitor *visit, void *data);
void hr_visit_roots(hr_root_visitor *visit, void *data);

/* Returns the memory far above the top of a shadow stack: `surely`, or else if it shows signs of
 * use. The world is stopped. */
void hr_handles_trim(hr_mutator *mutator, bool surely);

void hr_globals_stop(void);

#endif
