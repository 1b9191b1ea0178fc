/* Finds steps and slow creep in a series of figures, and ignores spikes. */
#ifndef HR_HISTORY_CHANGES_H
#define HR_HISTORY_CHANGES_H

#include "history/split.h"
#include "model/metric.h"

enum { HR_FEWEST_TO_JUDGE = HR_SHORTEST_PAST + HR_RUNS_TO_CONFIRM };

typedef struct {
    size_t index;         /* the first changed point, from 0 */
    size_t last_index;    /* `index` for a step; for slow creep, where it ends */
    double before, after; /* the levels */
    double ratio;         /* after over before */
    bool regression;      /* in the metric's worse direction */
    bool confirmed;       /* by HR_RUNS_TO_CONFIRM points; suspected until then */
    bool accepted;        /* marked as intended */
    bool recovered;       /* a later change undid this regression */
    bool moved;           /* the work stayed the same, so it is no regression */
    const char *reason;   /* why it was accepted; interned, or NULL */
} hr_change;

/* Returns the changes (hr_change), in order, that stand out from the noise and are past both
 * `threshold`, a fraction, and the metric's resolution. The values must be finite. A change that
 * is confirmed stays so, whatever values are added, for as long as it lasts.
 *
 * Unless it is NULL, `remark` is set to NULL or to a sentence on what may hide a change: too few
 * values, modes or a cycle. The caller frees it. */
GArray *hr_find_changes(const double *values, size_t count, const hr_metric *metric,
                        double threshold, char **remark);

/* A confirmed regression that is neither accepted nor recovered. */
bool hr_change_is_open(const hr_change *change);

/* "regression", "improvement", "accepted", "recovered", "moved" or "suspected". */
const char *hr_change_state(const hr_change *change);
/* "accepted: larger headers". The caller frees it. */
char *hr_change_state_and_reason(const hr_change *change);
/* "step" or "creep". */
const char *hr_change_kind(const hr_change *change);

/* The standard deviation of the logarithms from one point to the next, steps aside. NAN unless
 * all values are positive. */
double hr_relative_noise(const double *values, size_t count);

#endif
