/* How every collector sees an object: its size, its mark word and its reference slots. */
#ifndef HR_HEAP_SLOTS_H
#define HR_HEAP_SLOTS_H

#include "base/stack.h"
#include "heaprig/object.h"

#define HR_MARK_TAG_MASK UINT64_C(3)
#define HR_MARK_FORWARDED UINT64_C(3)
#define HR_MARK_COLOUR_MASK (UINT64_C(3) << HR_MARK_COLOUR_SHIFT)
#define HR_MARK_QUEUED (UINT64_C(1) << HR_MARK_QUEUED_SHIFT)

HR_INLINE uint64_t *hr_mark_of(char *object) {
    return (uint64_t *)(void *)object;
}

HR_INLINE const hr_type *hr_type_in(uint64_t mark) {
    return &hr_types[mark >> HR_MARK_TYPE_SHIFT];
}

HR_INLINE size_t hr_size_of(char *object, const hr_type *type) {
    return HR_LIKELY(type->size != 0) ? type->size
                                      : hr_layout_array_size(type->array, hr_active.alignment,
                                                             hr_array_length((hr_ref){object}));
}

HR_INLINE bool hr_has_slots(const hr_type *type) {
    return type->ref_count != 0 || type->element == HR_REF;
}

/* Relaxed: two workers may update one slot, with the same value, if it was logged twice. */
HR_INLINE char *hr_slot_load(const char *slot, bool wide) {
    const void *word = slot;
    return wide ? __atomic_load_n((char *const *)word, __ATOMIC_RELAXED)
                : hr_ref_expand(__atomic_load_n((const uint32_t *)word, __ATOMIC_RELAXED)).address;
}

HR_INLINE void hr_slot_store(void *slot, char *target, bool wide) {
    if (wide) {
        __atomic_store_n((char **)slot, target, __ATOMIC_RELAXED);
    } else {
        __atomic_store_n((uint32_t *)slot, hr_ref_compress((hr_ref){target}), __ATOMIC_RELAXED);
    }
}

/* A work item names an object and one piece of it. Only arrays of references have more than one
 * piece, so that a wide array neither floods a stack nor overruns a pause. */
enum { HR_PIECE_SLOTS = 512, HR_PIECE_SHIFT = 42 };
#define HR_NEXT_PIECE ((uintptr_t)1 << HR_PIECE_SHIFT)

HR_INLINE char *hr_item_object(uintptr_t item) {
    return (char *)(item & (HR_NEXT_PIECE - 1));
}

/* Slot `i` is at base + offsets[i]. */
typedef struct {
    char *base;
    const uint32_t *offsets;
    uint32_t count;
    bool more; /* whether item + HR_NEXT_PIECE exists */
} hr_slots;

extern uint32_t hr_element_offsets[HR_PIECE_SLOTS];
void hr_slots_start(void);

HR_INLINE hr_slots hr_slots_of(uintptr_t item, const hr_type *type) {
    if (HR_LIKELY(type->element != HR_REF)) {
        return (hr_slots){(char *)item, type->ref_offsets, type->ref_count, false};
    }
    char *array = hr_item_object(item);
    size_t first = (item >> HR_PIECE_SHIFT) * HR_PIECE_SLOTS;
    size_t left = hr_array_length((hr_ref){array}) - first;
    return (hr_slots){array + type->array.base_offset + first * type->array.index_scale,
                      hr_element_offsets, (uint32_t)HR_MIN(left, (size_t)HR_PIECE_SLOTS),
                      left > HR_PIECE_SLOTS};
}

#endif
