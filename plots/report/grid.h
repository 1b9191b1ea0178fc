/* A run's cells by benchmark, and which of them may be compared. */
#ifndef HR_REPORT_GRID_H
#define HR_REPORT_GRID_H

#include "charts/ruler.h"
#include "model/identity.h"
#include "model/summary.h"

/* The labels that one axis has among some cells, after hr_cells_spell_out. They are the cells'. */
typedef struct {
    const char *name;
    GPtrArray *values; /* rising if it is a sweep, else in the experiment's order */
    GArray *numbers;   /* double, for each value; "none" and "all" are infinite. Only in a sweep */
    bool of_names;     /* by its type, it has no scale */
    const char *base;  /* "none", or else the first that ran; NULL if none did */
} hr_grid_axis;

hr_grid_axis *hr_grid_axis_new(const GPtrArray *cells, const char *name);
void hr_grid_axis_free(hr_grid_axis *axis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_grid_axis, hr_grid_axis_free)

/* The cell's value, or NULL if either is NULL or the axis does not apply to it. */
const char *hr_axis_of(const hr_grid_axis *axis, const hr_cell *cell);

/* The cells of one benchmark. */
typedef struct {
    const char *name;
    GPtrArray *cells;
    GPtrArray *axes; /* hr_grid_axis: those with several values */
    /* What competes: strategy, or another axis of names. It may be NULL. */
    const hr_grid_axis *subject;
    GPtrArray *metrics;  /* hr_metric: those worth a chart and a finding, the main one first */
    bool uses_no_memory; /* it allocates nothing, and all its cells have about one footprint */
} hr_grid;

/* The hr_grid of `cells`, in their order. `axes` names the run's axes. */
GPtrArray *hr_grids_new(const GPtrArray *cells, const GPtrArray *axes);

/* Fills `metrics` and `uses_no_memory` of a grid that has its axes. */
void hr_grid_choose_metrics(hr_grid *benchmark);

/* NULL unless the axis has several values. */
const hr_grid_axis *hr_grid_find_axis(const hr_grid *benchmark, const char *name);
/* Whether that metric is one of `benchmark->metrics`. */
bool hr_grid_features(const hr_grid *benchmark, const hr_metric *metric);
/* The style of a cell in a chart whose series are the values of `series`, which may be NULL. */
hr_style hr_cell_style(const hr_cell *cell, const hr_grid_axis *series);

/* NULL if the cell runs under no named strategy. */
const hr_strategy *hr_strategy_of(const hr_cell *cell);

/* Cells that may be compared. */
typedef struct {
    hr_pairs setting;
    GPtrArray *cells;
} hr_group;

/* Parts the cells into hr_group that agree on every axis but `free` and `also_free`, either of
 * which may be NULL. A cell to which an axis does not apply agrees with each of its values, so it
 * can be in several groups: glibc, which has no heap, stands beside a collector at every heap. */
GPtrArray *hr_grid_groups(const hr_grid *benchmark, const hr_grid_axis *free,
                          const hr_grid_axis *also_free);

/* The first cell with that value, or NULL. A NULL `value` finds one that lacks the axis. */
const hr_cell *hr_find_cell(const GPtrArray *cells, const hr_grid_axis *axis, const char *value);

/* "cores 2, cpu_limit 500m". The caller frees both. */
char *hr_setting_text(const hr_pairs *setting);
/* The same, of the axes on which `cells` do not differ. */
char *hr_shared_setting_text(const GPtrArray *cells);

/* Absent if the cell, which may be NULL, has no figure for the metric. */
hr_measurement hr_measured(const hr_cell *cell, const hr_metric *metric);
/* What to show in place of a figure: "out of memory", "no data" ... NULL if there is one. */
const char *hr_absence(const hr_cell *cell, const hr_metric *metric);
/* Whether a chart of the metric owes the cell a place: for its figure, or for why it has none. */
bool hr_has_outcome(const hr_cell *cell, const hr_metric *metric);
unsigned hr_count_measured(const GPtrArray *cells, const hr_metric *metric);

/* Whether the intervals are apart, and the difference is one that the meter resolves. */
bool hr_figures_differ(const hr_figure *a, const hr_figure *b);

#endif
