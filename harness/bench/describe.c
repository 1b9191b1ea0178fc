#include "descriptors/fields.h"
#include "descriptors/words.h"
#include "protocol/protocol.h"
#include "registry.h"
#include "reply.h"

#include <string.h>

/* The element of `list` with this "name", or NULL. */
static json_object *find_named(json_object *list, const char *name) {
    for (size_t i = 0; i < json_object_array_length(list); i++) {
        json_object *item = json_object_array_get_idx(list, i);
        if (strcmp(json_object_get_string(json_object_object_get(item, "name")), name) == 0) {
            return item;
        }
    }
    return NULL;
}

static json_object *put(json_object *list, const hr_descriptor_field *fields,
                        const void *descriptor) {
    return hr_reply_put(list, NULL, hr_descriptor_write(fields, descriptor));
}

static void put_strategy(json_object *strategies, json_object *axes, const hr_benchmark *definition,
                         const char *name) {
    hr_strategy strategy = hr_definition_strategy(definition, name);
    json_object *described = put(strategies, hr_strategy_fields, &strategy);
    hr_reply_put(described, "malloc", json_object_new_boolean(strategy.libraries != NULL));
    const hr_bench_axis *axis;
    for (size_t i = 0; (axis = hr_definition_axis(definition, name, i)); i++) {
        hr_bench_axis unclaimed = *axis;
        unclaimed.strategies = "";
        json_object *item = find_named(axes, axis->name) ?: put(axes, hr_axis_fields, &unclaimed);
        hr_reply_put_text(json_object_object_get(item, "strategies"), NULL, name);
    }
}

static void put_strategies_and_axes(json_object *benchmark, hr_definitions definitions) {
    json_object *strategies = hr_reply_put(benchmark, "strategies", json_object_new_array());
    json_object *axes = hr_reply_put(benchmark, "axes", json_object_new_array());
    for (size_t i = 0; i < definitions.count; i++) {
        hr_word name;
        for (const char *rest = definitions.items[i].strategies; hr_words_next(&rest, &name);) {
            if (!find_named(strategies, name.text)) {
                put_strategy(strategies, axes, &definitions.items[i], name.text);
            }
        }
    }
    for (size_t i = 0; i < json_object_array_length(axes); i++) {
        json_object *axis = json_object_array_get_idx(axes, i);
        if (json_object_array_length(json_object_object_get(axis, "strategies")) ==
            json_object_array_length(strategies)) {
            json_object_object_del(axis, "strategies");
        }
    }
}

void hr_reply_description(void) {
    json_object *reply = json_object_new_object();
    hr_reply_put_number(reply, "protocol", HR_PROTOCOL_VERSION);
    json_object *benchmarks = hr_reply_put(reply, "benchmarks", json_object_new_array());
    for (hr_definitions definitions = {0}; hr_registry_next(&definitions);) {
        const hr_benchmark *first = definitions.items;
        json_object *benchmark = hr_reply_put(benchmarks, NULL, json_object_new_object());
        hr_reply_put_text(benchmark, "name", first->name);
        hr_reply_put_text(benchmark, "description", first->description);
        hr_reply_put_text(benchmark, "operation", first->operation);
        if (first->minimum_ns) {
            hr_reply_put_number(benchmark, "minimum_ns", first->minimum_ns);
        }
        put_strategies_and_axes(benchmark, definitions);
        json_object *metrics = hr_reply_put(benchmark, "metrics", json_object_new_array());
        for (size_t i = 0; i < HR_BENCH_MOST_METRICS && first->metrics[i].name; i++) {
            put(metrics, hr_metric_fields, &first->metrics[i]);
        }
    }
    hr_reply_send(reply);
}
