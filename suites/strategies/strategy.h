/* How a strategy gets onto the object and buffer workloads. heaprig_add_strategy() compiles each
 * workload with HR_STRATEGY_HEADER, which names the strategy's functions in macros:
 *
 *     HR_STRATEGY_THREADS                   one of hr_threading, below
 *     HR_STRATEGY_ALLOCATE(bytes)           a block aligned to 8 bytes, or NULL
 *
 * and one way to take blocks back:
 *
 *     HR_STRATEGY_FREE(block)               `block` is never NULL
 *     HR_STRATEGY_FREE_SIZED(block, bytes)  with the size that was asked for
 *     HR_STRATEGY_ALLOCATE_TRACED(bytes)    a conservative collector's zeroed block for pointers;
 *       and HR_STRATEGY_ALLOCATE_ROOTS(bytes)   the same, never collected
 *
 * These are optional:
 *
 *     HR_STRATEGY_DESCRIPTION               a string
 *     HR_STRATEGY_ALLOCATE_ZEROED(bytes)    if it is better than allocating and then zeroing
 *     HR_STRATEGY_FREES_NULL                defined if freeing NULL is harmless, which saves a test
 *     HR_STRATEGY_HOST                      members of hr_bench_host, as `.start = my_start`
 *     HR_STRATEGY_LEAKS_CYCLES              defined if a dead cycle is never reclaimed
 *
 * A collector that has to see each root and store defines HR_STRATEGY_OBJECTS in place of the
 * functions. It is the name of a header that supplies all that objects/objects.h lists.
 *
 * A user's strategy gets a second build, with HR_STRATEGY_AUDITED, which checks its blocks. */
#ifndef SUITES_STRATEGY_H
#define SUITES_STRATEGY_H

#include <heaprig/bench_runtime.h>
#include <string.h>

typedef enum {
    HR_ONE_THREAD, /* only one thread of the process may use it */
    HR_OWN_THREAD, /* any number may, but a block stays with the thread that allocated it */
    HR_ANY_THREAD,
} hr_threading;

#include HR_STRATEGY_HEADER

#ifndef HR_STRATEGY_THREADS
#error "define HR_STRATEGY_THREADS as HR_ONE_THREAD, HR_OWN_THREAD or HR_ANY_THREAD"
#endif
#if defined(HR_STRATEGY_FREE) + defined(HR_STRATEGY_FREE_SIZED) +                                  \
        defined(HR_STRATEGY_ALLOCATE_TRACED) + defined(HR_STRATEGY_OBJECTS) !=                     \
    1
#error "define just one of HR_STRATEGY_FREE, _FREE_SIZED, _ALLOCATE_TRACED and _OBJECTS"
#endif

#ifndef HR_STRATEGY_DESCRIPTION
#define HR_STRATEGY_DESCRIPTION NULL
#endif
#ifndef HR_STRATEGY_HOST
#define HR_STRATEGY_HOST
#endif
#ifndef HR_STRATEGY_RANK
#define HR_STRATEGY_RANK HR_GUEST_RANK
#endif
#ifndef HR_STRATEGY_AUDITED
#define HR_STRATEGY_AUDITED 0
#endif

/* Each workload's file has a copy, as of the header's own variables. A process runs just one. */
__attribute__((unused)) static const hr_bench_host strategy_host = {
    .strategies = HR_STRATEGY_NAME,
    .description = HR_STRATEGY_DESCRIPTION,
    .rank = HR_STRATEGY_RANK,
    .has_one_thread = HR_STRATEGY_THREADS == HR_ONE_THREAD,
    .is_audited = HR_STRATEGY_AUDITED,
    HR_STRATEGY_HOST};

/* A workload calls these first of all, if they apply to it. */
static inline void require_sharing(const hr_bench *bench) {
    const hr_threading threading = HR_STRATEGY_THREADS;
    if (threading != HR_ANY_THREAD) {
        hr_bench_skip("%s passes blocks between threads, and %s is not HR_ANY_THREAD",
                      hr_bench_definition()->name, bench->strategy);
    }
}

static inline void require_tracing(__attribute__((unused)) const hr_bench *bench) {
#if defined(HR_STRATEGY_FREE) || defined(HR_STRATEGY_FREE_SIZED) ||                                \
    defined(HR_STRATEGY_LEAKS_CYCLES)
    hr_bench_skip("%s drops cycles of objects, and %s does not collect them",
                  hr_bench_definition()->name, bench->strategy);
#endif
}

#endif
