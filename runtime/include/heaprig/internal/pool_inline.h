/* The fast paths of pool.h, and the slow paths that they call. Nothing here is for direct use. */
#ifndef HEAPRIG_INTERNAL_POOL_INLINE_H
#define HEAPRIG_INTERNAL_POOL_INLINE_H

#include "heaprig/pool.h"

#include <string.h>

/* Those that return a pointer return NULL on failure, with its cause in `*failure`. */
hr_buffer_cell *hr_pool_allocate_slow(hr_thread *thread, size_t length, bool pooled,
                                      hr_status *failure, hr_site site);
void hr_pool_recycle(hr_thread *thread, hr_buffer_cell *head);
hr_status hr_buffer_retain_slow(hr_thread *thread, hr_buffer_id id, int64_t amount, hr_site site);
hr_status hr_buffer_release_slow(hr_thread *thread, hr_buffer_id id, int64_t amount, bool *freed,
                                 hr_site site);
/* Records the use for the leak detector, and checks that the buffer is live. */
hr_status hr_buffer_use(hr_buffer_id id, const char *action, hr_site site);
void hr_buffer_record_use(hr_buffer_id id, const char *action, hr_site site);
hr_status hr_buffer_refuse_range(hr_buffer_id id, size_t offset, size_t length, size_t size);
/* An offset here counts from the start of the cell's memory. */
hr_status hr_buffer_get_slow(hr_buffer_id id, size_t offset, void *target, size_t length,
                             hr_site site);
hr_status hr_buffer_set_slow(hr_buffer_id id, size_t offset, const void *source, size_t length,
                             hr_site site);
char *hr_buffer_address_slow(hr_buffer_id id, size_t offset, size_t length, hr_status *failure,
                             hr_site site);
/* Retains the buffer, and returns the cell that counts its retained view. */
hr_buffer_cell *hr_buffer_derive(hr_thread *thread, hr_buffer_id id, bool is_view,
                                 hr_status *failure, hr_site site);
/* Returns where in the box the buffer goes. */
hr_buffer *hr_buffer_make_box(hr_thread *thread, hr_buffer_id id, hr_ref *out, hr_status *failure);
const hr_buffer *hr_buffer_open_box(hr_ref box);

HR_INLINE hr_buffer_id hr_buffer_id_of(hr_buffer buffer) {
    return (hr_buffer_id){buffer.cell, buffer.generation};
}

/* Shows the compiler that a failure is not HR_OK, and so that the caller's result stays unused. */
HR_INLINE hr_status hr_buffer_failure(hr_status failure) {
    return failure == HR_OK ? HR_BAD_STATE : failure;
}

HR_INLINE hr_buffer hr_buffer_make(hr_buffer_cell *cell, uint32_t generation, size_t length,
                                   uint32_t bin) {
    if (!cell) {
        __builtin_unreachable();
    }
    return (hr_buffer){
        .cell = cell, .generation = generation, .length = (uint32_t)length, .bin = (uint16_t)bin};
}

HR_INLINE hr_buffer hr_pool_cell_buffer(hr_buffer_cell *cell, size_t length, uint32_t bin) {
    return hr_buffer_make(cell, hr_generation_in(hr_pool_cell_state(cell)), length, bin);
}

HR_INLINE hr_status hr_buffer_allocate_slowly(hr_thread *thread, size_t length, uint32_t bin,
                                              bool pooled, hr_buffer *out, hr_site site) {
    hr_status failure;
    hr_buffer_cell *cell = hr_pool_allocate_slow(thread, length, pooled, &failure, site);
    if (!cell) {
        return hr_buffer_failure(failure);
    }
    *out = hr_pool_cell_buffer(cell, length, bin);
    return HR_OK;
}

HR_INLINE hr_status hr_pool_allocate(hr_thread *thread, size_t length, hr_buffer *out,
                                     hr_site site) {
    hr_pool_cache *cache = hr_pool_cache_of(thread);
    uint32_t index = hr_pool_bin_index(length);
    hr_pool_bin *bin = &cache->bins[index];
    if (HR_LIKELY(--cache->countdown != 0) && HR_LIKELY(bin->top != bin->bottom)) {
        hr_buffer_cell *cell = *--bin->top; /* whose state is its generation alone */
        *out = hr_buffer_make(cell, (uint32_t)hr_pool_cell_state(cell), length, index);
        return HR_OK;
    }
    return hr_buffer_allocate_slowly(thread, length, index, true, out, site);
}

HR_INLINE hr_status hr_unpooled_allocate(hr_thread *thread, size_t length, hr_buffer *out,
                                         hr_site site) {
    hr_pool_cache_of(thread)->countdown--;
    return hr_buffer_allocate_slowly(thread, length, HR_BIN_UNPOOLED, false, out, site);
}

