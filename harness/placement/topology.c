#include "placement/topology.h"

#include "support/error.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

unsigned hr_topology_count_cores(const hr_topology *topology, hwloc_const_cpuset_t threads) {
    unsigned count = 0;
    for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_covering_cpuset_by_depth(
                                       topology->machine, threads, topology->core_depth, core));) {
        count++;
    }
    return count;
}

static unsigned count_objects(hwloc_topology_t machine, hwloc_obj_type_t type) {
    return (unsigned)MAX(hwloc_get_nbobjs_by_type(machine, type), 1);
}

static const char *plural(unsigned count) {
    return count == 1 ? "" : "s";
}

static void summarise(hr_topology *topology) {
    hwloc_topology_t machine = topology->machine;
    hwloc_obj_t root = hwloc_get_root_obj(machine);
    hwloc_obj_t socket = hwloc_get_obj_by_type(machine, HWLOC_OBJ_PACKAGE, 0) ?: root;
    hr_topology_summary summary = {
        .cpu_model = hwloc_obj_get_info_by_name(socket, "CPUModel") ?: "unknown",
        .nodes = count_objects(machine, HWLOC_OBJ_NUMANODE),
        .cores = hwloc_get_nbobjs_by_depth(machine, topology->core_depth),
        .core_kinds = (unsigned)MAX(hwloc_cpukinds_get_nr(machine, 0), 1),
        .memory_bytes = root->total_memory,
        .can_bind_memory = syscall(SYS_get_mempolicy, NULL, NULL, 0, NULL, 0) == 0,
        .usable_cores = hr_topology_count_cores(topology, topology->usable),
    };
    unsigned sockets = count_objects(machine, HWLOC_OBJ_PACKAGE);
    unsigned threads = count_objects(machine, HWLOC_OBJ_PU);
    summary.shape = g_strdup_printf("%u socket%s, %u node%s, %u core%s, %u thread%s", sockets,
                                    plural(sockets), summary.nodes, plural(summary.nodes),
                                    summary.cores, plural(summary.cores), threads, plural(threads));
    topology->summary = summary;
}

hr_topology *hr_topology_adopt(hwloc_topology_t machine, hwloc_const_cpuset_t affinity) {
    hr_topology *topology = g_new0(hr_topology, 1);
    topology->machine = machine;
    topology->core_depth = hwloc_get_type_or_below_depth(machine, HWLOC_OBJ_CORE);
    /* hwloc's allowed set knows of cpusets but not of taskset. */
    topology->usable = hwloc_bitmap_alloc();
    hwloc_bitmap_and(topology->usable, hwloc_topology_get_allowed_cpuset(machine), affinity);
    summarise(topology);
    return topology;
}

static bool discover(hwloc_topology_t machine, hr_bitmap *affinity, GError **error) {
    /* The summary describes the whole machine, whatever cpuset this process is in. */
    hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (hwloc_topology_load(machine) != 0 ||
        hwloc_get_cpubind(machine, affinity, HWLOC_CPUBIND_THREAD) != 0) {
        return hr_cannot_measure(error, "hwloc cannot read this machine's topology: %s",
                                 g_strerror(errno));
    }
    return hwloc_topology_is_thissystem(machine) ||
           hr_cannot_measure(error, "hwloc describes another machine, so nothing could be pinned; "
                                    "unset HWLOC_SYNTHETIC, HWLOC_XMLFILE and HWLOC_FSROOT");
}

hr_topology *hr_topology_load(GError **error) {
    hwloc_topology_t machine = NULL;
    if (hwloc_topology_init(&machine) != 0) {
        hr_cannot_measure(error, "hwloc cannot start: %s", g_strerror(errno));
        return NULL;
    }
    g_autoptr(hr_bitmap) affinity = hwloc_bitmap_alloc();
    if (!discover(machine, affinity, error)) {
        hwloc_topology_destroy(machine);
        return NULL;
    }
    return hr_topology_adopt(machine, affinity);
}

void hr_topology_free(hr_topology *topology) {
    if (topology != NULL) {
        hwloc_topology_destroy(topology->machine);
        hwloc_bitmap_free(topology->usable);
        g_free(topology->summary.shape);
        g_free(topology);
    }
}

const hr_topology_summary *hr_topology_get_summary(const hr_topology *topology) {
    return &topology->summary;
}
