/* Splits a plan's benchmarks over shards: the largest first, each to the emptiest shard. */
#include "plan/plan.h"

void hr_plan_keep_shard(hr_plan *plan, unsigned index, unsigned count) {
    g_autoptr(GPtrArray) cells = hr_jobs_cells(plan->jobs);
    g_autoptr(GPtrArray) benchmarks = hr_cells_split(cells, NULL);
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    /* Equal ones keep the experiment's order. */
    HR_SORT(GPtrArray, benchmark, benchmarks, -(double)benchmark->len);
    g_autofree unsigned *loads = g_new0(unsigned, count);
    HR_EACH(const GPtrArray, benchmark, benchmarks) {
        unsigned emptiest = 0;
        for (unsigned shard = 1; shard < count; shard++) {
            emptiest = loads[shard] < loads[emptiest] ? shard : emptiest;
        }
        loads[emptiest] += benchmark->len;
        for (unsigned i = 0; emptiest + 1 == index && i < benchmark->len; i++) {
            g_hash_table_add(kept, benchmark->pdata[i]);
        }
    }
    for (unsigned i = plan->jobs->len; i-- > 0;) {
        if (!g_hash_table_contains(kept, cells->pdata[i])) {
            g_ptr_array_remove_index(plan->jobs, i);
        }
    }
}
