/* What `heaprig run` prints before and after measuring. */
#ifndef HR_PLAN_TABLES_H
#define HR_PLAN_TABLES_H

#include "model/summary.h"
#include "plan/estimate.h"
#include "support/table.h"

/* A row for each cell of a prepared plan, with its CPUs and its share of the estimate. */
hr_table *hr_plan_table(const hr_plan *plan, const hr_estimate *estimate);

/* A row for each cell, with the leading figure of each family. */
hr_table *hr_closing_table(const hr_summary *summary);

#endif
