#include "events.h"

#include "system.h"
#include "timeline.h"

#include <heaprig/bench_host.h>

/* Address space only: a page becomes resident when a pause is written to it. */
enum { MOST_PAUSES = 1 << 23 };

static hr_trial_events *events;
static atomic_bool recording;
static atomic_size_t pauses_begun, pauses_written;

void hr_trial_events_start(void) {
    events = hr_map_zeroed(sizeof *events);
    events->pauses = hr_map_zeroed(MOST_PAUSES * sizeof *events->pauses);
    recording = true;
}

void hr_trial_events_stop(void) {
    recording = false;
}

hr_trial_events *hr_trial_events_recorded(void) {
    return events;
}

/* Counting the pause as begun before looking at `recording` lets hr_trial_events_settle wait for
 * it. */
void hr_bench_record_pause(unsigned thread, const char *kind, uint64_t start_ns, uint64_t end_ns) {
    if (!recording) {
        return;
    }
    size_t slot = pauses_begun++;
    if (slot < MOST_PAUSES && recording) {
        events->pauses[slot] = (hr_thread_pause){{start_ns, end_ns}, kind, thread, false};
    }
    pauses_written++;
}

void hr_bench_record_time_to_safepoint(uint64_t elapsed_ns) {
    if (recording) {
        hr_histogram_record(&events->time_to_safepoint, elapsed_ns);
    }
}

void hr_bench_record_request(hr_bench *bench, uint64_t latency_ns) {
    (void)bench;
    if (recording) {
        hr_histogram_record(&events->request, latency_ns);
    }
}

bool hr_trial_events_settle(hr_time_span measured) {
    size_t count;
    while (count = pauses_written, count != pauses_begun) {
    }
    size_t kept = count < MOST_PAUSES ? count : MOST_PAUSES;
    events->pause_count = hr_pauses_merge(events->pauses, kept, measured);
    for (size_t i = 0; i < events->pause_count; i++) {
        hr_thread_pause *pause = &events->pauses[i];
        pause->throttled = hr_timeline_throttling_stretched(pause->span);
        hr_histogram_record(&events->pause, hr_time_span_ns(pause->span));
        events->throttled_count += pause->throttled;
        if (!pause->throttled) {
            hr_histogram_record(&events->pause_unthrottled, hr_time_span_ns(pause->span));
        }
    }
    return kept == count;
}
