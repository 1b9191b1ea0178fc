/* 32 bytes at a time. A range ends with one vector that overlaps the one before it. */
#include "slice/kernels.h"

#if defined(__x86_64__)

#include "slice/sequence.h"
#include "slice/stripes.h"

#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,bmi2,popcnt")))

enum { WIDTH = 32, HALF = WIDTH / 2, STRIDE = 4 * WIDTH };

AVX2 static inline __m256i load(const uint8_t *bytes) {
    return _mm256_loadu_si256((const __m256i *)(const void *)bytes);
}

AVX2 static inline uint32_t top_bits(__m256i vector) {
    return (uint32_t)_mm256_movemask_epi8(vector);
}

/* The first and the last 16 bytes of a range of 16 to 32. */
AVX2 static inline __m256i load_ends(const uint8_t *bytes, size_t length) {
    return _mm256_loadu2_m128i((const __m128i *)(const void *)(bytes + length - HALF),
                               (const __m128i *)(const void *)bytes);
}

/* From 1 to WIDTH. A load that straddles two cache lines costs two. */
static inline size_t bytes_to_boundary(const uint8_t *bytes) {
    return WIDTH - (uintptr_t)bytes % WIDTH;
}

AVX2 static bool is_ascii(const uint8_t *bytes, size_t length) {
    if (length < WIDTH) {
        return length < HALF ? hr_portable_kernels.is_ascii(bytes, length)
                             : !top_bits(load_ends(bytes, length));
    }
    __m256i seen = load(bytes);
    size_t i = bytes_to_boundary(bytes);
    for (; i + STRIDE <= length; i += STRIDE) {
        const uint8_t *at = bytes + i;
        if (top_bits(seen | load(at) | load(at + WIDTH) | load(at + 2 * WIDTH) |
                     load(at + 3 * WIDTH))) {
            return false;
        }
    }
    for (; i + WIDTH <= length; i += WIDTH) {
        seen |= load(bytes + i);
    }
    return top_bits(seen | load(bytes + length - WIDTH)) == 0;
}

/* -1 in each byte from 0x80 to 0xBF. */
AVX2 static inline __m256i continuations(const uint8_t *bytes) {
    return _mm256_cmpgt_epi8(_mm256_set1_epi8(-0x40), load(bytes));
}

AVX2 static inline size_t count_bits(uint64_t bits) {
    return (size_t)__builtin_popcountll(bits);
}

/* Counts in each byte's lane, so at most 63 strides, which add up to 4 each. */
AVX2 static inline size_t count_strides(const uint8_t *bytes, size_t strides) {
    __m256i counts = _mm256_setzero_si256();
    for (const uint8_t *at = bytes; at < bytes + strides * STRIDE; at += STRIDE) {
        __m256i low = _mm256_add_epi8(continuations(at), continuations(at + WIDTH));
        __m256i high =
            _mm256_add_epi8(continuations(at + 2 * WIDTH), continuations(at + 3 * WIDTH));
        counts = _mm256_sub_epi8(counts, _mm256_add_epi8(low, high));
    }
    __m256i sums = _mm256_sad_epu8(counts, _mm256_setzero_si256());
    return (size_t)(sums[0] + sums[1] + sums[2] + sums[3]);
}

AVX2 static size_t count_starts(const uint8_t *bytes, size_t length) {
    if (length < WIDTH) {
        return hr_portable_kernels.count_starts(bytes, length);
    }
    size_t i = bytes_to_boundary(bytes);
    size_t count = count_bits(top_bits(continuations(bytes)) & ((UINT64_C(1) << i) - 1));
    while (i + STRIDE <= length) {
        size_t strides = (length - i) / STRIDE < 63 ? (length - i) / STRIDE : 63;
        count += count_strides(bytes + i, strides);
        i += strides * STRIDE;
    }
    for (; i + WIDTH <= length; i += WIDTH) {
        count += count_bits(top_bits(continuations(bytes + i)));
    }
    uint64_t last = top_bits(continuations(bytes + length - WIDTH));
    return length - count - count_bits(last >> (WIDTH - (length - i)));
}

