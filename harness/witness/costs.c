#include "witness/costs.h"

#include "support/list.h"
#include "symbols/symbols.h"

#include <string.h>

enum { MOST_CALLERS = 64 };

/* A context with less than one in so many of the instructions is profiled without its callers. */
enum { SLIGHT = 2000 };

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
    HR_EACH(const hr_context, caller, dump->contexts) {
        HR_EACH(const hr_call, call, caller->calls) {
            way_in way = {caller, call};
            const way_in *known = g_hash_table_lookup(ways, way.call->callee);
            if (way.call->callee != caller->name &&
                (!known || known->call->instructions < way.call->instructions)) {
                g_hash_table_insert(ways, (void *)way.call->callee, g_memdup2(&way, sizeof way));
            }
        }
    }
    return ways;
}

typedef struct {
    double operations;
    hr_detail detail;
    uint64_t totals[HR_EVENT_KINDS];
    GArray *profile;
    GHashTable *frames; /* by object, and then by address */
} tally;

static const GArray *frames_at(tally *self, const char *object, uint64_t address) {
    GHashTable *known = g_hash_table_lookup(self->frames, object);
    if (!known) {
        known = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
        g_hash_table_insert(self->frames, (void *)object, known);
    }
    GArray *frames = g_hash_table_lookup(known, GSIZE_TO_POINTER(address));
    if (!frames) {
        frames = g_array_new(FALSE, TRUE, sizeof(hr_frame));
        hr_frames_at(object, address, frames);
        g_hash_table_insert(known, GSIZE_TO_POINTER(address), frames);
    }
    return frames;
}

/* Contexts hold only the nearest callers, so the ways in to a deep recursion form a circle. A
 * slight one needs only the caller that a system's function is charged to. */
static GArray *find_callers(tally *self, GHashTable *ways, const hr_context *context,
                            bool is_slight) {
    GArray *callers = g_array_new(FALSE, FALSE, sizeof(hr_frame));
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    for (way_in *way;
         chain->len < MOST_CALLERS && (way = g_hash_table_lookup(ways, context->name)) &&
         !g_ptr_array_find(chain, way, NULL);
         context = way->caller) {
        g_ptr_array_add(chain, way);
        const GArray *frames = frames_at(self, way->caller->object, way->call->address);
        if (!is_slight && !hr_context_is_ours(way->caller)) {
            g_array_prepend_vals(callers, frames->data, frames->len);
        } else if (is_slight && HR_FIND(const hr_frame, frame, frames, !frame->is_system)) {
            return g_array_append_vals(callers, frames->data, frames->len);
        }
    }
    return callers;
}

static bool is_a_miss(hr_event_kind kind) {
    return kind == HR_CACHE_MISSES || kind == HR_BRANCH_MISSES;
}

static bool is_profiled(const tally *self, hr_event_kind kind) {
    return is_a_miss(kind) ? self->detail.profiles_misses : self->detail.profiles_the_rest;
}

static bool are_same_place(const GArray *one, const GArray *other) {
    const hr_place *a = &g_array_index(one, hr_frame, one->len - 1).place;
    const hr_place *b = &g_array_index(other, hr_frame, other->len - 1).place;
    return one->len == other->len && a->function == b->function && a->line == b->line;
}

static void add_place(tally *self, const GArray *callers, bool is_slight, const GArray *own,
                      const uint64_t *counts) {
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(hr_frame));
    if (!is_slight || HR_ALL(const hr_frame, frame, own, frame->is_system)) {
        g_array_append_vals(stack, callers->data, callers->len);
    }
    g_array_append_vals(stack, own->data, own->len);
    for (hr_event_kind kind = 0; kind < HR_EVENT_KINDS; kind++) {
        if (counts[kind] && is_profiled(self, kind)) {
            hr_profile_add_stack(self->profile, metric_of(kind), stack,
                                 (double)counts[kind] / self->operations);
        }
    }
}

/* Neighbouring instructions are mostly of one line, and are added together. */
static void profile_context(tally *self, GHashTable *ways, const hr_context *context) {
    bool is_slight = HR_COUNT(const hr_spot, spot, context->spots, spot->counts[HR_EXECUTIONS]) <
                     self->totals[HR_EXECUTIONS] / SLIGHT;
    g_autoptr(GArray) callers = NULL;
    const GArray *place = NULL;
    hr_spot sum = {0};
    HR_EACH(const hr_spot, spot, context->spots) {
        for (hr_event_kind kind = 0; kind < HR_EVENT_KINDS; kind++) {
            uint64_t count = is_profiled(self, kind) ? count_of(context, spot, kind) : 0;
            const GArray *own = count ? frames_at(self, context->object, spot->address) : NULL;
            callers = callers || !own ? callers : find_callers(self, ways, context, is_slight);
            if (own && place && !are_same_place(place, own)) {
                add_place(self, callers, is_slight, place, sum.counts);
                sum = (hr_spot){0};
            }
            place = own ?: place;
            sum.counts[kind] += count;
        }
    }
    if (place) {
        add_place(self, callers, is_slight, place, sum.counts);
    }
}

static uint64_t total_of(const hr_dump *dump, hr_event_kind kind) {
    uint64_t total = 0;
    HR_EACH(const hr_context, context, dump->contexts) {
        if (!hr_context_is_ours(context)) {
            total += HR_COUNT(const hr_spot, spot, context->spots, count_of(context, spot, kind));
        }
    }
    return total;
}

void hr_execution_count(const hr_execution *execution, double operations, hr_detail detail,
                        hr_sample *sample) {
    g_autoptr(GPtrArray) timed = HR_FILTER(const hr_dump, dump, execution->dumps, dump->is_timed);
    g_autoptr(GHashTable) frames =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    tally self = {operations, detail, .profile = hr_profile_new(), .frames = frames};
    for (hr_event_kind kind = 0; kind < HR_EVENT_KINDS; kind++) {
        self.totals[kind] = HR_COUNT(const hr_dump, dump, timed, total_of(dump, kind));
        if (detail.has_misses || !is_a_miss(kind)) {
            hr_sample_set(sample, metric_of(kind), (double)self.totals[kind] / operations);
        }
    }
    HR_EACH(const hr_dump, dump, timed) {
        g_autoptr(GHashTable) ways = find_ways_in(dump);
        HR_EACH(const hr_context, context, dump->contexts) {
            if (!hr_context_is_ours(context)) {
                profile_context(&self, ways, context);
            }
        }
    }
    hr_profile_merge(self.profile);
    sample->profile = self.profile;
}
