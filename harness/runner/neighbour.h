/* A competing load on a sample's CPUs, in a sibling cgroup with the weight of a request of 1 CPU.
 */
#ifndef HR_RUNNER_NEIGHBOUR_H
#define HR_RUNNER_NEIGHBOUR_H

#include "cgroup/cgroup.h"
#include "placement/placement.h"

/* `{0}` is none. */
typedef struct {
    hr_cgroup *group;
    pid_t process;
} hr_neighbour;

/* Returns once the load is on. Stop it even if this fails. */
bool hr_neighbour_start(hr_neighbour *neighbour, hr_cgroups *cgroups, const char *kind,
                        const hr_placement *placement, GError **error);

/* Fails if the load had not lasted until now. */
bool hr_neighbour_stop(hr_neighbour *neighbour, GError **error);

#endif
