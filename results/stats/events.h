/* A distribution of events, such as pauses, as (value, count) pairs and an exact maximum.
 * Distributions are pooled by value, so whoever records them chooses the buckets. */
#ifndef HR_STATS_EVENTS_H
#define HR_STATS_EVENTS_H

#include "stats/order.h"

#include <glib.h>
#include <stdint.h>

typedef struct {
    double value;
    uint64_t count;
} hr_bucket;

/* `{0}` is empty. */
typedef struct {
    hr_bucket *buckets; /* ascending, each value once */
    size_t bucket_count;
    uint64_t total;
    double maximum;
} hr_events;

/* Adds `count` events. Ascending values are the fast order. */
void hr_events_add(hr_events *events, double value, uint64_t count);

/* Adds single events in any order. */
void hr_events_add_values(hr_events *events, const double *values, size_t count);

/* Adds buckets in any order. It sorts them. */
void hr_events_add_buckets(hr_events *events, hr_bucket *buckets, size_t count);

void hr_events_pool(hr_events *events, const hr_events *more);

/* The smallest value that at least `quantile` of the events do not exceed, and never more than
 * `maximum`, which a quantile of 1 gives. NAN if there are no events. */
double hr_events_quantile(const hr_events *events, double quantile);

/* A 95% interval for a quantile of `pooled`, which pools two or more `samples`. The events of one
 * process are not independent, so it resamples whole samples. Its ends repeat exactly. */
hr_interval hr_events_interval(const hr_events *pooled, const hr_events *const *samples,
                               size_t count, double quantile);

void hr_events_clear(hr_events *events);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_events, hr_events_clear)

#endif