HR_INLINE uint32_t hr_buffer_count_in(hr_buffer_id id, uint64_t state) {
    return id.cell && hr_generation_in(state) == id.generation
               ? (uint32_t)(state / HR_COUNT_STEP) + 1
               : 0;
}

HR_INLINE uint32_t hr_buffer_count(hr_buffer buffer) {
    return buffer.cell
               ? hr_buffer_count_in(hr_buffer_id_of(buffer), hr_pool_cell_state(buffer.cell))
               : 0;
}

HR_INLINE hr_status hr_buffer_retain_by(hr_thread *thread, hr_buffer buffer, int64_t amount,
                                        hr_site site) {
    return hr_buffer_retain_slow(thread, hr_buffer_id_of(buffer), amount, site);
}

HR_INLINE hr_status hr_buffer_release_by(hr_thread *thread, hr_buffer buffer, int64_t amount,
                                         bool *freed, hr_site site) {
    return hr_buffer_release_slow(thread, hr_buffer_id_of(buffer), amount, freed, site);
}

HR_INLINE hr_status hr_buffer_retain(hr_thread *thread, hr_buffer buffer, hr_site site) {
    if (HR_LIKELY(thread) && HR_LIKELY(buffer.cell)) {
        uint64_t state = hr_pool_cell_state(buffer.cell);
        if (HR_LIKELY((uint32_t)state == buffer.generation) &&
            HR_LIKELY(state < (HR_MAX_REFERENCE_COUNT - 1) * HR_COUNT_STEP) &&
            HR_LIKELY(hr_pool_cell_swap(hr_pool_cache_of(thread), buffer.cell, state,
                                        state + HR_COUNT_STEP) != HR_SWAP_FAILED)) {
            return HR_OK;
        }
    }
    return hr_buffer_retain_by(thread, buffer, 1, site);
}

HR_INLINE bool hr_buffer_release_fast(hr_thread *thread, hr_buffer buffer, bool *freed) {
    hr_pool_cache *cache = hr_pool_cache_of(thread);
    uint64_t state = hr_pool_cell_state(buffer.cell);
    bool last = state == buffer.generation;
    if (freed) {
        *freed = last;
    }
    /* Both cases are common. Left to guess, gcc moves one far out of line. */
    if (__builtin_expect_with_probability(!last, true, 0.5)) {
        return HR_LIKELY((uint32_t)state == buffer.generation) &&
               hr_pool_cell_swap(cache, buffer.cell, state, state - HR_COUNT_STEP) !=
                   HR_SWAP_FAILED;
    }
    if (HR_UNLIKELY(buffer.generation == HR_LAST_GENERATION)) {
        return false;
    }
    hr_swap_result swapped =
        hr_pool_cell_swap(cache, buffer.cell, state, state + HR_GENERATION_STEP);
    if (HR_UNLIKELY(swapped != HR_SWAPPED_AS_OWNER)) {
        if (swapped == HR_SWAP_FAILED) {
            return false;
        }
        hr_pool_cell_stamp(cache, buffer.cell);
    }
    hr_pool_bin *bin = cache->bins + buffer.bin; /* with [], gcc works out the address twice */
    hr_buffer_cell **top = bin->top;
    if (HR_LIKELY(top != bin->end)) {
        *top = buffer.cell;
        bin->top = top + 1;
    } else {
        hr_pool_recycle(thread, buffer.cell);
    }
    return true;
}

HR_INLINE hr_status hr_buffer_release(hr_thread *thread, hr_buffer buffer, bool *freed,
                                      hr_site site) {
    if (HR_LIKELY(thread) && HR_LIKELY(buffer.cell) &&
        HR_LIKELY(hr_buffer_release_fast(thread, buffer, freed))) {
        return HR_OK;
    }
    return hr_buffer_release_by(thread, buffer, 1, freed, site);
}

/* Live, with its own memory, and not recorded. */
HR_INLINE bool hr_buffer_is_plain(hr_buffer buffer) {
    return HR_LIKELY(buffer.cell) &&
           HR_LIKELY((uint32_t)hr_pool_cell_state(buffer.cell) == buffer.generation);
}

HR_INLINE hr_status hr_buffer_check_range(hr_buffer buffer, size_t index, size_t length) {
    if (HR_LIKELY(length <= buffer.length && index <= buffer.length - length)) {
        return HR_OK;
    }
    return hr_buffer_failure(
        hr_buffer_refuse_range(hr_buffer_id_of(buffer), index, length, buffer.length));
}

