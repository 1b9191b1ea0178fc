/* An object's new address is the count of live bits before it, so no forwarding word is needed,
 * and one pass both updates and moves. */
#include "gc/compact.h"

#include "gc/trace.h"
#include "heap/heap.h"
#include "heap/roots.h"
#include "heap/watch.h"

static hr_live_map live;
static size_t *bits_before; /* for each word of the map */

/* Inline, because the portable builtin is a library call on x86-64. */
HR_INLINE size_t count_bits(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555U;
    word = (word & 0x3333333333333333U) + (word >> 2 & 0x3333333333333333U);
    return ((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fU) * HR_EACH_BYTE >> 56;
}

HR_INLINE char *destination(const char *object) {
    size_t bit = (size_t)(object - live.start) / HR_BIT_BYTES;
    uint64_t earlier = live.words[bit / 64] & ((UINT64_C(1) << (bit % 64)) - 1);
    return live.start + (bits_before[bit / 64] + count_bits(earlier)) * HR_BIT_BYTES;
}

static char *survivor(char *object) {
    return hr_live_map_has(&live, object) ? destination(object) : NULL;
}

static void update_roots(hr_ref *roots, size_t count, void *unused) {
    (void)unused;
    for (size_t i = 0; i < count; i++) {
        if (!hr_is_null(roots[i])) {
            roots[i].address = destination(roots[i].address);
        }
    }
}

static void update_slots(char *object, const hr_type *type) {
    bool wide = hr_active.wide_refs;
    hr_slots slots = {.more = true};
    for (uintptr_t item = (uintptr_t)object; slots.more; item += HR_NEXT_PIECE) {
        slots = hr_slots_of(item, type);
        for (uint32_t i = 0; i < slots.count; i++) {
            char *slot = slots.base + slots.offsets[i];
            char *target = hr_slot_load(slot, wide);
            if (target) {
                hr_slot_store(slot, destination(target), wide);
            }
        }
    }
}

static char *next_live(const char *from) {
    size_t bit = (size_t)(from - live.start) / HR_BIT_BYTES;
    size_t index = bit / 64;
    uint64_t word = live.words[index] & UINT64_MAX << (bit % 64);
    while (word == 0) {
        word = live.words[++index];
    }
    return live.start + (index * 64 + (size_t)__builtin_ctzll(word)) * HR_BIT_BYTES;
}

static void slide(void) {
    char *from = live.start;
    for (char *to = live.start; to != live.start + live.live_bytes;) {
        from = next_live(from);
        const hr_type *type = hr_type_in(*hr_mark_of(from));
        size_t size = hr_size_of(from, type);
        *hr_mark_of(from) &= ~(HR_MARK_COLOUR_MASK | HR_MARK_QUEUED);
        update_slots(from, type);
        if (to != from) {
            memmove(to, from, size);
        }
        from += size;
        to += size;
    }
}

size_t hr_compact(size_t extent) {
    live = hr_trace(&(hr_tracer){0});
    size_t words = extent / HR_BITMAP_WORD_BYTES + 1;
    bits_before = hr_table_map_or_abort(words * sizeof *bits_before);
    for (size_t i = 1; i < words; i++) {
        bits_before[i] = bits_before[i - 1] + count_bits(live.words[i - 1]);
    }
    hr_watches_sweep_all(survivor);
    hr_visit_roots(update_roots, NULL);
    slide();
    hr_table_unmap(bits_before, words * sizeof *bits_before);
    hr_live_map_free(&live);

    if (hr_heap.options.stress != 0) {
        hr_memory_poison((hr_region){live.start + live.live_bytes, extent - live.live_bytes});
    }
    hr_heap_found_live(live.live_bytes);
    hr_heap.compactions++;
    return live.live_bytes;
}
