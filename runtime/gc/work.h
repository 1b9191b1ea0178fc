/* Sharing a phase's work items among the threads that take part in it.
 *
 * A worker drains its own stack, offers some of it whenever another is hungry, and asks for more
 * when it runs dry. It may give up at any time while it holds nothing, so the thread that leads
 * the phase must drain what is left in the pool once the others have gone. */
#ifndef HR_GC_WORK_H
#define HR_GC_WORK_H

#include "base/stack.h"
#include "base/wait.h"

typedef struct {
    HR_CACHE_ALIGNED hr_spin_lock lock;
    hr_stack items;           /* under the lock */
    _Atomic size_t available; /* items.count */
    _Atomic uint32_t busy;
    _Atomic uint32_t hungry;
} hr_work_pool;

/* Counts the caller as busy, until hr_work_take returns false or it calls hr_work_quit. */
HR_INLINE void hr_work_join(hr_work_pool *pool) {
    pool->busy++;
}

/* Moves all of `own` to the pool. */
void hr_work_give(hr_work_pool *pool, hr_stack *own);
void hr_work_quit(hr_work_pool *pool, hr_stack *own);

/* Gives part of `own` if a worker is waiting. `round` counts the caller's calls from 1; once the
 * phase has proved long, sleeping threads are woken to help. */
void hr_work_offer(hr_work_pool *pool, hr_stack *own, size_t round);

/* Refills the empty `own`. Returns false when no more is coming, or the wait has grown too long. */
bool hr_work_take(hr_work_pool *pool, hr_stack *own);

void hr_work_clear(hr_work_pool *pool);

#endif
