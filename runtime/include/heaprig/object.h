/* Allocating objects and arrays, and reading and writing the references in them. For primitive
 * fields see unsafe.h. An object argument must not be null. */
#ifndef HEAPRIG_OBJECT_H
#define HEAPRIG_OBJECT_H

#include "heaprig/type.h"

#include <string.h>

/* Slow paths of the inline functions below. */
char *hr_allocate_slow(hr_thread *thread, hr_word_pair header, size_t size);
char *hr_allocate_array_slow(hr_thread *thread, hr_kind element, size_t length);
void hr_barrier_slow(hr_thread *thread, void *slot, hr_ref value);

enum { HR_INLINE_ARRAY_BYTES = 8192 };

HR_INLINE void hr_write_pair(char *memory, hr_word_pair pair) {
    *(hr_word_pair *)(void *)memory = pair;
}

/* Overlapping stores, in rising order, cover any small size. Only an object of 8 bytes is overrun,
 * and a buffer leaves room for that in the layout that has them. */
HR_INLINE void hr_format(char *memory, hr_word_pair header, size_t size) {
    const hr_word_pair zero = {0, 0};
    const size_t pair = sizeof zero;
    hr_write_pair(memory, header);
    if (size <= pair) {
        return;
    }
    if (HR_LIKELY(size == 2 * pair)) {
        hr_write_pair(memory + pair, zero);
    } else if (size < 2 * pair) {
        memset(memory + pair, 0, pair / 2);
    } else if (size <= 3 * pair) {
        hr_write_pair(memory + pair, zero);
        hr_write_pair(memory + size - pair, zero);
    } else if (size <= 5 * pair) {
        memset(memory + pair, 0, 2 * pair);
        memset(memory + size - 2 * pair, 0, 2 * pair);
    } else {
        memset(memory + pair, 0, size - pair);
    }
}

/* As hr_allocate, and keeps the `count` references in `kept` good, such as those that the new
 * object is about to hold. They cost a handle only if the allocation takes its slow path. */
HR_MUST_CHECK HR_INLINE hr_status hr_allocate_keeping(hr_thread *thread, const hr_type *type,
                                                      hr_ref *kept, size_t count, hr_ref *out) {
    size_t size = type->size;
    char *memory = thread->cursor;
    if (HR_LIKELY((uintptr_t)memory + size <= (uintptr_t)thread->limit)) {
        hr_format(memory, type->header, size);
        thread->cursor = memory + size; /* last, so that the next allocation need not reload it */
    } else {
        for (size_t i = 0; i < count; i++) {
            hr_push(thread, kept[i]);
        }
        memory = hr_allocate_slow(thread, type->header, size);
        for (size_t i = count; i-- > 0;) {
            kept[i] = *--thread->handles_top;
        }
        if (!memory) {
            return HR_OUT_OF_MEMORY;
        }
    }
    out->address = memory;
    return HR_OK;
}

/* Returns a zeroed object. May collect. Fails with HR_OUT_OF_MEMORY when it does not fit beside
 * the live objects; the heap stays usable. */
HR_MUST_CHECK HR_INLINE hr_status hr_allocate(hr_thread *thread, const hr_type *type, hr_ref *out) {
    return hr_allocate_keeping(thread, type, NULL, 0, out);
}

/* Returns a zeroed array. May collect, and polls while it zeroes a large one. Fails as hr_allocate
 * does, also for a length above HR_LAYOUT_MAX_ARRAY_LENGTH. */
