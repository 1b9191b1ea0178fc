/* A strategy's macros as functions, with the optional ones filled in. */
#ifndef SUITES_BLOCKS_H
#define SUITES_BLOCKS_H

#include "strategy.h"

#if !defined(HR_STRATEGY_ALLOCATE)
#error "define HR_STRATEGY_ALLOCATE(bytes); HR_STRATEGY_OBJECTS alone needs WORKLOADS objects"
#endif
#if defined(HR_STRATEGY_ALLOCATE_TRACED) != defined(HR_STRATEGY_ALLOCATE_ROOTS)
#error "a collector defines both HR_STRATEGY_ALLOCATE_TRACED and HR_STRATEGY_ALLOCATE_ROOTS"
#endif

#ifdef HR_STRATEGY_ALLOCATE_TRACED
enum { MUST_FREE = false };
#else
enum { MUST_FREE = true };
#endif

/* Only then does a workload spend anything on remembering sizes. */
#ifdef HR_STRATEGY_FREE_SIZED
enum { FREE_NEEDS_SIZE = true };
#else
enum { FREE_NEEDS_SIZE = HR_STRATEGY_AUDITED };
#endif

HR_INLINE void *strategy_allocate(size_t bytes) {
    return HR_STRATEGY_ALLOCATE(bytes);
}

HR_INLINE void *strategy_allocate_zeroed(size_t bytes) {
#if defined(HR_STRATEGY_ALLOCATE_TRACED)
    return HR_STRATEGY_ALLOCATE_TRACED(bytes);
#elif defined(HR_STRATEGY_ALLOCATE_ZEROED)
    return HR_STRATEGY_ALLOCATE_ZEROED(bytes);
#else
    void *block = strategy_allocate(bytes);
    return block ? memset(block, 0, bytes) : NULL;
#endif
}

HR_INLINE void *strategy_allocate_roots(size_t bytes) {
#ifdef HR_STRATEGY_ALLOCATE_ROOTS
    return HR_STRATEGY_ALLOCATE_ROOTS(bytes);
#else
    return hr_bench_allocate(NULL, bytes);
#endif
}

HR_INLINE void strategy_free(void *block, size_t bytes) {
    (void)block, (void)bytes;
#if defined(HR_STRATEGY_FREE_SIZED)
    HR_STRATEGY_FREE_SIZED(block, bytes);
#elif defined(HR_STRATEGY_FREE)
    HR_STRATEGY_FREE(block);
#endif
}

static const hr_block_source strategy_source = {strategy_allocate, strategy_allocate_zeroed,
                                                MUST_FREE ? NULL : strategy_allocate_roots,
                                                MUST_FREE ? strategy_free : NULL};

HR_INLINE void *allocate_block(size_t bytes) {
    return HR_STRATEGY_AUDITED ? hr_audit_allocate(&strategy_source, bytes, false)
                               : strategy_allocate(bytes);
}

HR_INLINE void *allocate_null_pointers(size_t bytes) {
    return HR_STRATEGY_AUDITED ? hr_audit_allocate(&strategy_source, bytes, true)
                               : strategy_allocate_zeroed(bytes);
}

HR_INLINE void free_block(void *block, size_t bytes) {
    if (HR_STRATEGY_AUDITED) {
        hr_audit_free(&strategy_source, block, bytes);
    } else {
        strategy_free(block, bytes);
    }
}

/* For a slot that may be empty. */
HR_INLINE void free_block_if_any(void *block, size_t bytes) {
#ifdef HR_STRATEGY_FREES_NULL
    free_block(block, bytes);
#else
    if (block) {
        free_block(block, bytes);
    }
#endif
}

/* Zeroed memory for a workload's state, whose pointers keep blocks alive. */
HR_INLINE void *new_state(hr_bench *bench, size_t bytes) {
    void *state = strategy_allocate_roots(bytes);
    if (!state) {
        hr_bench_out_of_memory("%s has no room for the benchmark's roots", bench->strategy);
    }
    return state;
}

#endif
