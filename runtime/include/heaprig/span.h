/* Checked access to bytes that stand still. hr_slice_span() gives a Slice's bytes as a span, which
 * like a reference is good only until the next safepoint. It is a plain value, so a loop keeps it
 * in registers. Where the loop's own condition is hr_span_fits(), the compiler also folds each
 * access's check into that condition, and can vectorise:
 *
 *     hr_span span = hr_slice_span(slice);
 *     for (size_t index = 0; hr_span_fits(span, index, 4); index += 4) {
 *         HR_TRY(hr_span_get_int(span, index, &value));
 *         sum += value;
 *     }
 *
 * No function here collects. */
#ifndef HEAPRIG_SPAN_H
#define HEAPRIG_SPAN_H

#include "heaprig/unsafe.h"

typedef struct {
    uint8_t *bytes;
    size_t length;
    bool read_only;
} hr_span;

/* Whether `count` bytes from `index` lie inside, for any two numbers: nothing is added to `index`.
 * With a constant count, all but one comparison moves out of a loop. */
HR_INLINE bool hr_span_fits(hr_span span, size_t index, size_t count) {
    size_t starts = (span.length - count + 1) & -(size_t)(count <= span.length);
    return index < starts;
}

/* Sets the text of hr_last_error(). */
__attribute__((cold)) void hr_span_explain_range(size_t index, size_t count, size_t length);

/* Fails with HR_OUT_OF_BOUNDS. */
HR_MUST_CHECK HR_INLINE hr_status hr_span_check(hr_span span, size_t index, size_t count) {
    if (HR_LIKELY(hr_span_fits(span, index, count))) {
        return HR_OK;
    }
    hr_span_explain_range(index, count, span.length);
    return HR_OUT_OF_BOUNDS;
}

/* Also fails, with HR_BAD_STATE, if the bytes are read-only. */
HR_MUST_CHECK HR_INLINE hr_status hr_span_check_write(hr_span span, size_t index, size_t count) {
    if (HR_UNLIKELY(span.read_only)) {
        return HR_FAIL(HR_BAD_STATE, "the slice is read-only; write to a copy of it");
    }
    return hr_span_check(span, index, count);
}

/* The values of a Slice: the name in function names, the C type, and the primitive in memory. */
#define HR_EACH_SIGNED_VALUE(apply)                                                                \
    apply(byte, int8_t, byte) apply(short, int16_t, short) apply(int, int32_t, int)                \
        apply(long, int64_t, long) apply(float, float, float) apply(double, double, double)
#define HR_EACH_UNSIGNED_VALUE(apply)                                                              \
    apply(unsigned_byte, uint8_t, byte) apply(unsigned_short, uint16_t, short)                     \
        apply(unsigned_int, uint32_t, int)

/* For each NAME and TYPE above, at any byte index, little-endian; `set` for the signed ones:
 *
 *     hr_status hr_span_get_NAME(hr_span span, size_t index, TYPE *out);
 *     hr_status hr_span_set_NAME(hr_span span, size_t index, TYPE value);
 */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */
#define HR_SPAN_GET(name, type, primitive)                                                         \
    HR_MUST_CHECK HR_INLINE hr_status hr_span_get_##name(hr_span span, size_t index, type *out) {  \
        HR_TRY(hr_span_check(span, index, sizeof(type)));                                          \
        *out = (type)hr_unsafe_get_##primitive##_at(span.bytes + index);                           \
        return HR_OK;                                                                              \
    }
#define HR_SPAN_SET(name, type, primitive)                                                         \
    HR_MUST_CHECK HR_INLINE hr_status hr_span_set_##name(hr_span span, size_t index, type value) { \
        HR_TRY(hr_span_check_write(span, index, sizeof(type)));                                    \
        hr_unsafe_put_##primitive##_at(span.bytes + index, value);                                 \
        return HR_OK;                                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
HR_EACH_SIGNED_VALUE(HR_SPAN_GET)
HR_EACH_UNSIGNED_VALUE(HR_SPAN_GET)
HR_EACH_SIGNED_VALUE(HR_SPAN_SET)

#endif
