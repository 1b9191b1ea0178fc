/* Unchecked access to fields, array elements and native memory, as sun.misc.Unsafe gives it.
 *
 * A place is a base and an offset. The base is an object, and the offset comes from
 * hr_field_offset() or hr_unsafe_element_offset(); or the base is HR_NULL, and the offset is an
 * address. Values are in the machine's byte order. No function here collects unless it says so. */
#ifndef HEAPRIG_UNSAFE_H
#define HEAPRIG_UNSAFE_H

#include "heaprig/object.h"

/* Each primitive's name in function names, its C type, and the type of its bytes in memory. */
#define HR_EACH_PRIMITIVE(apply)                                                                   \
    apply(boolean, bool, uint8_t) apply(byte, int8_t, int8_t) apply(char, uint16_t, uint16_t)      \
        apply(short, int16_t, int16_t) apply(int, int32_t, int32_t) apply(long, int64_t, int64_t)  \
            apply(float, float, float) apply(double, double, double)

HR_INLINE size_t hr_unsafe_array_base_offset(hr_kind element) {
    return hr_array_type(element)->array.base_offset;
}

HR_INLINE size_t hr_unsafe_array_index_scale(hr_kind element) {
    return hr_array_type(element)->array.index_scale;
}

HR_INLINE size_t hr_unsafe_element_offset(hr_kind element, size_t index) {
    return hr_unsafe_array_base_offset(element) + index * hr_unsafe_array_index_scale(element);
}

/* With a base, the address is good only until the next safepoint. */
HR_INLINE void *hr_unsafe_address(hr_ref base, size_t offset) {
    return (void *)((uintptr_t)base.address + offset);
}

/* For each NAME and TYPE of HR_EACH_PRIMITIVE, at any alignment:
 *
 *     TYPE hr_unsafe_get_NAME(hr_ref base, size_t offset);
 *     void hr_unsafe_put_NAME(hr_ref base, size_t offset, TYPE value);
 *     TYPE hr_unsafe_get_NAME_at(const void *address);
 *     void hr_unsafe_put_NAME_at(void *address, TYPE value);
 */
#define HR_UNSAFE_PLAIN(name, type, stored)                                                        \
    HR_INLINE type hr_unsafe_get_##name##_at(const void *address) {                                \
        stored bits;                                                                               \
        memcpy(&bits, address, sizeof bits);                                                       \
        return bits;                                                                               \
    }                                                                                              \
    HR_INLINE void hr_unsafe_put_##name##_at(void *address, type value) {                          \
        stored bits = value;                                                                       \
        memcpy(address, &bits, sizeof bits);                                                       \
    }                                                                                              \
    HR_INLINE type hr_unsafe_get_##name(hr_ref base, size_t offset) {                              \
        return hr_unsafe_get_##name##_at(hr_unsafe_address(base, offset));                         \
    }                                                                                              \
    HR_INLINE void hr_unsafe_put_##name(hr_ref base, size_t offset, type value) {                  \
        hr_unsafe_put_##name##_at(hr_unsafe_address(base, offset), value);                         \
    }
HR_EACH_PRIMITIVE(HR_UNSAFE_PLAIN)

/* Atomic access. The place must be aligned to its size, as every field and element is. All are
 * sequentially consistent but `ordered`, a release store. Floating-point values compare by bits.
 *
 *     TYPE hr_unsafe_get_NAME_volatile(hr_ref base, size_t offset);
 *     void hr_unsafe_put_NAME_volatile(hr_ref base, size_t offset, TYPE value);
 *     void hr_unsafe_put_NAME_ordered(hr_ref base, size_t offset, TYPE value);
 *     bool hr_unsafe_compare_and_swap_NAME(hr_ref base, size_t offset, TYPE expected, TYPE value);
 *     TYPE hr_unsafe_get_and_set_NAME(hr_ref base, size_t offset, TYPE value);
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define HR_UNSAFE_ATOMIC(name, type, stored)                                                       \
    HR_INLINE type hr_unsafe_get_##name##_volatile(hr_ref base, size_t offset) {                   \
        stored bits;                                                                               \
        __atomic_load((stored *)hr_unsafe_address(base, offset), &bits, __ATOMIC_SEQ_CST);         \
        return bits;                                                                               \
    }                                                                                              \
    HR_INLINE void hr_unsafe_put_##name##_volatile(hr_ref base, size_t offset, type value) {       \
        stored bits = value;                                                                       \
        __atomic_store((stored *)hr_unsafe_address(base, offset), &bits, __ATOMIC_SEQ_CST);        \
    }                                                                                              \
    HR_INLINE void hr_unsafe_put_##name##_ordered(hr_ref base, size_t offset, type value) {        \
        stored bits = value;                                                                       \
        __atomic_store((stored *)hr_unsafe_address(base, offset), &bits, __ATOMIC_RELEASE);        \
    }                                                                                              \
    HR_INLINE bool hr_unsafe_compare_and_swap_##name(hr_ref base, size_t offset, type expected,    \
                                                     type value) {                                 \
        stored old_bits = expected;                                                                \
        stored bits = value;                                                                       \
        return __atomic_compare_exchange((stored *)hr_unsafe_address(base, offset), &old_bits,     \
                                         &bits, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);        \
    }                                                                                              \
    HR_INLINE type hr_unsafe_get_and_set_##name(hr_ref base, size_t offset, type value) {          \
        stored old_bits;                                                                           \
        stored bits = value;                                                                       \
        __atomic_exchange((stored *)hr_unsafe_address(base, offset), &bits, &old_bits,             \
                          __ATOMIC_SEQ_CST);                                                       \
        return old_bits;                                                                           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
HR_EACH_PRIMITIVE(HR_UNSAFE_ATOMIC)

/* Each returns the earlier value. The sum wraps. */
HR_INLINE int32_t hr_unsafe_get_and_add_int(hr_ref base, size_t offset, int32_t delta) {
    return __atomic_fetch_add((int32_t *)hr_unsafe_address(base, offset), delta, __ATOMIC_SEQ_CST);
}

