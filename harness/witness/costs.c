#include "witness/costs.h"

#include "support/list.h"
#include "symbols/symbols.h"

#include <string.h>

enum { MOST_CALLERS = 64 };

/* The call that spends most in a context. */
typedef struct {
    const hr_context *caller;
    const hr_call *call;
} way_in;

static const hr_metric *metric_of(hr_event_kind kind) {
    const hr_metric *const metrics[HR_EVENT_KINDS] = {
        HR_METRIC(instructions), HR_METRIC(cache_misses), HR_METRIC(branch_misses),
        HR_METRIC(system_calls)};
    return metrics[kind];
}

/* Only under Valgrind is reading a clock a system call. */
static uint64_t count_of(const hr_context *context, const hr_spot *spot, hr_event_kind kind) {
    bool is_false =
        kind == HR_SYSTEM_CALLS && spot->counts[kind] &&
        (strstr(context->function, "clock_gettime") || strstr(context->function, "gettimeofday"));
    return is_false ? 0 : spot->counts[kind];
}

static GHashTable *find_ways_in(const hr_dump *dump) {
    GHashTable *ways = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint c = 0; c < dump->contexts->len; c++) {
        const hr_context *caller = dump->contexts->pdata[c];
        for (guint i = 0; i < caller->calls->len; i++) {
            way_in way = {caller, &g_array_index(caller->calls, hr_call, i)};
            const way_in *known = g_hash_table_lookup(ways, way.call->callee);
            if (way.call->callee != caller->name &&
                (!known || known->call->instructions < way.call->instructions)) {
                g_hash_table_insert(ways, (void *)way.call->callee, g_memdup2(&way, sizeof way));
            }
        }
    }
    return ways;
}

/* Contexts hold only the nearest callers, so the ways in to a deep recursion form a circle. */
static GArray *find_callers(GHashTable *ways, const hr_context *context) {
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    for (way_in *way;
         chain->len < MOST_CALLERS && (way = g_hash_table_lookup(ways, context->name)) &&
         !g_ptr_array_find(chain, way, NULL);
         context = way->caller) {
        g_ptr_array_add(chain, way);
    }
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(hr_frame));
    for (guint i = chain->len; i-- > 0;) {
        const way_in *way = chain->pdata[i];
        if (!hr_context_is_ours(way->caller)) {
            hr_frames_at(way->caller->object, way->call->address, frames);
        }
    }
    return frames;
}

typedef struct {
    double operations;
    hr_detail detail;
    uint64_t totals[HR_EVENT_KINDS];
    GArray *profile;
} tally;

static bool is_a_miss(hr_event_kind kind) {
    return kind == HR_CACHE_MISSES || kind == HR_BRANCH_MISSES;
}

static void add_context(tally *self, GHashTable *ways, const hr_context *context) {
    g_autoptr(GArray) frames = NULL;
    guint depth = 0;
    HR_EACH(const hr_spot, spot, context->spots) {
        for (hr_event_kind kind = 0; kind < HR_EVENT_KINDS; kind++) {
            uint64_t count = count_of(context, spot, kind);
            self->totals[kind] += count;
            if (!count || !(is_a_miss(kind) ? self->detail.profiles_misses
                                            : self->detail.profiles_the_rest)) {
                continue;
            }
            if (!frames) {
                frames = find_callers(ways, context);
                depth = frames->len;
            }
            g_array_set_size(frames, depth);
            hr_frames_at(context->object, spot->address, frames);
            hr_profile_add_stack(self->profile, metric_of(kind), frames,
                                 (double)count / self->operations);
        }
    }
}

void hr_execution_count(const hr_execution *execution, double operations, hr_detail detail,
                        hr_sample *sample) {
    tally self = {operations, detail, .profile = hr_profile_new()};
    HR_EACH(const hr_dump, dump, execution->dumps) {
        g_autoptr(GHashTable) ways = dump->is_timed ? find_ways_in(dump) : NULL;
        HR_EACH(const hr_context, context, dump->is_timed ? dump->contexts : NULL) {
            if (!hr_context_is_ours(context)) {
                add_context(&self, ways, context);
            }
        }
    }
    for (hr_event_kind kind = 0; kind < HR_EVENT_KINDS; kind++) {
        if (detail.has_misses || !is_a_miss(kind)) {
            hr_sample_set(sample, metric_of(kind), (double)self.totals[kind] / operations);
        }
    }
    hr_profile_merge(self.profile);
    sample->profile = self.profile;
}
