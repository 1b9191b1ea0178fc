/* Finds what an experiment names in vain. */
#include "experiment/matrix.h"

#include "support/error.h"
#include "support/text.h"

typedef struct {
    const hr_benchmark *benchmark;
    const char *strategy; /* NULL for a program that runs as it is */
} variant;

static void add_name(GPtrArray *names, const char *name) {
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL)) {
        g_ptr_array_add(names, (char *)name);
    }
}

/* Ends `names` with NULL, as the functions of support/text.h take them. */
static const char *const *terminated(GPtrArray *names) {
    g_ptr_array_add(names, NULL);
    return (const char *const *)names->pdata;
}

/* Says that nothing here is called so, and suggests one of `names`. */
static bool fail_unknown(const hr_yaml_node *node, const char *what, const char *const *names,
                         GError **error) {
    g_autofree char *advice =
        *names ? hr_did_you_mean(node->text, names) : g_strdup("these benchmarks have none");
    return hr_yaml_fail(node, error, "unknown %s \"%s\"; %s", what, node->text, advice);
}

bool hr_globs_check(const hr_values *globs, const GPtrArray *benchmarks, GError **error) {
    for (unsigned i = 0; i < globs->count; i++) {
        const hr_values one = {globs->key, &globs->values[i], 1};
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        bool matched = false;
        for (unsigned b = 0; !matched && b < benchmarks->len; b++) {
            const hr_benchmark *benchmark = benchmarks->pdata[b];
            matched = hr_benchmark_matches(benchmark, &one);
            g_ptr_array_add(names, (char *)benchmark->name);
        }
        if (!matched) {
            return fail_unknown(globs->values[i], "benchmark", terminated(names), error);
        }
    }
    return true;
}

static GArray *variants_of(const hr_matrix *matrix, const GPtrArray *benchmarks) {
    GArray *variants = g_array_new(FALSE, FALSE, sizeof(variant));
    const hr_values *strategies = hr_matrix_find(matrix, HR_STRATEGY_AXIS);
    for (unsigned b = 0; b < benchmarks->len; b++) {
        const hr_benchmark *benchmark = benchmarks->pdata[b];
        unsigned before = variants->len;
        if (!hr_benchmark_matches(benchmark, &matrix->benchmarks)) {
            continue;
        }
        hr_strategy strategy;
        for (unsigned i = 0; strategies && i < strategies->count; i++) {
            if (hr_benchmark_strategy(benchmark, strategies->values[i]->text, &strategy)) {
                g_array_append_vals(variants, &(variant){benchmark, strategy.name}, 1);
            }
        }
        if (variants->len == before) {
            variant usual = {benchmark, hr_benchmark_default_strategy(benchmark).name};
            g_array_append_val(variants, usual);
        }
    }
    return variants;
}

static bool fail_strategy(const hr_yaml_node *value, const GArray *variants, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned v = 0; v < variants->len; v++) {
        const GArray *strategies = g_array_index(variants, variant, v).benchmark->strategies;
        for (unsigned i = 0; i < strategies->len; i++) {
            add_name(names, g_array_index(strategies, hr_strategy, i).name);
        }
    }
    return fail_unknown(value, HR_STRATEGY_AXIS, terminated(names), error);
}

static bool fail_axis(const hr_yaml_node *key, const GArray *variants, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    add_name(names, HR_STRATEGY_AXIS);
    for (const hr_axis *axis = hr_harness_axes; axis->name; axis++) {
        add_name(names, axis->name);
    }
    for (unsigned v = 0; v < variants->len; v++) {
        const hr_benchmark *benchmark = g_array_index(variants, variant, v).benchmark;
        const hr_axis *idle = hr_benchmark_axis(benchmark, key->text, NULL);
        if (idle && idle->strategies) {
            g_autofree char *list = g_strjoinv(", ", (char **)idle->strategies);
            return hr_yaml_fail(
                key, error, "%s applies to none of these strategies; remove it, or add one of %s",
                key->text, list);
        }
        for (unsigned i = 0; i < benchmark->axes->len; i++) {
            add_name(names, g_array_index(benchmark->axes, hr_axis, i).name);
        }
    }
    g_autofree char *advice = hr_did_you_mean(key->text, terminated(names));
    return hr_yaml_fail(key, error, "the axis \"%s\" applies to none of these benchmarks; %s",
                        key->text, advice);
}

