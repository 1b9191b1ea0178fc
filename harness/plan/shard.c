/* Splits a plan's benchmarks over shards: the largest first, each to the emptiest shard. */
#include "plan/plan.h"

typedef struct {
    const hr_workload *workload;
    unsigned count; /* of its jobs, which are adjacent */
} span;

static int largest_first(const void *left, const void *right) {
    return (int)((const span *)right)->count - (int)((const span *)left)->count;
}

/* The sort is stable, so equal ones keep the experiment's order. */
static GArray *spans_of(const GPtrArray *jobs) {
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(span));
    const hr_workload *current = NULL;
    for (unsigned i = 0; i < jobs->len; i++) {
        const hr_workload *benchmark = ((const hr_job *)jobs->pdata[i])->workload;
        if (benchmark != current) {
            g_array_append_vals(spans, &(span){benchmark, 0}, 1);
            current = benchmark;
        }
        g_array_index(spans, span, spans->len - 1).count++;
    }
    g_array_sort(spans, largest_first);
    return spans;
}

void hr_plan_keep_shard(hr_plan *plan, unsigned index, unsigned count) {
    g_autoptr(GArray) spans = spans_of(plan->jobs);
    g_autofree unsigned *loads = g_new0(unsigned, count);
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    for (unsigned s = 0; s < spans->len; s++) {
        const span *each = &g_array_index(spans, span, s);
        unsigned emptiest = 0;
        for (unsigned shard = 1; shard < count; shard++) {
            emptiest = loads[shard] < loads[emptiest] ? shard : emptiest;
        }
        loads[emptiest] += each->count;
        if (emptiest + 1 == index) {
            g_hash_table_add(kept, (void *)each->workload);
        }
    }
    for (unsigned i = plan->jobs->len; i-- > 0;) {
        if (!g_hash_table_contains(kept, ((const hr_job *)plan->jobs->pdata[i])->workload)) {
            g_ptr_array_remove_index(plan->jobs, i);
        }
    }
}
