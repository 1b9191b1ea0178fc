/* The limits that heaprig itself runs under, as on a CI pod. Every sample is inside them. */
#ifndef HR_CGROUP_OUTER_H
#define HR_CGROUP_OUTER_H

#include "cgroup/cgroup.h"

typedef struct {
    hr_cgroup_limits limits; /* with no request */
    /* The directory of the group that sets the quota. It is interned, and NULL if there is no
     * quota. */
    const char *quota_group;
} hr_outer_limits;

hr_outer_limits hr_outer_limits_read(void);

#endif
