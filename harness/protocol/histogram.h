/* A log-linear histogram of durations. Values below 256 are exact; above that each power of two
 * has 128 buckets, so a bucket's value is within 0.4% of its events. All zeroes is an empty one. */
#ifndef HR_PROTOCOL_HISTOGRAM_H
#define HR_PROTOCOL_HISTOGRAM_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    HR_HISTOGRAM_PRECISION_BITS = 7,
    HR_HISTOGRAM_BUCKETS = (65 - HR_HISTOGRAM_PRECISION_BITS) << HR_HISTOGRAM_PRECISION_BITS,
};

typedef struct hr_histogram {
    _Atomic uint64_t maximum;
    _Atomic uint64_t counts[HR_HISTOGRAM_BUCKETS];
} hr_histogram;

typedef struct hr_histogram_bucket {
    uint64_t value;
    uint64_t count;
} hr_histogram_bucket;

/* Takes no lock, so any thread or signal handler may call it. */
void hr_histogram_record(hr_histogram *histogram, uint64_t value);

/* Steps through the buckets that hold events, in ascending order. `*cursor` starts at 0.
 * A bucket's value is the middle of its range, but never above the maximum. */
bool hr_histogram_next(const hr_histogram *histogram, size_t *cursor, hr_histogram_bucket *out);

#endif
