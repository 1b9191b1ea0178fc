#include "base/clock.h"
#include "heaprig/events.h"

uint64_t hr_now_ns(void) {
    return hr_clock_ns(CLOCK_MONOTONIC);
}
