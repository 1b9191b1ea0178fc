/* The inside of hr_topology, for this folder and for tests on synthetic machines. */
#ifndef HR_PLACEMENT_TOPOLOGY_H
#define HR_PLACEMENT_TOPOLOGY_H

#include "placement/placement.h"

#include <hwloc.h>

typedef struct hwloc_bitmap_s hr_bitmap;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_bitmap, hwloc_bitmap_free)

struct hr_topology {
    hwloc_topology_t machine;
    hr_bitmap *usable; /* hardware threads */
    int core_depth;    /* that of the hardware threads, where hwloc finds no cores */
    hr_topology_summary summary;
};

/* Takes over a loaded `machine`, on which this process may use the threads in `affinity`. */
hr_topology *hr_topology_adopt(hwloc_topology_t machine, hwloc_const_cpuset_t affinity);

/* How many cores have a hardware thread in `threads`. */
unsigned hr_topology_count_cores(const hr_topology *topology, hwloc_const_cpuset_t threads);

#endif
