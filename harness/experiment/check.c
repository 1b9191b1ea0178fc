/* Finds what an experiment names in vain. */
#include "experiment/matrix.h"

#include "axes/axes.h"
#include "experiment/strategies.h"
#include "support/text.h"

typedef struct {
    const hr_workload *workload;
    const char *strategy; /* NULL for a program that runs as it is */
} variant;

/* Says that nothing here is called so, and suggests one of `names`. */
static bool fail_unknown(const hr_yaml_node *node, const char *what, const char *const *names,
                         GError **error) {
    g_autofree char *advice =
        *names ? hr_did_you_mean(node->text, names) : g_strdup("these benchmarks have none");
    return hr_yaml_fail(node, error, "unknown %s \"%s\"; %s", what, node->text, advice);
}

bool hr_glob_check(const hr_yaml_node *glob, const GPtrArray *workloads, GError **error) {
    g_autoptr(GPtrArray) names = HR_MAP(hr_workload, workload, workloads, workload->name);
    const hr_values globs = {NULL, &glob, 1};
    return HR_FIND(hr_workload, workload, workloads, hr_workload_matches(workload, &globs)) ||
           fail_unknown(glob, "benchmark", hr_terminated(names), error);
}

static void add_variants(GArray *variants, const hr_matrix *matrix, const GPtrArray *workloads) {
    HR_EACH(const hr_workload, workload, workloads) {
        g_autoptr(GArray) strategies = hr_matrix_strategies(matrix, workload);
        for (unsigned i = 0;
             i < strategies->len && hr_workload_matches(workload, &matrix->benchmarks); i++) {
            variant each = {workload, g_array_index(strategies, hr_strategy, i).name};
            g_array_append_val(variants, each);
        }
    }
}

static bool fail_strategy(const hr_yaml_node *value, const GArray *variants, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    HR_EACH(const variant, each, variants) {
        HR_EACH(const hr_strategy, strategy, each->workload->strategies) {
            g_ptr_array_add(names, (char *)strategy->name);
        }
    }
    return fail_unknown(value, HR_STRATEGY_AXIS, hr_terminated(names), error);
}

static bool fail_axis(const hr_yaml_node *key, const GArray *variants, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const hr_enforced_axis *const *row = hr_enforced_axes; *row; row++) {
        g_ptr_array_add(names, (char *)(*row)->axis.name);
    }
    for (unsigned v = 0; v < variants->len; v++) {
        const hr_workload *workload = g_array_index(variants, variant, v).workload;
        const hr_axis *idle = hr_matrix_axis(workload, key->text, NULL);
        if (idle && idle->strategies) {
            g_autofree char *list = hr_axis_values_text(
                &(hr_axis){.type = HR_BENCH_CHOICE, .choices = idle->strategies});
            return hr_yaml_fail(
                key, error, "%s applies to none of these strategies; remove it, or add one of %s",
                key->text, list);
        }
        HR_EACH(const hr_axis, axis, workload->axes) {
            g_ptr_array_add(names, (char *)axis->name);
        }
    }
    g_autofree char *advice = hr_did_you_mean(key->text, hr_terminated(names));
    return hr_yaml_fail(key, error, "the axis \"%s\" applies to none of these benchmarks; %s",
                        key->text, advice);
}

/* Returns what the first variant that takes the value makes of it. */
static const char *check_value(const hr_yaml_node *key, const hr_yaml_node *value,
                               const GArray *variants, GError **error) {
    g_autoptr(GError) refusal = NULL;
    HR_EACH(const variant, each, variants) {
        const char *parsed = hr_matrix_value(each->workload, each->strategy, key->text, value->text,
                                             refusal ? NULL : &refusal);
        if (parsed) {
            return parsed;
        }
    }
    if (refusal) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        hr_yaml_locate(value, error);
    } else if (g_str_equal(key->text, HR_STRATEGY_AXIS)) {
        fail_strategy(value, variants, error);
    } else {
        fail_axis(key, variants, error);
    }
    return NULL;
}

