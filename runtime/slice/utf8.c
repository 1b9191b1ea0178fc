/* Measuring UTF-8, single code points, views and order: everything that copies no text. */
#include "slice/internal.h"
#include "slice/kernels.h"
#include "slice/sequence.h"

#include <utf8proc.h>

HR_LONG_PATH bool is_ascii_long(hr_thread *thread, hr_handle text) {
    HR_EACH_CHUNK(thread, chunk, 0, hr_slice_length(text)) {
        if (!hr_kernels.is_ascii(hr_slice_bytes(text) + chunk.start, chunk.bytes)) {
            return false;
        }
    }
    return true;
}

bool hr_utf8_is_ascii(hr_thread *thread, hr_handle text) {
    hr_span span = hr_slice_span(text);
    return hr_is_short(span.length) ? hr_kernels.is_ascii(span.bytes, span.length)
                                    : is_ascii_long(thread, text);
}

HR_LONG_PATH size_t count_long(hr_thread *thread, hr_handle text) {
    size_t count = 0;
    HR_EACH_CHUNK(thread, chunk, 0, hr_slice_length(text)) {
        count += hr_kernels.count_starts(hr_slice_bytes(text) + chunk.start, chunk.bytes);
    }
    return count;
}

size_t hr_utf8_count_code_points_slow(hr_thread *thread, hr_handle text) {
    hr_span span = hr_slice_span(text);
    return hr_is_short(span.length) ? hr_kernels.count_starts(span.bytes, span.length)
                                    : count_long(thread, text);
}

ptrdiff_t hr_utf8_offset_of_code_point(hr_thread *thread, hr_handle text, size_t position,
                                       size_t count) {
    size_t length = hr_slice_length(text);
    if (position >= length || count >= length - position) {
        return -1;
    }
    if (count == 0) {
        return (ptrdiff_t)position;
    }
    HR_EACH_CHUNK(thread, chunk, position, length) {
        const uint8_t *bytes = hr_slice_bytes(text);
        size_t at = chunk.start;
        size_t end = chunk.start + chunk.bytes;
        /* The next `count` bytes cannot hold too many starts, so they are counted in bulk. */
        for (size_t run; (run = hr_smaller(count, end - at)) >= 8; at += run) {
            count -= hr_kernels.count_starts(bytes + at, run);
        }
        for (; at < end; at++) {
            if (!hr_is_continuation(bytes[at]) && count-- == 0) {
                return (ptrdiff_t)at;
            }
        }
    }
    return -1;
}

static hr_status not_a_code_point(int32_t code_point) {
    return HR_FAIL(HR_BAD_ARGUMENT, "UTF-8 cannot encode the code point 0x%X",
                   (unsigned)code_point);
}

hr_status hr_check_scalar_value(int32_t code_point) {
    return hr_is_scalar_value(code_point) ? HR_OK : not_a_code_point(code_point);
}

hr_status hr_utf8_length_of_code_point(int32_t code_point, size_t *length) {
    if (code_point < 0 || code_point > HR_MAX_CODE_POINT) {
        return not_a_code_point(code_point);
    }
    *length = hr_sequence_length(code_point);
    return HR_OK;
}

hr_status hr_utf8_length_from_start_byte(uint8_t start, size_t *length) {
    uint32_t ones = hr_leading_ones(start);
    if (ones == 1 || ones > HR_MAX_SEQUENCE_BYTES) {
        return HR_FAIL(HR_BAD_ARGUMENT, "no UTF-8 sequence starts with the byte 0x%02X", start);
    }
    *length = ones == 0 ? 1 : ones;
    return HR_OK;
}

hr_status hr_utf8_length_at(hr_handle text, size_t position, size_t *length) {
    uint8_t start = 0;
    HR_TRY(hr_slice_get_unsigned_byte(text, position, &start));
    return hr_utf8_length_from_start_byte(start, length);
}

HR_INLINE hr_status sequence_at(hr_handle text, size_t position, hr_sequence *out) {
    hr_span span = hr_slice_span(text);
    HR_TRY(hr_span_check(span, position, 1));
    *out = hr_sequence_decode(span.bytes + position, span.length - position);
    return HR_OK;
}

