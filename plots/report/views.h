/* Charts of cells. Each returns NULL when the cells give it nothing to show. */
#ifndef HR_REPORT_VIEWS_H
#define HR_REPORT_VIEWS_H

#include "charts/lines.h"
#include "report/grid.h"

/* What a chart shows: some cells of one benchmark, told apart by `series`, which may be NULL. */
typedef struct {
    const hr_grid *benchmark;
    const GPtrArray *cells;
    const hr_grid_axis *series;
} hr_view;

/* An empty chart titled "BENCHMARK: topic", over the setting that the cells share. */
hr_chart *hr_view_chart(hr_view view, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The legend's name for the series that `cell` is in. The caller frees it. */
char *hr_view_series_name(hr_view view, const hr_cell *cell);
/* The metric's title, to go inside a sentence. The caller frees it. */
char *hr_metric_phrase(const hr_metric *metric);
hr_ruler hr_metric_ruler(const hr_metric *metric);

typedef struct {
    unsigned drawn;
    unsigned left;
} hr_page;

/* A bar for each cell, under a heading for each setting; at most `limit` of them, and whole
 * settings where they fit. It starts after `page->drawn` cells, and moves `page` on. */
hr_chart *hr_view_bars(hr_view view, const hr_metric *metric, unsigned limit, hr_page *page);
/* A bar for each of `cells`, which are of any benchmarks. */
hr_chart *hr_view_overview(const GPtrArray *cells, const hr_metric *metric, const char *subtitle);

/* In the rest, the cells differ only in the series and the axes that are passed. */

/* Without a sweep along `x` the points are not joined. */
hr_chart *hr_view_sweep(hr_view view, const hr_metric *metric, const hr_grid_axis *x);
/* The longest pause, beside the longest that throttling did not stretch. */
hr_chart *hr_view_stretched_pauses(hr_view view, const hr_grid_axis *x);
/* Has `view.series` for its rows. */
hr_chart *hr_view_heatmap(hr_view view, const hr_metric *metric, const hr_grid_axis *columns);
/* `cost` against peak RSS, with the Pareto front. A series may have several cells. */
hr_chart *hr_view_tradeoff(hr_view view, const hr_metric *cost);
hr_chart *hr_view_utilisation(hr_view view);
/* `events` holds each cell's pooled events, which `name` names: "Pause". */
hr_chart *hr_view_percentiles(hr_view view, const hr_events *events, const char *name);
/* These are of the view's only cell. */
hr_chart *hr_view_sizes(hr_view view, const hr_events *sizes);
hr_chart *hr_view_timeline(hr_view view, json_object *timeline);

#endif
