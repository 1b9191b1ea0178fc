#ifndef HR_PLAN_BUILD_ID_H
#define HR_PLAN_BUILD_ID_H

#include "plan/plan.h"

/* A checksum of the plan's programs. The caller frees it. */
char *hr_plan_build_id(const hr_plan *plan);

#endif
