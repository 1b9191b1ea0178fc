/* Metrics: heaprig's own, and those that users' benchmarks declare.
 * A metric lives as long as the process, and equal metrics are the same pointer. */
#ifndef HR_MODEL_METRIC_H
#define HR_MODEL_METRIC_H

#include "descriptors/metrics.h"
#include "support/json.h"

/* One of heaprig's own, or NULL. Code that means a certain one writes HR_METRIC(name). */
const hr_metric *hr_metric_find(const char *name);

/* Any metric. It is heaprig's own when name, unit and direction all match. */
const hr_metric *hr_metric_define(const char *name, const char *unit, hr_bench_better better);

/* The same from a descriptor, which must also agree on `per_operation` to be heaprig's own. NULL if
 * it is not valid. */
const hr_metric *hr_metric_read(json_object *descriptor);

/* The metric of a judgement on a cell's status. */
const hr_metric *hr_metric_status(void);

/* What a threshold of 0 comes to, which allows for rounding. */
#define HR_ANY_CHANGE 1e-9

/* Whether one slowdown shows in it as in `time`: time itself, cpu_time, instructions, and each rate
 * that is better when higher. */
bool hr_metric_is_twin_of_time(const hr_metric *metric);

/* A cell's traits. One whose malloc was metered has a `heap_peak`. */
enum { HR_HAS_TIME = 1, HR_HAS_MALLOC = 2 };

/* The smallest change that counts, from an experiment's `thresholds` (see hr_run) or by default; 0
 * if the metric is not judged. One on `time` holds for each twin that was given none. Throughput
 * only restates time, so by default it is not judged in a cell that has one. Nor are the pauses of
 * a malloc, as two samples cannot tell them from the scheduler's. */
double hr_threshold(const hr_pairs *thresholds, const hr_metric *metric, unsigned traits);

/* The metric that a user's name means when no figure tells: heaprig's own, or else a bare one. */
const hr_metric *hr_metric_named(const char *name);

/* The order of reports: heaprig's own as in the table, then the others by name. */
int hr_metric_compare(const hr_metric *a, const hr_metric *b);

/* Adds `metric` to an array that is kept in that order, unless it is there. */
void hr_metrics_insert(GPtrArray *metrics, const hr_metric *metric);

/* True for a unit such as "ops/s". Rates are never averaged: their reciprocals are. */
bool hr_metric_is_rate(const hr_metric *metric);

const char *hr_family_title(hr_family family);      /* "Allocation cost" */
const char *hr_better_name(hr_bench_better better); /* "lower", "higher" or "neither" */
hr_bench_better hr_better_parse(const char *name);  /* anything else, NULL too, is neither */

#endif
