/* Each attached thread's bins of free cells. A buffer goes to the cache of the thread that releases
 * it. A bin grows each time it runs empty or full, within a budget for the whole cache, and shrinks
 * while it does neither. A cell is stamped as it enters a bin. Only its own thread, or a stop,
 * touches a cache's bins. */
#ifndef HR_POOL_CACHE_H
#define HR_POOL_CACHE_H

#include "pool/cells.h"

typedef struct hr_cache {
    _Alignas(64) hr_pool_cache head;
    struct hr_cache *next;       /* under the lock of the list */
    uint64_t revoked_token;      /* the last of another thread's that this one knew to be revoked */
    uint32_t sweeps_until_token; /* while it has none */
    uint32_t tokens;             /* that it has had */
    uint64_t random;
    uint64_t sweeps;
    size_t allocations_since_sweep;
    size_t refilled_since_sweep; /* cells */
    size_t room_bytes;           /* what the bins hold when full */
} hr_cache;

static inline hr_cache *hr_cache_of(const hr_thread *thread) {
    return thread->parts[HR_PART_POOL];
}

HR_MUST_CHECK hr_status hr_cache_attach(hr_thread *thread);
void hr_cache_detach(hr_thread *thread);

/* Visits every cache. None comes or goes meanwhile, and visits do not overlap. */
void hr_caches_visit(void (*visit)(hr_cache *cache, void *data), void *data);

/* Fails as hr_central_take does. */
HR_MUST_CHECK hr_status hr_cache_take(hr_cache *cache, size_t bin, hr_pool_cell **out);
/* `cache` may be NULL. */
void hr_cache_give(hr_cache *cache, hr_pool_cell *cell);

/* Counts allocations, and now and then shrinks the bins that they did not strain. */
void hr_cache_age(hr_cache *cache, size_t allocations);

/* Moves its cells to the list at `list`, an hr_pool_cell **. It calls no allocator, since a stop
 * may run it in the poll's signal handler. */
void hr_cache_empty(hr_cache *cache, void *list);

#endif
