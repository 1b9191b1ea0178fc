/* What a benchmark says of its axes and metrics. The same descriptors go from the suite through the
 * harness into the store, and the report draws from them. Lists are words with spaces between. */
#ifndef HEAPRIG_DESCRIPTORS_H
#define HEAPRIG_DESCRIPTORS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum hr_bench_type {
    HR_BENCH_COUNT,
    HR_BENCH_BYTES,
    HR_BENCH_CHOICE,
    HR_BENCH_HEAP, /* bytes, or a multiple of the live size */
    /* A suite's parameter cannot have these types. */
    HR_BENCH_CPU,
    HR_BENCH_DURATION,
    HR_BENCH_NUMBER,
    HR_BENCH_TEXT,
} hr_bench_type;

/* Something that experiments can vary. */
typedef struct hr_bench_axis {
    const char *name;
    const char *description;
    hr_bench_type type;
    const char *default_value; /* of a parameter, a plain integer or a choice */
    const char *choices;
    uint64_t minimum;       /* in bytes, millicores or ns */
    uint64_t maximum;       /* 0 for none */
    const char *strategies; /* those that it applies to; NULL for all */
    const char *word;       /* another way to ask for the default, such as "none" or "all" */
    const char *needs;      /* it applies only where the axis of this name is off its default */
    bool verbatim;          /* a program gets the value as it is spelled, so spellings differ */
} hr_bench_axis;

/* How a strategy gets buffers. */
typedef enum hr_buffer_kind {
    HR_POOLED,
    HR_UNPOOLED,
    HR_HEAP_ARRAY,
    HR_DIRECT_COLLECTED,
    HR_DIRECT_EXPLICIT,
    HR_BLOCK, /* from malloc or a strategy's header, with no need of our runtime */
} hr_buffer_kind;

typedef enum hr_bench_better {
    HR_BENCH_LOWER_IS_BETTER,
    HR_BENCH_HIGHER_IS_BETTER,
    HR_BENCH_NEITHER_IS_BETTER,
} hr_bench_better;

/* The table of the report that a metric is in. */
typedef enum hr_family {
    HR_FAMILY_OWN,
    HR_FAMILY_COST,
    HR_FAMILY_PAUSE,
    HR_FAMILY_FOOTPRINT
} hr_family;

/* Something that is measured. */
typedef struct hr_bench_metric {
    const char *name;
    const char *description;
    const char *unit; /* "ns", "bytes", "count" (the default), "fraction" or your own */
    hr_bench_better better;
    /* A sample's sum is divided by its operations. A command's operation is one run. */
    bool per_operation;
    const char *title; /* for a chart's axis; by default the name */
    hr_family family;
    /* The smallest change that counts, as a fraction, unless an experiment says otherwise. With 0,
     * a benchmark's own metric gets 5% if it has a direction, and others are not judged. */
    double threshold;
    double resolution; /* a smaller difference, in the metric's unit, is past the meter */
    /* Only heaprig's own metrics can be a quantile of a sample's events; 1 is the exact maximum. */
    const char *events;
    double quantile;
} hr_bench_metric;

#endif
