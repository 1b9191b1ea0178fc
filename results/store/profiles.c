/* A profile is one column of JSON. It holds its metrics' descriptors, so the text means the same in
 * any store that it is copied to. */
#include "descriptors/fields.h"
#include "store/database.h"

static json_object *rows_of(json_object *document, GHashTable *by_metric, const hr_metric *metric) {
    json_object *rows = g_hash_table_lookup(by_metric, metric);
    if (!rows) {
        json_object *group = hr_json_append_object(document);
        json_object_object_add(group, "metric", hr_descriptor_write(hr_metric_fields, metric));
        rows = hr_json_add_array(group, "rows");
        g_hash_table_insert(by_metric, (void *)metric, rows);
    }
    return rows;
}

static json_object *write_place(json_object *rows, const hr_place *place) {
    json_object *row = hr_json_append_object(rows);
    hr_json_set_text(row, "function", place->function);
    if (place->file) {
        hr_json_set_text(row, "file", place->file);
        json_object_object_add(row, "line", json_object_new_int(place->line));
    }
    return row;
}

char *hr_profile_text(const GArray *profile) {
    g_autoptr(json_object) document = json_object_new_array();
    g_autoptr(GHashTable) by_metric = g_hash_table_new(NULL, NULL);
    HR_EACH(const hr_cost, cost, profile) {
        json_object *row = write_place(rows_of(document, by_metric, cost->metric), &cost->place);
        hr_json_set_text(row, "callers", cost->callers);
        hr_json_set_text(row, "callees", cost->callees);
        hr_json_set_number(row, "value", cost->value);
    }
    return profile ? g_strdup(json_object_to_json_string_ext(document, JSON_C_TO_STRING_PLAIN))
                   : NULL;
}

void hr_query_profile(hr_query *query, GArray *profile) {
    g_autoptr(json_object) document = json_tokener_parse(hr_query_text(query) ?: "[]");
    for (size_t g = 0; g < hr_json_length(document); g++) {
        json_object *group = json_object_array_get_idx(document, g);
        json_object *rows = hr_json_get(group, "rows", json_type_array);
        const hr_metric *metric = hr_metric_read(hr_json_get(group, "metric", json_type_object));
        for (size_t i = 0; metric && i < hr_json_length(rows); i++) {
            json_object *row = json_object_array_get_idx(rows, i);
            hr_place place = {hr_json_get_text(row, "function") ?: "?",
                              hr_json_get_text(row, "file"),
                              json_object_get_int(hr_json_get(row, "line", json_type_int))};
            hr_profile_add(profile, (hr_cost){metric, hr_json_get_text(row, "callers"), place,
                                              hr_json_get_number(row, "value"),
                                              hr_json_get_text(row, "callees")});
        }
    }
}
