#include "request.h"

#include "protocol/protocol.h"

G_GNUC_PRINTF(2, 0)
static hr_test_output run_formatted(const char *suite, const char *format, va_list values) {
    g_autofree char *text = g_strdup_vprintf(format, values);
    g_autofree char *quoted = g_shell_quote(suite);
    g_autofree char *line = g_strjoin(" ", quoted, text, NULL);
    g_auto(GStrv) words = NULL;
    ck_assert(g_shell_parse_argv(line, NULL, &words, NULL));
    return hr_test_spawn((const char *const *)words);
}

hr_test_output run_suite(const char *suite, const char *format, ...) {
    va_list values;
    va_start(values, format);
    hr_test_output output = run_formatted(suite, format, values);
    va_end(values);
    return output;
}

json_object *request(const char *suite, const char *format, ...) {
    static json_object *replies;
    hr_test_write("reply.json", "");
    g_setenv(HR_REPLY_VARIABLE, "reply.json", TRUE);
    va_list values;
    va_start(values, format);
    hr_test_output output = run_formatted(suite, format, values);
    va_end(values);
    g_unsetenv(HR_REPLY_VARIABLE);
    ASSERT_STATUS(output, 0);
    json_object *reply = json_tokener_parse(hr_test_read("reply.json"));
    ck_assert_msg(reply, "not JSON: %.900s", hr_test_read("reply.json"));
    replies = replies ? replies : json_object_new_array();
    json_object_array_add(replies, reply);
    return reply;
}

json_object *find(json_object *reply, const char *pointer) {
    json_object *found = NULL;
    return json_pointer_get(reply, pointer, &found) == 0 ? found : NULL;
}

static json_object *require(json_object *reply, const char *pointer) {
    json_object *found = find(reply, pointer);
    ck_assert_msg(found, "no %s in %.900s", pointer, json_object_to_json_string(reply));
    return found;
}

double number_at(json_object *reply, const char *pointer) {
    return json_object_get_double(require(reply, pointer));
}

const char *text_at(json_object *reply, const char *pointer) {
    return json_object_get_string(require(reply, pointer));
}

json_object *find_named(json_object *reply, const char *pointer, const char *name) {
    json_object *list = require(reply, pointer);
    for (size_t i = 0; i < json_object_array_length(list); i++) {
        json_object *item = json_object_array_get_idx(list, i);
        if (g_str_equal(text_at(item, "/name"), name)) {
            return item;
        }
    }
    return NULL;
}

double event_count(json_object *reply, const char *distribution) {
    g_autofree char *pointer = g_strdup_printf("/distributions/%s/buckets", distribution);
    json_object *buckets = require(reply, pointer);
    double count = 0;
    for (size_t i = 0; i < json_object_array_length(buckets); i++) {
        count += number_at(json_object_array_get_idx(buckets, i), "/1");
    }
    return count;
}
