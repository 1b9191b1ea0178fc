/* What the fast paths of pool.h work on. Nothing here is for direct use. */
#ifndef HEAPRIG_INTERNAL_POOL_CELL_H
#define HEAPRIG_INTERNAL_POOL_CELL_H

#include "heaprig/thread.h"

enum { HR_POOL_CLASSES = 68, HR_POOL_PAGE_BYTES = 8192, HR_POOL_CHUNK_BYTES = 4 << 20 };

/* A cell counts one buffer after another, and lasts until the runtime stops, so a stale hr_buffer
 * can always be checked against it. Its state is one word:
 *
 *     63            32 31         2     1          0
 *     | count less one | generation | indirect | recorded |
 *
 * The last release moves it to the next generation, ready for the next buffer. A buffer carries the
 * low half without the flags, so one comparison shows that it is live and that no flag keeps it off
 * the fast paths. */
enum { HR_CELL_RECORDED = 1, HR_CELL_INDIRECT = 2, HR_CELL_FLAGS = 3, HR_GENERATION_STEP = 4 };
#define HR_COUNT_STEP ((uint64_t)1 << 32)

typedef struct hr_buffer_cell {
    _Atomic uint64_t state;
    _Atomic uint64_t bias; /* the token of the one thread that may count without atomics */
    char *memory;
} hr_buffer_cell;

/* A stack of free cells of one size class, each with its memory. */
typedef struct {
    hr_buffer_cell **top;
    hr_buffer_cell **bottom;
    hr_buffer_cell **end;
    uint64_t last_miss; /* the sweep in which it last ran empty or full */
} hr_pool_bin;

/* After the size classes come a bin that never has room, and one for cells without memory. */
enum { HR_BIN_UNPOOLED = HR_POOL_CLASSES, HR_BIN_BARE, HR_BIN_COUNT };

/* The token of a thread that has none, and the bias of a cell that all count with atomics. */
enum { HR_NO_BIAS };

typedef struct {
    hr_pool_bin bins[HR_BIN_COUNT];
    _Atomic uint64_t token;
    _Atomic uint32_t counting; /* between reading the token and storing a count */
    uint32_t countdown;        /* allocations until the next that takes the slow path */
} hr_pool_cache;

/* The slow path retires a cell before its generation can wrap round. */
#define HR_LAST_GENERATION (0U - 2 * HR_GENERATION_STEP)

/* Enough of a buffer to count it. Unlike an hr_buffer, it is passed in registers. */
typedef struct {
    hr_buffer_cell *cell;
    uint64_t generation; /* a whole register, or compilers preserve the padding beside it */
} hr_buffer_id;

HR_INLINE hr_pool_cache *hr_pool_cache_of(const hr_thread *thread) {
    return (hr_pool_cache *)thread->parts[HR_PART_POOL];
}

/* The bins of common lengths. */
enum { HR_BIN_TABLE_STEP_BYTES = 16, HR_BIN_TABLE_ENTRIES = (256 << 10) / HR_BIN_TABLE_STEP_BYTES };
extern uint8_t hr_bin_table[HR_BIN_TABLE_ENTRIES];

__attribute__((const)) uint32_t hr_bin_for(size_t length);

HR_INLINE uint32_t hr_pool_bin_index(size_t length) {
    size_t entry = (length - 1) / HR_BIN_TABLE_STEP_BYTES;
    return HR_LIKELY(entry < HR_BIN_TABLE_ENTRIES) ? hr_bin_table[entry] : hr_bin_for(length);
}

HR_INLINE uint64_t hr_pool_cell_state(const hr_buffer_cell *cell) {
    return atomic_load_explicit(&cell->state, memory_order_relaxed);
}

HR_INLINE uint32_t hr_generation_in(uint64_t state) {
    return (uint32_t)state & ~(uint32_t)HR_CELL_FLAGS;
}

HR_INLINE void hr_pool_cell_stamp(const hr_pool_cache *cache, hr_buffer_cell *cell) {
    uint64_t token = atomic_load_explicit(&cache->token, memory_order_relaxed);
    atomic_store_explicit(&cell->bias, token, memory_order_relaxed);
}

typedef enum { HR_SWAP_FAILED, HR_SWAPPED_AS_OWNER, HR_SWAPPED_ATOMICALLY } hr_swap_result;

/* Replaces the state that the caller has just read. Fails if another thread has changed it, or
 * holds the bias. The signal fence pairs with the revocation in pool/bias.c. */
HR_INLINE hr_swap_result hr_pool_cell_swap(hr_pool_cache *cache, hr_buffer_cell *cell,
                                           uint64_t state, uint64_t next) {
    uint64_t bias = atomic_load_explicit(&cell->bias, memory_order_acquire);
    if (HR_UNLIKELY(bias == HR_NO_BIAS)) {
        bool swapped = atomic_compare_exchange_strong_explicit(
            &cell->state, &state, next, memory_order_acq_rel, memory_order_relaxed);
        return HR_LIKELY(swapped) ? HR_SWAPPED_ATOMICALLY : HR_SWAP_FAILED;
    }
    atomic_store_explicit(&cache->counting, 1, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    if (HR_UNLIKELY(bias != atomic_load_explicit(&cache->token, memory_order_relaxed))) {
        atomic_store_explicit(&cache->counting, 0, memory_order_release);
        return HR_SWAP_FAILED;
    }
    atomic_store_explicit(&cell->state, next, memory_order_relaxed);
    atomic_store_explicit(&cache->counting, 0, memory_order_release);
    return HR_SWAPPED_AS_OWNER;
}

#endif
