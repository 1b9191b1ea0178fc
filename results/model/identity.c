#include "model/identity.h"

#define SEPARATOR "\x1f"

static bool is_default(const hr_axis *axis, const char *value) {
    return !value || (axis && value == hr_axis_default(axis));
}

const hr_axis *hr_cell_axis(const hr_cell *cell, const char *name) {
    const hr_axis *axis = hr_description_axis(cell->description, name);
    bool is_idle = axis && axis->needs &&
                   is_default(hr_description_axis(cell->description, axis->needs),
                              hr_cell_value(cell, axis->needs));
    return is_idle ? NULL : axis;
}

const char *hr_cell_value(const hr_cell *cell, const char *axis) {
    const hr_axis *declared = hr_description_axis(cell->description, axis);
    const char *label = hr_pairs_get(&cell->axes, axis);
    if (!label) {
        return declared ? hr_axis_default(declared) : NULL;
    }
    return (declared ? hr_axis_parse(declared, label, NULL) : NULL) ?: g_intern_string(label);
}

/* `value` may be NULL. */
static char *entry_for(const hr_cell *cell, const char *axis, const char *value) {
    return g_strjoin(SEPARATOR, cell->benchmark, axis, value, NULL);
}

static void *look_up(GHashTable *table, const hr_cell *cell, const char *axis, const char *value) {
    g_autofree char *entry = entry_for(cell, axis, value);
    return g_hash_table_lookup(table, entry);
}

static void keep_first(GHashTable *table, const hr_cell *cell, const char *axis, const char *value,
                       const char *text) {
    if (text && !look_up(table, cell, axis, value)) {
        g_hash_table_insert(table, entry_for(cell, axis, value), (char *)g_intern_string(text));
    }
}

GHashTable *hr_defaults_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void hr_defaults_learn(GHashTable *defaults, const hr_cell *cell) {
    for (size_t i = 0; cell->description && i < cell->description->axis_count; i++) {
        const hr_axis *axis = &cell->description->axes[i];
        keep_first(defaults, cell, axis->name, NULL, hr_axis_default(axis));
    }
}

char *hr_cell_key(const hr_cell *cell, GHashTable *defaults) {
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(hr_pair));
    g_array_sort(g_array_append_vals(sorted, cell->axes.items, (guint)cell->axes.count),
                 hr_compare_texts);
    GString *key = g_string_new(cell->benchmark);
    HR_EACH(const hr_pair, label, sorted) {
        const char *name = label->name;
        const hr_axis *axis = hr_description_axis(cell->description, name);
        const char *value = hr_cell_value(cell, name);
        if (g_strcmp0(hr_pairs_get(&cell->conditions, name), value) == 0) {
            continue;
        }
        bool borrows = defaults && !(axis && axis->default_value);
        if (borrows ? value != look_up(defaults, cell, name, NULL) : !is_default(axis, value)) {
            g_string_append_printf(key, SEPARATOR "%s=%s", name, value);
        }
    }
    return g_string_free(key, FALSE);
}

char *hr_conditions_key(const hr_cell *cell) {
    return hr_cell_key(&(hr_cell){.benchmark = "", .axes = cell->conditions}, NULL);
}

void hr_cells_spell_out(const GPtrArray *cells) {
    g_autoptr(GHashTable) labels = hr_defaults_new();
    g_autoptr(GPtrArray) names = hr_cells_axes(cells);
    HR_EACH(const hr_cell, cell, cells) {
        HR_EACH(const hr_pair, given, &cell->axes) {
            keep_first(labels, cell, given->name, NULL, "named");
            keep_first(labels, cell, given->name, hr_cell_value(cell, given->name), given->value);
        }
    }
    HR_EACH(hr_cell, cell, cells) {
        HR_EACH(const char, name, names) {
            const hr_axis *axis = hr_cell_axis(cell, name);
            if (axis && look_up(labels, cell, axis->name, NULL)) {
                const char *value = hr_cell_value(cell, axis->name);
                hr_pairs_set(&cell->axes, axis->name,
                             value ? look_up(labels, cell, axis->name, value) ?: axis->default_value
                                   : "default");
            }
        }
    }
}

/* The hr_axis of each name that one of `cells` has. */
static GArray *guess_axes(const GPtrArray *cells) {
    GArray *axes = g_array_new(FALSE, FALSE, sizeof(hr_axis));
    g_autoptr(GPtrArray) names = hr_cells_axes(cells);
    HR_EACH(const char, name, names) {
        g_autoptr(GPtrArray) labels = HR_MAP(hr_cell, cell, cells, hr_pairs_get(&cell->axes, name));
        hr_axis axis = hr_axis_guess(name, labels);
        g_array_append_val(axes, axis);
    }
    return axes;
}

void hr_cells_guess_descriptions(const GPtrArray *cells) {
    g_autoptr(GPtrArray) benchmarks = hr_cells_split(cells, NULL);
    HR_EACH(const GPtrArray, its_cells, benchmarks) {
        g_autoptr(GArray) axes = guess_axes(its_cells);
        HR_EACH(hr_cell, cell, its_cells) {
            const char *strategy = hr_pairs_get(&cell->axes, HR_STRATEGY_AXIS);
            hr_description draft = {.axes = (const void *)axes->data, .axis_count = axes->len};
            draft.strategy = strategy ? hr_strategy_named(strategy) : draft.strategy;
            cell->description = cell->description ?: hr_description_intern(&draft);
        }
    }
}
