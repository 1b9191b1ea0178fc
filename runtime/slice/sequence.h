/* One UTF-8 sequence, in plain memory. slice_utf8.h says which are valid. */
#ifndef HR_SLICE_SEQUENCE_H
#define HR_SLICE_SEQUENCE_H

#include "heaprig/slice_utf8.h"

enum { HR_MAX_CODE_POINT = 0x10FFFF, HR_MAX_SEQUENCE_BYTES = 4, HR_MAX_INVALID_BYTES = 6 };

typedef struct {
    int32_t code_point; /* HR_NO_CODE_POINT if the sequence is invalid */
    uint32_t length;
} hr_sequence;

HR_INLINE bool hr_is_continuation(uint8_t byte) {
    return (byte & 0xC0) == 0x80;
}

HR_INLINE bool hr_is_scalar_value(int32_t code_point) {
    return (uint32_t)code_point <= HR_MAX_CODE_POINT && (code_point & ~0x7FF) != 0xD800;
}

HR_INLINE uint32_t hr_sequence_length(int32_t code_point) {
    return 1U + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
}

HR_INLINE uint32_t hr_leading_ones(uint8_t byte) {
    return (uint32_t)__builtin_clz(~((uint32_t)byte << 24));
}

/* `available` is at least 1. */
HR_INLINE hr_sequence hr_sequence_decode(const uint8_t *bytes, size_t available) {
    uint32_t start = bytes[0];
    if (start < 0x80) {
        return (hr_sequence){(int32_t)start, 1};
    }
    /* The commonest forms: three bytes from U+1000 on, and two bytes. */
    if (start > 0xE0 && start < 0xF0 && available >= 3) {
        uint32_t second = bytes[1] ^ 0x80U;
        uint32_t third = bytes[2] ^ 0x80U;
        if ((second | third) < 0x40 && (start != 0xED || second < 0x20)) {
            return (hr_sequence){(int32_t)((start & 0xF) << 12 | second << 6 | third), 3};
        }
    } else if (start >= 0xC2 && start < 0xE0 && available >= 2 && hr_is_continuation(bytes[1])) {
        return (hr_sequence){(int32_t)((start & 0x1F) << 6 | (bytes[1] & 0x3FU)), 2};
    }
    uint32_t wanted = hr_leading_ones(bytes[0]);
    if (wanted == 1 || wanted > HR_MAX_INVALID_BYTES) {
        return (hr_sequence){HR_NO_CODE_POINT, 1};
    }
    uint32_t value = start & (0x7FU >> wanted);
    uint32_t length = 1;
    for (; length < wanted && length < available && hr_is_continuation(bytes[length]); length++) {
        value = value << 6 | (bytes[length] & 0x3FU);
    }
    int32_t code_point = (int32_t)value;
    bool valid = length == wanted && hr_is_scalar_value(code_point) &&
                 hr_sequence_length(code_point) == length;
    return (hr_sequence){valid ? code_point : HR_NO_CODE_POINT, length};
}

/* The valid sequence that ends just before `end`, which is at least 1, or HR_NO_CODE_POINT. */
HR_INLINE hr_sequence hr_sequence_decode_before(const uint8_t *bytes, size_t end) {
    if (bytes[end - 1] < 0x80) {
        return (hr_sequence){bytes[end - 1], 1};
    }
    uint32_t length = 1;
    while (length < HR_MAX_SEQUENCE_BYTES && length < end &&
           hr_is_continuation(bytes[end - length])) {
        length++;
    }
    hr_sequence sequence = hr_sequence_decode(bytes + end - length, length);
    return sequence.length == length ? sequence : (hr_sequence){HR_NO_CODE_POINT, 1};
}

/* Writes the `length` bytes that hr_sequence_length() gives. */
HR_INLINE void hr_sequence_encode(uint8_t *bytes, int32_t code_point, uint32_t length) {
    uint32_t value = (uint32_t)code_point;
    for (uint32_t i = length - 1; i > 0; i--) {
        bytes[i] = (uint8_t)(0x80 | (value & 0x3F));
        value >>= 6;
    }
    bytes[0] = (uint8_t)(length == 1 ? value : 0xF00U >> length | value);
}

/* Valid or not. Two copies that overlap in the middle are cheaper than a call. */
HR_INLINE void hr_sequence_copy(uint8_t *target, const uint8_t *source, uint32_t length) {
    if (length == 1) {
        *target = *source;
    } else if (length < 4) {
        memcpy(target, source, 2);
        memcpy(target + length - 2, source + length - 2, 2);
    } else {
        memcpy(target, source, 4);
        memcpy(target + length - 4, source + length - 4, 4);
    }
}

/* Whether there are eight bytes, and all are ASCII. */
HR_INLINE bool hr_is_ascii_word(const uint8_t *bytes, size_t available) {
    return available >= 8 && !(hr_word_at(bytes) & 0x80 * HR_EACH_BYTE);
}

HR_MUST_CHECK hr_status hr_check_scalar_value(int32_t code_point);

#endif
