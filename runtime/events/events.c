#include "events/clock.h"
#include "heaprig/runtime.h"

uint64_t hr_now_ns(void) {
    return hr_clock_ns(CLOCK_MONOTONIC);
}

void hr_record_pause(hr_thread *thread, hr_pause_kind kind, uint64_t start_ns) {
    const hr_event_callbacks *events = &hr_runtime_options()->events;
    if (events->pause) {
        events->pause(events->data, thread, kind, start_ns, hr_now_ns());
    }
}
