#include "cli.h"
#include "placement/topology.h"

#include <errno.h>
#include <sched.h>

/* Siblings are neighbours: core N has threads 2N and 2N + 1. */
#define SERVER "pack:2 [numa(memory=1GB)] l3:2 core:2 pu:2"
#define LAPTOP "pack:1 core:6 pu:1"

static void add_kind(hwloc_topology_t machine, const char *threads, int efficiency) {
    g_autoptr(hr_bitmap) set = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(set, threads);
    ck_assert_int_eq(hwloc_cpukinds_register(machine, set, efficiency, 0, NULL, 0), 0);
}

static hr_topology *synthetic(const char *description, const char *affinity, bool hybrid) {
    hwloc_topology_t machine;
    hwloc_topology_init(&machine);
    ck_assert_int_eq(hwloc_topology_set_synthetic(machine, description), 0);
    ck_assert_int_eq(hwloc_topology_load(machine), 0);
    if (hybrid) {
        add_kind(machine, "0-3", 0);
        add_kind(machine, "4-5", 1);
    }
    g_autoptr(hr_bitmap) threads = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(threads, affinity);
    return hr_topology_adopt(machine, threads);
}

static const struct {
    const char *machine, *affinity;
    bool hybrid;
    unsigned cores;
    hr_placement_policy policy;
    const char *cpus, *nodes;
} choices[] = {
    {SERVER, "0-", false, 2, HR_PLACEMENT_COMPACT, "0,2", "0"},
    {SERVER, "0-", false, 5, HR_PLACEMENT_COMPACT, "0,2,4,6,8", "0-1"},
    {SERVER, "0-", false, 2, HR_PLACEMENT_SPREAD, "0,8", "0-1"},
    {SERVER, "0-", false, 4, HR_PLACEMENT_SPREAD, "0,4,8,12", "0-1"},
    {SERVER, "0-", false, 2, HR_PLACEMENT_SMT, "0-3", "0"},
    {SERVER, "0-", false, HR_ALL_CORES, HR_PLACEMENT_SPREAD, "0,2,4,6,8,10,12,14", "0-1"},
    {SERVER, "7-15", false, 2, HR_PLACEMENT_COMPACT, "8,10", "1"},
    {SERVER, "7-15", false, 3, HR_PLACEMENT_SPREAD, "7-8,12", "0-1"},
    {SERVER, "1-3", false, HR_ALL_CORES, HR_PLACEMENT_COMPACT, "1-2", "0"},
    {"pack:2 [numa(memory=1GB)] [numa(memory=1GB)] core:2 pu:1", "0-", false, 2,
     HR_PLACEMENT_SPREAD, "0,2", "0,2"},
    {"pack:2 pu:2", "0-", false, 3, HR_PLACEMENT_COMPACT, "0-2", "0"},
    {LAPTOP, "0-", true, 2, HR_PLACEMENT_COMPACT, "4-5", "0"},
    {LAPTOP, "0-", true, 3, HR_PLACEMENT_SPREAD, "0,4-5", "0"},
};

TEST_EACH(each_policy_chooses_its_cpus_and_nodes, COUNT_OF(choices)) {
    g_autoptr(hr_topology) topology =
        synthetic(choices[_i].machine, choices[_i].affinity, choices[_i].hybrid);
    hr_placement chosen;
    ck_assert(hr_placement_choose(topology, choices[_i].cores, choices[_i].policy, &chosen, NULL));
    g_autofree char *cpus = hr_placement_cpu_list(&chosen);
    g_autofree char *nodes = hr_placement_node_list(&chosen);
    ck_assert_str_eq(cpus, choices[_i].cpus);
    ck_assert_str_eq(nodes, choices[_i].nodes);
}

static void assert_refused(const char *machine, const char *affinity, unsigned cores,
                           hr_placement_policy policy, const char *reason) {
    g_autoptr(hr_topology) topology = synthetic(machine, affinity, false);
    g_autoptr(GError) error = NULL;
    hr_placement chosen;
    ck_assert(!hr_placement_choose(topology, cores, policy, &chosen, &error));
    ASSERT_CONTAINS(error->message, reason);
}

TEST(siblings_do_not_count_as_cores) {
    assert_refused(SERVER, "0-", 9, HR_PLACEMENT_SMT, "this machine has 8");
    assert_refused(SERVER, "0-3", 4, HR_PLACEMENT_COMPACT, "affinity or cpuset allows 2");
}

TEST(smt_is_refused_without_siblings) {
    assert_refused(LAPTOP, "0-", 2, HR_PLACEMENT_SMT, "turn SMT on");
}

TEST(a_synthetic_machine_is_refused_for_pinning) {
    g_setenv("HWLOC_SYNTHETIC", SERVER, TRUE);
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(hr_topology_load(&error));
    ASSERT_CONTAINS(error->message, "HWLOC_SYNTHETIC");
}

TEST(pinning_takes_effect_and_is_inherited_by_the_next_topology) {
    g_autoptr(hr_topology) whole = hr_topology_load(NULL);
    hr_placement chosen;
    ck_assert(hr_placement_choose(whole, 1, HR_PLACEMENT_COMPACT, &chosen, NULL));
    ck_assert_int_eq(hr_placement_apply(&chosen), 0);
    g_autofree char *asked = hr_placement_cpu_list(&chosen);
    g_autofree char *in_force = hr_process_cpu_list(0);
    ck_assert_str_eq(in_force, asked);
    g_autoptr(hr_topology) narrowed = hr_topology_load(NULL);
    ck_assert_uint_eq(hr_topology_get_summary(narrowed)->usable_cores, 1);
}

TEST(pinning_fails_when_the_kernel_drops_a_cpu) {
    g_autoptr(hr_topology) topology = hr_topology_load(NULL);
    hr_placement chosen;
    ck_assert(hr_placement_choose(topology, 1, HR_PLACEMENT_COMPACT, &chosen, NULL));
    chosen.cpu_mask[HR_PLACEMENT_MASK_WORDS - 1] = 1;
    ck_assert_int_eq(hr_placement_apply(&chosen), EINVAL);
}
