#include "fields.h"

#include "words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* WORDS is an array in JSON, and SMALL an int. */
enum { TEXT, WORDS, ENUM, FLAG, SMALL, WHOLE, REAL };

// clang-format off
#define AXIS(key, member, ...) {key, offsetof(hr_bench_axis, member), .type = __VA_ARGS__}
const hr_descriptor_field hr_axis_fields[] = {
    AXIS("name", name, TEXT), AXIS("description", description, TEXT),
    AXIS("type", type, ENUM, "count bytes choice heap cpu duration number text"),
    AXIS("default", default_value, TEXT), AXIS("choices", choices, WORDS),
    AXIS("minimum", minimum, WHOLE), AXIS("maximum", maximum, WHOLE),
    AXIS("strategies", strategies, WORDS), AXIS("word", word, TEXT), AXIS("needs", needs, TEXT),
    AXIS("verbatim", verbatim, FLAG), {0}};

#define STRATEGY(key, member, ...) {key, offsetof(hr_strategy, member), .type = __VA_ARGS__}
const hr_descriptor_field hr_strategy_fields[] = {
    STRATEGY("name", name, TEXT), STRATEGY("description", description, TEXT),
    STRATEGY("role", role, ENUM, "user ours peer"), STRATEGY("colour", colour, SMALL),
    STRATEGY("marker", marker, SMALL), STRATEGY("libraries", libraries, TEXT),
    STRATEGY("package", package, TEXT), STRATEGY("jvm_option", jvm_option, TEXT),
    STRATEGY("jvm", is_jvm, FLAG), STRATEGY("unavailable", unavailable, TEXT),
    STRATEGY("warm_up_ns", warm_up_ns, WHOLE), STRATEGY("base", base, TEXT),
    STRATEGY("guest", is_guest, FLAG), {0}};

#define METRIC(key, member, ...) {key, offsetof(hr_metric, member), .type = __VA_ARGS__}
const hr_descriptor_field hr_metric_fields[] = {
    METRIC("name", name, TEXT), METRIC("description", description, TEXT),
    METRIC("unit", unit, TEXT), METRIC("better", better, ENUM, "lower higher neither"),
    METRIC("per_operation", per_operation, FLAG), METRIC("title", title, TEXT),
    METRIC("family", family, ENUM, "own cost pause footprint"),
    METRIC("threshold", threshold, REAL), METRIC("resolution", resolution, REAL), {0}};
// clang-format on

static json_object *write_words(const char *words) {
    json_object *list = json_object_new_array();
    for (hr_word word; hr_words_next(&words, &word);) {
        json_object_array_add(list, json_object_new_string(word.text));
    }
    return list;
}

static json_object *write_field(const hr_descriptor_field *field, const void *member) {
    hr_word name;
    const char *names = field->names;
    switch (field->type) {
    case TEXT:
        return *(char *const *)member ? json_object_new_string(*(char *const *)member) : NULL;
    case WORDS:
        return *(char *const *)member ? write_words(*(char *const *)member) : NULL;
    case ENUM:
        for (int skipped = 0; hr_words_next(&names, &name) && skipped < *(const int *)member;) {
            skipped++;
        }
        return json_object_new_string(name.text);
    case FLAG:
        return *(const bool *)member ? json_object_new_boolean(true) : NULL;
    case SMALL:
        return *(const int *)member ? json_object_new_int(*(const int *)member) : NULL;
    case WHOLE:
        return *(const uint64_t *)member ? json_object_new_uint64(*(const uint64_t *)member) : NULL;
    default:
        return *(const double *)member != 0 ? json_object_new_double(*(const double *)member)
                                            : NULL;
    }
}

json_object *hr_descriptor_write(const hr_descriptor_field *fields, const void *descriptor) {
    json_object *object = json_object_new_object();
    for (const hr_descriptor_field *field = fields; field->key; field++) {
        json_object *value = write_field(field, (const char *)descriptor + field->offset);
        if (value) {
            json_object_object_add(object, field->key, value);
        }
    }
    return object;
}

static const char *read_words(json_object *list, const char *(*keep)(const char *)) {
    char *words = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&words, &length);
    for (size_t i = 0; i < json_object_array_length(list); i++) {
        const char *word = json_object_get_string(json_object_array_get_idx(list, i));
        fprintf(out, "%s%s", i ? " " : "", word ? word : "");
    }
    fclose(out);
    const char *kept = keep(words);
    free(words);
    return kept;
}

static bool read_field(const hr_descriptor_field *field, json_object *value, void *member,
                       const char *(*keep)(const char *)) {
    switch (field->type) {
    case TEXT:
        if (json_object_is_type(value, json_type_string)) {
            *(const char **)member = keep(json_object_get_string(value));
        }
        return true;
    case WORDS:
        return json_object_is_type(value, json_type_array) &&
               (*(const char **)member = read_words(value, keep));
    case ENUM:
        return (*(int *)member = hr_words_find(field->names, json_object_get_string(value))) >= 0;
    case FLAG:
        *(bool *)member = json_object_get_boolean(value);
        return true;
    case SMALL:
        return (*(int *)member = json_object_get_int(value)) >= 0;
    case WHOLE:
        *(uint64_t *)member = json_object_get_uint64(value);
        return true;
    default:
        return (*(double *)member = json_object_get_double(value)) >= 0;
    }
}

const char *hr_descriptor_read(const hr_descriptor_field *fields, json_object *object,
                               void *descriptor, const char *(*keep)(const char *text)) {
    for (const hr_descriptor_field *field = fields; field->key; field++) {
        json_object *value = json_object_object_get(object, field->key);
        if (value && !read_field(field, value, (char *)descriptor + field->offset, keep)) {
            return field->key;
        }
    }
    return NULL;
}
