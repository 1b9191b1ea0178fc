/* Commands against each other: how many times as long each takes as the fastest. */
#ifndef HR_REPORT_RATIOS_H
#define HR_REPORT_RATIOS_H

#include "model/summary.h"

/* More of them are past reading, so only a table shows them. */
enum { HR_MOST_RATIO_SENTENCES = 40 };

/* The one of `cells` with the least time above 0, or NULL. */
const hr_cell *hr_fastest_cell(const GPtrArray *cells);

/* NAN if either, of which `fastest` may be NULL, has no time. */
hr_measurement hr_time_ratio(const hr_cell *cell, const hr_cell *fastest);

/* A sentence for each command but the fastest, in each setting that they share. With
 * `with_settings`, also for each setting of each command. The cells must be spelled out. */
GPtrArray *hr_ratio_sentences(const hr_summary *summary, bool with_settings);

#endif
