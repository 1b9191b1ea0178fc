/* Which CPUs a sample is pinned to. */
#include "axes/axes.h"
#include "descriptors/words.h"
#include "support/error.h"

#define POLICIES "compact spread smt" /* in the order of hr_placement_policy */

static bool place(hr_job *job, const hr_rig *rig, hr_placement_policy policy, GError **error) {
    unsigned cores = (unsigned)hr_job_number(job, "cores");
    g_autofree char *key = g_strdup_printf("%u %d", cores, policy);
    job->placement = g_hash_table_lookup(rig->placements, key);
    if (!job->placement) {
        g_autofree hr_placement *chosen = g_new0(hr_placement, 1);
        g_autoptr(GError) cause = NULL;
        if (!hr_placement_choose(rig->topology, cores, policy, chosen, &cause)) {
            return hr_bad_input(error, "%s", cause->message);
        }
        job->placement = chosen;
        g_hash_table_insert(rig->placements, g_steal_pointer(&key), g_steal_pointer(&chosen));
    }
    hr_pairs_printf(&job->cell->asked, "cores", "%u", job->placement->cores);
    return true;
}

static bool count_cores(hr_job *job, const hr_rig *rig, GError **error) {
    return place(job, rig, HR_PLACEMENT_COMPACT, error);
}

const hr_enforced_axis hr_cores_axis = {{"cores", "Physical cores that the sample is pinned to",
                                         HR_BENCH_COUNT, "all", .word = "all", .minimum = 1,
                                         .maximum = 1 << 16},
                                        .prepare = count_cores};

static bool choose_cpus(hr_job *job, const hr_rig *rig, GError **error) {
    int policy = hr_words_find(POLICIES, hr_cell_value(job->cell, "placement"));
    if (!place(job, rig, (hr_placement_policy)policy, error)) {
        return false;
    }
    g_autofree char *cpus = hr_placement_cpu_list(job->placement);
    hr_pairs_set(&job->cell->asked, "affinity", cpus);
    if (job->placement->binds_memory) {
        g_autofree char *nodes = hr_placement_node_list(job->placement);
        hr_pairs_set(&job->cell->asked, "memory_nodes", nodes);
    }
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
