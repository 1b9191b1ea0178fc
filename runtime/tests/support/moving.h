/* Runtimes in which an object moves at every chance, for tests of code that reads objects. */
#ifndef HR_TEST_MOVING_H
#define HR_TEST_MOVING_H

#include "fixture.h"
#include "heaprig/slice.h"

/* Each moving collector with each layout; the JDK and the poll vary along with them. */
enum { MOVING_COLLECTORS = 3, MOVING_SETUPS = MOVING_COLLECTORS * HR_LAYOUT_COUNT };

static inline hr_thread *moving_start(int setup, uint32_t stress) {
    static const hr_collector_kind collectors[] = {HR_GENERATIONAL, HR_SEMISPACE, HR_MARK_COMPACT};
    int mode = setup / MOVING_COLLECTORS;
    return fixture_start((hr_options){.collector = collectors[setup % MOVING_COLLECTORS],
                                      .layout = {(hr_layout_mode)mode, (hr_layout_jdk)(setup % 2)},
                                      .poll = (hr_poll_kind)((setup + mode) % HR_POLL_COUNT),
                                      .stress = stress,
                                      .verify = true});
}

/* Pushes a new slice of these bytes. Garbage lies below it, so that a compaction moves it too. */
static inline hr_handle push_slice(hr_thread *thread, const void *bytes, size_t length) {
    hr_handle slice = hr_push(thread, fixture_array(thread, HR_BYTE, 40));
    OK(hr_slice_from_bytes(thread, bytes, length, slice));
    return slice;
}

static inline hr_handle push_text(hr_thread *thread, const char *text) {
    return push_slice(thread, text, strlen(text));
}

static inline bool slice_holds(hr_handle slice, const void *bytes, size_t length) {
    hr_span span = hr_slice_span(slice);
    return span.length == length && memcmp(span.bytes, bytes, length) == 0;
}

static inline bool slice_says(hr_handle slice, const char *text) {
    return slice_holds(slice, text, strlen(text));
}

#endif
