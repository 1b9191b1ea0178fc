/* The inside of a rig, for the files that make it up. */
#ifndef HR_RUNNER_RIG_PARTS_H
#define HR_RUNNER_RIG_PARTS_H

#include "runner/rig.h"

/* Calibration first aims this far past a job's `least_ns`. */
#define HR_QUOTA_MARGIN 1.15

struct hr_rig {
    hr_topology *topology;
    hr_cgroups *cgroups;
    GHashTable *placements; /* "CORES POLICY" to hr_placement */
};

#endif
