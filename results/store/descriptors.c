/* Metrics and descriptions are each stored once, and rows refer to them by id. */
#include "descriptors/fields.h"
#include "store/database.h"

static const void *parse_metric(const char *json) {
    g_autoptr(json_object) descriptor = json_tokener_parse(json);
    return json_object_is_type(descriptor, json_type_object) ? hr_metric_read(descriptor) : NULL;
}

static const void *load(hr_store *store, int64_t id, bool is_metric) {
    void *entry = GSIZE_TO_POINTER(2 * id + is_metric); /* apart from that id in the other table */
    const void *found = g_hash_table_lookup(store->descriptors, entry);
    if (found) {
        return found;
    }
    const char *select = is_metric ? "SELECT descriptor FROM metrics WHERE id = ?"
                                   : "SELECT descriptor FROM descriptions WHERE id = ?";
    g_auto(hr_query) row = hr_query_start(store, select, SQL_VALUES(SQL_INTEGER(id)));
    const char *json = hr_query_next(&row) ? hr_query_text(&row) : NULL;
    if (!json || !(found = is_metric ? parse_metric(json) : hr_description_parse(json))) {
        hr_store_damaged(store, "a descriptor is missing or does not parse");
    }
    g_hash_table_insert(store->descriptors, entry, (void *)found);
    return found;
}

const hr_metric *hr_query_metric(hr_query *query) {
    return load(query->store, hr_query_integer(query), true) ?: hr_metric_status();
}

const hr_description *hr_query_description(hr_query *query) {
    int64_t id = hr_query_integer(query);
    return id ? load(query->store, id, false) : NULL;
}

static int64_t known_id(const hr_store *store, const void *descriptor) {
    return (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(store->ids, descriptor));
}

static int64_t insert(hr_store *store, const void *descriptor, const char *sql,
                      const hr_sql_value *values) {
    int64_t id = hr_store_execute(store, sql, values);
    g_hash_table_insert(store->ids, (void *)descriptor, GSIZE_TO_POINTER(id));
    return id;
}

int64_t hr_store_metric_id(hr_store *store, const hr_metric *metric) {
    if (known_id(store, metric)) {
        return known_id(store, metric);
    }
    g_autoptr(json_object) descriptor = hr_descriptor_write(hr_metric_fields, metric);
    return insert(store, metric,
                  "INSERT INTO metrics VALUES (NULL, ?, ?, ?, ?, ?) "
                  "ON CONFLICT DO UPDATE SET descriptor = excluded.descriptor RETURNING id",
                  SQL_VALUES(SQL_TEXT(metric->name), SQL_TEXT(metric->unit),
                             SQL_TEXT(hr_better_name(metric->better)),
                             SQL_INTEGER(metric->per_operation),
                             SQL_TEXT(json_object_to_json_string(descriptor))));
}

int64_t hr_store_description_id(hr_store *store, const hr_description *description) {
    if (!description || known_id(store, description)) {
        return known_id(store, description);
    }
    return insert(store, description,
                  "INSERT INTO descriptions VALUES (NULL, ?) "
                  "ON CONFLICT DO UPDATE SET id = id RETURNING id",
                  SQL_VALUES(SQL_TEXT(description->json)));
}
