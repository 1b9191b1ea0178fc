/* Talking to a suite as the harness does. */
#ifndef SUITES_TESTS_REQUEST_H
#define SUITES_TESTS_REQUEST_H

#include "cli.h"

#include <json.h>

#define PROBE_SUITE HR_BUILD_DIR "/suites/tests/probe_suite"
#define SHIPPED_SUITES HR_BUILD_DIR "/libexec/heaprig"

/* Runs `suite` with the words of a formatted text. */
G_GNUC_PRINTF(2, 3) hr_test_output run_suite(const char *suite, const char *format, ...);

/* The same with $HEAPRIG_REPLY set. The reply lasts until the test ends. */
G_GNUC_PRINTF(2, 3) json_object *request(const char *suite, const char *format, ...);

/* The member at a JSON pointer such as "/metrics/time". All but `find` insist on it. */
json_object *find(json_object *reply, const char *pointer);
double number_at(json_object *reply, const char *pointer);
const char *text_at(json_object *reply, const char *pointer);

/* The element of the list at `pointer` that has this "name", or NULL. */
json_object *find_named(json_object *reply, const char *pointer, const char *name);

/* The events in a distribution. */
double event_count(json_object *reply, const char *distribution);

#define ASSERT_OK(reply)                                                                           \
    ck_assert_msg(g_str_equal(text_at(reply, "/status"), "ok"), "%.900s",                          \
                  json_object_to_json_string(reply))

#endif
