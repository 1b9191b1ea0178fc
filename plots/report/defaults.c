/* A cell may lack an axis for two reasons. Either the axis does not apply to it, as a heap does not
 * to glibc, or its part of the matrix left the axis at its default. Only in the first case may it
 * stand beside cells with any value, so in the second it is given a value of its own. */
#include "report/grid.h"

static const char *const limits[] = {"cpu_request", "cpu_limit", "memory_limit", "neighbour", NULL};
static const char *const of_some_strategies[] = {
    "heap",       "direct_limit",      "layout",    "poll", "leak_detection",
    "cpu_policy", "active_processors", "host_cpus", NULL};

static char *key_of(const hr_cell *cell, const char *axis, bool by_strategy) {
    const char *strategy = by_strategy ? hr_pairs_get(&cell->axes, HR_STRATEGY_AXIS) : NULL;
    return g_strdup_printf("%s\n%d%s\n%s", axis, by_strategy, strategy ? strategy : "",
                           cell->benchmark);
}

static bool is_given(GHashTable *given, const hr_cell *cell, const char *axis, bool by_strategy) {
    g_autofree char *key = key_of(cell, axis, by_strategy);
    return g_hash_table_contains(given, key);
}

static bool applies(GHashTable *given, const hr_cell *cell, const char *axis) {
    if (g_str_equal(axis, "cpu_period")) {
        const char *limit = hr_pairs_get(&cell->axes, "cpu_limit");
        return limit && !g_str_equal(limit, "none");
    }
    return !g_strv_contains(of_some_strategies, axis) || is_given(given, cell, axis, true) ||
           hr_pairs_get(&cell->effective, axis);
}

void hr_name_defaults(const hr_summary *summary) {
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < summary->cells->len; i++) {
        const hr_cell *cell = summary->cells->pdata[i];
        for (size_t j = 0; j < cell->axes.count; j++) {
            g_hash_table_add(given, key_of(cell, cell->axes.items[j].name, false));
            g_hash_table_add(given, key_of(cell, cell->axes.items[j].name, true));
        }
    }
    for (unsigned i = 0; i < summary->cells->len; i++) {
        hr_cell *cell = summary->cells->pdata[i];
        for (unsigned j = 0; j < summary->axes->len; j++) {
            const char *axis = summary->axes->pdata[j];
            if (!hr_pairs_get(&cell->axes, axis) && is_given(given, cell, axis, false) &&
                applies(given, cell, axis)) {
                hr_pairs_set(&cell->axes, axis, g_strv_contains(limits, axis) ? "none" : "default");
            }
        }
    }
}
