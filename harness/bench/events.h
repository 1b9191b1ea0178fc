/* Pauses, times to safepoint and request latencies, as they are recorded during a trial. */
#ifndef HR_BENCH_EVENTS_H
#define HR_BENCH_EVENTS_H

#include "protocol/histogram.h"
#include "protocol/pauses.h"

typedef struct hr_trial_events {
    hr_histogram pause, pause_unthrottled, time_to_safepoint, request;
    hr_thread_pause *pauses;
    size_t pause_count, throttled_count;
} hr_trial_events;

/* Events before hr_trial_events_start and after hr_trial_events_stop are dropped. */
void hr_trial_events_start(void);
void hr_trial_events_stop(void);

/* Merges the pauses and fills their histograms. Call it once, after hr_trial_events_stop. Returns
 * false if there were more pauses than can be kept. */
bool hr_trial_events_settle(hr_time_span measured);

/* NULL if recording never started. */
hr_trial_events *hr_trial_events_recorded(void);

#endif
