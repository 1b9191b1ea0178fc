/* The placement policies. Each moves `count` whole cores from `available` to `chosen`, by walking
 * hwloc's tree, so sockets, nodes and every level of cache are treated alike. */
#include "placement/topology.h"
#include "support/error.h"

typedef struct selection {
    const hr_topology *topology;
    hr_bitmap *available; /* hardware threads, as is `chosen` */
    hr_bitmap *chosen;
} selection;

static unsigned cores_within(const selection *state, hwloc_obj_t part, const hr_bitmap *threads) {
    g_autoptr(hr_bitmap) inside = hwloc_bitmap_alloc();
    hwloc_bitmap_and(inside, part->cpuset, threads);
    return hr_topology_count_cores(state->topology, inside);
}

static void take_core(selection *state, hwloc_obj_t core) {
    g_autoptr(hr_bitmap) threads = hwloc_bitmap_alloc();
    hwloc_bitmap_and(threads, core->cpuset, state->available);
    hwloc_bitmap_or(state->chosen, state->chosen, threads);
    hwloc_bitmap_andnot(state->available, state->available, threads);
}

/* Descends into the first child that holds them all, or else empties the fullest child first. */
static void take_compact(selection *state, hwloc_obj_t part, unsigned count) {
    if (part->depth >= state->topology->core_depth) {
        take_core(state, part);
        return;
    }
    while (count > 0) {
        hwloc_obj_t best = part->first_child;
        unsigned best_count = 0;
        for (hwloc_obj_t child = best; child != NULL; child = child->next_sibling) {
            unsigned offered = cores_within(state, child, state->available);
            if (MIN(offered, count) > best_count) {
                best = child;
                best_count = MIN(offered, count);
            }
        }
        take_compact(state, best, best_count);
        count -= best_count;
    }
}

/* At each level, descends into the child that has given the fewest cores so far. */
static void take_one_spread(selection *state, hwloc_obj_t part) {
    while (part->depth < state->topology->core_depth) {
        hwloc_obj_t best = part->first_child;
        unsigned best_given = UINT_MAX;
        for (unsigned i = 0; i < part->arity; i++) {
            hwloc_obj_t child = part->children[i];
            if (!hwloc_bitmap_intersects(child->cpuset, state->available)) {
                continue;
            }
            unsigned given = cores_within(state, child, state->chosen);
            if (given < best_given) {
                best = child;
                best_given = given;
            }
        }
        part = best;
    }
    take_core(state, part);
}

/* Takes up to `count` cores from among `kind`, and returns how many. */
static unsigned take_of_kind(selection *state, const hr_bitmap *kind, unsigned count,
                             hr_placement_policy policy) {
    hwloc_obj_t root = hwloc_get_root_obj(state->topology->machine);
    hwloc_bitmap_and(state->available, state->topology->usable, kind);
    hwloc_bitmap_andnot(state->available, state->available, state->chosen);
    unsigned offered = cores_within(state, root, state->available);
    count = MIN(count, offered);
    if (policy == HR_PLACEMENT_SPREAD) {
        for (unsigned i = 0; i < count; i++) {
            take_one_spread(state, root);
        }
    } else if (count > 0) {
        take_compact(state, root, count);
    }
    return count;
}

/* hwloc lists kinds from the slowest. There may be none, and they need not cover every core. */
static void take_fastest(selection *state, unsigned count, hr_placement_policy policy) {
    hwloc_topology_t machine = state->topology->machine;
    g_autoptr(hr_bitmap) kind = hwloc_bitmap_alloc();
    for (int index = hwloc_cpukinds_get_nr(machine, 0) - 1; index >= 0; index--) {
        int efficiency = -1;
        hwloc_cpukinds_get_info(machine, (unsigned)index, kind, &efficiency, NULL, NULL, 0);
        if (efficiency >= 0) {
            count -= take_of_kind(state, kind, count, policy);
        }
    }
    take_of_kind(state, state->topology->usable, count, policy);
}

/* The allowed nodes nearest to the chosen threads: high-bandwidth or far memory that is merely
 * attached to the same cores comes later in hwloc's order, and is left out. */
static void choose_nodes(const hr_topology *topology, const hr_bitmap *threads, hr_placement *out) {
    hwloc_topology_t machine = topology->machine;
    g_autoptr(hr_bitmap) nodes = hwloc_bitmap_alloc();
    g_autoptr(hr_bitmap) unserved = hwloc_bitmap_dup(threads);
    for (hwloc_obj_t node = NULL;
         (node = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_NUMANODE, node)) != NULL;) {
        if (hwloc_bitmap_intersects(node->cpuset, unserved) &&
            node->attr->numanode.local_memory != 0 &&
            hwloc_bitmap_isset(hwloc_topology_get_allowed_nodeset(machine), node->os_index)) {
            hwloc_bitmap_set(nodes, node->os_index);
            hwloc_bitmap_andnot(unserved, unserved, node->cpuset);
        }
    }
    out->binds_memory = topology->summary.nodes > 1 && topology->summary.can_bind_memory &&
                        !hwloc_bitmap_iszero(nodes);
    hwloc_bitmap_to_ulongs(nodes, HR_PLACEMENT_MASK_WORDS, out->node_mask);
}

bool hr_placement_choose(const hr_topology *topology, unsigned cores, hr_placement_policy policy,
                         hr_placement *out, GError **error) {
    const hr_topology_summary *summary = &topology->summary;
    cores = cores == HR_ALL_CORES ? summary->usable_cores : cores;
    if (cores > summary->usable_cores) {
        return hr_cannot_measure(error,
                                 "%u physical cores are needed, but %s %u; lower `cores` or use "
                                 "`all`",
                                 cores,
                                 summary->usable_cores < summary->cores
                                     ? "the inherited affinity or cpuset allows"
                                     : "this machine has",
                                 summary->usable_cores);
    }
    g_autoptr(hr_bitmap) available = hwloc_bitmap_alloc();
    g_autoptr(hr_bitmap) chosen = hwloc_bitmap_alloc();
    take_fastest(&(selection){topology, available, chosen}, cores, policy);
    if (policy != HR_PLACEMENT_SMT) {
        hwloc_bitmap_singlify_per_core(topology->machine, chosen, 0);
    } else if ((unsigned)hwloc_bitmap_weight(chosen) == cores) {
        return hr_cannot_measure(error, "placement `smt` needs cores with several usable hardware "
                                        "threads, and these have one each; turn SMT on, or use "
                                        "`compact`");
    }
    *out =
        (hr_placement){.cores = cores, .hardware_threads = (unsigned)hwloc_bitmap_weight(chosen)};
    hwloc_bitmap_to_ulongs(chosen, HR_PLACEMENT_MASK_WORDS, out->cpu_mask);
    choose_nodes(topology, chosen, out);
    return true;
}
