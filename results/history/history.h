/* A store's runs over time. A series is one metric of one cell, on machines that are alike and
 * under the same conditions. */
#ifndef HR_HISTORY_HISTORY_H
#define HR_HISTORY_HISTORY_H

#include "history/changes.h"
#include "store/store.h"

typedef struct {
    const hr_cell *cell; /* as its newest run describes it; it has no status or figures */
    const hr_metric *metric;
    size_t machine;    /* an index into the history's `machines` */
    double threshold;  /* by the experiment of its newest run */
    GArray *values;    /* double: the cell's figure in each run that has it, oldest first */
    GArray *runs;      /* guint: for each value, an index into the history's `runs` */
    GArray *changes;   /* hr_change, in order */
    char *remark;      /* NULL, or what may hide a change: too few runs, modes or a cycle */
    GArray *sightings; /* where the store has the cell, for hr_history_accept */
} hr_series;

typedef struct {
    GPtrArray *runs;   /* hr_run, in git's order: the finished ones, but for gates and shards */
    GPtrArray *series; /* hr_series, for each metric that has a threshold and each status that was
                          not always ok */
    GPtrArray *cells;  /* owns the series' cells */
    GArray *machines;  /* hr_machine: one for each group of alike machines */
    GHashTable *defaults;   /* what its cells are keyed with; see model/identity.h */
    bool conditions_differ; /* between the runs of some cell, which are then kept apart */
} hr_history;

/* Loads the series and finds their changes. */
hr_history *hr_history_load(hr_store *store, GError **error);

/* Reads a file of one number a line as a history of one series, which has no runs. */
hr_history *hr_history_read_values(const char *path, hr_bench_better better, double threshold,
                                   GError **error);

void hr_history_free(hr_history *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_history, hr_history_free)

/* How many changes are open regressions. */
size_t hr_history_count_open(const hr_history *history);

const hr_run *hr_history_run_at(const hr_history *history, const hr_series *series, size_t index);

/* The machine, and any conditions. NULL for a file of values. The caller frees it. */
char *hr_history_machine_text(const hr_history *history, const hr_series *series);

/* "3f2a1c9..8be04d1": the commits, or else the runs, on both sides of it. The caller frees it. */
char *hr_history_change_range(const hr_history *history, const hr_series *series,
                              const hr_change *change);

/* Of the commit that ends that range; NULL if the store does not know it. */
const char *hr_history_change_subject(const hr_history *history, const hr_series *series,
                                      const hr_change *change);

/* The range with its subject, for people. The caller frees it. */
char *hr_history_change_title(const hr_history *history, const hr_series *series,
                              const hr_change *change);

/* Marks a change as intended. Creep that goes on from there is reported again. */
bool hr_history_accept(hr_store *store, const hr_series *series, hr_change *change,
                       const char *reason, GError **error);

/* For the files that build a history. `hr_history_add_series` borrows `cell`. */
hr_history *hr_history_new(void);
hr_series *hr_history_add_series(hr_history *history, const hr_cell *cell, const hr_metric *metric);
void hr_series_find_changes(hr_series *series);

#endif
