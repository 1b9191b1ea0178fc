/* An attached thread, as the runtime sees it. While the world is stopped its fields belong to the
 * collector; otherwise to the thread. */
#ifndef HR_SAFEPOINT_MUTATOR_H
#define HR_SAFEPOINT_MUTATOR_H

#include "gc/lines.h"
#include "heap/stack.h"
#include "heaprig/thread.h"

#include <signal.h>

enum { HR_MAX_FRAMES = 32 };

typedef struct hr_mutator {
    hr_thread thread;
    struct hr_mutator *next; /* under the world lock */
    hr_ref *handles;         /* the bottom of the shadow stack */

    char *buffer_end;     /* thread.limit, unless that is NULL to force the slow path */
    uint64_t taken_bytes; /* allocated, and left in the buffer */
    uint32_t failing_in;  /* allocations until one is made to fail, or 0 */
    uint32_t until_stress;
    uint32_t stripe;             /* of the nursery */
    size_t refills;              /* since the latest collection */
    uint32_t remembering_stores; /* since the latest marking */
    uint64_t hash_state;

    hr_holes holes; /* of the old space, for copies and for new objects */

    hr_stack log;          /* old slots that the barrier caught */
    hr_stack watches;      /* registered since the latest collection */
    hr_stack free_watches; /* for this thread to reuse */

    /* For the thread's share of a collection. Both stacks are empty between phases. */
    _Atomic uint64_t roots_claimed; /* by the evacuation of this number */
    hr_region copy_buffer;
    hr_stack to_scan;
    hr_stack to_mark;

    char name[32];
    pid_t system_id;
    stack_t earlier_signal_stack;
    int frame_count;
    void *frames[HR_MAX_FRAMES];
} hr_mutator;

HR_INLINE hr_mutator *hr_mutator_of(hr_thread *thread) {
    return (hr_mutator *)thread;
}

/* Whether `address` is in the guard above the thread's shadow stack. */
bool hr_mutator_guards(const hr_mutator *mutator, const void *address);

#endif
