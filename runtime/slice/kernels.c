/* A word at a time, for any processor. */
#include "slice/kernels.h"

#include "slice/internal.h"
#include "slice/sequence.h"
#include "slice/stripes.h"

/* To try each of so few places is faster than memmem's set-up. */
enum { FEW_STARTS = 32 };

static size_t skip_ascii(const uint8_t *bytes, size_t length) {
    size_t i = 0;
    while (hr_is_ascii_word(bytes + i, length - i)) {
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
    size_t starts = 0;
    size_t i = 0;
    for (size_t run; (run = hr_smaller(length - i, HR_INLINE_COUNT_BYTES)) >= 8; i += run) {
        starts += hr_count_short_starts(bytes + i, run);
    }
    for (; i < length; i++) {
        starts += !hr_is_continuation(bytes[i]);
    }
    return starts;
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

static uint64_t hash(const uint8_t *bytes, size_t length, uint64_t seed) {
    return XXH64(bytes, length, seed);
}

static void hash_stripes(hr_hash_lanes *lanes, const uint8_t *bytes, size_t length) {
    hr_hash_lanes now = *lanes;
    for (; length >= HR_STRIPE_BYTES; length -= HR_STRIPE_BYTES, bytes += HR_STRIPE_BYTES) {
        now.a = XXH64_round(now.a, hr_word_at(bytes));
        now.b = XXH64_round(now.b, hr_word_at(bytes + 8));
        now.c = XXH64_round(now.c, hr_word_at(bytes + 16));
        now.d = XXH64_round(now.d, hr_word_at(bytes + 24));
    }
    *lanes = now;
}

#define PORTABLE_KERNELS                                                                           \
    { is_ascii, count_starts, skip_ascii, find, hash, hash_stripes }

const hr_kernel_set hr_portable_kernels = PORTABLE_KERNELS;
hr_kernel_set hr_kernels = PORTABLE_KERNELS;

#if defined(__x86_64__)
__attribute__((constructor)) static void choose_kernels(void) {
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
        __builtin_cpu_supports("popcnt")) {
        hr_kernels = hr_avx2_kernels;
    }
}
#endif
