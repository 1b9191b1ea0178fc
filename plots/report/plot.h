/* One chart of a stored run, as `heaprig plot` asks for it. */
#ifndef HR_REPORT_PLOT_H
#define HR_REPORT_PLOT_H

#include <glib.h>
#include <stdbool.h>

/* Only `run` and `output` are required. */
typedef struct {
    const char *run;    /* DIR or DIR@LABEL */
    const char *output; /* ends in .svg, .png or .pdf */
    const char *metric; /* by default, the run's first */
    const char *x;      /* an axis, or "benchmark"; without it, the chart has bars */
    const char *series; /* an axis; by default strategy, or another axis of names */
    char **benchmarks;  /* globs, one of which a cell must match */
    char **where;       /* "AXIS=VALUE,VALUE", all of which a cell must meet if it has that axis */
} hr_plot_request;

/* Writes the chart, and beside it OUTPUT.gp and OUTPUT.csv. Cells are never averaged: each
 * benchmark, and each setting of the axes that are neither `x` nor `series`, gets a panel. */
bool hr_plot_write(const hr_plot_request *request, GError **error);

#endif
