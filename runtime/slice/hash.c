/* xxHash64 comes from its library. MurmurHash3 is here because it must resume after a poll. */
#include "slice/internal.h"
#include "slice/kernels.h"
#include "slice/stripes.h"

uint64_t hr_slice_xxhash64_slow(hr_thread *thread, hr_handle slice, uint64_t seed) {
    size_t length = hr_slice_length(slice);
    hr_hash_lanes lanes = hr_lanes_start(seed);
    HR_EACH_CHUNK(thread, chunk, 0, length - length % HR_STRIPE_BYTES) {
        hr_kernels.hash_stripes(&lanes, hr_slice_bytes(slice) + chunk.start, chunk.bytes);
    }
    return hr_lanes_finish(lanes, hr_slice_bytes(slice), length);
}

__attribute__((flatten)) uint64_t hr_hash_bytes(const uint8_t *bytes, size_t length,
                                                uint64_t seed) {
    /* The first copy is the same code, which the compiler then frees of its loop over words. */
    if (length < 16) {
        return XXH64(bytes, length, seed);
    }
    return length < HR_STRIPE_BYTES ? XXH64(bytes, length, seed)
                                    : hr_kernels.hash(bytes, length, seed);
}

static uint32_t rotate32(uint32_t value, int bits) {
    return value << bits | value >> (32 - bits);
}

static uint64_t rotate64(uint64_t value, int bits) {
    return value << bits | value >> (64 - bits);
}

/* Up to eight bytes, as a little-endian number. */
static uint64_t read_tail(const uint8_t *bytes, size_t length) {
    if (length >= 4) {
        uint64_t low = (uint32_t)hr_unsafe_get_int_at(bytes);
        uint64_t high = (uint32_t)hr_unsafe_get_int_at(bytes + length - 4);
        return low | high << 8 * (length - 4);
    }
    uint64_t value = 0;
    for (size_t i = 0; i < length; i++) {
        value |= (uint64_t)bytes[i] << 8 * i;
    }
    return value;
}

static uint32_t scramble32(uint32_t block) {
    return rotate32(block * 0xcc9e2d51, 15) * 0x1b873593;
}

uint32_t hr_slice_murmur3_32(hr_thread *thread, hr_handle slice, uint32_t seed) {
    size_t length = hr_slice_length(slice);
    size_t whole = length - length % 4;
    uint32_t hash = seed;
    HR_EACH_CHUNK(thread, chunk, 0, whole) {
        const uint8_t *bytes = hr_slice_bytes(slice) + chunk.start;
        for (size_t i = 0; i < chunk.bytes; i += 4) {
            hash ^= scramble32((uint32_t)hr_unsafe_get_int_at(bytes + i));
            hash = rotate32(hash, 13) * 5 + 0xe6546b64;
        }
    }
    hash ^= scramble32((uint32_t)read_tail(hr_slice_bytes(slice) + whole, length - whole));
    hash ^= (uint32_t)length;
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    return hash ^ hash >> 16;
}

static const uint64_t murmur_first = 0x87c37b91114253d5;
static const uint64_t murmur_second = 0x4cf5ad432745937f;

static uint64_t scramble_low(uint64_t block) {
    return rotate64(block * murmur_first, 31) * murmur_second;
}

static uint64_t scramble_high(uint64_t block) {
    return rotate64(block * murmur_second, 33) * murmur_first;
}

static uint64_t avalanche(uint64_t hash) {
    hash = (hash ^ hash >> 33) * 0xff51afd7ed558ccd;
    hash = (hash ^ hash >> 33) * 0xc4ceb9fe1a85ec53;
    return hash ^ hash >> 33;
}

hr_hash128 hr_slice_murmur3_128(hr_thread *thread, hr_handle slice, uint64_t seed) {
    size_t length = hr_slice_length(slice);
    size_t rest = length % 16;
    uint64_t low = seed;
    uint64_t high = seed;
    HR_EACH_CHUNK(thread, chunk, 0, length - rest) {
        const uint8_t *bytes = hr_slice_bytes(slice) + chunk.start;
        for (size_t i = 0; i < chunk.bytes; i += 16) {
            low ^= scramble_low(hr_word_at(bytes + i));
            low = (rotate64(low, 27) + high) * 5 + 0x52dce729;
            high ^= scramble_high(hr_word_at(bytes + i + 8));
            high = (rotate64(high, 31) + low) * 5 + 0x38495ab5;
        }
    }
    const uint8_t *tail = hr_slice_bytes(slice) + length - rest;
    size_t low_rest = hr_smaller(rest, 8);
    low ^= scramble_low(read_tail(tail, low_rest)) ^ length;
    high ^= scramble_high(read_tail(tail + low_rest, rest - low_rest)) ^ length;
    low += high;
    high = avalanche(high + low);
    low = avalanche(low) + high;
    return (hr_hash128){low, high + low};
}
