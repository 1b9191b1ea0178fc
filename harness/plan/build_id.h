/* Checksums that tell builds apart. The caller frees them. */
#ifndef HR_PLAN_BUILD_ID_H
#define HR_PLAN_BUILD_ID_H

#include "plan/plan.h"

/* Of the executables and allocators of `jobs` (hr_job). */
char *hr_jobs_checksum(const GPtrArray *jobs);

/* Of those, and of all that a build folder holds. */
char *hr_plan_build_id(const hr_plan *plan);

/* Whether two plans that have been measured are known to have read files of the same
 * contents. A build can reach code outside its folder, such as ../lib, which its id does not cover.
 */
bool hr_plans_read_alike(const hr_plan *one, const hr_plan *other);

#endif
