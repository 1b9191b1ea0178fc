/* What `heaprig doctor` finds out by trying. */
#ifndef HR_CLI_DOCTOR_PROBES_H
#define HR_CLI_DOCTOR_PROBES_H

#include "cgroup/cgroup.h"
#include "placement/placement.h"

/* Runs a busy process under `limits`. With a quota, it fails unless the kernel throttles it. */
bool hr_probe_limits(hr_cgroups *cgroups, const hr_cgroup_limits *limits, hr_cgroup_usage *usage,
                     GError **error);

typedef struct hr_noise {
    double spread;  /* of the times of equal work: the interquartile range over the median */
    double waiting; /* the share of the wall time in which the core was given to others */
} hr_noise;

/* Takes half a second, and leaves this process pinned to the core that `cores: 1` gets. */
bool hr_probe_noise(const hr_topology *topology, hr_noise *out, GError **error);

#endif