typedef uint8_t byte_vector __attribute__((vector_size(WIDTH)));

/* Whether any of 32 bytes is wrong, given the three before it. */
AVX2 static inline bool breaks_utf8(const uint8_t *at) {
    byte_vector now = (byte_vector)load(at);
    byte_vector back1 = (byte_vector)load(at - 1);
    byte_vector back2 = (byte_vector)load(at - 2);
    byte_vector back3 = (byte_vector)load(at - 3);
    __m256i owed = (__m256i)((back1 >= 0xC0) | (back2 >= 0xE0) | (back3 >= 0xF0));
    __m256i never_starts = (__m256i)(((now & 0xFE) == 0xC0) | (now >= 0xF5));
    /* Overlong forms follow E0 and F0, surrogates ED, and numbers past U+10FFFF F4. */
    __m256i from_a0 = (__m256i)(now >= 0xA0);
    __m256i from_90 = (__m256i)(now >= 0x90);
    __m256i out_of_range =
        ((__m256i)(back1 == 0xE0) & ~from_a0) | ((__m256i)(back1 == 0xED) & from_a0) |
        ((__m256i)(back1 == 0xF0) & ~from_90) | ((__m256i)(back1 == 0xF4) & from_90);
    return top_bits((owed ^ continuations(at)) | never_starts | out_of_range) != 0;
}

/* The same at an end of the range, with zeroes for what lies beyond. */
AVX2 static bool edge_breaks_utf8(const uint8_t *bytes, size_t length, size_t i) {
    uint8_t padded[3 + WIDTH] = {0};
    size_t before = i > 0 ? 3 : 0;
    memcpy(padded + 3 - before, bytes + i - before,
           before + (length - i < WIDTH ? length - i : WIDTH));
    return breaks_utf8(padded + 3);
}

AVX2 static size_t skip_valid(const uint8_t *bytes, size_t length) {
    if (is_ascii(bytes, length)) {
        return length;
    }
    if (edge_breaks_utf8(bytes, length, 0)) {
        return 0;
    }
    size_t i = WIDTH;
    while (i + WIDTH <= length && !breaks_utf8(bytes + i)) {
        i += WIDTH;
    }
    if (i > length || (i + WIDTH > length && !edge_breaks_utf8(bytes, length, i))) {
        return length;
    }
    /* The last sequence before `i` may be the one that is cut short. */
    do {
        i--;
    } while (hr_is_continuation(bytes[i]));
    return i;
}

/* -1 for each of 32 starts at which the pattern's first and last bytes both stand. */
AVX2 static inline __m256i candidates(const uint8_t *at, size_t last_index, __m256i first,
                                      __m256i last) {
    return _mm256_cmpeq_epi8(load(at), first) & _mm256_cmpeq_epi8(load(at + last_index), last);
}

/* For a length from WIDTH to 2 * WIDTH. */
AVX2 static inline uint64_t places_of(uint8_t byte, const uint8_t *bytes, size_t length) {
    __m256i wanted = _mm256_set1_epi8((char)byte);
    uint64_t high = top_bits(_mm256_cmpeq_epi8(load(bytes + length - WIDTH), wanted));
    return top_bits(_mm256_cmpeq_epi8(load(bytes), wanted)) | high << (length - WIDTH);
}

AVX2 static inline const uint8_t *find_short(const uint8_t *bytes, size_t length,
                                             const uint8_t *pattern, size_t pattern_length) {
    size_t last_index = pattern_length - 1;
    uint64_t bits = places_of(pattern[0], bytes, length) &
                    places_of(pattern[last_index], bytes, length) >> last_index;
    for (; bits != 0; bits &= bits - 1) {
        const uint8_t *candidate = bytes + __builtin_ctzll(bits);
        if (hr_same_short_bytes(candidate, pattern, pattern_length)) {
            return candidate;
        }
    }
    return NULL;
}