/* Adds each "axis value" to `taken`. */
static bool check_axis(const hr_values *axis, const GArray *variants, GHashTable *taken,
                       GError **error) {
    static const char *const columns[] = {"run",      "status",   "metric", "unit",   "better",
                                          "samples",  "events",   "median", "ci_low", "ci_high",
                                          "affinity", "estimate", NULL};
    const char *name = axis->key->text;
    if (g_strv_contains(columns, name)) {
        return hr_yaml_fail(axis->key, error,
                            "\"%s\" cannot be an axis, as it names a column of the results", name);
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    HR_EACH(const hr_yaml_node, value, HR_NODES(axis)) {
        const char *parsed = check_value(axis->key, value, variants, error);
        if (!parsed) {
            return false;
        }
        const char *earlier = g_hash_table_lookup(seen, parsed);
        if (earlier) {
            return hr_yaml_fail(value, error, "%s already has this value, as \"%s\"; remove one",
                                name, earlier);
        }
        g_hash_table_insert(seen, (char *)parsed, (char *)value->text);
        g_hash_table_add(taken, g_strjoin(" ", name, parsed, NULL));
    }
    return true;
}

static bool is_from_option(const hr_values *axis) {
    return axis->key->line == 0;
}

/* Whether a benchmark has the axis, but under none of the chosen strategies. */
static bool is_idle(const char *axis, const GArray *variants) {
    return HR_FIND(variant, each, variants, hr_matrix_axis(each->workload, axis, NULL)) &&
           !HR_FIND(variant, each, variants, hr_matrix_axis(each->workload, axis, each->strategy));
}

/* An axis of --set goes into every matrix, and has to apply in just one of them. */
static bool check_matrix(const hr_matrix *matrix, const GPtrArray *workloads,
                         const GArray *all_variants, GHashTable *taken, GError **error) {
    g_autoptr(GArray) variants = g_array_new(FALSE, FALSE, sizeof(variant));
    add_variants(variants, matrix, workloads);
    const hr_values *strategies = hr_matrix_find(matrix, HR_STRATEGY_AXIS);
    for (unsigned i = 0; variants->len && i < matrix->axes->len; i++) {
        const hr_values *axis = &g_array_index(matrix->axes, hr_values, i);
        if (strategies && is_from_option(strategies) && !is_from_option(axis) &&
            is_idle(axis->key->text, variants)) {
            continue;
        }
        if (!check_axis(axis, is_from_option(axis) ? all_variants : variants, taken, error)) {
            return false;
        }
    }
    return true;
}

/* The file's value is no mistake if it is --set that takes away what the axis needs. */
static bool meets_need(const hr_matrix *matrix, const hr_axis *needed) {
    const hr_values *values = hr_matrix_find(matrix, needed->name);
    return values &&
           (is_from_option(values) || values->count > 1 ||
            hr_axis_parse(needed, values->values[0]->text, NULL) != hr_axis_default(needed));
}

static bool check_need(const GArray *matrices, const hr_axis *axis, GError **error) {
    const hr_values *idle = NULL;
    for (unsigned i = 0; axis->needs && i < matrices->len; i++) {
        const hr_matrix *matrix = &g_array_index(matrices, hr_matrix, i);
        const hr_values *own = hr_matrix_find(matrix, axis->name);
        if (own && meets_need(matrix, hr_harness_axis(axis->needs))) {
            return true;
        }
        idle = own ?: idle;
    }
    return !idle ||
           hr_yaml_fail(idle->key, error, "%s has no effect without a %s", axis->name, axis->needs);
}

static bool check_exclusion(const hr_matrix *exclusion, const GArray *variants, GHashTable *taken,
                            GError **error) {
    HR_EACH(const hr_values, axis, exclusion->axes) {
        HR_EACH(const hr_yaml_node, value, HR_NODES(axis)) {
            const char *parsed = check_value(axis->key, value, variants, error);
            if (!parsed) {
                return false;
            }
            g_autofree char *entry = g_strjoin(" ", axis->key->text, parsed, NULL);
            if (!g_hash_table_contains(taken, entry)) {
                return hr_yaml_fail(value, error, "the matrix has no %s \"%s\" to exclude",
                                    axis->key->text, value->text);
            }
        }
    }
    return true;
}

static bool check_metrics(const hr_yaml_node *map, const GPtrArray *workloads, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < HR_METRIC_COUNT; i++) {
        g_ptr_array_add(names, (char *)hr_metrics[i].name);
    }
    bool has_counters = false; /* whose names are known only once they have run */
    HR_EACH(const hr_workload, workload, workloads) {
        has_counters |= workload->broken || workload->driver->has_unlisted_metrics;
        HR_EACH(const hr_metric, metric, workload->metrics) {
            g_ptr_array_add(names, (char *)metric->name);
        }
    }
    const char *const *known = hr_terminated(names);
    for (unsigned i = 0; map && i < map->count; i++) {
        const char *name = map->keys[i]->text;
        if (!g_strv_contains(known, name) && (!has_counters || hr_nearest_name(name, known))) {
            return fail_unknown(map->keys[i], "metric", known, error);
        }
    }
    return true;
}

bool hr_matrix_check(const hr_experiment *experiment, const GPtrArray *workloads, GError **error) {
    const GArray *matrices = experiment->matrices;
    g_autoptr(GArray) all_variants = g_array_new(FALSE, FALSE, sizeof(variant));
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool valid = hr_experiment_check_strategies(experiment, workloads, error);
    for (unsigned i = 0; i < matrices->len; i++) {
        add_variants(all_variants, &g_array_index(matrices, hr_matrix, i), workloads);
    }
    valid = valid && HR_ALL(hr_matrix, matrix, matrices,
                            check_matrix(matrix, workloads, all_variants, taken, error));
    /* --set may have taken away the values that an exclusion was written for. */
    if (valid && !experiment->overrides->len) {
        valid = HR_ALL(hr_matrix, exclusion, experiment->exclusions,
                       check_exclusion(exclusion, all_variants, taken, error));
    }
    for (const hr_enforced_axis *const *row = hr_enforced_axes; valid && *row; row++) {
        valid = check_need(matrices, &(*row)->axis, error);
    }
    return valid && check_metrics(hr_yaml_get(experiment->root, "thresholds"), workloads, error) &&
           check_metrics(hr_yaml_get(experiment->root, "budgets"), workloads, error);
}
