/* Copying and filling ranges of slices. The slice's own handle keeps its owner alive meanwhile. */
#include "slice/internal.h"

/* A length of 0 may come with a null address, which memmove does not take. */
HR_INLINE bool is_one_chunk(size_t length) {
    return hr_is_short(length - 1);
}

/* A side without a slice is memory outside the heap, and its index is an address. */
HR_LONG_PATH void copy_long(hr_thread *thread, hr_handle source, size_t source_index,
                            hr_handle target, size_t target_index, size_t length) {
    hr_handle source_base = hr_push(thread, source.slot ? hr_slice_base(source) : HR_NULL);
    hr_handle target_base = hr_push(thread, target.slot ? hr_slice_base(target) : HR_NULL);
    hr_chunked_copy(thread, source_base, (source.slot ? hr_slice_offset(source) : 0) + source_index,
                    target_base, (target.slot ? hr_slice_offset(target) : 0) + target_index,
                    length);
    hr_pop(thread, source_base);
}

hr_status hr_slice_get_bytes(hr_thread *thread, hr_handle slice, size_t index, void *target,
                             size_t length) {
    hr_span from = hr_slice_span(slice);
    HR_TRY(hr_span_check(from, index, length));
    if (is_one_chunk(length)) {
        memmove(target, from.bytes + index, length);
    } else {
        copy_long(thread, slice, index, HR_NO_BASE, (uintptr_t)target, length);
    }
    return HR_OK;
}

hr_status hr_slice_set_bytes(hr_thread *thread, hr_handle slice, size_t index, const void *source,
                             size_t length) {
    hr_span to = hr_slice_span(slice);
    HR_TRY(hr_span_check_write(to, index, length));
    if (is_one_chunk(length)) {
        memmove(to.bytes + index, source, length);
    } else {
        copy_long(thread, HR_NO_BASE, (uintptr_t)source, slice, index, length);
    }
    return HR_OK;
}

hr_status hr_slice_copy(hr_thread *thread, hr_handle source, size_t source_index, hr_handle target,
                        size_t target_index, size_t length) {
    hr_span from = hr_slice_span(source);
    hr_span to = hr_slice_span(target);
    HR_TRY(hr_span_check(from, source_index, length));
    HR_TRY(hr_span_check_write(to, target_index, length));
    if (is_one_chunk(length)) {
        memmove(to.bytes + target_index, from.bytes + source_index, length);
    } else {
        copy_long(thread, source, source_index, target, target_index, length);
    }
    return HR_OK;
}

HR_LONG_PATH void fill_long(hr_thread *thread, hr_handle slice, size_t index, size_t length,
                            uint8_t value) {
    HR_EACH_CHUNK(thread, chunk, index, index + length) {
        memset(hr_slice_bytes(slice) + chunk.start, value, chunk.bytes);
    }
}

HR_INLINE hr_status fill(hr_thread *thread, hr_handle slice, size_t index, size_t length,
                         uint8_t value) {
    hr_span to = hr_slice_span(slice);
    HR_TRY(hr_span_check_write(to, index, length));
    if (hr_is_short(length)) {
        memset(to.bytes + index, value, length);
    } else {
        fill_long(thread, slice, index, length, value);
    }
    return HR_OK;
}

hr_status hr_slice_fill(hr_thread *thread, hr_handle slice, uint8_t value) {
    return fill(thread, slice, 0, hr_slice_length(slice), value);
}

hr_status hr_slice_clear(hr_thread *thread, hr_handle slice, size_t index, size_t length) {
    return fill(thread, slice, index, length, 0);
}
