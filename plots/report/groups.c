/* Grouping is an outer join. Cells to which the same axes apply form a table keyed by those axes'
 * values, and the tables are joined on the axes that they share. */
#include "report/grid.h"

static hr_group *new_group(void) {
    hr_group *group = g_new0(hr_group, 1);
    group->cells = g_ptr_array_new();
    return group;
}

static void free_group(void *data) {
    hr_group *group = data;
    hr_pairs_clear(&group->setting);
    g_ptr_array_unref(group->cells);
    g_free(group);
}

/* `other` may be NULL. */
static hr_group *merge(const hr_group *one, const hr_group *other) {
    hr_group *group = new_group();
    const hr_group *parts[] = {one, other};
    for (size_t i = 0; i < G_N_ELEMENTS(parts) && parts[i]; i++) {
        hr_pairs_set_all(&group->setting, &parts[i]->setting);
        g_ptr_array_extend(group->cells, parts[i]->cells, NULL, NULL);
    }
    return group;
}

static bool contradicts(const hr_pairs *setting, const hr_pair *pair) {
    const char *value = hr_pairs_get(setting, pair->name);
    return value && !g_str_equal(value, pair->value);
}

static GPtrArray *join(const GPtrArray *left, const GPtrArray *right) {
    GPtrArray *joined = g_ptr_array_new_with_free_func(free_group);
    g_autofree bool *matched = g_new0(bool, right->len);
    HR_EACH(const hr_group, group, left) {
        unsigned before = joined->len;
        for (unsigned j = 0; j < right->len; j++) {
            const hr_group *other = right->pdata[j];
            if (!HR_FIND(hr_pair, pair, &group->setting, contradicts(&other->setting, pair))) {
                g_ptr_array_add(joined, merge(group, other));
                matched[j] = true;
            }
        }
        if (joined->len == before) {
            g_ptr_array_add(joined, merge(group, NULL));
        }
    }
    for (unsigned j = 0; j < right->len; j++) {
        if (!matched[j]) {
            g_ptr_array_add(joined, merge(right->pdata[j], NULL));
        }
    }
    return joined;
}

static GPtrArray *tabulate(const hr_grid *benchmark, const hr_grid_axis *free,
                           const hr_grid_axis *also_free) {
    GPtrArray *tables = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) table_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) group_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    HR_EACH(hr_cell, cell, benchmark->cells) {
        g_auto(hr_pairs) setting = {0};
        g_autoptr(GString) names = g_string_new(NULL);
        g_autoptr(GString) key = g_string_new(NULL);
        for (unsigned j = 0; j < benchmark->axes->len; j++) {
            const hr_grid_axis *axis = benchmark->axes->pdata[j];
            const char *value = axis == free || axis == also_free ? NULL : hr_axis_of(axis, cell);
            g_string_append_c(names, value ? '+' : '-');
            if (value) {
                hr_pairs_set(&setting, axis->name, value);
                g_string_append_printf(key, "%u %zu %s", j, strlen(value), value);
            }
        }
        if (!g_hash_table_contains(table_of, names->str)) {
            g_ptr_array_add(tables, g_ptr_array_new_with_free_func(free_group));
            g_hash_table_insert(table_of, g_strdup(names->str), tables->pdata[tables->len - 1]);
        }
        hr_group *group = g_hash_table_lookup(group_of, key->str);
        if (!group) {
            group = new_group();
            hr_pairs_set_all(&group->setting, &setting);
            g_hash_table_insert(group_of, g_strdup(key->str), group);
            g_ptr_array_add(g_hash_table_lookup(table_of, names->str), group);
        }
        g_ptr_array_add(group->cells, cell);
    }
    return tables;
}

GPtrArray *hr_grid_groups(const hr_grid *benchmark, const hr_grid_axis *free,
                          const hr_grid_axis *also_free) {
    g_autoptr(GPtrArray) tables = tabulate(benchmark, free, also_free);
    GPtrArray *groups = g_ptr_array_ref(tables->pdata[0]);
    for (unsigned i = 1; i < tables->len; i++) {
        g_autoptr(GPtrArray) left = groups;
        groups = join(left, tables->pdata[i]);
    }
    return groups;
}

const hr_cell *hr_find_cell(const GPtrArray *cells, const hr_grid_axis *axis, const char *value) {
    return HR_FIND(hr_cell, cell, cells, g_strcmp0(hr_axis_of(axis, cell), value) == 0);
}

char *hr_setting_text(const hr_pairs *setting) {
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < setting->count; i++) {
        g_string_append_printf(text, "%s%s %s", i ? ", " : "", setting->items[i].name,
                               setting->items[i].value);
    }
    return g_string_free(text, FALSE);
}

char *hr_shared_setting_text(const GPtrArray *cells) {
    g_auto(hr_pairs) all = {0};
    for (unsigned i = 0; i < cells->len; i++) {
        hr_pairs_set_all(&all, &((const hr_cell *)cells->pdata[i])->axes);
    }
    g_auto(hr_pairs) shared = {0};
    HR_EACH(const hr_pair, pair, &all) {
        if (!HR_FIND(hr_cell, cell, cells, contradicts(&cell->axes, pair))) {
            bool partial = HR_FIND(hr_cell, cell, cells, !hr_pairs_get(&cell->axes, pair->name));
            hr_pairs_printf(&shared, pair->name, partial ? "%s where it applies" : "%s",
                            pair->value);
        }
    }
    return hr_setting_text(&shared);
}