hr_status hr_utf8_safe_length_at(hr_handle text, size_t position, size_t *length) {
    hr_sequence sequence;
    HR_TRY(sequence_at(text, position, &sequence));
    *length = sequence.length;
    return HR_OK;
}

hr_status hr_utf8_try_code_point_at(hr_handle text, size_t position, int32_t *out) {
    hr_sequence sequence;
    HR_TRY(sequence_at(text, position, &sequence));
    *out = sequence.code_point >= 0 ? sequence.code_point : -(int32_t)sequence.length;
    return HR_OK;
}

HR_INLINE hr_status take_valid(hr_sequence sequence, const char *side, size_t position,
                               int32_t *out) {
    if (sequence.code_point < 0) {
        return HR_FAIL(HR_BAD_ARGUMENT, "invalid UTF-8 %s byte %zu; hr_utf8_fix_invalid repairs it",
                       side, position);
    }
    *out = sequence.code_point;
    return HR_OK;
}

hr_status hr_utf8_code_point_at(hr_handle text, size_t position, int32_t *out) {
    hr_sequence sequence;
    HR_TRY(sequence_at(text, position, &sequence));
    return take_valid(sequence, "at", position, out);
}

hr_status hr_utf8_code_point_before(hr_handle text, size_t position, int32_t *out) {
    hr_span span = hr_slice_span(text);
    HR_TRY(hr_span_check(span, position - 1, 1));
    return take_valid(hr_sequence_decode_before(span.bytes, position), "before", position, out);
}

hr_status hr_utf8_set_code_point_at(hr_handle text, size_t position, int32_t code_point,
                                    size_t *length) {
    HR_TRY(hr_check_scalar_value(code_point));
    uint32_t bytes = hr_sequence_length(code_point);
    hr_span span = hr_slice_span(text);
    HR_TRY(hr_span_check_write(span, position, bytes));
    hr_sequence_encode(span.bytes + position, code_point, bytes);
    *length = bytes;
    return HR_OK;
}

hr_status hr_utf8_from_code_point(hr_thread *thread, int32_t code_point, hr_handle out) {
    HR_TRY(hr_check_scalar_value(code_point));
    uint8_t bytes[HR_MAX_SEQUENCE_BYTES];
    uint32_t length = hr_sequence_length(code_point);
    hr_sequence_encode(bytes, code_point, length);
    return hr_slice_from_bytes(thread, bytes, length, out);
}

hr_status hr_utf8_substring(hr_thread *thread, hr_handle text, size_t first, size_t count,
                            hr_handle out) {
    ptrdiff_t start = hr_utf8_offset_of_code_point(thread, text, 0, first);
    ptrdiff_t last = start < 0 || count == 0
                         ? start
                         : hr_utf8_offset_of_code_point(thread, text, (size_t)start, count - 1);
    if (last < 0) {
        return HR_FAIL(HR_BAD_ARGUMENT, "the text is too short for %td code points from number %td",
                       (ptrdiff_t)count, (ptrdiff_t)first);
    }
    size_t last_length = 0;
    if (count > 0) {
        HR_TRY(hr_utf8_length_at(text, (size_t)last, &last_length));
    }
    if (!hr_span_fits(hr_slice_span(text), (size_t)last, last_length)) {
        return HR_FAIL(HR_BAD_ARGUMENT, "the UTF-8 sequence at byte %td is cut short", last);
    }
    return hr_slice_view(thread, text, (size_t)start, (size_t)(last - start) + last_length, out);
}

/* Java's: the separators that allow a line break, and some controls. */
HR_INLINE bool is_white_space(int32_t code_point) {
    if (code_point < 0x80) {
        return (code_point >= '\t' && code_point <= '\r') ||
               (code_point >= 0x1C && code_point <= ' ');
    }
    utf8proc_category_t category = utf8proc_category(code_point);
    bool separator = category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_ZL ||
                     category == UTF8PROC_CATEGORY_ZP;
    return separator && code_point != 0xA0 && code_point != 0x2007 && code_point != 0x202F;
}

typedef struct {
    bool white_space;
    const int32_t *members;
    size_t count;
} trim_set;

