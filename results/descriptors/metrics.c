#include "metrics.h"

#define NS "ns"
#define BYTES "bytes"
#define FRACTION "fraction"
#define COUNT "count"

enum { US = 1000, KIB = 1024 };

const hr_metric hr_metrics[HR_METRIC_COUNT] = {
#define METRIC(name, in_family, unit, way, heading, sentence, ...)                                 \
    {#name,                                                                                        \
     sentence,                                                                                     \
     unit,                                                                                         \
     HR_BENCH_##way##_IS_BETTER,                                                                   \
     .title = (heading),                                                                           \
     .family = HR_FAMILY_##in_family,                                                              \
     __VA_ARGS__},
#include "metric_rows.h"
};
