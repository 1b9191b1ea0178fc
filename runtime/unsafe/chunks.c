#include "unsafe/chunks.h"

static void *address_of(hr_handle base, size_t offset) {
    return hr_unsafe_address(hr_base_of(base), offset);
}

void hr_chunked_copy(hr_thread *thread, hr_handle source, size_t source_offset, hr_handle target,
                     size_t target_offset, size_t bytes) {
    /* Ranges overlap only within one object, so a move does not change the answer. */
    uintptr_t distance =
        (uintptr_t)address_of(target, target_offset) - (uintptr_t)address_of(source, source_offset);
    bool backwards = distance < bytes;
    HR_EACH_CHUNK(thread, chunk, 0, bytes) {
        size_t start = backwards ? bytes - chunk.start - chunk.bytes : chunk.start;
        memmove(address_of(target, target_offset + start),
                address_of(source, source_offset + start), chunk.bytes);
    }
}

static hr_status check_base(hr_handle handle) {
    hr_ref base = hr_base_of(handle);
    if (hr_is_null(base)) {
        return HR_OK;
    }
    const hr_type *type = hr_type_of(base);
    if (!hr_type_is_array(type) || type->element == HR_REF) {
        return HR_FAIL(HR_BAD_ARGUMENT,
                       "cannot set or copy the memory of a %s; the base must be null or an array "
                       "of primitives",
                       type->name);
    }
    return HR_OK;
}

hr_status hr_unsafe_set_memory(hr_thread *thread, hr_handle base, size_t offset, size_t bytes,
                               uint8_t value) {
    HR_TRY(check_base(base));
    HR_EACH_CHUNK(thread, chunk, 0, bytes) {
        memset(address_of(base, offset + chunk.start), value, chunk.bytes);
    }
    return HR_OK;
}

hr_status hr_unsafe_copy_memory(hr_thread *thread, hr_handle source, size_t source_offset,
                                hr_handle target, size_t target_offset, size_t bytes) {
    HR_TRY(check_base(source));
    HR_TRY(check_base(target));
    hr_chunked_copy(thread, source, source_offset, target, target_offset, bytes);
    return HR_OK;
}
