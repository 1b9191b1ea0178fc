/* What is measured from outside a process. Each meter is one file here, and one row of `hr_meters`.
 */
#ifndef HR_METERS_METERS_H
#define HR_METERS_METERS_H

#include "job/attempt.h"

/* It ends with NULL. They are called in this order. */
extern const hr_meter *const hr_meters[];

/* The same for those that need processes of their own. Stored samples go by this order. */
extern const hr_costly_meter *const hr_costly_meters[];

/* Gives a profile in the metric `time`. */
extern const hr_costly_meter hr_profile_meter;

#endif
