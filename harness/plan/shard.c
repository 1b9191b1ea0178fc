/* Splits a plan's benchmarks over shards: the largest first, each to the emptiest shard. */
#include "plan/plan.h"

static unsigned size_of(GHashTable *sizes, const void *workload) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(sizes, workload));
}

static int largest_first(const void *left, const void *right, void *sizes) {
    return (int)size_of(sizes, *(void *const *)right) - (int)size_of(sizes, *(void *const *)left);
}

void hr_plan_keep_shard(hr_plan *plan, unsigned index, unsigned count) {
    g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL); /* in jobs; in the end, if kept */
    g_autoptr(GPtrArray) workloads = g_ptr_array_new();
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        void *workload = (void *)((const hr_job *)plan->jobs->pdata[i])->workload;
        if (g_hash_table_insert(sizes, workload, GUINT_TO_POINTER(size_of(sizes, workload) + 1))) {
            g_ptr_array_add(workloads, workload);
        }
    }
    /* The sort is stable, so equal ones keep the experiment's order. */
    g_ptr_array_sort_with_data(workloads, largest_first, sizes);
    g_autofree unsigned *loads = g_new0(unsigned, count);
    for (unsigned i = 0; i < workloads->len; i++) {
        unsigned emptiest = 0;
        for (unsigned shard = 1; shard < count; shard++) {
            emptiest = loads[shard] < loads[emptiest] ? shard : emptiest;
        }
        loads[emptiest] += size_of(sizes, workloads->pdata[i]);
        if (emptiest + 1 != index) {
            g_hash_table_remove(sizes, workloads->pdata[i]);
        }
    }
    for (unsigned i = plan->jobs->len; i-- > 0;) {
        if (!size_of(sizes, ((const hr_job *)plan->jobs->pdata[i])->workload)) {
            g_ptr_array_remove_index(plan->jobs, i);
        }
    }
}
