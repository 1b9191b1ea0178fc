/* How long a prepared plan will take, before any of it has run. */
#ifndef HR_PLAN_ESTIMATE_H
#define HR_PLAN_ESTIMATE_H

#include "plan/plan.h"

/* What a run keeps for later estimates: in each sample's `effective`, its whole time with start-up
 * and warm-up; among the run's facts, hr_plan_sample_time. */
#define HR_ELAPSED_FACT "elapsed_ns"
#define HR_SAMPLE_TIME_FACT "sample time"

/* Such as "100 ms", for a plan that has jobs. The caller frees it. */
char *hr_plan_sample_time(const hr_plan *plan);

/* The least that one sample of a job can take, going by what its benchmark says of itself. */
double hr_job_least_cost_ns(const hr_job *job);

typedef struct {
    double *job_ns; /* for each job; NAN if it will not run, or is a command never timed */
    double total_ns;
    double bounded_ns; /* the part of it that is a lower bound, for want of an earlier run */
    unsigned untimed_commands; /* cells whose time is not even bounded */
} hr_estimate;

/* Goes by the same cell in the newest run of `directory` that has it, and else by its least cost.
 */
hr_estimate hr_plan_estimate(const hr_plan *plan, const char *directory);
void hr_estimate_clear(hr_estimate *estimate);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_estimate, hr_estimate_clear)

/* "45 s", "3 min 20 s", "2 h 5 min". The caller frees it. */
char *hr_format_wait(double ns);

/* "about 14 min", or the lower bound with what it leaves out. The caller frees it. */
char *hr_estimate_text(const hr_estimate *estimate);

#endif