HR_MUST_CHECK HR_INLINE hr_status hr_allocate_array(hr_thread *thread, hr_kind element,
                                                    size_t length, hr_ref *out) {
    const hr_type *type = hr_array_type(element);
    uint32_t count = (uint32_t)length;
    size_t size = hr_layout_array_size(type->array, hr_active.alignment, count);
    char *memory = thread->cursor;
    if (HR_LIKELY(length <= HR_INLINE_ARRAY_BYTES &&
                  (uintptr_t)memory + size <= (uintptr_t)thread->limit)) {
        hr_format(memory, type->header, size);
        memcpy(memory + hr_active.array_length_offset, &count, sizeof count);
        thread->cursor = memory + size;
    } else if (!(memory = hr_allocate_array_slow(thread, element, length))) {
        return HR_OUT_OF_MEMORY;
    }
    out->address = memory;
    return HR_OK;
}

HR_INLINE uint32_t hr_array_length(hr_ref array) {
    uint32_t length;
    memcpy(&length, array.address + hr_active.array_length_offset, sizeof length);
    return length;
}

/* The bytes that an object or array takes on the heap. */
size_t hr_object_size(hr_ref object);

/* How many collections have copied the object, up to HR_MAX_AGE. */
unsigned hr_object_age(hr_ref object);

/* A positive 31-bit number that stays the same when the object moves. Does not collect. */
int32_t hr_identity_hash(hr_thread *thread, hr_ref object);

/* The heap lies below 32 GiB when references are compressed, so they need no base. */
enum { HR_NARROW_SHIFT = 3 };

HR_INLINE uint32_t hr_ref_compress(hr_ref ref) {
    return (uint32_t)((uintptr_t)ref.address >> HR_NARROW_SHIFT);
}

HR_INLINE hr_ref hr_ref_expand(uint32_t narrow) {
    return (hr_ref){(char *)((uintptr_t)narrow << HR_NARROW_SHIFT)};
}

HR_INLINE size_t hr_ref_bytes(void) {
    return HR_WIDE_REFS ? 8 : 4;
}

/* Reads a reference field. It pairs with hr_store_ref: whoever sees a reference sees the object
 * as it was when that reference was stored. */
HR_INLINE hr_ref hr_load_ref(hr_ref object, size_t offset) {
    void *slot = object.address + offset;
    return HR_WIDE_REFS ? (hr_ref){__atomic_load_n((char **)slot, __ATOMIC_ACQUIRE)}
                        : hr_ref_expand(__atomic_load_n((uint32_t *)slot, __ATOMIC_ACQUIRE));
}

HR_INLINE bool hr_slot_is_young(const void *slot) {
    return HR_WIDE_REFS
               ? __atomic_load_n((const uintptr_t *)slot, __ATOMIC_RELAXED) >= hr_active.young_start
               : __atomic_load_n((const uint32_t *)slot, __ATOMIC_RELAXED) >=
                     hr_active.young_start_narrow;
}

HR_INLINE void hr_slot_publish(void *slot, hr_ref value) {
    if (HR_WIDE_REFS) {
        __atomic_store_n((char **)slot, value.address, __ATOMIC_RELEASE);
    } else {
        __atomic_store_n((uint32_t *)slot, hr_ref_compress(value), __ATOMIC_RELEASE);
    }
}

HR_INLINE uintptr_t hr_log_floor(void) {
    return __atomic_load_n(&hr_active.log_floor, __ATOMIC_RELAXED);
}

/* Goes with every write of `value` over `previous` in the heap, with no safepoint in between.
 * A slot that held a young reference is in the log already. Does not collect. */
HR_INLINE void hr_write_barrier(hr_thread *thread, void *slot, hr_ref previous, hr_ref value) {
    if (HR_BARRIER && HR_UNLIKELY((uintptr_t)previous.address < hr_active.young_start &&
                                  (uintptr_t)slot < hr_active.young_start &&
                                  (uintptr_t)value.address >= hr_log_floor())) {
        hr_barrier_slow(thread, slot, value);
    }
}

/* Writes a reference field. Does not collect. */
HR_INLINE void hr_store_ref(hr_thread *thread, hr_ref object, size_t offset, hr_ref value) {
    void *slot = object.address + offset;
    if (HR_BARRIER && HR_UNLIKELY((uintptr_t)object.address < hr_active.young_start) &&
        (uintptr_t)value.address >= hr_log_floor() && !hr_slot_is_young(slot)) {
        hr_barrier_slow(thread, slot, value);
    }
    hr_slot_publish(slot, value);
}

