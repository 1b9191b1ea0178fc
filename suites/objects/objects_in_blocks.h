/* objects.h as C programs have it: headerless structs, each in a block from the strategy. */
#ifndef SUITES_OBJECTS_IN_BLOCKS_H
#define SUITES_OBJECTS_IN_BLOCKS_H

#include "strategies/blocks.h"

typedef struct hr_thread hr_thread;
typedef char *object;
typedef object root;
#define NO_OBJECT NULL

typedef struct {
    size_t size;
    bool has_refs;
    size_t offsets[MOST_FIELDS];
} object_type;

static inline object_type define_type(const char *spec) {
    object_type type = {.has_refs = strstr(spec, "ref") != NULL};
    for (size_t i = 0; *spec; i++) {
        size_t bytes = strncmp(spec, "int", 3) == 0 ? sizeof(int32_t) : sizeof(int64_t);
        type.offsets[i] = (type.size + bytes - 1) / bytes * bytes;
        type.size = type.offsets[i] + bytes;
        spec += strcspn(spec, ",");
        spec += *spec == ',';
    }
    return type;
}

HR_INLINE bool is_object(object reference) {
    return reference != NULL;
}

HR_INLINE object checked(void *memory) {
    if (HR_UNLIKELY(!memory)) {
        hr_bench_out_of_memory("the allocator has no more memory");
    }
    return memory;
}

HR_INLINE object new_object(hr_thread *thread, const object_type *type) {
    (void)thread;
    return checked(type->has_refs && !MUST_FREE ? allocate_null_pointers(type->size)
                                                : allocate_block(type->size));
}

HR_INLINE object new_object_keeping(hr_thread *thread, const object_type *type, object *kept,
                                    size_t count) {
    (void)kept;
    (void)count;
    return new_object(thread, type);
}

HR_INLINE object new_refs(hr_thread *thread, size_t length) {
    (void)thread;
    return checked(allocate_null_pointers(length * sizeof(object)));
}

HR_INLINE object new_bytes(hr_thread *thread, size_t length) {
    (void)thread;
    return checked(allocate_block(length));
}

HR_INLINE void free_object(object dead, const object_type *type) {
    free_block_if_any(dead, type->size);
}

HR_INLINE void free_array(object dead, size_t bytes) {
    free_block_if_any(dead, bytes);
}

HR_INLINE uint8_t *bytes_of(object array) {
    return (uint8_t *)array;
}

HR_INLINE object get_ref(object holder, size_t offset) {
    return __atomic_load_n((object *)(void *)(holder + offset), __ATOMIC_ACQUIRE);
}

HR_INLINE void set_ref(hr_thread *thread, object holder, size_t offset, object value) {
    (void)thread;
    __atomic_store_n((object *)(void *)(holder + offset), value, __ATOMIC_RELEASE);
}

HR_INLINE void initialize_ref(hr_thread *thread, object holder, size_t offset, object value) {
    (void)thread;
    *(object *)(void *)(holder + offset) = value;
}

HR_INLINE int32_t get_int(object holder, size_t offset) {
    return *(int32_t *)(void *)(holder + offset);
}

HR_INLINE void set_int(object holder, size_t offset, int32_t value) {
    *(int32_t *)(void *)(holder + offset) = value;
}

HR_INLINE object get_element(object array, size_t index) {
    return get_ref(array, index * sizeof(object));
}

HR_INLINE void set_element(hr_thread *thread, object array, size_t index, object value) {
    set_ref(thread, array, index * sizeof(object), value);
}

typedef object elements;

HR_INLINE elements open_elements(const root *array) {
    return *array;
}

HR_INLINE object load_element(elements array, size_t index) {
    return get_element(array, index);
}

HR_INLINE void store_element(hr_thread *thread, elements array, size_t index, object value) {
    set_element(thread, array, index, value);
}

HR_INLINE root push_root(hr_thread *thread, object value) {
    (void)thread;
    return value;
}

HR_INLINE object pop_root(hr_thread *thread, const root *pushed) {
    (void)thread;
    return *pushed;
}

HR_INLINE object get_root(const root *held) {
    return *held;
}

HR_INLINE void set_root(root *held, object value) {
    *held = value;
}

HR_INLINE void poll_for_stop(hr_thread *thread) {
    (void)thread;
}

#endif
