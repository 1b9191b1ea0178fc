/* xxHash64's library, inline. Its single call cannot resume after a poll, nor use vectors, so long
 * inputs are put together from its parts: four lanes that each take a word of every stripe. */
#ifndef HR_SLICE_STRIPES_H
#define HR_SLICE_STRIPES_H

#include "heaprig/internal/short_bytes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { HR_STRIPE_BYTES = 32 };

typedef struct hr_hash_lanes {
    uint64_t a, b, c, d;
} hr_hash_lanes;

HR_INLINE hr_hash_lanes hr_lanes_start(uint64_t seed) {
    return (hr_hash_lanes){seed + XXH_PRIME64_1 + XXH_PRIME64_2, seed + XXH_PRIME64_2, seed,
                           seed - XXH_PRIME64_1};
}

/* The hash of `length` bytes, whose whole stripes the lanes have taken. */
HR_INLINE uint64_t hr_lanes_finish(hr_hash_lanes lanes, const uint8_t *bytes, size_t length) {
    uint64_t hash = XXH_rotl64(lanes.a, 1) + XXH_rotl64(lanes.b, 7) + XXH_rotl64(lanes.c, 12) +
                    XXH_rotl64(lanes.d, 18);
    hash = XXH64_mergeRound(XXH64_mergeRound(hash, lanes.a), lanes.b);
    hash = XXH64_mergeRound(XXH64_mergeRound(hash, lanes.c), lanes.d);
    size_t rest = length % HR_STRIPE_BYTES;
    return XXH64_finalize(hash + length, bytes + length - rest, rest, XXH_unaligned);
}

#endif
