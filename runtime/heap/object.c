/* Operations on a whole object. */
#include "heap/mutator.h"
#include "heap/slots.h"
#include "unsafe/chunks.h"

enum { HASH_MASK = INT32_MAX };

size_t hr_object_size(hr_ref object) {
    return hr_size_of(object.address, hr_type_of(object));
}

unsigned hr_object_age(hr_ref object) {
    return (unsigned)(hr_mark_word(object) >> HR_MARK_AGE_SHIFT) & HR_MAX_AGE;
}

/* The high bits of a Weyl sequence, which each thread enters at its own place. */
static uint64_t next_hash(hr_mutator *self) {
    uint64_t hash;
    do {
        hash = ++self->hash_state * UINT64_C(0x9e3779b97f4a7c15) >> 33;
    } while (hash == 0);
    return hash;
}

int32_t hr_identity_hash(hr_thread *thread, hr_ref object) {
    uint64_t mark = hr_mark_word(object);
    if ((mark >> HR_MARK_HASH_SHIFT & HASH_MASK) == 0) {
        uint64_t hashed = mark | next_hash(hr_mutator_of(thread)) << HR_MARK_HASH_SHIFT;
        if (__atomic_compare_exchange_n(hr_mark_of(object.address), &mark, hashed, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
            mark = hashed;
        }
    }
    return (int32_t)(mark >> HR_MARK_HASH_SHIFT & HASH_MASK);
}

static hr_status check_range(const char *role, hr_ref array, size_t index, size_t count) {
    if (hr_is_null(array) || !hr_type_is_array(hr_type_of(array))) {
        return HR_FAIL(HR_BAD_ARGUMENT, "arraycopy: the %s is not an array", role);
    }
    size_t length = hr_array_length(array);
    if (index > length || count > length - index) {
        return HR_FAIL(HR_OUT_OF_BOUNDS,
                       "arraycopy: %zu elements from %s index %zu are out of bounds for length %zu",
                       count, role, index, length);
    }
    return HR_OK;
}

static void copy_references(hr_thread *thread, hr_handle source, size_t source_offset,
                            hr_handle target, size_t target_offset, size_t bytes) {
    bool backwards = hr_same(hr_get(source), hr_get(target)) && target_offset > source_offset;
    size_t width = hr_ref_bytes();
    HR_EACH_CHUNK(thread, chunk, 0, bytes) {
        hr_ref from = hr_get(source);
        hr_ref to = hr_get(target);
        for (size_t done = chunk.start; done < chunk.start + chunk.bytes; done += width) {
            size_t at = backwards ? bytes - width - done : done;
            hr_store_ref(thread, to, target_offset + at, hr_load_ref(from, source_offset + at));
        }
    }
}

hr_status hr_array_copy(hr_thread *thread, hr_handle source, size_t source_index, hr_handle target,
                        size_t target_index, size_t count) {
    HR_TRY(check_range("source", hr_get(source), source_index, count));
    HR_TRY(check_range("destination", hr_get(target), target_index, count));
    const hr_type *type = hr_type_of(hr_get(source));
    if (type != hr_type_of(hr_get(target))) {
        return HR_FAIL(HR_BAD_ARGUMENT, "arraycopy: cannot copy %s into %s", type->name,
                       hr_type_of(hr_get(target))->name);
    }
    size_t base = type->array.base_offset;
    size_t scale = type->array.index_scale;
    (type->element == HR_REF ? copy_references
                             : hr_chunked_copy)(thread, source, base + source_index * scale, target,
                                                base + target_index * scale, count * scale);
    return HR_OK;
}
