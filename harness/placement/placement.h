/* Chooses CPUs and memory nodes with hwloc, and pins a process to them.
 * Load the topology once a run, choose once a cell, and apply in each sample's child. */
#ifndef HR_PLACEMENT_H
#define HR_PLACEMENT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* `cores` always counts physical cores. On a hybrid CPU, all policies take fast cores first. */
typedef enum hr_placement_policy {
    HR_PLACEMENT_COMPACT, /* one thread of each core, sharing as few nodes and caches as can be */
    HR_PLACEMENT_SPREAD,  /* one thread of each core, evenly over sockets, nodes and caches */
    HR_PLACEMENT_SMT,     /* the cores of `compact`, with all their hardware threads */
} hr_placement_policy;

/* The whole machine, except for `usable_cores`. */
typedef struct hr_topology_summary {
    const char *cpu_model;
    char *shape; /* "2 sockets, 2 nodes, 18 cores, 36 threads" */
    unsigned nodes, cores;
    unsigned core_kinds; /* above 1 on a hybrid CPU */
    uint64_t memory_bytes;
    bool can_bind_memory;  /* a container's system call filter may forbid it */
    unsigned usable_cores; /* within the inherited affinity and cpuset: what `cores: all` means */
} hr_topology_summary;

#define HR_PLACEMENT_MASK_WORDS 128 /* 8192 CPUs, the most that Linux supports */

/* Plain data, which may be copied. */
typedef struct hr_placement {
    unsigned cores;
    unsigned hardware_threads;
    bool binds_memory; /* false on a machine with one node, and where it is forbidden */
    unsigned long cpu_mask[HR_PLACEMENT_MASK_WORDS];
    unsigned long node_mask[HR_PLACEMENT_MASK_WORDS];
} hr_placement;

typedef struct hr_topology hr_topology;

/* Fails if hwloc describes some other machine (HWLOC_SYNTHETIC, HWLOC_XMLFILE). */
hr_topology *hr_topology_load(GError **error);
void hr_topology_free(hr_topology *topology);
const hr_topology_summary *hr_topology_get_summary(const hr_topology *topology);

#define HR_ALL_CORES 0

/* Fails, with the reason and the cure, for more cores than are usable, and for `smt` where the
 * cores have one thread each. The same arguments always give the same CPUs. */
bool hr_placement_choose(const hr_topology *topology, unsigned cores, hr_placement_policy policy,
                         hr_placement *out, GError **error);

/* Pins the calling thread, binds its memory and reads the affinity back. Returns 0, or an errno
 * value unless exactly these CPUs are in force. Async-signal-safe: call it just before exec. */
int hr_placement_apply(const hr_placement *placement);

/* Lists such as "0-3,8", to be freed with g_free: the chosen CPUs, the chosen nodes, and the CPUs
 * that the kernel allows a living or unreaped process (NULL if it is gone). */
char *hr_placement_cpu_list(const hr_placement *placement);
char *hr_placement_node_list(const hr_placement *placement);
char *hr_process_cpu_list(pid_t process);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_topology, hr_topology_free)

#endif
