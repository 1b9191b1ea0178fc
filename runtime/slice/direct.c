/* Slices of direct buffers. */
#include "heaprig/direct.h"
#include "slice/internal.h"

hr_status hr_slice_wrap_direct(hr_thread *thread, hr_handle buffer, size_t index, size_t length,
                               hr_handle out) {
    if (!hr_is_direct(hr_get(buffer))) {
        return HR_FAIL(HR_BAD_ARGUMENT,
                       "not a direct buffer; wrap an array with hr_slice_wrap_array");
    }
    hr_span whole = {.bytes = (uint8_t *)hr_direct_address(hr_get(buffer)),
                     .length = hr_direct_capacity(hr_get(buffer))};
    HR_TRY(hr_span_check(whole, index, length));
    if (length == 0) {
        return hr_slice_empty(thread, out);
    }
    return hr_slice_wrap_native(thread, (hr_span){whole.bytes + index, length, false}, whole.length,
                                buffer, out);
}

hr_status hr_slice_allocate_direct(hr_thread *thread, size_t length, hr_handle out) {
    HR_TRY(hr_slice_check_length(length));
    if (length == 0) {
        return hr_slice_empty(thread, out);
    }
    hr_handle result = hr_push(thread, HR_NULL);
    hr_status status = hr_direct_allocate(thread, (int64_t)length, result);
    if (status == HR_OK) {
        status = hr_slice_wrap_direct(thread, result, 0, length, result);
    }
    return hr_slice_finish(thread, status, result, out);
}

hr_status hr_slice_to_direct(hr_thread *thread, hr_handle slice, hr_handle out) {
    if (hr_slice_length(slice) == 0) {
        return hr_direct_allocate(thread, 0, out);
    }
    hr_ref owner = hr_slice_owner(slice);
    if (!hr_is_direct(owner)) {
        return HR_FAIL(HR_BAD_ARGUMENT, "the slice is not part of a direct buffer; for one on the "
                                        "heap use hr_slice_byte_array");
    }
    size_t index = hr_slice_offset(slice) - (uintptr_t)hr_direct_address(owner);
    hr_handle result = hr_push(thread, owner);
    return hr_slice_finish(thread,
                           hr_direct_slice(thread, result, index, hr_slice_length(slice), result),
                           result, out);
}