/* Returns what the first variant that takes the value makes of it. */
static const char *check_value(const hr_yaml_node *key, const hr_yaml_node *value,
                               const GArray *variants, GError **error) {
    g_autoptr(GError) refusal = NULL;
    for (unsigned v = 0; v < variants->len; v++) {
        const variant *each = &g_array_index(variants, variant, v);
        const char *parsed = hr_matrix_value(each->benchmark, each->strategy, key->text,
                                             value->text, refusal ? NULL : &refusal);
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
    for (unsigned i = 0; i < axis->count; i++) {
        const hr_yaml_node *value = axis->values[i];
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

/* The file's period is no mistake if it is --set that takes the quota away. */
static bool needs_period(const hr_matrix *matrix) {
    const hr_values *limits = hr_matrix_find(matrix, "cpu_limit");
    return limits && (is_from_option(limits) || limits->count > 1 ||
                      g_ascii_strcasecmp(limits->values[0]->text, "none") != 0);
}

/* Whether a benchmark has the axis, but under none of the chosen strategies. */
static bool is_idle(const char *axis, const GArray *variants) {
    bool is_known = false;
    for (unsigned v = 0; v < variants->len; v++) {
        const variant *each = &g_array_index(variants, variant, v);
        if (hr_benchmark_axis(each->benchmark, axis, each->strategy)) {
            return false;
        }
        is_known |= hr_benchmark_axis(each->benchmark, axis, NULL) != NULL;
    }
    return is_known;
}

/* An axis of --set goes into every matrix, and has to apply in just one of them. */
static bool check_matrix(const hr_matrix *matrix, const GArray *variants,
                         const GArray *all_variants, GHashTable *taken, GError **error) {
    const hr_values *strategies = hr_matrix_find(matrix, HR_STRATEGY_AXIS);
    for (unsigned i = 0; i < matrix->axes->len; i++) {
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

static bool check_period(const GArray *matrices, GError **error) {
    const hr_values *period = NULL;
    for (unsigned i = 0; i < matrices->len; i++) {
        const hr_matrix *matrix = &g_array_index(matrices, hr_matrix, i);
        const hr_values *own = hr_matrix_find(matrix, "cpu_period");
        if (own && needs_period(matrix)) {
            return true;
        }
        period = own ? own : period;
    }
    return !period ||
           hr_yaml_fail(period->key, error, "cpu_period has no effect without a cpu_limit");
}

static bool check_exclusion(const hr_matrix *exclusion, const GArray *variants, GHashTable *taken,
                            GError **error) {
    for (unsigned a = 0; a < exclusion->axes->len; a++) {
        const hr_values *axis = &g_array_index(exclusion->axes, hr_values, a);
        for (unsigned i = 0; i < axis->count; i++) {
            const char *parsed = check_value(axis->key, axis->values[i], variants, error);
            if (!parsed) {
                return false;
            }
            g_autofree char *entry = g_strjoin(" ", axis->key->text, parsed, NULL);
            if (!g_hash_table_contains(taken, entry)) {
                return hr_yaml_fail(axis->values[i], error,
                                    "the matrix has no %s \"%s\" to exclude", axis->key->text,
                                    axis->values[i]->text);
            }
        }
    }
    return true;
}

static bool check_metrics(const hr_yaml_node *map, const GPtrArray *benchmarks, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    size_t count = 0;
    for (const hr_metric *metric = hr_metric_table(&count); count--; metric++) {
        add_name(names, metric->name);
    }
    bool has_counters = false; /* whose names are known only once they have run */
    for (unsigned b = 0; b < benchmarks->len; b++) {
        const hr_benchmark *benchmark = benchmarks->pdata[b];
        has_counters |= benchmark->kind == HR_KIND_GOOGLE_BENCHMARK || benchmark->broken;
        for (unsigned i = 0; i < benchmark->metrics->len; i++) {
            add_name(names, ((const hr_metric *)benchmark->metrics->pdata[i])->name);
        }
    }
    const char *const *known = terminated(names);
    for (unsigned i = 0; map && i < map->count; i++) {
        const char *name = map->keys[i]->text;
        if (!g_strv_contains(known, name) && (!has_counters || hr_nearest_name(name, known))) {
            return fail_unknown(map->keys[i], "metric", known, error);
        }
    }
    return true;
}

bool hr_matrix_check(const hr_experiment *experiment, const GPtrArray *benchmarks, GError **error) {
    const GArray *matrices = experiment->matrices;
    g_autoptr(GPtrArray) variants = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) all_variants = g_array_new(FALSE, FALSE, sizeof(variant));
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool valid = true;
    for (unsigned i = 0; valid && i < matrices->len; i++) {
        const hr_matrix *matrix = &g_array_index(matrices, hr_matrix, i);
        GArray *own = variants_of(matrix, benchmarks);
        g_ptr_array_add(variants, own);
        g_array_append_vals(all_variants, own->data, own->len);
        valid = hr_globs_check(&matrix->benchmarks, benchmarks, error);
    }
    for (unsigned i = 0; valid && i < matrices->len; i++) {
        valid = check_matrix(&g_array_index(matrices, hr_matrix, i), variants->pdata[i],
                             all_variants, taken, error);
    }
    /* --set may have taken away the values that an exclusion was written for. */
    bool as_written = !experiment->overrides->len;
    for (unsigned i = 0; valid && as_written && i < experiment->exclusions->len; i++) {
        const hr_matrix *exclusion = &g_array_index(experiment->exclusions, hr_matrix, i);
        valid = hr_globs_check(&exclusion->benchmarks, benchmarks, error) &&
                check_exclusion(exclusion, all_variants, taken, error);
    }
    return valid && check_period(matrices, error) &&
           check_metrics(hr_yaml_get(experiment->root, "thresholds"), benchmarks, error) &&
           check_metrics(hr_yaml_get(experiment->root, "budgets"), benchmarks, error);
}
