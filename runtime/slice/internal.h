/* What the files of Slice share. */
#ifndef HR_SLICE_INTERNAL_H
#define HR_SLICE_INTERNAL_H

#include "heaprig/slice.h"
#include "unsafe/chunks.h"

/* Good until the next safepoint. */
HR_INLINE uint8_t *hr_slice_bytes(hr_handle slice) {
    return hr_slice_span(slice).bytes;
}

/* Most ranges are one chunk. The loop for the others is kept out of line, so that the short case
 * saves no registers and ends in a jump. */
#define HR_LONG_PATH static __attribute__((noinline))

HR_INLINE bool hr_is_short(size_t length) {
    return HR_LIKELY(length <= HR_POLL_CHUNK_BYTES);
}

HR_INLINE size_t hr_smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Ends a function that built its result in a handle of its own, so that `out` may be an argument
 * and is untouched by a failure. Pops `result`. */
HR_INLINE hr_status hr_slice_finish(hr_thread *thread, hr_status status, hr_handle result,
                                    hr_handle out) {
    hr_ref made = hr_pop(thread, result);
    if (status == HR_OK) {
        hr_set(out, made);
    }
    return status;
}

HR_MUST_CHECK hr_status hr_slice_check_length(size_t length);

/* A slice of native memory, which must not be empty. */
HR_MUST_CHECK hr_status hr_slice_wrap_native(hr_thread *thread, hr_span memory,
                                             size_t retained_bytes, hr_handle owner, hr_handle out);

#endif
