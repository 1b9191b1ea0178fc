/* What json-c leaves to its callers. */
#ifndef HR_SUPPORT_JSON_H
#define HR_SUPPORT_JSON_H

#include "support/list.h"

#include <json.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* Parses one whole document. Bad input is reported as "SOURCE:LINE: cause". */
json_object *hr_json_parse(const char *text, size_t length, const char *source, GError **error);

/* Is given each element in turn, with its index. It borrows `element`, which is NULL for null. */
typedef bool (*hr_json_visitor)(json_object *element, size_t index, void *data, GError **error);

/* The same for a document that is mostly one long array: its member `key` or, if that is NULL, the
 * document itself. json-c takes up to 300 times the size of the text, so only one element is held
 * at a time. In the document that is returned, that array and any beside it are empty.
 * An element or another member that holds tens of thousands of objects is bad input. */
json_object *hr_json_parse_each(const char *text, size_t length, const char *source,
                                const char *key, hr_json_visitor visit, void *data, GError **error);

/* A member of `object`; NULL or NAN when it is missing or of another type. */
json_object *hr_json_get(json_object *object, const char *key, json_type type);
const char *hr_json_get_text(json_object *object, const char *key);
double hr_json_get_number(json_object *object, const char *key);
double hr_json_to_number(json_object *value);
/* 0 for anything but an array. */
size_t hr_json_length(json_object *array);

/* NULL text and numbers that are not finite become null, so the output is strict JSON. */
json_object *hr_json_text(const char *text);
json_object *hr_json_number(double value);
void hr_json_set_text(json_object *object, const char *key, const char *text);
void hr_json_set_number(json_object *object, const char *key, double value);
/* Adds an empty array or object, which `object` owns, and returns it. */
json_object *hr_json_add_array(json_object *object, const char *key);
json_object *hr_json_append_object(json_object *array);

json_object *hr_json_from_pairs(const hr_pairs *pairs);
void hr_json_to_pairs(json_object *object, hr_pairs *pairs);

/* Appends the indented document and a newline. */
void hr_append_json(GString *out, json_object *document);

#endif
