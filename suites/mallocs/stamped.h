/* Blocks from malloc that hold a number, so that a workload notices one that was given out twice.
 */
#ifndef SUITES_MALLOCS_STAMPED_H
#define SUITES_MALLOCS_STAMPED_H

#include "random.h"

#include <heaprig/bench.h>
#include <stdlib.h>

enum { SMALLEST_BLOCK = 16 };

static inline size_t random_size(uint64_t *random, uint32_t largest) {
    return SMALLEST_BLOCK + random_below(random, largest - SMALLEST_BLOCK + 1);
}

static inline uint64_t *new_stamped(size_t bytes, uint64_t stamp) {
    uint64_t *block = malloc(bytes);
    if (!block) {
        hr_bench_out_of_memory("malloc has no room for %zu bytes", bytes);
    }
    *block = stamp;
    hr_bench_keep(block);
    return block;
}

static inline void check_stamp(const uint64_t *block, uint64_t stamp) {
    if (*block != stamp) {
        hr_bench_fail("a block was overwritten while it was in use");
    }
}

/* `block` may be NULL. */
static inline void free_stamped(uint64_t *block, uint64_t stamp) {
    if (block) {
        check_stamp(block, stamp);
        free(block);
    }
}

#endif
