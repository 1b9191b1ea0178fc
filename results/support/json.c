#include "support/json.h"

#include "support/error.h"
#include "support/file.h"
#include "support/units.h"

#include <math.h>
#include <string.h>

/* The text that is parsed between two checks of memory, and the most that json-c makes of it. */
enum { CHUNK_BYTES = 16 << 10, CHUNK_ROOM_BYTES = 8 << 20 };
/* In one element. Each takes most of a KiB, even if it is empty. */
enum { MOST_OBJECTS = 20000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_tokener, json_tokener_free)

typedef struct {
    const char *text;
    size_t length;
    const char *source;
    json_tokener *tokener;
    bool piecewise;
    size_t at;
    size_t checked; /* there is memory for the text up to here */
} cursor;

static bool refuse(const cursor *in, const char *cause, GError **error) {
    return hr_bad_input(error, "%s:%zu: not valid JSON: %s", in->source,
                        hr_line_at(in->text, in->at), cause);
}

static bool refuse_early_end(const cursor *in, GError **error) {
    return refuse(in, "it ends early; was its writer interrupted?", error);
}

/* A chunk ends after a comma, so that no number or escape is cut in two. */
static bool admit_chunk(cursor *in, GError **error) {
    size_t least = MIN(in->at + CHUNK_BYTES, in->length);
    const char *comma = memchr(in->text + least, ',', in->length - least);
    in->checked = comma ? (size_t)(comma + 1 - in->text) : in->length;
    if (in->checked - in->at > INT_MAX) {
        return hr_bad_input(error, "%s: too large to read as JSON; split it", in->source);
    }
    /* Arrays, tables and strings grow by doubling, and so does what the caller keeps. */
    return in->checked < CHUNK_BYTES ||
           hr_check_memory(CHUNK_ROOM_BYTES + 4 * (in->checked - in->at) + in->at / 4, in->source,
                           error);
}

static bool read_value(cursor *in, json_object **value, GError **error) {
    json_tokener_reset(in->tokener);
    enum json_tokener_error outcome = json_tokener_continue;
    size_t objects = 0;
    while (outcome == json_tokener_continue && in->at < in->length) {
        if (objects > MOST_OBJECTS) {
            return hr_bad_input(error,
                                "%s:%zu: over %d objects in one entry; is it a file of results?",
                                in->source, hr_line_at(in->text, in->at), MOST_OBJECTS);
        }
        if (in->at >= in->checked && !admit_chunk(in, error)) {
            return false;
        }
        *value = json_tokener_parse_ex(in->tokener, in->text + in->at, (int)(in->checked - in->at));
        outcome = json_tokener_get_error(in->tokener);
        for (size_t end = in->at + json_tokener_get_parse_end(in->tokener); in->at < end;
             in->at++) {
            objects += in->piecewise && in->text[in->at] == '{';
        }
    }
    if (outcome == json_tokener_continue) {
        return refuse_early_end(in, error);
    }
    return outcome == json_tokener_success || refuse(in, json_tokener_error_desc(outcome), error);
}

static void skip_space(cursor *in) {
    while (in->at < in->length && g_ascii_isspace(in->text[in->at])) {
        in->at++;
    }
}

static bool comes_next(cursor *in, char mark) {
    skip_space(in);
    return in->at < in->length && in->text[in->at] == mark;
}

static bool take(cursor *in, char mark) {
    bool found = comes_next(in, mark);
    in->at += found;
    return found;
}

static bool refuse_missing(const cursor *in, const char *cause, GError **error) {
    return in->at < in->length ? refuse(in, cause, error) : refuse_early_end(in, error);
}

static bool end_item(cursor *in, char closing, GError **error) {
    return take(in, ',') || comes_next(in, closing) || refuse_missing(in, "expected ','", error);
}

/* Reads a value; of an array, visits the elements, if `visit` is given, and leaves them out. */
static bool visit_array(cursor *in, hr_json_visitor visit, void *data, json_object **value,
                        GError **error) {
    if (!take(in, '[')) {
        return read_value(in, value, error);
    }
    for (size_t index = 0; !take(in, ']'); index++) {
        g_autoptr(json_object) element = NULL;
        if (!read_value(in, &element, error) || (visit && !visit(element, index, data, error)) ||
            !end_item(in, ']', error)) {
            return false;
        }
    }
    *value = json_object_new_array();
    return true;
}

static bool visit_member(cursor *in, const char *key, hr_json_visitor visit, void *data,
                         json_object **object, GError **error) {
    if (!take(in, '{')) {
        return read_value(in, object, error);
    }
    *object = json_object_new_object();
    while (!take(in, '}')) {
        g_autoptr(json_object) name = NULL;
        if (!read_value(in, &name, error)) {
            return false;
        }
        if (!json_object_is_type(name, json_type_string) || !take(in, ':')) {
            return refuse_missing(in, "expected a name in quotes, and ':'", error);
        }
        bool wanted = g_str_equal(json_object_get_string(name), key);
        if (wanted && json_object_object_get_ex(*object, key, NULL)) {
            return refuse(in, "a member is given twice; keep one document in a file", error);
        }
        json_object *value = NULL;
        if (!visit_array(in, wanted ? visit : NULL, data, &value, error)) {
            return false;
        }
        json_object_object_add(*object, json_object_get_string(name), value);
        if (!end_item(in, '}', error)) {
            return false;
        }
    }
    return true;
}

json_object *hr_json_parse_each(const char *text, size_t length, const char *source,
                                const char *key, hr_json_visitor visit, void *data,
                                GError **error) {
    g_autoptr(json_tokener) tokener = json_tokener_new();
    cursor in = {.text = text,
                 .length = length,
                 .source = source,
                 .tokener = tokener,
                 .piecewise = visit != NULL};
    g_autoptr(json_object) document = NULL;
    bool read = !visit ? read_value(&in, &document, error)
                : key  ? visit_member(&in, key, visit, data, &document, error)
                       : visit_array(&in, visit, data, &document, error);
    skip_space(&in);
    read = read && (document || refuse(&in, "it holds only null", error)) &&
           (in.at == length ||
            refuse(&in, "more text follows the document; keep one document in a file", error));
    return read ? g_steal_pointer(&document) : NULL;
}

json_object *hr_json_parse(const char *text, size_t length, const char *source, GError **error) {
    return hr_json_parse_each(text, length, source, NULL, NULL, NULL, error);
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