HR_INLINE int64_t hr_unsafe_get_and_add_long(hr_ref base, size_t offset, int64_t delta) {
    return __atomic_fetch_add((int64_t *)hr_unsafe_address(base, offset), delta, __ATOMIC_SEQ_CST);
}

/* References. The base must be an object, and the offset that of a reference in it. Every write
 * runs the write barrier. The plain put is a release store, so there is no `ordered` form. */
HR_INLINE hr_ref hr_unsafe_get_ref(hr_ref base, size_t offset) {
    return hr_load_ref(base, offset);
}

HR_INLINE void hr_unsafe_put_ref(hr_thread *thread, hr_ref base, size_t offset, hr_ref value) {
    hr_store_ref(thread, base, offset, value);
}

HR_INLINE hr_ref hr_unsafe_get_ref_volatile(hr_ref base, size_t offset) {
    void *slot = base.address + offset;
    return HR_WIDE_REFS ? (hr_ref){__atomic_load_n((char **)slot, __ATOMIC_SEQ_CST)}
                        : hr_ref_expand(__atomic_load_n((uint32_t *)slot, __ATOMIC_SEQ_CST));
}

HR_INLINE hr_ref hr_unsafe_get_and_set_ref(hr_thread *thread, hr_ref base, size_t offset,
                                           hr_ref value) {
    void *slot = base.address + offset;
    hr_ref previous =
        HR_WIDE_REFS ? (hr_ref){__atomic_exchange_n((char **)slot, value.address, __ATOMIC_SEQ_CST)}
                     : hr_ref_expand(__atomic_exchange_n((uint32_t *)slot, hr_ref_compress(value),
                                                         __ATOMIC_SEQ_CST));
    hr_write_barrier(thread, slot, previous, value);
    return previous;
}

HR_INLINE void hr_unsafe_put_ref_volatile(hr_thread *thread, hr_ref base, size_t offset,
                                          hr_ref value) {
    hr_unsafe_get_and_set_ref(thread, base, offset, value);
}

HR_INLINE bool hr_unsafe_compare_and_swap_ref(hr_thread *thread, hr_ref base, size_t offset,
                                              hr_ref expected, hr_ref value) {
    bool swapped =
        HR_WIDE_REFS
            ? hr_unsafe_compare_and_swap_long(base, offset, (intptr_t)expected.address,
                                              (intptr_t)value.address)
            : hr_unsafe_compare_and_swap_int(base, offset, (int32_t)hr_ref_compress(expected),
                                             (int32_t)hr_ref_compress(value));
    if (swapped) {
        hr_write_barrier(thread, base.address + offset, expected, value);
    }
    return swapped;
}

/* Native memory, which counts in the native-memory summary and against no limit. Any thread may
 * call these three, attached or not. A block is aligned to 16 bytes and not zeroed; a block of
 * 0 bytes is NULL. They fail with HR_OUT_OF_NATIVE_MEMORY, which leaves `*address` as it was. */
HR_MUST_CHECK hr_status hr_unsafe_allocate_memory(size_t bytes, void **address);
HR_MUST_CHECK hr_status hr_unsafe_reallocate_memory(size_t bytes, void **address);
void hr_unsafe_free_memory(void *address);

/* The base of a long operation whose offset is an address. */
#define HR_NO_BASE ((hr_handle){NULL})

/* A base is HR_NO_BASE, or holds null or an array of primitives. Anything else fails with
 * HR_BAD_ARGUMENT, since bytes that are written over references would miss the barrier.
 * The ranges of a copy may overlap. Both poll between chunks, so they may collect. */
HR_MUST_CHECK hr_status hr_unsafe_set_memory(hr_thread *thread, hr_handle base, size_t offset,
                                             size_t bytes, uint8_t value);
HR_MUST_CHECK hr_status hr_unsafe_copy_memory(hr_thread *thread, hr_handle source,
                                              size_t source_offset, hr_handle target,
                                              size_t target_offset, size_t bytes);

#endif
