/* Splits a plan's benchmarks over shards: the largest first, each to the emptiest shard. */
#include "plan/plan.h"

typedef struct {
    unsigned first, count; /* of the jobs of one benchmark, which are adjacent */
} span;

static int largest_first(const void *left, const void *right) {
    const span *a = left;
    const span *b = right;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : (a->first > b->first) - (a->first < b->first);
}

static GArray *spans_of(const GPtrArray *jobs) {
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(span));
    const hr_workload *current = NULL;
    for (unsigned i = 0; i < jobs->len; i++) {
        const hr_workload *benchmark = ((const hr_job *)jobs->pdata[i])->workload;
        if (benchmark != current) {
            g_array_append_vals(spans, &(span){i, 0}, 1);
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
    g_autofree unsigned *shard_of = g_new0(unsigned, plan->jobs->len);
    for (unsigned s = 0; s < spans->len; s++) {
        const span *each = &g_array_index(spans, span, s);
        unsigned emptiest = 0;
        for (unsigned shard = 1; shard < count; shard++) {
            emptiest = loads[shard] < loads[emptiest] ? shard : emptiest;
        }
        loads[emptiest] += each->count;
        for (unsigned i = 0; i < each->count; i++) {
            shard_of[each->first + i] = emptiest + 1;
        }
    }
    unsigned kept = 0;
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        if (shard_of[i] == index) {
            void *job = plan->jobs->pdata[i];
            plan->jobs->pdata[i] = plan->jobs->pdata[kept];
            plan->jobs->pdata[kept++] = job;
        }
    }
    g_ptr_array_set_size(plan->jobs, (int)kept);
}
