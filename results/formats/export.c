#include "formats/export.h"

#include <math.h>

static const char *const figure_columns[] = {"status", "metric", "unit",   "better",  "samples",
                                             "events", "median", "ci_low", "ci_high", NULL};

/* A user's axis may have the name of a fixed column. */
hr_table *hr_table_add_axis_columns(hr_table *table, const GPtrArray *axes) {
    HR_EACH(const char, axis, axes) {
        bool taken = g_strv_contains(figure_columns, axis) || g_str_equal(axis, "run") ||
                     g_str_equal(axis, "benchmark");
        g_autofree char *name = g_strconcat(taken ? "axis_" : "", axis, NULL);
        hr_table_add_column(table, name);
    }
    return table;
}

hr_table *hr_cell_table_new(const GPtrArray *axes) {
    return hr_table_add_axis_columns(hr_table_new("benchmark", NULL), axes);
}

void hr_table_add_cell(hr_table *table, const hr_cell *cell, const GPtrArray *axes) {
    hr_table_add_text(table, cell->benchmark);
    for (guint i = 0; i < axes->len; i++) {
        hr_table_add_text(table, hr_pairs_get(&cell->axes, axes->pdata[i]));
    }
}

static void start_row(hr_table *table, const hr_summary *summary, const hr_cell *cell) {
    hr_table_take_text(table, hr_run_title(summary->run));
    hr_table_add_cell(table, cell, summary->axes);
    hr_table_add_text(table, hr_cell_status_name(cell->status));
}

static void add_figure(hr_table *table, const hr_figure *figure) {
    const hr_metric *metric = figure->metric;
    hr_table_add_text(table, metric->name);
    hr_table_add_text(table, metric->unit);
    hr_table_add_text(table, hr_better_name(metric->better));
    hr_table_add_number(table, (double)figure->samples);
    hr_table_add_number(table, figure->events > 0 ? (double)figure->events : NAN);
    hr_table_add_quantity(table, figure->median, metric->unit);
    hr_table_add_quantity(table, figure->ci_low, metric->unit);
    hr_table_add_quantity(table, figure->ci_high, metric->unit);
}

hr_table *hr_summary_table(const hr_summary *summary) {
    hr_table *table =
        hr_table_add_axis_columns(hr_table_new("run", "benchmark", NULL), summary->axes);
    for (const char *const *column = figure_columns; *column; column++) {
        hr_table_add_column(table, *column);
    }
    HR_EACH(const hr_cell, cell, summary->cells) {
        HR_EACH(const hr_figure, figure, cell->figures) {
            start_row(table, summary, cell);
            add_figure(table, figure);
        }
        if (cell->figures->len == 0) {
            start_row(table, summary, cell);
            for (const char *const *column = figure_columns + 1; *column; column++) {
                hr_table_add_text(table, NULL);
            }
        }
    }
    return table;
}
