/* A cell may lack an axis for two reasons. Either the axis does not apply to it, as a heap does not
 * to glibc, or its part of the matrix left the axis at its default. Only in the first case may it
 * stand beside cells with any value, so in the second it is given a value of its own.
 *
 * The harness records such a default among the cell's `asked`. A cell that it did not plan, such as
 * an imported one, has the axes that its benchmark has with the same strategy. */
#include "report/grid.h"

static char *key_of(const hr_cell *cell, const char *axis, bool by_strategy) {
    const char *strategy = by_strategy ? hr_pairs_get(&cell->axes, HR_STRATEGY_AXIS) : NULL;
    return g_strdup_printf("%s\n%d%s\n%s", axis, by_strategy, strategy ? strategy : "",
                           cell->benchmark);
}

static bool is_given(GHashTable *given, const hr_cell *cell, const char *axis, bool by_strategy) {
    g_autofree char *key = key_of(cell, axis, by_strategy);
    return g_hash_table_contains(given, key);
}

/* NULL if the axis does not apply. A period does only under a quota, where it is always asked. */
static const char *default_of(GHashTable *given, const hr_cell *cell, const char *axis) {
    const char *asked = hr_pairs_get(&cell->asked, axis);
    if (asked) {
        return g_str_equal(asked, "none") ? asked : "default";
    }
    return !g_str_equal(axis, "cpu_period") && is_given(given, cell, axis, true) ? "default" : NULL;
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
            bool left_out = !hr_pairs_get(&cell->axes, axis) && is_given(given, cell, axis, false);
            const char *value = left_out ? default_of(given, cell, axis) : NULL;
            if (value) {
                hr_pairs_set(&cell->axes, axis, value);
            }
        }
    }
}
