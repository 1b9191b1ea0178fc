/* The table of heaprig's own metrics. HR_METRIC(time) is the address of a row. */
#ifndef HR_DESCRIPTORS_METRICS_H
#define HR_DESCRIPTORS_METRICS_H

#include <heaprig/descriptors.h>

typedef hr_bench_metric hr_metric;

/* One metric of one sample. */
typedef struct {
    const hr_metric *metric;
    double value;
} hr_reading;

enum {
#define METRIC(name, ...) HR_METRIC_ROW_##name,
#include "metric_rows.h"
#undef METRIC
    HR_METRIC_COUNT
};

extern const hr_metric hr_metrics[HR_METRIC_COUNT];

#define HR_METRIC(name) (&hr_metrics[HR_METRIC_ROW_##name])

#endif
