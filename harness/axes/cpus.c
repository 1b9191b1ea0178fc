/* Which CPUs a sample is pinned to. */
#include "axes/axes.h"
#include "descriptors/words.h"
#include "support/error.h"

#define POLICIES "compact spread smt" /* in the order of hr_placement_policy */

/* Gives the job the rig's copy of `chosen`. */
static void place(hr_job *job, const hr_rig *rig, const hr_placement *chosen) {
    g_autofree char *cpus = hr_placement_cpu_list(chosen);
    if (!g_hash_table_contains(rig->placements, cpus)) {
        g_hash_table_insert(rig->placements, g_strdup(cpus), g_memdup2(chosen, sizeof *chosen));
    }
    job->placement = g_hash_table_lookup(rig->placements, cpus);
    hr_pairs_printf(&job->cell->asked, "cores", "%u", chosen->cores);
    hr_pairs_set(&job->cell->asked, "affinity", cpus);
    if (chosen->binds_memory) {
        g_autofree char *nodes = hr_placement_node_list(chosen);
        hr_pairs_set(&job->cell->asked, "memory_nodes", nodes);
    }
}

static bool choose(const hr_rig *rig, uint64_t cores, hr_placement_policy policy,
                   hr_placement *chosen, GError **error) {
    g_autoptr(GError) cause = NULL;
    return hr_placement_choose(rig->topology, (unsigned)cores, policy, chosen, &cause) ||
           hr_bad_input(error, "%s", cause->message);
}

static bool count_cores(hr_job *job, const hr_rig *rig, GError **error) {
    uint64_t cores = hr_job_number(job, "cores");
    return cores <= hr_topology_get_summary(rig->topology)->usable_cores ||
           choose(rig, cores, HR_PLACEMENT_COMPACT, &(hr_placement){0}, error);
}

const hr_enforced_axis hr_cores_axis = {{"cores", "Physical cores that the sample is pinned to",
                                         HR_BENCH_COUNT, "all", .word = "all", .minimum = 1,
                                         .maximum = 1 << 16},
                                        .prepare = count_cores};

static bool choose_cpus(hr_job *job, const hr_rig *rig, GError **error) {
    int policy = hr_words_find(POLICIES, hr_cell_value(job->cell, "placement"));
    hr_placement chosen;
    if (!choose(rig, hr_job_number(job, "cores"), (hr_placement_policy)policy, &chosen, error)) {
        return false;
    }
    place(job, rig, &chosen);
    return true;
}

static void read_affinity(hr_attempt *attempt, void *state G_GNUC_UNUSED) {
    if (attempt->process.affinity) {
        hr_pairs_set(&attempt->sample->effective, "affinity", attempt->process.affinity);
    }
}

const hr_enforced_axis hr_placement_axis = {
    {"placement", "Which cores: close together, far apart, or with their SMT siblings",
     HR_BENCH_CHOICE, "compact", .choices = POLICIES},
    choose_cpus,
    {.read = read_affinity}};

static bool take_few_cpus(hr_job *job, const hr_rig *rig, GError **error) {
    const size_t bits = sizeof *job->placement->cpu_mask * CHAR_BIT;
    uint64_t most = hr_job_number(job, "max_cpus");
    hr_placement chosen;
    hr_placement with_siblings;
    if (!most) {
        return true;
    }
    if (hr_job_number(job, "cores") ||
        hr_words_find(POLICIES, hr_cell_value(job->cell, "placement"))) {
        return job->placement->hardware_threads <= most ||
               hr_bad_input(error, "`cores` and `placement` take %u CPUs; raise `max_cpus` to that",
                            job->placement->hardware_threads);
    }
    if (!choose(rig, MIN(most, job->placement->cores), HR_PLACEMENT_COMPACT, &chosen, error)) {
        return false;
    }
    bool has_siblings = choose(rig, chosen.cores, HR_PLACEMENT_SMT, &with_siblings, NULL);
    for (size_t cpu = 0;
         has_siblings && chosen.hardware_threads < most && cpu < bits * HR_PLACEMENT_MASK_WORDS;
         cpu++) {
        unsigned long added =
            with_siblings.cpu_mask[cpu / bits] & ~chosen.cpu_mask[cpu / bits] & 1UL << cpu % bits;
        chosen.cpu_mask[cpu / bits] |= added;
        chosen.hardware_threads += added != 0;
    }
    place(job, rig, &chosen);
    return true;
}

const hr_enforced_axis hr_max_cpus_axis = {
    {"max_cpus", "At most so many CPUs: one thread of each core, and then their siblings",
     HR_BENCH_COUNT, "none", .word = "none", .minimum = 1, .maximum = 1 << 16},
    .prepare = take_few_cpus};
