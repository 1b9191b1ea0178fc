/* A suite's description of itself, as bench/protocol.h defines it. */
#include "bench/protocol.h"
#include "runner/catalog.h"
#include "support/error.h"
#include "support/units.h"

typedef bool (*item_reader)(void *target, const char *name, json_object *item, GError **error);

static const char *text_of(json_object *object, const char *key) {
    return g_intern_string(hr_json_get_text(object, key));
}

static bool flag_of(json_object *object, const char *key) {
    return json_object_get_boolean(hr_json_get(object, key, json_type_boolean));
}

static uint64_t whole_number_of(json_object *object, const char *key) {
    return json_object_get_uint64(hr_json_get(object, key, json_type_int));
}

static const char *const *names_of(json_object *object, const char *key) {
    json_object *list = hr_json_get(object, key, json_type_array);
    if (!list) {
        return NULL;
    }
    const char **names = g_new0(const char *, json_object_array_length(list) + 1);
    for (size_t i = 0; i < json_object_array_length(list); i++) {
        names[i] = g_intern_string(json_object_get_string(json_object_array_get_idx(list, i)));
    }
    return names;
}

static bool read_each(void *target, json_object *object, const char *key, item_reader read,
                      GError **error) {
    json_object *list = hr_json_get(object, key, json_type_array);
    for (size_t i = 0; list && i < json_object_array_length(list); i++) {
        json_object *item = json_object_array_get_idx(list, i);
        const char *name = text_of(item, "name");
        if (!name) {
            return hr_cannot_measure(error, "one of its %s has no name", key);
        }
        if (!read(target, name, item, error)) {
            return false;
        }
    }
    return true;
}

static bool read_strategy(void *target, const char *name, json_object *item,
                          GError **error G_GNUC_UNUSED) {
    hr_benchmark *benchmark = target;
    bool is_glibc = g_str_equal(name, "glibc");
    hr_strategy strategy = {name, is_glibc || flag_of(item, "malloc"), flag_of(item, "jvm"),
                            text_of(item, "unavailable"), whole_number_of(item, "warm_up_ns")};
    benchmark->takes_malloc_path |= is_glibc;
    g_array_append_val(benchmark->strategies, strategy);
    return true;
}

static bool read_axis(void *target, const char *name, json_object *item, GError **error) {
    static const char *const type_names[] = {[HR_AXIS_CHOICE] = "choice",
                                             [HR_AXIS_COUNT] = "count",
                                             [HR_AXIS_BYTES] = "bytes",
                                             [HR_AXIS_HEAP] = "heap"};
    hr_axis_type type = HR_AXIS_HEAP;
    while (type != HR_AXIS_TEXT && g_strcmp0(type_names[type], text_of(item, "type")) != 0) {
        type--;
    }
    if (type == HR_AXIS_TEXT ||
        (type == HR_AXIS_CHOICE && !hr_json_get(item, "choices", json_type_array))) {
        return hr_cannot_measure(error, "its axis \"%s\" has no valid type", name);
    }
    if (hr_harness_axis(name)) {
        return hr_cannot_measure(error, "its axis \"%s\" is the harness's; rename it", name);
    }
    hr_axis axis = {name,
                    text_of(item, "description"),
                    type,
                    .fallback = text_of(item, "default"),
                    .minimum = whole_number_of(item, "minimum"),
                    .maximum = whole_number_of(item, "maximum"),
                    .choices = names_of(item, "choices"),
                    .strategies = names_of(item, "strategies")};
    g_array_append_val(((hr_benchmark *)target)->axes, axis);
    return true;
}

static bool read_metric(void *target, const char *name, json_object *item,
                        GError **error G_GNUC_UNUSED) {
    const char *unit = text_of(item, "unit");
    const hr_metric *metric = hr_metric_define(name, unit ? unit : HR_UNIT_COUNT,
                                               hr_better_parse(text_of(item, "better")));
    g_ptr_array_add(((hr_benchmark *)target)->metrics, (void *)metric);
    return true;
}

typedef struct {
    GPtrArray *benchmarks;
    const hr_program *program;
} suite;

static bool read_benchmark(void *target, const char *name, json_object *item, GError **error) {
    const suite *self = target;
    hr_benchmark *benchmark = hr_benchmark_new(name, HR_KIND_SUITE, self->program);
    benchmark->description = text_of(item, "description");
    benchmark->minimum_ns = whole_number_of(item, "minimum_ns");
    g_ptr_array_add(self->benchmarks, benchmark);
    return read_each(benchmark, item, "strategies", read_strategy, error) &&
           read_each(benchmark, item, "axes", read_axis, error) &&
           read_each(benchmark, item, "metrics", read_metric, error);
}

bool hr_description_read(GPtrArray *benchmarks, const char *text, size_t length,
                         const hr_program *program, GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_object) reply = hr_json_parse(text, length, "its description", &cause);
    if (cause) {
        return hr_cannot_measure(error, "%s", cause->message);
    }
    if (hr_json_get_number(reply, "protocol") != HR_PROTOCOL_VERSION) {
        return hr_cannot_measure(error, "it was built for another version of heaprig; rebuild it");
    }
    return read_each(&(suite){benchmarks, program}, reply, "benchmarks", read_benchmark, error);
}
