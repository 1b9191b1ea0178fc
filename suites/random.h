/* A cheap generator for workloads. peers/java/Dice.java gives the twins the same numbers. */
#ifndef SUITES_RANDOM_H
#define SUITES_RANDOM_H

#include <stdint.h>

static inline uint64_t random_seed(unsigned thread) {
    return (thread + UINT64_C(1)) * UINT64_C(0x9E3779B97F4A7C15);
}

/* From 0 to `bound` - 1, from the high bits of a linear congruential generator. */
static inline uint32_t random_below(uint64_t *state, uint32_t bound) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((*state >> 32) * bound >> 32);
}

#endif
