/* An attached thread, as the heap sees it. While the world is stopped its fields belong to the
 * collector; otherwise to the thread. */
#ifndef HR_HEAP_MUTATOR_H
#define HR_HEAP_MUTATOR_H

#include "base/memory.h"
#include "base/stack.h"
#include "safepoint/world.h"

enum { HR_BLOCK_LINES = 1024 };

/* The free lines of one block of the old space, which a thread has taken all at once and hands out
 * with no lock. All zeroes is none. */
typedef struct {
    char *block;
    uint32_t words_left; /* at the end of `vacant` */
    uint64_t vacant[HR_BLOCK_LINES / 64];
} hr_holes;

typedef struct {
    union {
        hr_thread thread;
        hr_member member; /* which begins with the thread */
    };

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
    hr_stack watches;      /* its latest, registered since the latest collection */
    hr_stack free_watches; /* for this thread to reuse */
    bool crowds_watches;   /* so its next allocation collects */
    bool outruns_cleaner;  /* so its next allocation waits */

    /* For the thread's share of a collection. Both stacks are empty between phases. */
    _Atomic uint64_t roots_claimed; /* by the evacuation of this number */
    hr_region copy_buffer;
    hr_stack to_scan;
    hr_stack to_mark;
} hr_mutator;

HR_INLINE hr_mutator *hr_mutator_of(hr_thread *thread) {
    return (hr_mutator *)thread;
}

/* Needs the world lock. */
#define HR_EACH_MUTATOR(each)                                                                      \
    for (hr_mutator * (each) = (hr_mutator *)hr_world_threads(); each;                             \
         (each) = (hr_mutator *)(each)->member.next)

#endif
