/* How long a prepared plan will take, before any of it has run. */
#ifndef HR_PLAN_ESTIMATE_H
#define HR_PLAN_ESTIMATE_H

#include "plan/plan.h"
#include "support/table.h"

/* What a run keeps for later estimates: in each sample's `effective`, its whole time with start-up
 * and warm-up; among the run's facts, hr_plan_sample_time. */
#define HR_ELAPSED_FACT "elapsed_ns"
#define HR_SAMPLE_TIME_FACT "sample time"

/* Such as "100 ms", for a plan that has jobs. The caller frees it. */
char *hr_plan_sample_time(const hr_plan *plan);

/* The least that one sample of a job can take, going by what its benchmark says of itself. */
double hr_job_least_cost_ns(const hr_job *job);

/* A row for each cell, with its CPUs and its time. That goes by the same cell in the newest run of
 * `directory` that has it, and else by its least cost. `total` is "about 14 min", or the lower
 * bound with what it leaves out; the caller frees it. */
hr_table *hr_plan_estimate(const hr_plan *plan, const char *directory, char **total);

/* "45 s", "3 min 20 s", "2 h 5 min". The caller frees it. */
char *hr_format_wait(double ns);

#endif
