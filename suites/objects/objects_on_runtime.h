/* objects.h on our runtime. */
#ifndef SUITES_OBJECTS_ON_RUNTIME_H
#define SUITES_OBJECTS_ON_RUNTIME_H

#include <heaprig/safepoint.h>
#include <heaprig/unsafe.h>

#define NO_OBJECT HR_NULL
enum { MUST_FREE = false, FREE_NEEDS_SIZE = false };

typedef hr_ref object;
typedef hr_handle root;

typedef struct {
    hr_type type;
    size_t offsets[MOST_FIELDS];
} object_type;

static inline object_type define_type(const char *spec) {
    const hr_type *type;
    hr_bench_check(hr_type_define(spec, spec, &type));
    object_type defined = {.type = *type};
    for (uint32_t i = 0; i < type->field_count; i++) {
        defined.offsets[i] = hr_field_offset(type, i);
    }
    return defined;
}

HR_INLINE void *new_state(hr_bench *bench, size_t bytes) {
    return hr_bench_allocate(bench, bytes);
}

HR_INLINE bool is_object(object reference) {
    return !hr_is_null(reference);
}

HR_INLINE object new_object_keeping(hr_thread *thread, const object_type *type, object *kept,
                                    size_t count) {
    object made;
    hr_bench_check(hr_allocate_keeping(thread, &type->type, kept, count, &made));
    return made;
}

HR_INLINE object new_object(hr_thread *thread, const object_type *type) {
    return new_object_keeping(thread, type, NULL, 0);
}

HR_INLINE object new_refs(hr_thread *thread, size_t length) {
    object made;
    hr_bench_check(hr_allocate_array(thread, HR_REF, length, &made));
    return made;
}

HR_INLINE object new_bytes(hr_thread *thread, size_t length) {
    object made;
    hr_bench_check(hr_allocate_array(thread, HR_BYTE, length, &made));
    return made;
}

HR_INLINE uint8_t *bytes_of(object array) {
    return hr_unsafe_address(array, hr_unsafe_array_base_offset(HR_BYTE));
}

HR_INLINE void free_object(object dead, const object_type *type) {
    (void)dead, (void)type;
}

HR_INLINE void free_array(object dead, size_t bytes) {
    (void)dead, (void)bytes;
}

HR_INLINE object get_ref(object holder, size_t offset) {
    return hr_load_ref(holder, offset);
}

HR_INLINE void set_ref(hr_thread *thread, object holder, size_t offset, object value) {
    hr_store_ref(thread, holder, offset, value);
}

HR_INLINE void initialize_ref(hr_thread *thread, object holder, size_t offset, object value) {
    hr_initialize_ref(thread, holder, offset, value);
}

HR_INLINE int32_t get_int(object holder, size_t offset) {
    return hr_unsafe_get_int(holder, offset);
}

HR_INLINE void set_int(object holder, size_t offset, int32_t value) {
    hr_unsafe_put_int(holder, offset, value);
}

HR_INLINE object get_element(object array, size_t index) {
    object element;
    hr_bench_check(hr_array_load(array, index, &element));
    return element;
}

HR_INLINE void set_element(hr_thread *thread, object array, size_t index, object value) {
    hr_bench_check(hr_array_store(thread, array, index, value));
}

typedef hr_elements elements;

HR_INLINE elements open_elements(const root *array) {
    return hr_elements_open(*array);
}

HR_INLINE object load_element(elements array, size_t index) {
    object element;
    hr_bench_check(hr_elements_load(array, index, &element));
    return element;
}

HR_INLINE void store_element(hr_thread *thread, elements array, size_t index, object value) {
    hr_bench_check(hr_elements_store(thread, array, index, value));
}

HR_INLINE root push_root(hr_thread *thread, object value) {
    return hr_push(thread, value);
}

HR_INLINE object pop_root(hr_thread *thread, const root *pushed) {
    return hr_pop(thread, *pushed);
}

HR_INLINE object get_root(const root *held) {
    return hr_get(*held);
}

HR_INLINE void set_root(root *held, object value) {
    hr_set(*held, value);
}

HR_INLINE void poll_for_stop(hr_thread *thread) {
    hr_poll(thread);
}

#endif
