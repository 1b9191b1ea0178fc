/* Comparisons and histories on their way out. */
#ifndef HR_FORMATS_VERDICTS_H
#define HR_FORMATS_VERDICTS_H

#include "history/history.h"
#include "model/comparison.h"
#include "support/table.h"

#define HR_COMPARISON_FORMATS "text json csv markdown junit"

/* The table for people, in the terminal, in Markdown and in the report: the rows (see
 * hr_comparison_rows) from `worst` down to `mildest`. */
hr_table *hr_verdict_table(const GArray *rows, hr_verdict worst, hr_verdict mildest);

/* Sentences that stand for the rows that are moved or unchanged. */
GPtrArray *hr_verdict_folds(const GArray *rows);

/* A row in one line: "regressed, 44.4 µs → 46.7 µs, +5.2% (+4.9% to +5.6%): cpu_time +5.1%" */
char *hr_verdict_row_text(const hr_verdict_row *row);

/* The causes (hr_cause) of a row, or NULL. */
const GArray *hr_verdict_row_causes(const hr_verdict_row *row);

/* The first causes of each row of a cell, once each and with long names shortened. NULL unless the
 * row at `index` is the first of its cell to have any. */
hr_table *hr_cause_table(const GArray *rows, guint index);

/* `format` is one of HR_COMPARISON_FORMATS. */
void hr_comparison_render(const hr_comparison *comparison, const char *format, GString *out);

/* Prints a message for each judgement that is amiss and has a note. */
void hr_comparison_tell(const hr_comparison *comparison);

/* A row for a GOptionEntry table that collects the `paths` below. */
// clang-format off
#define HR_SAVE_OPTION(paths)                                                                      \
    {"save", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(paths),                                          \
     "Also write the verdicts to a .md, .xml (JUnit), .json, .csv or .txt file; may be repeated",  \
     "FILE"}
// clang-format on

/* Checks, before any work is done, that each path names a format, and makes its folder. */
bool hr_comparison_check_paths(char *const *paths, GError **error);

/* Prints the comparison, writes it to each of `paths`, if any, and returns the exit status. */
hr_exit_status hr_comparison_deliver(const hr_comparison *comparison, const char *format,
                                     char *const *paths);

/* Adds three values: the levels before and after the change, and their ratio. */
void hr_table_add_change(hr_table *table, const hr_series *series, const hr_change *change);

void hr_history_render(const hr_history *history, hr_format format, GString *out);

#endif