HR_INLINE hr_status hr_buffer_address(hr_buffer buffer, char **out, hr_site site) {
    if (hr_buffer_is_plain(buffer)) {
        *out = buffer.cell->memory + buffer.offset;
        return HR_OK;
    }
    hr_status failure;
    *out = hr_buffer_address_slow(hr_buffer_id_of(buffer), buffer.offset, buffer.length, &failure,
                                  site);
    return *out ? HR_OK : hr_buffer_failure(failure);
}

HR_INLINE hr_status hr_buffer_get_bytes(hr_buffer buffer, size_t index, void *target, size_t length,
                                        hr_site site) {
    HR_TRY(hr_buffer_check_range(buffer, index, length));
    if (hr_buffer_is_plain(buffer)) {
        memmove(target, buffer.cell->memory + buffer.offset + index, length);
        return HR_OK;
    }
    return hr_buffer_get_slow(hr_buffer_id_of(buffer), buffer.offset + index, target, length, site);
}

HR_INLINE hr_status hr_buffer_set_bytes(hr_buffer buffer, size_t index, const void *source,
                                        size_t length, hr_site site) {
    HR_TRY(hr_buffer_check_range(buffer, index, length));
    if (hr_buffer_is_plain(buffer)) {
        memmove(buffer.cell->memory + buffer.offset + index, source, length);
        return HR_OK;
    }
    return hr_buffer_set_slow(hr_buffer_id_of(buffer), buffer.offset + index, source, length, site);
}

HR_INLINE hr_status hr_buffer_get_byte(hr_buffer buffer, size_t index, uint8_t *out, hr_site site) {
    return hr_buffer_get_bytes(buffer, index, out, 1, site);
}

/* Only the slow path stores the value in a variable. */
HR_INLINE hr_status hr_buffer_set_byte(hr_buffer buffer, size_t index, uint8_t value,
                                       hr_site site) {
    if (HR_LIKELY(index < buffer.length) && hr_buffer_is_plain(buffer)) {
        buffer.cell->memory[buffer.offset + index] = (char)value;
        return HR_OK;
    }
    uint8_t stored = value;
    HR_TRY(hr_buffer_check_range(buffer, index, 1));
    return hr_buffer_set_slow(hr_buffer_id_of(buffer), buffer.offset + index, &stored, 1, site);
}

HR_INLINE hr_status hr_buffer_slice(hr_buffer buffer, size_t offset, size_t length, hr_buffer *out,
                                    hr_site site) {
    HR_TRY(hr_buffer_check_range(buffer, offset, length));
    if (!hr_buffer_is_plain(buffer)) {
        HR_TRY(hr_buffer_use(hr_buffer_id_of(buffer), "slice", site));
    }
    *out = (hr_buffer){buffer.cell,      buffer.generation, buffer.offset + (uint32_t)offset,
                       (uint32_t)length, buffer.bin,        true};
    return HR_OK;
}

HR_INLINE hr_status hr_buffer_duplicate(hr_buffer buffer, hr_buffer *out, hr_site site) {
    return hr_buffer_slice(buffer, 0, buffer.length, out, site);
}

HR_INLINE hr_status hr_buffer_retained_slice(hr_thread *thread, hr_buffer buffer, size_t offset,
                                             size_t length, hr_buffer *out, hr_site site) {
    HR_TRY(hr_buffer_check_range(buffer, offset, length));
    hr_status failure;
    hr_buffer_cell *cell =
        hr_buffer_derive(thread, hr_buffer_id_of(buffer), buffer.is_view, &failure, site);
    if (!cell) {
        return hr_buffer_failure(failure);
    }
    *out = hr_pool_cell_buffer(cell, length, cell == buffer.cell ? buffer.bin : HR_BIN_BARE);
    out->offset = buffer.offset + (uint32_t)offset;
    out->is_view = true;
    return HR_OK;
}

HR_INLINE hr_status hr_buffer_retained_duplicate(hr_thread *thread, hr_buffer buffer,
                                                 hr_buffer *out, hr_site site) {
    return hr_buffer_retained_slice(thread, buffer, 0, buffer.length, out, site);
}

HR_INLINE hr_status hr_buffer_box(hr_thread *thread, hr_buffer buffer, hr_ref *out) {
    hr_status failure;
    hr_buffer *content = hr_buffer_make_box(thread, hr_buffer_id_of(buffer), out, &failure);
    if (!content) {
        return hr_buffer_failure(failure);
    }
    *content = buffer;
    return HR_OK;
}

HR_INLINE hr_buffer hr_buffer_unbox(hr_ref box) {
    return *hr_buffer_open_box(box);
}

HR_INLINE void hr_buffer_touch(hr_buffer buffer, const char *hint, hr_site site) {
    if (HR_UNLIKELY(buffer.cell && hr_pool_cell_state(buffer.cell) & HR_CELL_RECORDED)) {
        hr_buffer_record_use(hr_buffer_id_of(buffer), hint, site);
    }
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
