/* What an unfinished run depends on, so that it is resumed only with the same. */
#include "store/database.h"

bool hr_store_add_inputs(hr_store *store, const hr_cell *cell, GHashTable *inputs, GError **error) {
    GHashTableIter each;
    g_hash_table_iter_init(&each, inputs);
    for (void *name, *value; g_hash_table_iter_next(&each, &name, &value);) {
        hr_store_execute(store,
                         "INSERT INTO inputs SELECT run, ?, ? FROM cells WHERE id = ? ON CONFLICT "
                         "(run, name) DO UPDATE SET fingerprint = NULL "
                         "WHERE excluded.fingerprint IS NULL",
                         SQL_VALUES(SQL_TEXT(name), SQL_TEXT(value), SQL_INTEGER(cell->id)));
    }
    return hr_store_check(store, error);
}

GHashTable *hr_store_load_inputs(hr_store *store, const hr_run *run, GError **error) {
    g_autoptr(GHashTable) inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(hr_query) rows = hr_query_start(
        store, "SELECT name, fingerprint FROM inputs WHERE run = ? AND fingerprint NOT NULL",
        SQL_VALUES(SQL_INTEGER(run->id)));
    while (hr_query_next(&rows)) {
        char *name = g_strdup(hr_query_text(&rows));
        g_hash_table_insert(inputs, name, g_strdup(hr_query_text(&rows)));
    }
    return hr_store_check(store, error) ? g_steal_pointer(&inputs) : NULL;
}
