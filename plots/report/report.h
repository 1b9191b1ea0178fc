/* The report of a stored run: findings, charts and tables on one page. */
#ifndef HR_REPORT_H
#define HR_REPORT_H

#include "model/comparison.h"

/* Writes the report of `run`, which is DIR (its newest run) or DIR@LABEL, into DIR/report:
 *
 *   index.html          the page; it works offline, as one file
 *   index.md            the same in Markdown
 *   charts/NAME.svg     each chart, beside NAME.csv, its data, and NAME.gp, which redraws it
 *
 * They replace the earlier report only once all are written. Returns the path of index.html, for
 * the caller to free, or NULL with `error` set. */
char *hr_report_write(const char *run, GError **error);

/* The same for a comparison alone: its verdicts and forest plots, in DIRECTORY/report. */
char *hr_report_write_comparison(const char *directory, const hr_comparison *comparison,
                                 GError **error);

#endif
