#include "support/list.h"

static int compare_keys(const void *left, const void *right) {
    double a = ((const hr_keyed *)left)->key;
    double b = ((const hr_keyed *)right)->key;
    return (a > b) - (a < b);
}

void hr_order_as(GPtrArray *list, GArray *keyed) {
    g_array_sort(keyed, compare_keys);
    for (guint i = 0; i < list->len; i++) {
        list->pdata[i] = g_array_index(keyed, hr_keyed, i).item;
    }
    g_array_unref(keyed);
}

GPtrArray *hr_group_by(const GPtrArray *list, char *(*key)(const void *item, const void *context),
                       const void *context) {
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    HR_EACH(void, item, list) {
        g_autofree char *text = key(item, context);
        if (!g_hash_table_contains(by_text, text)) {
            g_ptr_array_add(groups, g_ptr_array_new());
            g_hash_table_insert(by_text, g_strdup(text), groups->pdata[groups->len - 1]);
        }
        g_ptr_array_add(g_hash_table_lookup(by_text, text), item);
    }
    return groups;
}

const char *const *hr_terminated(GPtrArray *list) {
    g_ptr_array_add(list, NULL);
    g_ptr_array_set_size(list, (int)list->len - 1);
    return (const char *const *)list->pdata;
}
