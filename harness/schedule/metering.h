/* Takes the samples of the costly meters, apart from the timed ones. */
#ifndef HR_SCHEDULE_METERING_H
#define HR_SCHEDULE_METERING_H

#include "plan/plan.h"
#include "schedule/rig.h"
#include "store/store.h"

/* Brings each of `jobs` that is ok and calibrated up to `count` samples of `meter`, or to the first
 * in which the meter says that it cannot see the program. */
bool hr_meter_jobs(hr_rig *rig, hr_store *store, const GPtrArray *jobs,
                   const hr_costly_meter *meter, int count, GError **error);

/* Takes the samples of each costly meter that a run of the plan uses. */
bool hr_meter_plan(hr_rig *rig, hr_store *store, const hr_plan *plan, GError **error);

#endif
