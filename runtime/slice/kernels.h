/* The loops over bytes that the C library has no fast form of. None polls, so a caller gives them
 * a chunk at a time, and none reads outside its range. */
#ifndef HR_SLICE_KERNELS_H
#define HR_SLICE_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hr_hash_lanes;

typedef struct {
    bool (*is_ascii)(const uint8_t *bytes, size_t length);
    /* Of the bytes that are not 10xxxxxx. */
    size_t (*count_starts)(const uint8_t *bytes, size_t length);
    /* So many of the first bytes are whole, valid UTF-8 sequences. It may stop early. */
    size_t (*skip_valid)(const uint8_t *bytes, size_t length);
    /* As memmem, for a pattern of 2 to `length` bytes. The time is linear. */
    const uint8_t *(*find)(const uint8_t *bytes, size_t length, const uint8_t *pattern,
                           size_t pattern_length);
    /* xxHash64 of at least one stripe. */
    uint64_t (*hash)(const uint8_t *bytes, size_t length, uint64_t seed);
    /* Takes xxHash64's lanes through the whole stripes, of which there is at least one. */
    void (*hash_stripes)(struct hr_hash_lanes *lanes, const uint8_t *bytes, size_t length);
} hr_kernel_set;

/* The fastest set that this processor runs. */
extern hr_kernel_set hr_kernels;

extern const hr_kernel_set hr_portable_kernels;
extern const hr_kernel_set hr_avx2_kernels; /* on x86-64 */

#endif
