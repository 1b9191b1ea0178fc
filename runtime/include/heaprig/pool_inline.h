/* The fast paths of pool.h. Nothing here is for direct use. */
#ifndef HEAPRIG_POOL_INLINE_H
#define HEAPRIG_POOL_INLINE_H

#include "heaprig/pool.h"

/* A cell counts one buffer after another, and lasts until the runtime stops, so a stale hr_buffer
 * can always be checked against it. Its state is one word:
 *
 *     63        32     31         30      29    0
 *     | generation | indirect | recorded | count |
 *
 * The last release moves it to the next generation, with a count of 1 for the next buffer. Either
 * flag keeps every operation off the fast paths. */
#define HR_CELL_RECORDED ((uint64_t)1 << 30)
#define HR_CELL_INDIRECT ((uint64_t)1 << 31)

typedef struct hr_buffer_cell {
    _Atomic uint64_t state;
    _Atomic uint64_t bias; /* the token of the one thread that may count without atomics, or 0 */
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

/* Tokens are even, so a revoked one matches no cell and stamps new cells with 0. */
enum { HR_BIAS_REVOKED = 1 };

typedef struct {
    _Atomic uint64_t token;
    _Atomic uint32_t counting; /* between reading the token and storing a count */
    uint32_t countdown;        /* allocations until the next that takes the slow path */
    hr_pool_bin bins[HR_BIN_COUNT];
} hr_pool_cache;

/* Returns NULL on failure, with its cause in `*failure`. */
hr_buffer_cell *hr_pool_allocate_slow(hr_thread *thread, size_t length, hr_status *failure,
                                      hr_site site);
void hr_pool_recycle(hr_thread *thread, hr_buffer_cell *cell);
HR_MUST_CHECK hr_status hr_buffer_address_slow(hr_buffer buffer, char **out, hr_site site);

HR_INLINE hr_pool_cache *hr_pool_cache_of(const hr_thread *thread) {
    return (hr_pool_cache *)thread->parts[HR_PART_POOL];
}

/* Steps of 16 bytes up to 128, then four classes to each doubling. */
HR_INLINE uint32_t hr_pool_bin_index(size_t length) {
    size_t last = length - 1;
    if (HR_UNLIKELY(last >= HR_POOL_CHUNK_BYTES)) {
        return length == 0 ? 0 : HR_BIN_UNPOOLED;
    }
    uint32_t step_shift = (31 ^ (uint32_t)__builtin_clz((uint32_t)last | 64)) - 2;
    return 4 * (step_shift - 4) + ((uint32_t)last >> step_shift);
}

HR_INLINE uint64_t hr_cell_state(const hr_buffer_cell *cell) {
    return atomic_load_explicit(&cell->state, memory_order_relaxed);
}

HR_INLINE uint64_t hr_cell_fresh_state(uint32_t generation) {
    return (uint64_t)generation << 32 | 1;
}

/* The count less one if the buffer is live and has no flag, and else at least the maximum. */
HR_INLINE uint64_t hr_buffer_extra_count(hr_buffer buffer, uint64_t state) {
    return state - hr_cell_fresh_state(buffer.generation);
}

HR_INLINE void hr_cell_stamp(const hr_pool_cache *cache, hr_buffer_cell *cell) {
    uint64_t token = atomic_load_explicit(&cache->token, memory_order_relaxed);
    atomic_store_explicit(&cell->bias, token & ~(uint64_t)HR_BIAS_REVOKED, memory_order_relaxed);
}

/* Replaces the state that the caller has just read. Fails if another thread has changed it, or
 * holds the bias. The signal fence pairs with the membarrier in pool/bias.c. */
HR_INLINE bool hr_cell_swap(hr_pool_cache *cache, hr_buffer_cell *cell, uint64_t state,
                            uint64_t next) {
    uint64_t bias = atomic_load_explicit(&cell->bias, memory_order_acquire);
    if (HR_UNLIKELY(bias == 0)) {
        return atomic_compare_exchange_strong_explicit(&cell->state, &state, next,
                                                       memory_order_acq_rel, memory_order_relaxed);
    }
    atomic_store_explicit(&cache->counting, 1, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    bool mine = bias == atomic_load_explicit(&cache->token, memory_order_relaxed);
    if (HR_LIKELY(mine)) {
        atomic_store_explicit(&cell->state, next, memory_order_relaxed);
    }
    atomic_store_explicit(&cache->counting, 0, memory_order_release);
    return mine;
}

/* Field by field, so that the fast paths keep a buffer in registers. */
HR_INLINE hr_buffer hr_buffer_spill(hr_buffer buffer) {
    return (hr_buffer){buffer.cell,   buffer.generation, buffer.offset,
                       buffer.length, buffer.bin,        buffer.is_view};
}

HR_INLINE hr_status hr_pool_allocate(hr_thread *thread, size_t length, hr_buffer *out,
                                     hr_site site) {
    hr_pool_cache *cache = hr_pool_cache_of(thread);
    uint32_t index = hr_pool_bin_index(length);
    hr_pool_bin *bin = &cache->bins[index];
    hr_buffer_cell *cell;
    if (HR_LIKELY(--cache->countdown != 0 && bin->top != bin->bottom)) {
        cell = *--bin->top;
        hr_cell_stamp(cache, cell);
    } else {
        hr_status failure;
        if (!(cell = hr_pool_allocate_slow(thread, length, &failure, site))) {
            return failure == HR_OK ? HR_BAD_STATE : failure;
        }
    }
    *out = (hr_buffer){.cell = cell,
                       .generation = (uint32_t)(hr_cell_state(cell) >> 32),
                       .length = (uint32_t)length,
                       .bin = (uint16_t)index};
    return HR_OK;
}

HR_INLINE hr_status hr_buffer_retain(hr_thread *thread, hr_buffer buffer, hr_site site) {
    if (HR_LIKELY(thread && buffer.cell)) {
        uint64_t state = hr_cell_state(buffer.cell);
        if (HR_LIKELY(hr_buffer_extra_count(buffer, state) < HR_MAX_REFERENCE_COUNT - 1 &&
                      hr_cell_swap(hr_pool_cache_of(thread), buffer.cell, state, state + 1))) {
            return HR_OK;
        }
    }
    return hr_buffer_retain_by(thread, hr_buffer_spill(buffer), 1, site);
}

/* The slow path retires a cell before its generation can wrap round. */
#define HR_LAST_GENERATION (UINT32_MAX - 1)

HR_INLINE bool hr_buffer_release_fast(hr_thread *thread, hr_buffer buffer, bool *freed) {
    hr_pool_cache *cache = hr_pool_cache_of(thread);
    uint64_t state = hr_cell_state(buffer.cell);
    uint64_t extra = hr_buffer_extra_count(buffer, state);
    if (freed) {
        *freed = extra == 0;
    }
    if (extra != 0) {
        return extra < HR_MAX_REFERENCE_COUNT && hr_cell_swap(cache, buffer.cell, state, state - 1);
    }
    if (HR_UNLIKELY(buffer.generation == HR_LAST_GENERATION ||
                    !hr_cell_swap(cache, buffer.cell, state, state + ((uint64_t)1 << 32)))) {
        return false;
    }
    hr_pool_bin *bin = &cache->bins[buffer.bin];
    if (HR_LIKELY(bin->top != bin->end)) {
        *bin->top++ = buffer.cell;
    } else {
        hr_pool_recycle(thread, buffer.cell);
    }
    return true;
}

HR_INLINE hr_status hr_buffer_release(hr_thread *thread, hr_buffer buffer, bool *freed,
                                      hr_site site) {
    if (HR_LIKELY(thread && buffer.cell && hr_buffer_release_fast(thread, buffer, freed))) {
        return HR_OK;
    }
    return hr_buffer_release_by(thread, hr_buffer_spill(buffer), 1, freed, site);
}

HR_INLINE bool hr_buffer_is_plain(hr_buffer buffer) {
    return buffer.cell &&
           hr_buffer_extra_count(buffer, hr_cell_state(buffer.cell)) < HR_MAX_REFERENCE_COUNT;
}

HR_INLINE hr_status hr_buffer_address(hr_buffer buffer, char **out, hr_site site) {
    if (HR_LIKELY(hr_buffer_is_plain(buffer))) {
        *out = buffer.cell->memory + buffer.offset;
        return HR_OK;
    }
    return hr_buffer_address_slow(hr_buffer_spill(buffer), out, site);
}

HR_INLINE hr_status hr_buffer_get_byte(hr_buffer buffer, size_t index, uint8_t *out, hr_site site) {
    if (HR_LIKELY(index < buffer.length && hr_buffer_is_plain(buffer))) {
        *out = (uint8_t)buffer.cell->memory[buffer.offset + index];
        return HR_OK;
    }
    return hr_buffer_get_bytes(hr_buffer_spill(buffer), index, out, 1, site);
}

HR_INLINE hr_status hr_buffer_set_byte(hr_buffer buffer, size_t index, uint8_t value,
                                       hr_site site) {
    if (HR_LIKELY(index < buffer.length && hr_buffer_is_plain(buffer))) {
        buffer.cell->memory[buffer.offset + index] = (char)value;
        return HR_OK;
    }
    uint8_t spilled = value;
    return hr_buffer_set_bytes(hr_buffer_spill(buffer), index, &spilled, 1, site);
}

#define HR_SITE_TEXT(line) __FILE__ ":" #line
#define HR_SITE_AT(line) HR_SITE_TEXT(line)
#define HR_HERE HR_SITE_AT(__LINE__)

/* A function that passes on its own caller's site writes the name in parentheses. */
#define hr_pool_allocate(...) hr_pool_allocate(__VA_ARGS__, HR_HERE)
#define hr_unpooled_allocate(...) hr_unpooled_allocate(__VA_ARGS__, HR_HERE)
#define hr_buffer_retain(...) hr_buffer_retain(__VA_ARGS__, HR_HERE)
#define hr_buffer_release(...) hr_buffer_release(__VA_ARGS__, HR_HERE)
#define hr_buffer_retain_by(...) hr_buffer_retain_by(__VA_ARGS__, HR_HERE)
#define hr_buffer_release_by(...) hr_buffer_release_by(__VA_ARGS__, HR_HERE)
#define hr_buffer_get_byte(...) hr_buffer_get_byte(__VA_ARGS__, HR_HERE)
#define hr_buffer_set_byte(...) hr_buffer_set_byte(__VA_ARGS__, HR_HERE)
#define hr_buffer_get_bytes(...) hr_buffer_get_bytes(__VA_ARGS__, HR_HERE)
#define hr_buffer_set_bytes(...) hr_buffer_set_bytes(__VA_ARGS__, HR_HERE)
#define hr_buffer_address(...) hr_buffer_address(__VA_ARGS__, HR_HERE)
#define hr_buffer_slice(...) hr_buffer_slice(__VA_ARGS__, HR_HERE)
#define hr_buffer_duplicate(...) hr_buffer_duplicate(__VA_ARGS__, HR_HERE)
#define hr_buffer_retained_slice(...) hr_buffer_retained_slice(__VA_ARGS__, HR_HERE)
#define hr_buffer_retained_duplicate(...) hr_buffer_retained_duplicate(__VA_ARGS__, HR_HERE)
#define hr_buffer_copy(...) hr_buffer_copy(__VA_ARGS__, HR_HERE)
#define hr_buffer_composite(...) hr_buffer_composite(__VA_ARGS__, HR_HERE)
#define hr_buffer_touch(...) hr_buffer_touch(__VA_ARGS__, HR_HERE)

#endif
