/* The inline paths of slice.h and slice_utf8.h. At the lengths of most keys a call costs more than
 * the work, so such a range takes a few loads from each end, which may overlap. None reads outside
 * its range. The vectors are those that every x86-64 and AArch64 processor has. */
#ifndef HEAPRIG_INTERNAL_SHORT_BYTES_H
#define HEAPRIG_INTERNAL_SHORT_BYTES_H

#include "heaprig/unsafe.h"

typedef uint8_t hr_byte_vector __attribute__((vector_size(16)));

HR_INLINE uint64_t hr_word_at(const uint8_t *bytes) {
    return (uint64_t)hr_unsafe_get_long_at(bytes);
}

HR_INLINE hr_byte_vector hr_vector_at(const uint8_t *bytes) {
    hr_byte_vector vector;
    memcpy(&vector, bytes, sizeof vector);
    return vector;
}

/* The highest bit of each byte; that of the first is bit 0. */
HR_INLINE uint32_t hr_top_bits(hr_byte_vector vector) {
#if defined(__x86_64__)
    return (uint32_t)__builtin_ia32_pmovmskb128((char __attribute__((vector_size(16))))vector);
#else
    hr_word_pair gathered = (hr_word_pair)(vector >> 7) * UINT64_C(0x0102040810204080) >> 56;
    return (uint32_t)(gathered[0] | gathered[1] << 8);
#endif
}

/* ---- Equality and order */

/* All ones in each of 16 or 32 bytes that is the same on both sides. */
HR_INLINE hr_byte_vector hr_same_16(const uint8_t *left, const uint8_t *right, size_t index) {
    return (hr_byte_vector)(hr_vector_at(left + index) == hr_vector_at(right + index));
}

HR_INLINE hr_byte_vector hr_same_32(const uint8_t *left, const uint8_t *right, size_t index) {
    return hr_same_16(left, right, index) & hr_same_16(left, right, index + 16);
}

/* For a length of at most 16. */
HR_INLINE bool hr_same_few_bytes(const uint8_t *left, const uint8_t *right, size_t length) {
    if (HR_LIKELY(length >= 8)) {
        return ((hr_word_at(left) ^ hr_word_at(right)) |
                (hr_word_at(left + length - 8) ^ hr_word_at(right + length - 8))) == 0;
    }
    if (length >= 4) {
        return memcmp(left, right, 4) == 0 && memcmp(left + length - 4, right + length - 4, 4) == 0;
    }
    return length == 0 || (left[0] == right[0] && left[length / 2] == right[length / 2] &&
                           left[length - 1] == right[length - 1]);
}

enum { HR_INLINE_EQUALS_BYTES = 128 };

/* For a length of at most HR_INLINE_EQUALS_BYTES. */
HR_INLINE bool hr_same_short_bytes(const uint8_t *left, const uint8_t *right, size_t length) {
    if (length <= 16) {
        return hr_same_few_bytes(left, right, length);
    }
    hr_byte_vector same = hr_same_16(left, right, 0) & hr_same_16(left, right, length - 16);
#pragma GCC unroll 8
    for (size_t end = 32; end < HR_INLINE_EQUALS_BYTES; end += 16) {
        if (end >= length) {
            break;
        }
        same &= hr_same_16(left, right, end - 16);
    }
    return hr_top_bits(same) == 0xFFFF;
}

enum { HR_INLINE_ORDER_BYTES = 128 };

/* As memcmp, for a length from 8 to HR_INLINE_ORDER_BYTES. */
HR_INLINE int hr_order_short_bytes(const uint8_t *left, const uint8_t *right, size_t length) {
    if (length <= 16) {
        size_t index = hr_word_at(left) == hr_word_at(right) ? length - 8 : 0;
        /* Big-endian words have the order of their bytes. */
        uint64_t a = __builtin_bswap64(hr_word_at(left + index));
        uint64_t b = __builtin_bswap64(hr_word_at(right + index));
        return (a > b) - (a < b);
    }
    size_t first = 0;
    while (first + 32 < length && hr_top_bits(hr_same_32(left, right, first)) == 0xFFFF) {
        first += 32;
    }
    size_t last = length - 16;
    first = first < last ? first : last;
    size_t second = first + 16 < last ? first + 16 : last;
    uint32_t different = ~(hr_top_bits(hr_same_16(left, right, first)) |
                           hr_top_bits(hr_same_16(left, right, second)) << 16);
    if (different == 0) {
        return 0;
    }
    size_t index = (size_t)__builtin_ctz(different);
    index += index < 16 ? first : second - 16;
    return left[index] - right[index];
}

