/* A run's figures on their way out. */
#ifndef HR_FORMATS_EXPORT_H
#define HR_FORMATS_EXPORT_H

#include "store/store.h"
#include "support/table.h"

/* Adds a column for each of `axes`, and returns `table`. */
hr_table *hr_table_add_axis_columns(hr_table *table, const GPtrArray *axes);

/* A table whose first columns are `benchmark` and each of `axes`, and a row's values for them. */
hr_table *hr_cell_table_new(const GPtrArray *axes);
void hr_table_add_cell(hr_table *table, const hr_cell *cell, const GPtrArray *axes);

/* A row for each cell and metric: run, benchmark, one column for each axis, status, metric, unit,
 * better, samples, events, median, ci_low, ci_high. A cell without figures has one row. */
hr_table *hr_summary_table(const hr_summary *summary);

/* Appends the run as Google Benchmark JSON, with a repetition for each sample. */
bool hr_export_gbench(hr_store *store, const hr_summary *summary, GString *out, GError **error);

#endif
