#include "protocol/histogram.h"

enum { SUB_BUCKETS = 1 << HR_HISTOGRAM_PRECISION_BITS };

static size_t bucket_of(uint64_t value) {
    int shift = 63 - __builtin_clzll(value | SUB_BUCKETS) - HR_HISTOGRAM_PRECISION_BITS;
    return (size_t)shift * SUB_BUCKETS + (size_t)(value >> shift);
}

static uint64_t middle_of(size_t bucket) {
    size_t shift = bucket < SUB_BUCKETS ? 0 : bucket / SUB_BUCKETS - 1;
    uint64_t lowest = (uint64_t)(bucket - shift * SUB_BUCKETS) << shift;
    return lowest + (UINT64_C(1) << shift) / 2;
}

void hr_histogram_record(hr_histogram *histogram, uint64_t value) {
    atomic_fetch_add_explicit(&histogram->counts[bucket_of(value)], 1, memory_order_relaxed);
    uint64_t maximum = atomic_load_explicit(&histogram->maximum, memory_order_relaxed);
    while (value > maximum && !atomic_compare_exchange_weak(&histogram->maximum, &maximum, value)) {
    }
}

bool hr_histogram_next(const hr_histogram *histogram, size_t *cursor, hr_histogram_bucket *out) {
    uint64_t maximum = histogram->maximum;
    for (size_t last = bucket_of(maximum); *cursor <= last; ++*cursor) {
        out->count = histogram->counts[*cursor];
        if (out->count > 0) {
            uint64_t middle = middle_of((*cursor)++);
            out->value = middle < maximum ? middle : maximum;
            return true;
        }
    }
    return false;
}
