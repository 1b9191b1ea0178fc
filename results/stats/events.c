#include "stats/events.h"

#include "stats/order.h"
#include "stats/student.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { RESAMPLES = 1000, RESAMPLING_SEED = 1 };

void hr_events_add(hr_events *events, double value, uint64_t count) {
    if (count == 0 || !isfinite(value)) {
        return;
    }
    size_t used = events->bucket_count;
    if (used > 0 && value < events->buckets[used - 1].value) {
        hr_events_pool(events, &(hr_events){&(hr_bucket){value, count}, 1, count, value});
        return;
    }
    events->maximum = events->total == 0 ? value : fmax(events->maximum, value);
    events->total += count;
    if (used > 0 && value == events->buckets[used - 1].value) {
        events->buckets[used - 1].count += count;
        return;
    }
    /* The capacity is the next power of two, so it need not be kept. */
    if ((used & (used - 1)) == 0) {
        events->buckets = g_renew(hr_bucket, events->buckets, MAX(1, 2 * used));
    }
    events->buckets[events->bucket_count++] = (hr_bucket){value, count};
}

void hr_events_add_buckets(hr_events *events, hr_bucket *buckets, size_t count) {
    if (count > 1) {
        qsort(buckets, count, sizeof *buckets, hr_compare_numbers);
    }
    g_auto(hr_events) more = {0};
    for (size_t i = 0; i < count; i++) {
        hr_events_add(&more, buckets[i].value, buckets[i].count);
    }
    hr_events_pool(events, &more);
}

void hr_events_add_values(hr_events *events, const double *values, size_t count) {
    g_autofree hr_bucket *buckets = g_new(hr_bucket, count);
    for (size_t i = 0; i < count; i++) {
        buckets[i] = (hr_bucket){values[i], 1};
    }
    hr_events_add_buckets(events, buckets, count);
}

void hr_events_pool(hr_events *events, const hr_events *more) {
    if (more->total == 0) {
        return;
    }
    hr_events pooled = {0};
    size_t i = 0;
    size_t j = 0;
    while (i < events->bucket_count || j < more->bucket_count) {
        bool ours = j == more->bucket_count ||
                    (i < events->bucket_count && events->buckets[i].value < more->buckets[j].value);
        hr_bucket next = ours ? events->buckets[i++] : more->buckets[j++];
        hr_events_add(&pooled, next.value, next.count);
    }
    pooled.maximum = events->total == 0 ? more->maximum : fmax(events->maximum, more->maximum);
    hr_events_clear(events);
    *events = pooled;
}

/* How many events reach the quantile. The slack keeps 0.07 * 100 from rounding up to 8. */
static double rank_of(double quantile, double total) {
    return fmax(1, ceil(quantile * total * (1 - 1e-14)));
}

double hr_events_quantile(const hr_events *events, double quantile) {
    if (events->total == 0) {
        return NAN;
    }
    double rank = rank_of(quantile, (double)events->total);
    if (rank >= (double)events->total) {
        return events->maximum;
    }
    size_t index = 0;
    for (uint64_t seen = events->buckets[0].count; (double)seen < rank;) {
        seen += events->buckets[++index].count;
    }
    return fmin(events->buckets[index].value, events->maximum);
}

typedef struct {
    const hr_events *pooled;
    const hr_events *const *samples;
    size_t count;
    double *reached; /* [bucket][sample]: the sample's events up to that bucket of `pooled` */
} resampler;

static double *count_reached(const resampler *from) {
    double *reached = g_new(double, from->pooled->bucket_count * from->count);
    for (size_t s = 0; s < from->count; s++) {
        const hr_events *sample = from->samples[s];
        uint64_t seen = 0;
        size_t next = 0;
        for (size_t bucket = 0; bucket < from->pooled->bucket_count; bucket++) {
            if (next < sample->bucket_count &&
                sample->buckets[next].value == from->pooled->buckets[bucket].value) {
                seen += sample->buckets[next++].count;
            }
            reached[bucket * from->count + s] = (double)seen;
        }
    }
    return reached;
}

static double picked_events(const resampler *from, const size_t *picks, size_t bucket) {
    double events = 0;
    for (size_t i = 0; i < from->count; i++) {
        events += from->reached[bucket * from->count + picks[i]];
    }
    return events;
}

static double picked_quantile(const resampler *from, const size_t *picks, double quantile) {
    double maximum = NAN;
    for (size_t i = 0; i < from->count; i++) {
        const hr_events *sample = from->samples[picks[i]];
        maximum = sample->total > 0 ? fmax(maximum, sample->maximum) : maximum;
    }
    size_t low = 0;
    size_t high = from->pooled->bucket_count - 1;
    double total = picked_events(from, picks, high);
    double rank = rank_of(quantile, total);
    if (rank >= total) {
        return maximum;
    }
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (picked_events(from, picks, middle) < rank) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return fmin(from->pooled->buckets[low].value, maximum);
}

hr_interval hr_events_interval(const hr_events *pooled, const hr_events *const *samples,
                               size_t count, double quantile) {
    if (pooled->total == 0) {
        return (hr_interval){NAN, NAN};
    }
    resampler from = {pooled, samples, count, NULL};
    from.reached = count_reached(&from);
    g_autoptr(GRand) random = g_rand_new_with_seed(RESAMPLING_SEED);
    g_autofree size_t *picks = g_new(size_t, count);
    double estimates[RESAMPLES];
    for (size_t done = 0; done < RESAMPLES;) {
        for (size_t i = 0; i < count; i++) {
            picks[i] = ((uint64_t)g_rand_int(random) * count) >> 32;
        }
        estimates[done] = picked_quantile(&from, picks, quantile);
        done += isnan(estimates[done]) ? 0 : 1;
    }
    g_free(from.reached);

    /* Plain percentiles are too narrow for few samples: widen them as a t interval would be. */
    double n = (double)count;
    double tail = hr_normal_tail(sqrt(n / (n - 1)) * hr_student_critical(0.025, count - 1));
    size_t outside = (size_t)(tail * RESAMPLES);
    double estimate = hr_events_quantile(pooled, quantile);
    double low = hr_select(estimates, RESAMPLES, outside);
    double high = hr_select(estimates, RESAMPLES, RESAMPLES - 1 - outside);
    return (hr_interval){fmin(low, estimate), fmax(high, estimate)};
}

void hr_events_clear(hr_events *events) {
    g_free(events->buckets);
    *events = (hr_events){0};
}
