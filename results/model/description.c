#include "model/description.h"

#include "descriptors/fields.h"

static const char *text_of(json_object *object, const char *key) {
    return g_intern_string(hr_json_get_text(object, key));
}

const char *hr_axis_read(json_object *descriptor, hr_axis *axis) {
    *axis = (hr_axis){.type = HR_BENCH_TEXT};
    const char *fault = hr_descriptor_read(hr_axis_fields, descriptor, axis, g_intern_string);
    return fault                                             ? fault
           : !axis->name                                     ? "name"
           : axis->type == HR_BENCH_CHOICE && !axis->choices ? "choices"
                                                             : NULL;
}

const char *hr_strategy_read(json_object *descriptor, hr_strategy *strategy) {
    const char *name = text_of(descriptor, "name");
    if (!name) {
        return "name";
    }
    *strategy = text_of(descriptor, "role") ? (hr_strategy){0} : hr_strategy_named(name);
    return hr_descriptor_read(hr_strategy_fields, descriptor, strategy, g_intern_string);
}

static hr_description *read_description(const char *json) {
    g_autoptr(json_object) object = json_tokener_parse(json);
    json_object *strategy = hr_json_get(object, "strategy", json_type_object);
    json_object *list = hr_json_get(object, "axes", json_type_array);
    hr_description read = {text_of(object, "description"), text_of(object, "operation"),
                           text_of(object, "program"), .axis_count = hr_json_length(list)};
    g_autofree hr_axis *axes = g_new(hr_axis, read.axis_count);
    bool valid = list && !(strategy && hr_strategy_read(strategy, &read.strategy));
    for (size_t i = 0; valid && i < read.axis_count; i++) {
        valid = !hr_axis_read(json_object_array_get_idx(list, i), &axes[i]);
    }
    if (!valid) {
        return NULL;
    }
    read.axes = g_steal_pointer(&axes);
    read.json = g_strdup(json);
    return g_memdup2(&read, sizeof read);
}

const hr_description *hr_description_parse(const char *json) {
    static GHashTable *known;
    known = known ? known : g_hash_table_new(g_str_hash, g_str_equal);
    hr_description *description = g_hash_table_lookup(known, json);
    if (!description && (description = read_description(json))) {
        g_hash_table_insert(known, (char *)description->json, description);
    }
    return description;
}

const hr_description *hr_description_intern(const hr_description *draft) {
    g_autoptr(json_object) object = json_object_new_object();
    hr_json_set_text(object, "description", draft->summary);
    hr_json_set_text(object, "operation", draft->operation);
    hr_json_set_text(object, "program", draft->program);
    if (draft->strategy.name) {
        json_object_object_add(object, "strategy",
                               hr_descriptor_write(hr_strategy_fields, &draft->strategy));
    }
    json_object *axes = hr_json_add_array(object, "axes");
    for (size_t i = 0; i < draft->axis_count; i++) {
        json_object_array_add(axes, hr_descriptor_write(hr_axis_fields, &draft->axes[i]));
    }
    return hr_description_parse(
        json_object_to_json_string_ext(object, JSON_C_TO_STRING_NOSLASHESCAPE));
}

const hr_axis *hr_description_axis(const hr_description *description, const char *name) {
    for (size_t i = 0; description && i < description->axis_count; i++) {
        if (g_str_equal(description->axes[i].name, name)) {
            return &description->axes[i];
        }
    }
    return NULL;
}
