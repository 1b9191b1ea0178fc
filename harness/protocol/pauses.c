#include "protocol/pauses.h"

#include <stdlib.h>

static uint64_t larger(uint64_t left, uint64_t right) {
    return left > right ? left : right;
}

static int by_start(const void *left, const void *right) {
    uint64_t left_ns = ((const hr_thread_pause *)left)->span.start_ns;
    uint64_t right_ns = ((const hr_thread_pause *)right)->span.start_ns;
    return (left_ns > right_ns) - (left_ns < right_ns);
}

static int by_thread_and_start(const void *left, const void *right) {
    uint32_t left_thread = ((const hr_thread_pause *)left)->thread;
    uint32_t right_thread = ((const hr_thread_pause *)right)->thread;
    return (left_thread > right_thread) - (left_thread < right_thread) ?: by_start(left, right);
}

static size_t clip(hr_thread_pause *pauses, size_t count, hr_time_span measured) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        hr_thread_pause pause = pauses[i];
        pause.span.start_ns = larger(pause.span.start_ns, measured.start_ns);
        if (pause.span.end_ns > measured.end_ns) {
            pause.span.end_ns = measured.end_ns;
        }
        if (pause.span.start_ns < pause.span.end_ns) {
            pauses[kept++] = pause;
        }
    }
    return kept;
}

size_t hr_pauses_merge(hr_thread_pause *pauses, size_t count, hr_time_span measured) {
    count = clip(pauses, count, measured);
    if (count == 0) {
        return 0;
    }
    qsort(pauses, count, sizeof *pauses, by_thread_and_start);
    hr_thread_pause *last = pauses;
    uint64_t longest_part_ns = hr_time_span_ns(last->span);
    for (const hr_thread_pause *next = pauses + 1; next < pauses + count; next++) {
        if (next->thread != last->thread ||
            next->span.start_ns >= last->span.end_ns + HR_PAUSE_MERGE_NS) {
            *++last = *next;
            longest_part_ns = hr_time_span_ns(last->span);
            continue;
        }
        if (hr_time_span_ns(next->span) > longest_part_ns) {
            longest_part_ns = hr_time_span_ns(next->span);
            last->kind = next->kind;
        }
        last->span.end_ns = larger(last->span.end_ns, next->span.end_ns);
    }
    return (size_t)(last - pauses) + 1;
}

static double paused_share(const hr_thread_pause *pauses, size_t count, hr_time_span measured,
                           unsigned threads) {
    uint64_t paused_ns = 0;
    for (size_t i = 0; i < count; i++) {
        paused_ns += hr_time_span_ns(pauses[i].span);
    }
    return (double)paused_ns / ((double)hr_time_span_ns(measured) * threads);
}

/* Sliding a window until it starts with a pause never lessens the paused time in it, so only those
 * windows are tried. One that overhangs the span's end holds no more than the last whole one. */
double hr_pauses_minimum_utilisation(const hr_thread_pause *pauses, size_t count,
                                     uint64_t window_ns) {
    uint64_t worst_ns = 0;
    uint64_t begun_ns = 0; /* the length of pauses `first` to `next` - 1 */
    size_t next = 0;
    for (size_t first = 0; first < count; first++) {
        uint64_t window_end_ns = pauses[first].span.start_ns + window_ns;
        while (next < count && pauses[next].thread == pauses[first].thread &&
               pauses[next].span.start_ns < window_end_ns) {
            begun_ns += hr_time_span_ns(pauses[next++].span);
        }
        uint64_t overhang_ns = larger(pauses[next - 1].span.end_ns, window_end_ns) - window_end_ns;
        worst_ns = larger(worst_ns, begun_ns - overhang_ns);
        begun_ns -= hr_time_span_ns(pauses[first].span);
    }
    return 1.0 - (double)worst_ns / (double)window_ns;
}

size_t hr_pauses_figures(const hr_thread_pause *pauses, size_t count, hr_time_span measured,
                         unsigned threads, hr_reading figures[HR_PAUSE_FIGURES]) {
    static const struct {
        const hr_metric *metric;
        uint64_t ns;
    } windows[HR_PAUSE_FIGURES - 1] = {{HR_METRIC(mmu_1ms), 1000000},
                                       {HR_METRIC(mmu_10ms), 10000000}};
    size_t given = 0;
    figures[given++] =
        (hr_reading){HR_METRIC(paused_share), paused_share(pauses, count, measured, threads)};
    for (size_t i = 0; i < sizeof windows / sizeof *windows; i++) {
        if (windows[i].ns <= hr_time_span_ns(measured)) {
            figures[given++] = (hr_reading){
                windows[i].metric, hr_pauses_minimum_utilisation(pauses, count, windows[i].ns)};
        }
    }
    return given;
}

static int by_length_descending(const void *left, const void *right) {
    uint64_t left_ns = hr_time_span_ns(((const hr_thread_pause *)left)->span);
    uint64_t right_ns = hr_time_span_ns(((const hr_thread_pause *)right)->span);
    return (left_ns < right_ns) - (left_ns > right_ns);
}

size_t hr_pauses_keep_longest(hr_thread_pause *pauses, size_t count, size_t most) {
    if (count > most) {
        qsort(pauses, count, sizeof *pauses, by_length_descending);
        count = most;
    }
    if (count > 0) {
        qsort(pauses, count, sizeof *pauses, by_start);
    }
    return count;
}
