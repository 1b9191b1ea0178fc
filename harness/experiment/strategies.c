#include "experiment/strategies.h"

#include "experiment/matrix.h"
#include "support/text.h"

#include <string.h>

#define USUAL_COLLECTOR "hotspot-g1"

enum { CHECKSUM_DIGITS = 8 };

static bool check_library(const hr_yaml_node *library, GError **error) {
    if (!library || hr_strategy_named(library->text).libraries) {
        return true;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const hr_strategy *row = hr_strategies; row->name; row++) {
        if (row->libraries) {
            g_ptr_array_add(names, (char *)row->name);
        }
    }
    g_autofree char *advice = hr_did_you_mean(library->text, hr_terminated(names));
    return hr_yaml_fail(library, error, "\"%s\" is neither a malloc nor a path with a /; %s",
                        library->text, advice);
}

bool hr_named_strategy_check(const hr_named_strategy *named, GError **error) {
    const char *name = named->name->text;
    if (!*name || strpbrk(name, "/,")) {
        return hr_yaml_fail(named->name, error,
                            "a strategy's name cannot be empty, or hold / or ,");
    }
    if (hr_strategy_named(name).colour) {
        return hr_yaml_fail(named->name, error, "%s is one of heaprig's strategies; rename yours",
                            name);
    }
    const hr_yaml_node *preload = hr_yaml_get(named->environment, "LD_PRELOAD");
    if (preload) {
        return hr_yaml_fail(preload, error,
                            "nothing would show that this served malloc; give it as `library:`");
    }
    HR_EACH(const hr_yaml_node, option, HR_NODES(&named->jvm_options)) {
        if (*option->text != '-' || strstr(option->text, " -X")) {
            return hr_yaml_fail(option, error,
                                "\"%s\" is not one option; write a list such as [-Xmx1g, -Xss1m]",
                                option->text);
        }
    }
    return check_library(named->library, error);
}

char *hr_named_strategy_text(const hr_named_strategy *named) {
    g_autoptr(hr_cell) variables = hr_cell_new(named->library ? named->library->text : "");
    for (unsigned i = 0; named->environment && i < named->environment->count; i++) {
        hr_pairs_set(&variables->conditions, named->environment->keys[i]->text,
                     named->environment->items[i]->text);
    }
    g_autofree char *in_any_order = hr_conditions_key(variables);
    g_autoptr(GString) all = g_string_new(variables->benchmark);
    g_string_append(all, in_any_order);
    for (unsigned i = 0; i < named->jvm_options.count; i++) {
        g_string_append_printf(all, "\n%s", named->jvm_options.values[i]->text);
    }
    g_autofree char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all->str, -1);
    return g_strchug(g_strdup_printf("%s #%.*s", variables->benchmark, CHECKSUM_DIGITS, checksum));
}

const hr_named_strategy *hr_experiment_strategy(const hr_experiment *experiment, const char *name) {
    return HR_FIND(hr_named_strategy, named, experiment->strategies,
                   g_strcmp0(named->name->text, name) == 0);
}

static const char *collector_of(const hr_values *options) {
    for (const hr_strategy *row = hr_strategies; row->name; row++) {
        if (hr_values_have(options, row->jvm_option)) {
            return row->name;
        }
    }
    return USUAL_COLLECTOR;
}

/* Returns false if the benchmark takes nothing that the definition could tune. */
static bool find_base(const hr_named_strategy *named, const hr_workload *workload,
                      hr_strategy *base) {
    if (named->jvm_options.count && !workload->driver->is_command) {
        return !named->library &&
               hr_workload_strategy(workload, collector_of(&named->jvm_options), base);
    }
    if (named->jvm_options.count && workload->program->jvm == HR_JVM_NO) {
        return false;
    }
    if (named->library) {
        return hr_workload_strategy(workload, named->library->text, base);
    }
    if (workload->usual.name && hr_workload_strategy(workload, hr_system_malloc()->name, base)) {
        return true;
    }
    *base = workload->usual;
    return workload->program != NULL;
}

bool hr_experiment_offer_strategies(const hr_experiment *experiment, hr_workload *workload,
                                    GError **error) {
    for (unsigned i = 0; !workload->broken && i < experiment->strategies->len; i++) {
        const hr_named_strategy *named =
            &g_array_index(experiment->strategies, hr_named_strategy, i);
        hr_strategy strategy;
        if (hr_workload_strategy(workload, named->name->text, &strategy)) {
            return hr_yaml_fail(named->name, error, "%s has a strategy of this name; rename yours",
                                workload->name);
        }
        if (find_base(named, workload, &strategy)) {
            strategy.base = strategy.name;
            strategy.name = g_intern_string(named->name->text);
            strategy.description = g_intern_string(named->description);
            strategy.role = strategy.role == HR_ROLE_PEER ? HR_ROLE_PEER : HR_ROLE_USERS;
            strategy.colour = 0;
            g_array_append_val(workload->strategies, strategy);
        }
    }
    return true;
}

bool hr_experiment_check_strategies(const hr_experiment *experiment, const GPtrArray *workloads,
                                    GError **error) {
    g_autoptr(GPtrArray) values = hr_matrix_values(experiment, HR_STRATEGY_AXIS);
    HR_EACH(const hr_yaml_node, value, values) {
        const hr_named_strategy *named = hr_experiment_strategy(experiment, value->text);
        bool is_idle =
            named && workloads->len &&
            HR_ALL(hr_workload, workload, workloads,
                   !hr_matrix_value(workload, NULL, HR_STRATEGY_AXIS, value->text, NULL));
        if (is_idle) {
            return hr_yaml_fail(
                value, error, "%s applies to none of these benchmarks; it needs %s", value->text,
                named->jvm_options.count
                    ? "a command that starts a JVM, or a twin on HotSpot's collectors"
                    : "a program, or a benchmark that takes glibc");
        }
    }
    return true;
}
