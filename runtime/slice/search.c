/* Comparing and searching. memcmp and memchr choose their own vector code. */
#include "slice/internal.h"
#include "slice/kernels.h"

int hr_slice_compare_slow(hr_thread *thread, hr_handle left, hr_handle right) {
    HR_EACH_CHUNK(thread, chunk, 0, hr_smaller(hr_slice_length(left), hr_slice_length(right))) {
        int order = memcmp(hr_slice_bytes(left) + chunk.start, hr_slice_bytes(right) + chunk.start,
                           chunk.bytes);
        if (order != 0) {
            return order;
        }
    }
    return (int)hr_slice_length(left) - (int)hr_slice_length(right);
}

static ptrdiff_t find_byte(hr_thread *thread, hr_handle slice, int value) {
    HR_EACH_CHUNK(thread, chunk, 0, hr_slice_length(slice)) {
        const uint8_t *bytes = hr_slice_bytes(slice);
        const uint8_t *found = memchr(bytes + chunk.start, value, chunk.bytes);
        if (found) {
            return found - bytes;
        }
    }
    return -1;
}

hr_status hr_slice_index_of_byte(hr_thread *thread, hr_handle slice, int value, ptrdiff_t *index) {
    if (value < 0 || value > UINT8_MAX) {
        return HR_FAIL(HR_BAD_ARGUMENT, "cannot search for the byte %d; give one from 0 to 255",
                       value);
    }
    *index = find_byte(thread, slice, value);
    return HR_OK;
}

const uint8_t *hr_find_bytes(const uint8_t *bytes, size_t length, const uint8_t *pattern,
                             size_t pattern_length) {
    return HR_UNLIKELY(pattern_length == 1)
               ? memchr(bytes, *pattern, length)
               : hr_kernels.find(bytes, length, pattern, pattern_length);
}

/* The pattern is not empty, and fits at `start`. */
ptrdiff_t hr_slice_index_of_slow(hr_thread *thread, hr_handle slice, hr_handle pattern,
                                 size_t start) {
    size_t length = hr_slice_length(slice);
    size_t pattern_length = hr_slice_length(pattern);
    /* Windows overlap by the pattern, so a step of less than that would not be linear. */
    size_t step = pattern_length > HR_POLL_CHUNK_BYTES ? pattern_length : HR_POLL_CHUNK_BYTES;
    for (;; start += step) {
        size_t window = hr_smaller(length - start, step + pattern_length - 1);
        const uint8_t *bytes = hr_slice_bytes(slice);
        const uint8_t *found =
            hr_find_bytes(bytes + start, window, hr_slice_bytes(pattern), pattern_length);
        if (found || start + window == length) {
            return found ? found - bytes : -1;
        }
        hr_poll(thread);
    }
}
