#ifndef HR_PROTOCOL_FIGURE_H
#define HR_PROTOCOL_FIGURE_H

#include "descriptors/metrics.h"

/* One metric of one sample. */
typedef struct hr_bench_figure {
    const hr_metric *metric;
    double value;
} hr_bench_figure;

#endif
