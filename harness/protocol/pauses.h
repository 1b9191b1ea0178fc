/* From the times that threads were kept from their work to the figures that are reported. */
#ifndef HR_PROTOCOL_PAUSES_H
#define HR_PROTOCOL_PAUSES_H

#include "descriptors/metrics.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Two pauses of one thread that are less than this far apart are one. */
enum { HR_PAUSE_MERGE_NS = 50000 };

typedef struct hr_time_span {
    uint64_t start_ns;
    uint64_t end_ns;
} hr_time_span;

typedef struct hr_thread_pause {
    hr_time_span span;
    const char *kind;
    uint32_t thread;
    bool throttled;
} hr_thread_pause;

static inline uint64_t hr_time_span_ns(hr_time_span span) {
    return span.end_ns - span.start_ns;
}

/* Clips `pauses` to `measured`, sorts them by thread and time, and joins close or overlapping ones
 * under the kind of their longest part. Returns how many are left. The functions below take such a
 * list. */
size_t hr_pauses_merge(hr_thread_pause *pauses, size_t count, hr_time_span measured);

/* The least share of any `window_ns` that any thread had for its work. It is meaningful only if
 * the measured span is at least as long as the window. */
double hr_pauses_minimum_utilisation(const hr_thread_pause *pauses, size_t count,
                                     uint64_t window_ns);

enum { HR_PAUSE_FIGURES = 3 };

/* Gives paused_share, and mmu_1ms and mmu_10ms if the span is that long. Returns how many. */
size_t hr_pauses_figures(const hr_thread_pause *pauses, size_t count, hr_time_span measured,
                         unsigned threads, hr_reading figures[HR_PAUSE_FIGURES]);

/* Puts at most `most` of the longest pauses first, in order of time, and returns how many. */
size_t hr_pauses_keep_longest(hr_thread_pause *pauses, size_t count, size_t most);

#endif
