/* A word at a time, for any processor. */
#include "slice/kernels.h"

#include "heaprig/unsafe.h"

static const uint64_t top_bits = 0x8080808080808080;

static bool is_ascii(const uint8_t *bytes, size_t length) {
    size_t i = 0;
    for (; i + 8 <= length; i += 8) {
        if ((uint64_t)hr_unsafe_get_long_at(bytes + i) & top_bits) {
            return false;
        }
    }
    uint8_t seen = 0;
    for (; i < length; i++) {
        seen |= bytes[i];
    }
    return seen < 0x80;
}

static size_t count_starts(const uint8_t *bytes, size_t length) {
    size_t continuations = 0;
    size_t i = 0;
    for (; i + 8 <= length; i += 8) {
        uint64_t word = (uint64_t)hr_unsafe_get_long_at(bytes + i);
        /* The product sums the eight one-bit flags in its top byte. */
        continuations += ((word & ~(word << 1) & top_bits) >> 7) * 0x0101010101010101 >> 56;
    }
    for (; i < length; i++) {
        continuations += (bytes[i] & 0xC0) == 0x80;
    }
    return length - continuations;
}

static const uint8_t *find(const uint8_t *bytes, size_t length, const uint8_t *pattern,
                           size_t pattern_length) {
    return memmem(bytes, length, pattern, pattern_length);
}

const hr_kernel_set hr_portable_kernels = {is_ascii, count_starts, find};
hr_kernel_set hr_kernels = {is_ascii, count_starts, find};

#if defined(__x86_64__)
__attribute__((constructor)) static void choose_kernels(void) {
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("popcnt")) {
        hr_kernels = hr_avx2_kernels;
    }
}
#endif
