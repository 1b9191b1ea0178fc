/* A Slice as UTF-8 text: Airlift's SliceUtf8.
 *
 * A position is a byte index. A sequence is valid if it is the shortest form of a code point up to
 * U+10FFFF that is no surrogate. An invalid one is a start byte with the continuation bytes that it
 * asks for and has, or any other single byte. Where a function needs a valid sequence, it fails
 * with HR_BAD_ARGUMENT. slice.h's rules on errors and `out` hold, and only the functions that take
 * a thread may collect. */
#ifndef HEAPRIG_SLICE_UTF8_H
#define HEAPRIG_SLICE_UTF8_H

#include "heaprig/slice.h"

enum { HR_REPLACEMENT_CODE_POINT = 0xFFFD, HR_NO_CODE_POINT = -1 };

/* ---- Measuring. Each byte that is no continuation byte counts as a code point. */

bool hr_utf8_is_ascii(hr_thread *thread, hr_handle text);

/* The slow path of the next function. */
size_t hr_utf8_count_code_points_slow(hr_thread *thread, hr_handle text);

HR_INLINE size_t hr_utf8_count_code_points(hr_thread *thread, hr_handle text) {
    hr_span span = hr_slice_span(text);
    return HR_LIKELY(span.length >= 8 && span.length <= HR_INLINE_COUNT_BYTES)
               ? hr_count_short_starts(span.bytes, span.length)
               : hr_utf8_count_code_points_slow(thread, text);
}

/* The position that lies `count` code points after `position`, or -1 if no code point is there. */
ptrdiff_t hr_utf8_offset_of_code_point(hr_thread *thread, hr_handle text, size_t position,
                                       size_t count);

/* The length of a sequence: that encodes a code point; that a start byte announces; that the byte
 * at `position` announces; that stands at `position`, valid or not. */
HR_MUST_CHECK hr_status hr_utf8_length_of_code_point(int32_t code_point, size_t *length);
HR_MUST_CHECK hr_status hr_utf8_length_from_start_byte(uint8_t start, size_t *length);
HR_MUST_CHECK hr_status hr_utf8_length_at(hr_handle text, size_t position, size_t *length);
HR_MUST_CHECK hr_status hr_utf8_safe_length_at(hr_handle text, size_t position, size_t *length);

/* ---- Code points */

HR_MUST_CHECK hr_status hr_utf8_code_point_at(hr_handle text, size_t position, int32_t *out);
HR_MUST_CHECK hr_status hr_utf8_code_point_before(hr_handle text, size_t position, int32_t *out);

/* For an invalid sequence `*out` is its length, negated. */
HR_MUST_CHECK hr_status hr_utf8_try_code_point_at(hr_handle text, size_t position, int32_t *out);

/* Encodes a code point: at `position`, giving the bytes written, or as a new slice. */
HR_MUST_CHECK hr_status hr_utf8_set_code_point_at(hr_handle text, size_t position,
                                                  int32_t code_point, size_t *length);
HR_MUST_CHECK hr_status hr_utf8_from_code_point(hr_thread *thread, int32_t code_point,
                                                hr_handle out);

/* ---- Views */

/* `count` code points from code point `first`. Fails with HR_BAD_ARGUMENT unless `first` and all
 * of them exist. */
HR_MUST_CHECK hr_status hr_utf8_substring(hr_thread *thread, hr_handle text, size_t first,
                                          size_t count, hr_handle out);

typedef enum { HR_TRIM_LEFT = 1, HR_TRIM_RIGHT = 2, HR_TRIM_BOTH = 3 } hr_trim_sides;

/* Leaves out white space, as Character.isWhitespace defines it, or the code points of `set`. */
HR_MUST_CHECK hr_status hr_utf8_trim(hr_thread *thread, hr_handle text, hr_trim_sides sides,
                                     hr_handle out);
HR_MUST_CHECK hr_status hr_utf8_trim_set(hr_thread *thread, hr_handle text, hr_trim_sides sides,
                                         const int32_t *set, size_t set_count, hr_handle out);

/* ---- Copies. The first three keep invalid sequences as they are. */

HR_MUST_CHECK hr_status hr_utf8_reverse(hr_thread *thread, hr_handle text, hr_handle out);

/* One code point for one, with no locale. The length in bytes may change. */
HR_MUST_CHECK hr_status hr_utf8_to_upper_case(hr_thread *thread, hr_handle text, hr_handle out);
HR_MUST_CHECK hr_status hr_utf8_to_lower_case(hr_thread *thread, hr_handle text, hr_handle out);

/* Puts `replacement`, usually HR_REPLACEMENT_CODE_POINT, for each invalid sequence;
 * HR_NO_CODE_POINT drops them. Valid text gives the slice itself. */
HR_MUST_CHECK hr_status hr_utf8_fix_invalid(hr_thread *thread, hr_handle text, int32_t replacement,
                                            hr_handle out);

/* A valid UTF-8 string with a final NUL, which the caller frees. U+FFFD stands for each invalid
 * sequence, or in the ASCII form for each byte above 127. `length` may be NULL. */
HR_MUST_CHECK hr_status hr_utf8_to_string(hr_thread *thread, hr_handle text, char **string,
                                          size_t *length);
HR_MUST_CHECK hr_status hr_utf8_to_ascii_string(hr_thread *thread, hr_handle text, char **string,
                                                size_t *length);

/* ---- Comparing */

/* `*order` is negative, 0 or positive, as Java's String.compareTo orders the two texts. They must
 * be valid up to and including their first difference. */
HR_MUST_CHECK hr_status hr_utf8_compare_utf16(hr_thread *thread, hr_handle left, hr_handle right,
                                              int *order);

#endif
