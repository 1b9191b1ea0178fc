/* A suite's description of itself, as protocol/protocol.h defines it. */
#include "drivers/drivers.h"
#include "protocol/protocol.h"
#include "support/error.h"

/* Each returns NULL, or the key of what is not valid. */
typedef const char *item_reader(hr_workload *workload, json_object *item);

static const char *read_strategy(hr_workload *workload, json_object *item) {
    hr_strategy strategy = {0};
    const char *fault = hr_strategy_read(item, &strategy);
    workload->usual = workload->strategies->len ? workload->usual : strategy;
    g_array_append_val(workload->strategies, strategy);
    return fault;
}

static const char *read_axis(hr_workload *workload, json_object *item) {
    hr_axis axis;
    const char *fault = hr_axis_read(item, &axis);
    g_array_append_val(workload->axes, axis);
    return fault ?: axis.type > HR_BENCH_HEAP ? "type" : NULL;
}

static const char *read_metric(hr_workload *workload, json_object *item) {
    const hr_metric *metric = hr_metric_read(item);
    g_ptr_array_add(workload->metrics, (void *)metric);
    return metric ? NULL : "descriptor";
}

static bool read_each(hr_workload *workload, json_object *object, const char *key,
                      item_reader *read, GError **error) {
    json_object *list = hr_json_get(object, key, json_type_array);
    for (size_t i = 0; i < hr_json_length(list); i++) {
        json_object *item = json_object_array_get_idx(list, i);
        const char *fault = hr_json_get_text(item, "name") ? read(workload, item) : "name";
        if (fault) {
            return hr_cannot_measure(error, "one of the %s of %s has no valid %s", key,
                                     workload->name, fault);
        }
    }
    return true;
}

static bool read_workload(GPtrArray *workloads, json_object *item, GError **error) {
    if (!hr_json_get_text(item, "name")) {
        return hr_cannot_measure(error, "one of its benchmarks has no name");
    }
    hr_workload *workload = hr_workload_new(hr_json_get_text(item, "name"));
    workload->description = g_intern_string(hr_json_get_text(item, "description"));
    workload->operation = g_intern_string(hr_json_get_text(item, "operation"));
    workload->minimum_ns = json_object_get_uint64(hr_json_get(item, "minimum_ns", json_type_int));
    g_ptr_array_add(workloads, workload);
    return read_each(workload, item, "strategies", read_strategy, error) &&
           read_each(workload, item, "axes", read_axis, error) &&
           read_each(workload, item, "metrics", read_metric, error);
}

bool hr_suite_description_read(GPtrArray *workloads, const char *text, size_t length,
                               GError **error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_object) reply = hr_json_parse(text, length, "its description", &cause);
    if (cause) {
        return hr_cannot_measure(error, "%s", cause->message);
    }
    if (hr_json_get_number(reply, "protocol") != HR_PROTOCOL_VERSION) {
        return hr_cannot_measure(error, "it was built for another version of heaprig; rebuild it");
    }
    json_object *list = hr_json_get(reply, "benchmarks", json_type_array);
    for (size_t i = 0; i < hr_json_length(list); i++) {
        if (!read_workload(workloads, json_object_array_get_idx(list, i), error)) {
            return false;
        }
    }
    return true;
}
