/* What one process measured. */
#ifndef HR_MODEL_SAMPLE_H
#define HR_MODEL_SAMPLE_H

#include "model/profile.h"
#include "stats/events.h"

typedef struct {
    const char *name; /* "pause", "ttsp", "request", ...; interned */
    hr_events events;
} hr_distribution;

typedef struct {
    /* From 0. In a gate, samples of the same round are a pair. A metered sample, which a costly
     * meter took apart from the timed ones, has a negative round and no time. */
    int round;
    GArray *readings;         /* hr_reading */
    GPtrArray *distributions; /* hr_distribution */
    hr_pairs effective;       /* what took effect, under the names of the cell's `asked` */
    /* NULL, or {"columns": ["time_ns", "rss", ...], "rows": [[0, 4096000, ...]], "pauses":
     * [{"thread", "kind", "start_ns", "duration_ns", "throttled"}]}, as suites report it. Owned. */
    json_object *timeline;
    GArray *profile; /* hr_cost, or NULL */
} hr_sample;

/* In a metered sample's `effective`: its meter's name. */
#define HR_METER_FACT "meter"
/* There too, if what it counts depends on how threads take turns. */
#define HR_THREADED_FACT "threaded"
/* The distribution of the bytes that allocations asked for, rounded up to powers of two. */
#define HR_SIZE_EVENTS "size"

hr_sample *hr_sample_new(int round);
void hr_sample_free(hr_sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_sample, hr_sample_free)

/* Sets or replaces a scalar. A value that is not finite was not measured, and is left out. */
void hr_sample_set(hr_sample *sample, const hr_metric *metric, double value);

/* The distribution of that name, added if new. An empty one says that nothing happened; a missing
 * one, that nobody looked. Set its `maximum` after adding rounded buckets. */
hr_events *hr_sample_events(hr_sample *sample, const char *name);
const hr_events *hr_sample_find_events(const hr_sample *sample, const char *name);

/* A scalar, or a percentile of this sample alone, which is 0 if nothing happened. NAN if absent. */
double hr_sample_get(const hr_sample *sample, const hr_metric *metric);

/* Each hr_metric that `samples` yield, percentiles too, in the order of reports. */
GPtrArray *hr_samples_metrics(const GPtrArray *samples);

#endif
