/* Takes the samples of the costly meters, apart from the timed ones. A meter's samples of a cell
 * are numbered, and only the first number has a profile. */
#ifndef HR_SCHEDULE_METERING_H
#define HR_SCHEDULE_METERING_H

#include "plan/plan.h"
#include "schedule/rig.h"
#include "store/store.h"

enum { HR_PROFILED_SAMPLE = 0 };

/* The one of a cell's `metered` (hr_sample) that has this number, or NULL. */
const hr_sample *hr_metered_sample(const GPtrArray *metered, const hr_costly_meter *meter,
                                   int number);

/* Whether the job is ok and calibrated, and the meter has not said that it cannot see it. */
bool hr_meter_can_see(const hr_costly_meter *meter, const hr_job *job);

/* The operations in the sample of that number. */
uint64_t hr_meter_operations(const hr_costly_meter *meter, const hr_job *job, int number);

/* Takes the sample of that number for each of `jobs` that lacks it, if the meter can see it. */
bool hr_meter_jobs(hr_rig *rig, hr_store *store, const GPtrArray *jobs,
                   const hr_costly_meter *meter, int number, bool is_new_stage, GError **error);

/* Takes the samples of each costly meter that a run of the plan uses. */
bool hr_meter_plan(hr_rig *rig, hr_store *store, const hr_plan *plan, GError **error);

#endif
