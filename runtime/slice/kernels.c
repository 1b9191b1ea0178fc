/* A word at a time, for any processor. */
#include "slice/kernels.h"

#include "slice/sequence.h"

/* To try each of so few places is faster than memmem's set-up. */
enum { FEW_STARTS = 32 };

static size_t skip_ascii(const uint8_t *bytes, size_t length) {
    size_t i = 0;
    while (i + 8 <= length && !((uint64_t)hr_unsafe_get_long_at(bytes + i) & HR_NON_ASCII_BITS)) {
        i += 8;
    }
    while (i < length && bytes[i] < 0x80) {
        i++;
    }
    return i;
}

static bool is_ascii(const uint8_t *bytes, size_t length) {
    return skip_ascii(bytes, length) == length;
}

static size_t count_starts(const uint8_t *bytes, size_t length) {
    size_t continuations = 0;
    size_t i = 0;
    for (; i + 8 <= length; i += 8) {
        uint64_t word = (uint64_t)hr_unsafe_get_long_at(bytes + i);
        /* The product sums the eight one-bit flags in its top byte. */
        continuations +=
            ((word & ~(word << 1) & HR_NON_ASCII_BITS) >> 7) * 0x0101010101010101 >> 56;
    }
    for (; i < length; i++) {
        continuations += hr_is_continuation(bytes[i]);
    }
    return length - continuations;
}

static const uint8_t *find(const uint8_t *bytes, size_t length, const uint8_t *pattern,
                           size_t pattern_length) {
    size_t last = pattern_length - 1;
    if (length - last >= FEW_STARTS) {
        return memmem(bytes, length, pattern, pattern_length);
    }
    for (const uint8_t *at = bytes; at < bytes + length - last; at++) {
        if (at[0] == pattern[0] && at[last] == pattern[last] && memcmp(at, pattern, last) == 0) {
            return at;
        }
    }
    return NULL;
}

static size_t hash_nothing(uint64_t lanes[4], const uint8_t *bytes, size_t length) {
    (void)lanes, (void)bytes, (void)length;
    return 0;
}

const hr_kernel_set hr_portable_kernels = {is_ascii, count_starts, skip_ascii, find, hash_nothing};
hr_kernel_set hr_kernels = {is_ascii, count_starts, skip_ascii, find, hash_nothing};

#if defined(__x86_64__)
__attribute__((constructor)) static void choose_kernels(void) {
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
        __builtin_cpu_supports("popcnt")) {
        hr_kernels = hr_avx2_kernels;
    }
}
#endif
