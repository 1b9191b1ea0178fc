/* What is measured: heaprig's own metrics, and those that users' benchmarks declare.
 * A metric lives as long as the process, and equal metrics are the same pointer. */
#ifndef HR_STORE_METRIC_H
#define HR_STORE_METRIC_H

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum { HR_FAMILY_COST, HR_FAMILY_PAUSE, HR_FAMILY_FOOTPRINT, HR_FAMILY_OWN } hr_family;

/* A metric with no direction, such as a counter of an imported file, is shown but never judged. */
typedef enum { HR_BETTER_LOWER, HR_BETTER_HIGHER, HR_BETTER_NEITHER } hr_better;

typedef struct {
    const char *name;
    const char *title; /* for a chart's axis; a user's metric repeats its name */
    hr_family family;
    const char *unit; /* see support/units.h */
    hr_better better;
    /* The smallest change that counts by default, as a fraction. With 0 the metric is judged only
     * when an experiment gives it a threshold. */
    double threshold;
    /* A difference below this, in the metric's unit, is past what the meter can resolve. */
    double resolution;
    /* A percentile is worked out from the distribution named `events`, and not reported by a
     * sample. A `quantile` of 1 is the exact maximum. NULL for a scalar. */
    const char *events;
    double quantile;
} hr_metric;

/* heaprig's own metrics, in the order of reports. */
const hr_metric *hr_metric_table(size_t *count);

/* One of heaprig's own, or NULL. */
const hr_metric *hr_metric_find(const char *name);

/* Any metric. It is heaprig's own when name, unit and direction all match. */
const hr_metric *hr_metric_define(const char *name, const char *unit, hr_better better);

/* The order of reports: heaprig's own as in the table, then the others by name. */
int hr_metric_compare(const hr_metric *a, const hr_metric *b);

/* Adds `metric` to an array that is kept in that order, unless it is there. */
void hr_metrics_insert(GPtrArray *metrics, const hr_metric *metric);

/* True for a unit such as "ops/s". Rates are never averaged: their reciprocals are. */
bool hr_metric_is_rate(const hr_metric *metric);

const char *hr_family_title(hr_family family); /* "Allocation cost" */
const char *hr_better_name(hr_better better);  /* "lower", "higher" or "neither" */
hr_better hr_better_parse(const char *name);   /* anything else, NULL too, is neither */

#endif