/* As hr_store_ref, for a constructor: the object is not an array, and has been neither stored nor
 * through a safepoint since it was allocated. The compiler can merge this with the allocation. */
HR_INLINE void hr_initialize_ref(hr_thread *thread, hr_ref object, size_t offset, hr_ref value) {
    void *slot = object.address + offset;
    if (HR_WIDE_REFS) {
        *(uintptr_t *)slot = (uintptr_t)value.address;
    } else {
        *(uint32_t *)slot = hr_ref_compress(value);
    }
    if (HR_BARRIER && HR_UNLIKELY((uintptr_t)object.address < hr_active.young_start) &&
        (uintptr_t)value.address >= hr_active.new_log_floor) {
        hr_barrier_slow(thread, slot, value);
    }
}

HR_INLINE size_t hr_ref_element_offset(size_t index) {
    return hr_active.ref_array_base + index * hr_ref_bytes();
}

HR_MUST_CHECK HR_INLINE hr_status hr_check_index(size_t index, size_t length) {
    return HR_LIKELY(index < length)
               ? HR_OK
               : HR_FAIL(HR_OUT_OF_BOUNDS, "Index %zd out of bounds for length %zu",
                         (ptrdiff_t)index, length);
}

/* Checked access to an array of references. Neither collects. */
HR_MUST_CHECK HR_INLINE hr_status hr_array_load(hr_ref array, size_t index, hr_ref *out) {
    HR_TRY(hr_check_index(index, hr_array_length(array)));
    *out = hr_load_ref(array, hr_ref_element_offset(index));
    return HR_OK;
}

HR_MUST_CHECK HR_INLINE hr_status hr_array_store(hr_thread *thread, hr_ref array, size_t index,
                                                 hr_ref value) {
    HR_TRY(hr_check_index(index, hr_array_length(array)));
    hr_store_ref(thread, array, hr_ref_element_offset(index), value);
    return HR_OK;
}

/* An array of references, opened for a loop that works on it. What never changes is read once,
 * as a JIT compiler would hoist it. Good across safepoints while the handle holds the array. */
typedef struct {
    hr_handle array;
    size_t base_offset;
    size_t length;
} hr_elements;

HR_INLINE hr_elements hr_elements_open(hr_handle array) {
    return (hr_elements){array, hr_active.ref_array_base, hr_array_length(hr_get(array))};
}

HR_MUST_CHECK HR_INLINE hr_status hr_elements_load(hr_elements elements, size_t index,
                                                   hr_ref *out) {
    HR_TRY(hr_check_index(index, elements.length));
    *out = hr_load_ref(hr_get(elements.array), elements.base_offset + index * hr_ref_bytes());
    return HR_OK;
}

/* As hr_array_store, and fastest where the array is old and the values are young. */
HR_MUST_CHECK HR_INLINE hr_status hr_elements_store(hr_thread *thread, hr_elements elements,
                                                    size_t index, hr_ref value) {
    HR_TRY(hr_check_index(index, elements.length));
    char *slot = hr_get(elements.array).address + elements.base_offset + index * hr_ref_bytes();
    if (HR_BARRIER && HR_UNLIKELY(!hr_slot_is_young(slot))) {
        hr_write_barrier(thread, slot, HR_NULL, value);
    }
    hr_slot_publish(slot, value);
    return HR_OK;
}

/* System.arraycopy: the arrays have the same element kind, and the ranges may overlap.
 * Polls between chunks, so it may collect. */
HR_MUST_CHECK hr_status hr_array_copy(hr_thread *thread, hr_handle source, size_t source_index,
                                      hr_handle target, size_t target_index, size_t count);

#endif
