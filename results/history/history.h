/* A store's runs over time. A series is one metric of one cell on machines that are alike. */
#ifndef HR_HISTORY_HISTORY_H
#define HR_HISTORY_HISTORY_H

#include "store/store.h"

enum { HR_RUNS_TO_CONFIRM = 3 };

typedef struct {
    size_t index;         /* the first changed point, from 0 */
    size_t last_index;    /* `index` for a step; for slow creep, where it ends */
    double before, after; /* the levels */
    double ratio;         /* after over before */
    bool regression;      /* in the metric's worse direction */
    bool confirmed;       /* by HR_RUNS_TO_CONFIRM points; suspected until then */
    bool accepted;        /* marked as intended */
    bool recovered;       /* a later change undid this regression */
} hr_change;

typedef struct {
    const hr_cell *cell; /* only `benchmark` and `axes` are set */
    const hr_metric *metric;
    size_t machine;  /* equal for alike machines, from 0 */
    GArray *values;  /* double: the cell's figure in each run that has it, oldest first */
    GArray *runs;    /* guint: for each value, an index into the history's `runs` */
    GArray *changes; /* hr_change, in order */
} hr_series;

typedef struct {
    GPtrArray *runs;   /* hr_run, oldest first: the finished ones, but for gates and shards */
    GPtrArray *series; /* hr_series, for each metric that has a threshold */
    GPtrArray *cells;  /* owns the series' cells */
    size_t machine_count;
} hr_history;

/* Loads the series and finds their changes. */
hr_history *hr_history_load(hr_store *store, GError **error);
void hr_history_free(hr_history *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_history, hr_history_free)

const hr_run *hr_history_run_at(const hr_history *history, const hr_series *series, size_t index);

/* "3f2a1c9..8be04d1": the commits, or else the runs, on both sides of it. The caller frees it. */
char *hr_history_change_range(const hr_history *history, const hr_series *series,
                              const hr_change *change);

/* A confirmed regression that is neither accepted nor recovered. */
bool hr_change_is_open(const hr_change *change);

#endif