/* ---- Searching */

enum { HR_INLINE_FIND_STARTS = 32 };

HR_INLINE hr_byte_vector hr_outer_words(const uint8_t *bytes, size_t length) {
    return (hr_byte_vector)(hr_word_pair){hr_word_at(bytes), hr_word_at(bytes + length - 8)};
}

HR_INLINE uint32_t hr_matching_ends(hr_byte_vector firsts, hr_byte_vector lasts,
                                    const uint8_t *pattern, size_t last) {
    return hr_top_bits((hr_byte_vector)((firsts == pattern[0]) & (lasts == pattern[last])));
}

/* One bit for each start at which the pattern may stand. Unless there are very few, only those are
 * left that have its first and its last byte. */
HR_INLINE uint32_t hr_likely_starts(const uint8_t *bytes, size_t starts, const uint8_t *pattern,
                                    size_t last) {
    if (starts < 8) {
        uint32_t all = (1U << starts) - 1;
        if (starts <= 2 || starts + last < 8) {
            return all;
        }
        hr_word_pair firsts = {hr_word_at(bytes), 0};
        hr_word_pair lasts = {hr_word_at(bytes + last + starts - 8) >> 8 * (8 - starts), 0};
        return all & hr_matching_ends((hr_byte_vector)firsts, (hr_byte_vector)lasts, pattern, last);
    }
    if (starts <= 16) {
        uint32_t bits = hr_matching_ends(hr_outer_words(bytes, starts),
                                         hr_outer_words(bytes + last, starts), pattern, last);
        return (bits & 0xFF) | bits >> 8 << (starts - 8);
    }
    const uint8_t *high = bytes + starts - 16;
    return hr_matching_ends(hr_vector_at(bytes), hr_vector_at(bytes + last), pattern, last) |
           hr_matching_ends(hr_vector_at(high), hr_vector_at(high + last), pattern, last)
               << (starts - 16);
}

/* As memmem, for a pattern of 1 to 16 bytes that has from 1 to HR_INLINE_FIND_STARTS starts. */
HR_INLINE const uint8_t *hr_find_short_bytes(const uint8_t *bytes, size_t length,
                                             const uint8_t *pattern, size_t pattern_length) {
    size_t last = pattern_length - 1;
    for (uint32_t starts = hr_likely_starts(bytes, length - last, pattern, last); starts != 0;
         starts &= starts - 1) {
        const uint8_t *candidate = bytes + __builtin_ctz(starts);
        if (hr_same_few_bytes(candidate, pattern, pattern_length)) {
            return candidate;
        }
    }
    return NULL;
}

/* ---- Counting UTF-8 */

enum { HR_INLINE_COUNT_BYTES = 32 };

/* 1 in each byte that is 10xxxxxx. */
HR_INLINE uint64_t hr_continuation_flags(uint64_t word) {
    return (word & ~(word << 1)) >> 7 & HR_EACH_BYTE;
}

/* Of the bytes that are not 10xxxxxx, for a length from 8 to HR_INLINE_COUNT_BYTES. */
HR_INLINE size_t hr_count_short_starts(const uint8_t *bytes, size_t length) {
    uint64_t flags = hr_continuation_flags(hr_word_at(bytes + length - 8)) >> (0 - 8 * length) % 64;
#pragma GCC unroll 3
    for (size_t i = 8; i < HR_INLINE_COUNT_BYTES; i += 8) {
        if (i >= length) {
            break;
        }
        flags += hr_continuation_flags(hr_word_at(bytes + i - 8));
    }
    /* The product sums the eight counts in its top byte. */
    return length - (flags * HR_EACH_BYTE >> 56);
}

/* ---- Out of line, with the best vectors that the processor has. Neither polls. */

/* As memmem, for a pattern of 1 to `length` bytes. */
const uint8_t *hr_find_bytes(const uint8_t *bytes, size_t length, const uint8_t *pattern,
                             size_t pattern_length);

/* xxHash64. */
uint64_t hr_hash_bytes(const uint8_t *bytes, size_t length, uint64_t seed);

#endif
