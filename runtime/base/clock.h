#ifndef HR_BASE_CLOCK_H
#define HR_BASE_CLOCK_H

#include "heaprig/status.h"

#include <stdint.h>
#include <time.h>

HR_INLINE uint64_t hr_clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

#endif
