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

static bool agree(const hr_pairs *one, const hr_pairs *other) {
    for (size_t i = 0; i < one->count; i++) {
        const char *value = hr_pairs_get(other, one->items[i].name);
        if (value && !g_str_equal(value, one->items[i].value)) {
            return false;
        }
    }
    return true;
}

static GPtrArray *join(const GPtrArray *left, const GPtrArray *right) {
    GPtrArray *joined = g_ptr_array_new_with_free_func(free_group);
    g_autofree bool *matched = g_new0(bool, right->len);
    for (unsigned i = 0; i < left->len; i++) {
        const hr_group *group = left->pdata[i];
        unsigned before = joined->len;
        for (unsigned j = 0; j < right->len; j++) {
            if (agree(&group->setting, &((const hr_group *)right->pdata[j])->setting)) {
                g_ptr_array_add(joined, merge(group, right->pdata[j]));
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
    for (unsigned i = 0; i < benchmark->cells->len; i++) {
        hr_cell *cell = benchmark->cells->pdata[i];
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
    for (unsigned i = 0; i < cells->len; i++) {
        if (g_strcmp0(hr_axis_of(axis, cells->pdata[i]), value) == 0) {
            return cells->pdata[i];
        }
    }
    return NULL;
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
    for (size_t i = 0; i < all.count; i++) {
        const hr_pairs one = {&all.items[i], 1};
        unsigned agreeing = 0;
        while (agreeing < cells->len &&
               agree(&one, &((const hr_cell *)cells->pdata[agreeing])->axes)) {
            agreeing++;
        }
        if (agreeing == cells->len) {
            bool universal = !hr_find_cell(cells, &(hr_grid_axis){.name = one.items->name}, NULL);
            hr_pairs_printf(&shared, one.items->name, universal ? "%s" : "%s where it applies",
                            one.items->value);
        }
    }
    return hr_setting_text(&shared);
}
