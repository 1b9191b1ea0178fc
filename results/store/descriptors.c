/* Metrics and descriptions are each stored once, and rows refer to them by id. */
#include "descriptors/fields.h"
#include "store/database.h"

typedef const void *descriptor_parser(const char *json);

static const void *parse_metric(const char *json) {
    g_autoptr(json_object) descriptor = json_tokener_parse(json);
    return json_object_is_type(descriptor, json_type_object) ? hr_metric_read(descriptor) : NULL;
}

static const void *parse_description(const char *json) {
    return hr_description_parse(json);
}

/* `entry` tells the id apart from the same id in the other table. */
static const void *load(hr_store *store, const char *select, int64_t id, int64_t entry,
                        descriptor_parser *parse) {
    const void *found = g_hash_table_lookup(store->descriptors, GSIZE_TO_POINTER(entry));
    if (found) {
        return found;
    }
    g_auto(hr_query) row = hr_query_start(store, select, SQL_VALUES(SQL_INTEGER(id)));
    found = hr_query_next(&row) ? parse(hr_query_text(&row) ?: "") : NULL;
    if (!found) {
        hr_store_damaged(store, "a descriptor is missing or does not parse");
    }
    g_hash_table_insert(store->descriptors, GSIZE_TO_POINTER(entry), (void *)found);
    return found;
}

const hr_metric *hr_query_metric(hr_query *query) {
    int64_t id = hr_query_integer(query);
    return load(query->store, "SELECT descriptor FROM metrics WHERE id = ?", id, 2 * id,
                parse_metric)
               ?: hr_metric_status();
}

const hr_description *hr_query_description(hr_query *query) {
    int64_t id = hr_query_integer(query);
    return id ? load(query->store, "SELECT descriptor FROM descriptions WHERE id = ?", id,
                     2 * id + 1, parse_description)
              : NULL;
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
