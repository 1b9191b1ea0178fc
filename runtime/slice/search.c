/* Comparing and searching. memcmp and memchr choose their own vector code. */
#include "slice/internal.h"
#include "slice/kernels.h"

HR_LONG_PATH int compare_long(hr_thread *thread, hr_handle left, hr_handle right, size_t length) {
    HR_EACH_CHUNK(thread, chunk, 0, length) {
        int order = memcmp(hr_slice_bytes(left) + chunk.start, hr_slice_bytes(right) + chunk.start,
                           chunk.bytes);
        if (order != 0) {
            return order;
        }
    }
    return 0;
}

/* Big-endian, so that words have the order of their bytes. */
HR_INLINE uint64_t word_at(const uint8_t *bytes) {
    return __builtin_bswap64((uint64_t)hr_unsafe_get_long_at(bytes));
}

HR_INLINE int compare_prefix(hr_thread *thread, hr_handle left, hr_handle right, size_t length) {
    const uint8_t *a = hr_slice_bytes(left);
    const uint8_t *b = hr_slice_bytes(right);
    if (length >= 8 && length <= 16) {
        size_t at = word_at(a) == word_at(b) ? length - 8 : 0;
        return (word_at(a + at) > word_at(b + at)) - (word_at(a + at) < word_at(b + at));
    }
    return hr_is_short(length) ? memcmp(a, b, length) : compare_long(thread, left, right, length);
}

int hr_slice_compare(hr_thread *thread, hr_handle left, hr_handle right) {
    int left_length = (int)hr_slice_length(left);
    int right_length = (int)hr_slice_length(right);
    int order = compare_prefix(thread, left, right,
                               hr_smaller(hr_slice_length(left), hr_slice_length(right)));
    return order != 0 ? order : left_length - right_length;
}

static ptrdiff_t find_byte(hr_thread *thread, hr_handle slice, int value, size_t start) {
    HR_EACH_CHUNK(thread, chunk, start, hr_slice_length(slice)) {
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
    *index = find_byte(thread, slice, value, 0);
    return HR_OK;
}

HR_LONG_PATH ptrdiff_t find_any(hr_thread *thread, hr_handle slice, hr_handle pattern,
                                size_t start) {
    size_t length = hr_slice_length(slice);
    size_t pattern_length = hr_slice_length(pattern);
    if (start >= length || pattern_length > length - start) {
        return -1;
    }
    if (pattern_length <= 1) {
        return pattern_length == 0 ? (ptrdiff_t)start
                                   : find_byte(thread, slice, *hr_slice_bytes(pattern), start);
    }
    /* Windows overlap by the pattern, so a step of less than that would not be linear. */
    size_t step = pattern_length > HR_POLL_CHUNK_BYTES ? pattern_length : HR_POLL_CHUNK_BYTES;
    for (;; start += step) {
        size_t window = hr_smaller(length - start, step + pattern_length - 1);
        const uint8_t *bytes = hr_slice_bytes(slice);
        const uint8_t *found =
            hr_kernels.find(bytes + start, window, hr_slice_bytes(pattern), pattern_length);
        if (found || start + window == length) {
            return found ? found - bytes : -1;
        }
        hr_poll(thread);
    }
}

ptrdiff_t hr_slice_index_of(hr_thread *thread, hr_handle slice, hr_handle pattern, size_t start) {
    hr_span text = hr_slice_span(slice);
    hr_span wanted = hr_slice_span(pattern);
    if (!hr_is_short(text.length) || wanted.length < 2 ||
        !hr_span_fits(text, start, wanted.length)) {
        return find_any(thread, slice, pattern, start);
    }
    const uint8_t *found =
        hr_kernels.find(text.bytes + start, text.length - start, wanted.bytes, wanted.length);
    return found ? found - text.bytes : -1;
}
