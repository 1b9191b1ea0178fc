/* Finds out which benchmarks a build and an experiment's programs hold. */
#ifndef HR_PLAN_CATALOG_H
#define HR_PLAN_CATALOG_H

#include "job/job.h"

/* Each appends hr_workload. They fail only if this process cannot do its own part: a program that
 * cannot list its benchmarks is one broken workload. `build` is as in hr_site. */
bool hr_catalog_add_shipped(GPtrArray *workloads, const char *prefix, const char *build,
                            GError **error);
/* `executable` is NULL for a command. */
bool hr_catalog_add_program(GPtrArray *workloads, const hr_program *program, const char *executable,
                            const hr_site *site, GError **error);

#endif