/* There are at least WIDTH starts. Out of line, so that a short search saves no registers. */
AVX2 __attribute__((noinline)) static const uint8_t *
find_long(const uint8_t *bytes, size_t length, const uint8_t *pattern, size_t pattern_length) {
    size_t last_index = pattern_length - 1;
    size_t starts = length - last_index;
    __m256i first = _mm256_set1_epi8((char)pattern[0]);
    __m256i last = _mm256_set1_epi8((char)pattern[last_index]);
    size_t wasted = 0;
    for (size_t i = 0; i < starts; i += WIDTH) {
        while (i + STRIDE + WIDTH <= starts &&
               !top_bits(candidates(bytes + i, last_index, first, last) |
                         candidates(bytes + i + WIDTH, last_index, first, last) |
                         candidates(bytes + i + 2 * WIDTH, last_index, first, last) |
                         candidates(bytes + i + 3 * WIDTH, last_index, first, last))) {
            i += STRIDE;
        }
        const uint8_t *at = bytes + (i + WIDTH <= starts ? i : starts - WIDTH);
        for (uint32_t bits = top_bits(candidates(at, last_index, first, last)); bits != 0;
             bits &= bits - 1) {
            const uint8_t *candidate = at + __builtin_ctz(bits);
            if (pattern_length <= 16 ? hr_same_few_bytes(candidate, pattern, pattern_length)
                                     : memcmp(candidate, pattern, pattern_length) == 0) {
                return candidate;
            }
            /* On repetitive text the filter passes too much, and the time would be quadratic. */
            wasted += pattern_length;
            if (wasted > 8 * (i + STRIDE + pattern_length)) {
                return hr_portable_kernels.find(candidate, (size_t)(bytes + length - candidate),
                                                pattern, pattern_length);
            }
        }
    }
    return NULL;
}

AVX2 static const uint8_t *find(const uint8_t *bytes, size_t length, const uint8_t *pattern,
                                size_t pattern_length) {
    if (length >= WIDTH && length <= 2 * WIDTH) {
        return find_short(bytes, length, pattern, pattern_length);
    }
    return (length - pattern_length >= WIDTH ? find_long : hr_portable_kernels.find)(
        bytes, length, pattern, pattern_length);
}

typedef uint64_t word_vector __attribute__((vector_size(WIDTH)));

static inline uint64_t hash_round(uint64_t lane, uint64_t product) {
    lane = XXH_rotl64(lane + product, 31) * XXH_PRIME64_1;
    /* Keeps the lanes scalar, and in turn: four multiplications in a row wait for one another. */
    __asm__ volatile("" : "+r"(lane));
    return lane;
}

/* A stripe has eight multiplications, and most processors start one scalar one in a cycle. The
 * four of its words depend on no lane, so the vector unit can do them. It is given the two that
 * lie first in a half of the vector: to extract the others costs as much as to multiply. */
AVX2 HR_INLINE void hash_stripes(hr_hash_lanes *lanes, const uint8_t *bytes, size_t length) {
    hr_hash_lanes now = *lanes;
    const uint8_t *last = bytes + length - HR_STRIPE_BYTES;
    do {
        word_vector products = (word_vector)load(bytes) * XXH_PRIME64_2;
        now.a = hash_round(now.a, products[0]);
        now.b = hash_round(now.b, hr_word_at(bytes + 8) * XXH_PRIME64_2);
        now.c = hash_round(now.c, products[2]);
        now.d = hash_round(now.d, hr_word_at(bytes + 24) * XXH_PRIME64_2);
        bytes += HR_STRIPE_BYTES;
    } while (bytes <= last);
    *lanes = now;
}

AVX2 __attribute__((flatten)) static uint64_t hash(const uint8_t *bytes, size_t length,
                                                   uint64_t seed) {
    hr_hash_lanes lanes = hr_lanes_start(seed);
    hash_stripes(&lanes, bytes, length);
    return hr_lanes_finish(lanes, bytes, length);
}

const hr_kernel_set hr_avx2_kernels = {is_ascii, count_starts, skip_valid,
                                       find,     hash,         hash_stripes};

#endif
