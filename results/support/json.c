#include "support/json.h"

#include "support/error.h"
#include "support/file.h"
#include "support/units.h"

#include <math.h>
#include <string.h>

json_object *hr_json_parse(const char *text, size_t length, const char *source, GError **error) {
    if (length > INT_MAX) {
        hr_bad_input(error, "%s: too large to read as JSON; split it", source);
        return NULL;
    }
    json_tokener *tokener = json_tokener_new();
    json_object *document = json_tokener_parse_ex(tokener, text, (int)length);
    enum json_tokener_error failure = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);

    const char *cause = NULL;
    if (failure == json_tokener_continue) {
        cause = "it ends early; was its writer interrupted?";
    } else if (failure != json_tokener_success) {
        cause = json_tokener_error_desc(failure);
    } else if (!document) {
        cause = "it holds only null";
    } else if (end < length) {
        cause = "more text follows the document; keep one document in a file";
    }
    if (cause) {
        json_object_put(document);
        hr_bad_input(error, "%s:%zu: not valid JSON: %s", source, hr_line_at(text, end), cause);
        return NULL;
    }
    return document;
}

json_object *hr_json_get(json_object *object, const char *key, json_type type) {
    json_object *member = json_object_object_get(object, key);
    return json_object_is_type(member, type) ? member : NULL;
}

const char *hr_json_get_text(json_object *object, const char *key) {
    return json_object_get_string(hr_json_get(object, key, json_type_string));
}

double hr_json_to_number(json_object *value) {
    if (json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int)) {
        return json_object_get_double(value);
    }
    return NAN;
}

double hr_json_get_number(json_object *object, const char *key) {
    return hr_json_to_number(json_object_object_get(object, key));
}

size_t hr_json_length(json_object *array) {
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *hr_json_text(const char *text) {
    if (!text) {
        return NULL;
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

json_object *hr_json_number(double value) {
    if (!isfinite(value)) {
        return NULL;
    }
    g_autofree char *digits = hr_format_number(value);
    return json_object_new_double_s(value, digits);
}

void hr_json_set_text(json_object *object, const char *key, const char *text) {
    json_object_object_add(object, key, hr_json_text(text));
}

void hr_json_set_number(json_object *object, const char *key, double value) {
    json_object_object_add(object, key, hr_json_number(value));
}

json_object *hr_json_add_array(json_object *object, const char *key) {
    json_object *array = json_object_new_array();
    json_object_object_add(object, key, array);
    return array;
}

json_object *hr_json_append_object(json_object *array) {
    json_object *object = json_object_new_object();
    json_object_array_add(array, object);
    return object;
}

json_object *hr_json_from_pairs(const hr_pairs *pairs) {
    json_object *object = json_object_new_object();
    for (size_t i = 0; i < pairs->count; i++) {
        hr_json_set_text(object, pairs->items[i].name, pairs->items[i].value);
    }
    return object;
}

void hr_json_to_pairs(json_object *object, hr_pairs *pairs) {
    if (json_object_is_type(object, json_type_object)) {
        json_object_object_foreach(object, name, value) {
            hr_pairs_set(pairs, name, json_object_get_string(value));
        }
    }
}

void hr_append_json(GString *out, json_object *document) {
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    g_string_append(out, json_object_to_json_string_ext(document, style));
    g_string_append_c(out, '\n');
}
