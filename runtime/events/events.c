#include "heaprig/runtime.h"

#include <time.h>

uint64_t hr_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

void hr_record_pause(hr_thread *thread, hr_pause_kind kind, uint64_t start_ns) {
    const hr_event_callbacks *events = &hr_runtime_options()->events;
    if (events->pause) {
        events->pause(events->data, thread, kind, start_ns, hr_now_ns());
    }
}
