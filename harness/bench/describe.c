#include "protocol.h"
#include "registry.h"
#include "reply.h"
#include "words.h"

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

static json_object *put_named(json_object *list, const char *name, const char *description) {
    json_object *item = hr_reply_put(list, NULL, json_object_new_object());
    hr_reply_put_text(item, "name", name);
    hr_reply_put_text(item, "description", description);
    return item;
}

static json_object *put_axis(json_object *axes, const hr_bench_axis *axis) {
    static const char *const types[] = {[HR_BENCH_COUNT] = "count",
                                        [HR_BENCH_BYTES] = "bytes",
                                        [HR_BENCH_CHOICE] = "choice",
                                        [HR_BENCH_HEAP] = "heap"};
    json_object *item = put_named(axes, axis->name, axis->description);
    hr_reply_put_text(item, "type", types[axis->type]);
    hr_reply_put_text(item, "default", axis->default_value);
    if (axis->type == HR_BENCH_CHOICE) {
        json_object *choices = hr_reply_put(item, "choices", json_object_new_array());
        hr_word choice;
        for (const char *rest = axis->choices; hr_words_next(&rest, &choice);) {
            hr_reply_put_text(choices, NULL, choice.text);
        }
    } else {
        hr_reply_put_number(item, "minimum", axis->minimum);
        hr_reply_put_number(item, "maximum", axis->maximum ? axis->maximum : INT64_MAX);
    }
    hr_reply_put(item, "strategies", json_object_new_array());
    return item;
}

static void put_strategy(json_object *strategies, json_object *axes, const hr_benchmark *definition,
                         const char *name) {
    json_object *strategy = put_named(strategies, name, NULL);
    hr_reply_put_text(strategy, "unavailable", hr_definition_unavailable(definition, name));
    if (hr_words_have(HR_MALLOC_STRATEGIES, name)) {
        hr_reply_put(strategy, "malloc", json_object_new_boolean(true));
    }
    if (definition->host->launch_jvm) {
        hr_reply_put(strategy, "jvm", json_object_new_boolean(true));
    }
    if (definition->host->warm_up_ns) {
        hr_reply_put_number(strategy, "warm_up_ns", definition->host->warm_up_ns);
    }
    const hr_bench_axis *axis;
    for (size_t i = 0; (axis = hr_definition_axis(definition, name, i)); i++) {
        json_object *item = find_named(axes, axis->name);
        item = item ? item : put_axis(axes, axis);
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

static void put_metrics(json_object *benchmark, const hr_bench_metric *metrics) {
    static const char *const directions[] = {[HR_BENCH_LOWER_IS_BETTER] = "lower",
                                             [HR_BENCH_HIGHER_IS_BETTER] = "higher",
                                             [HR_BENCH_NEITHER_IS_BETTER] = "neither"};
    json_object *list = hr_reply_put(benchmark, "metrics", json_object_new_array());
    for (size_t i = 0; i < HR_BENCH_MOST_METRICS && metrics[i].name; i++) {
        json_object *item = put_named(list, metrics[i].name, metrics[i].description);
        hr_reply_put_text(item, "unit", metrics[i].unit ? metrics[i].unit : "count");
        hr_reply_put_text(item, "better", directions[metrics[i].better]);
    }
}

void hr_reply_description(void) {
    json_object *reply = json_object_new_object();
    hr_reply_put_number(reply, "protocol", HR_PROTOCOL_VERSION);
    json_object *benchmarks = hr_reply_put(reply, "benchmarks", json_object_new_array());
    for (hr_definitions definitions = {0}; hr_registry_next(&definitions);) {
        const hr_benchmark *first = definitions.items;
        json_object *benchmark =
            put_named(benchmarks, first->name, first->description ? first->description : "");
        hr_reply_put_text(benchmark, "operation", first->operation ? first->operation : "");
        if (first->minimum_ns) {
            hr_reply_put_number(benchmark, "minimum_ns", first->minimum_ns);
        }
        put_strategies_and_axes(benchmark, definitions);
        put_metrics(benchmark, first->metrics);
    }
    hr_reply_send(reply);
}
