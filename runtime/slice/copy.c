/* Copying and filling ranges of slices. The slice's own handle keeps its owner alive meanwhile. */
#include "slice/internal.h"

hr_status hr_slice_get_bytes(hr_thread *thread, hr_handle slice, size_t index, void *target,
                             size_t length) {
    HR_TRY(hr_span_check(hr_slice_span(slice), index, length));
    hr_handle base = hr_push(thread, hr_slice_base(slice));
    hr_chunked_copy(thread, base, hr_slice_offset(slice) + index, HR_NO_BASE, (uintptr_t)target,
                    length);
    hr_pop(thread, base);
    return HR_OK;
}

hr_status hr_slice_set_bytes(hr_thread *thread, hr_handle slice, size_t index, const void *source,
                             size_t length) {
    HR_TRY(hr_span_check_write(hr_slice_span(slice), index, length));
    hr_handle base = hr_push(thread, hr_slice_base(slice));
    hr_chunked_copy(thread, HR_NO_BASE, (uintptr_t)source, base, hr_slice_offset(slice) + index,
                    length);
    hr_pop(thread, base);
    return HR_OK;
}

hr_status hr_slice_copy(hr_thread *thread, hr_handle source, size_t source_index, hr_handle target,
                        size_t target_index, size_t length) {
    HR_TRY(hr_span_check(hr_slice_span(source), source_index, length));
    HR_TRY(hr_span_check_write(hr_slice_span(target), target_index, length));
    hr_handle source_base = hr_push(thread, hr_slice_base(source));
    hr_handle target_base = hr_push(thread, hr_slice_base(target));
    hr_chunked_copy(thread, source_base, hr_slice_offset(source) + source_index, target_base,
                    hr_slice_offset(target) + target_index, length);
    hr_pop(thread, source_base);
    return HR_OK;
}

static hr_status fill(hr_thread *thread, hr_handle slice, size_t index, size_t length,
                      uint8_t value) {
    HR_TRY(hr_span_check_write(hr_slice_span(slice), index, length));
    hr_handle base = hr_push(thread, hr_slice_base(slice));
    hr_chunked_fill(thread, base, hr_slice_offset(slice) + index, length, value);
    hr_pop(thread, base);
    return HR_OK;
}

hr_status hr_slice_fill(hr_thread *thread, hr_handle slice, uint8_t value) {
    return fill(thread, slice, 0, hr_slice_length(slice), value);
}

hr_status hr_slice_clear(hr_thread *thread, hr_handle slice, size_t index, size_t length) {
    return fill(thread, slice, index, length, 0);
}