HR_INLINE bool is_trimmed(const trim_set *set, int32_t code_point) {
    if (code_point < 0) {
        return false;
    }
    for (size_t i = 0; i < set->count; i++) {
        if (set->members[i] == code_point) {
            return true;
        }
    }
    return set->white_space && is_white_space(code_point);
}

/* How many bytes of the set stand at one end of the text's last `length`. */
HR_INLINE size_t trimmed_bytes(hr_thread *thread, hr_handle text, const trim_set *set,
                               size_t length, bool from_right) {
    size_t done = 0;
    for (hr_chunk chunk = hr_chunk_first(0, length); chunk.bytes > 0;
         hr_chunk_resume(thread, &chunk, done)) {
        const uint8_t *bytes = hr_slice_bytes(text) + hr_slice_length(text) - length;
        while (done < chunk.start + chunk.bytes) {
            hr_sequence sequence = from_right ? hr_sequence_decode_before(bytes, length - done)
                                              : hr_sequence_decode(bytes + done, length - done);
            if (!is_trimmed(set, sequence.code_point)) {
                return done;
            }
            done += sequence.length;
        }
    }
    return done;
}

HR_INLINE hr_status trim(hr_thread *thread, hr_handle text, hr_trim_sides sides, trim_set set,
                         hr_handle out) {
    size_t length = hr_slice_length(text);
    size_t left = sides & HR_TRIM_LEFT ? trimmed_bytes(thread, text, &set, length, false) : 0;
    length -= left;
    length -= sides & HR_TRIM_RIGHT ? trimmed_bytes(thread, text, &set, length, true) : 0;
    return hr_slice_view(thread, text, left, length, out);
}

hr_status hr_utf8_trim(hr_thread *thread, hr_handle text, hr_trim_sides sides, hr_handle out) {
    return trim(thread, text, sides, (trim_set){.white_space = true}, out);
}

hr_status hr_utf8_trim_set(hr_thread *thread, hr_handle text, hr_trim_sides sides,
                           const int32_t *set, size_t set_count, hr_handle out) {
    return trim(thread, text, sides, (trim_set){false, set, set_count}, out);
}

/* UTF-16 spells a supplementary code point with surrogates, which lie below U+E000. */
static int32_t utf16_rank(int32_t code_point) {
    return code_point >= 0xE000 && code_point <= 0xFFFF ? code_point + HR_MAX_CODE_POINT
                                                        : code_point;
}

/* Passes equal, valid text in bulk, but stops somewhat before anything else. */
static size_t skip_equal(const uint8_t *left, const uint8_t *right, size_t length) {
    size_t equal = 0;
    for (size_t step = length; step >= 8 && equal < length; step /= 2) {
        equal += memcmp(left + equal, right + equal, step) == 0 ? step : 0;
    }
    return hr_kernels.skip_valid(left, equal);
}

/* Compares the sequences that start before `end`, and moves `*at` past those that are equal. */
static hr_status compare_run(hr_span left, hr_span right, size_t *at, size_t end, int *order) {
    size_t i = *at + skip_equal(left.bytes + *at, right.bytes + *at, end - *at);
    while (i < end && *order == 0) {
        int32_t a;
        int32_t b;
        HR_TRY(take_valid(hr_sequence_decode(left.bytes + i, left.length - i), "at", i, &a));
        HR_TRY(take_valid(hr_sequence_decode(right.bytes + i, right.length - i), "at", i, &b));
        *order = utf16_rank(a) - utf16_rank(b);
        i += hr_sequence_length(a);
    }
    *at = i;
    return HR_OK;
}

hr_status hr_utf8_compare_utf16(hr_thread *thread, hr_handle left, hr_handle right, int *order) {
    size_t left_length = hr_slice_length(left);
    size_t right_length = hr_slice_length(right);
    size_t at = 0;
    int found = 0;
    for (hr_chunk chunk = hr_chunk_first(0, hr_smaller(left_length, right_length)); chunk.bytes > 0;
         hr_chunk_resume(thread, &chunk, at)) {
        HR_TRY(compare_run(hr_slice_span(left), hr_slice_span(right), &at,
                           chunk.start + chunk.bytes, &found));
        if (found != 0) {
            break;
        }
    }
    *order = found != 0 ? found : (left_length > right_length) - (left_length < right_length);
    return HR_OK;
}
