/* What `heaprig run` prints before and after measuring. */
#ifndef HR_RUNNER_TABLES_H
#define HR_RUNNER_TABLES_H

#include "runner/plan.h"
#include "store/summary.h"
#include "support/table.h"

/* A row for each cell of a prepared plan, with the time that it is expected to take. That goes by
 * the same cell of the newest run in `directory`, if there is one, and is otherwise a lower bound.
 */
hr_table *hr_plan_table(const hr_plan *plan, const char *directory, double *total_ns);

/* A row for each cell, with the leading figure of each family. */
hr_table *hr_closing_table(const hr_summary *summary);

#endif
