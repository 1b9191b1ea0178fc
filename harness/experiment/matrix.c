#include "experiment/matrix.h"

#include "support/text.h"

#include <string.h>

typedef struct {
    const hr_experiment *experiment;
    bool names_strategies; /* so that a default strategy is named too, beside the others */
    GArray *combinations;
    GHashTable *seen;
    double counted;
} expansion;

const hr_setting *hr_combination_find(const hr_combination *combination, const char *axis) {
    for (unsigned i = 0; i < combination->setting_count; i++) {
        if (g_str_equal(combination->settings[i].axis, axis)) {
            return &combination->settings[i];
        }
    }
    return NULL;
}

const char *hr_matrix_value(const hr_benchmark *benchmark, const char *strategy, const char *axis,
                            const char *text, GError **error) {
    if (benchmark->broken && !hr_harness_axis(axis)) {
        return g_intern_string(text); /* nothing is known against it */
    }
    if (g_str_equal(axis, HR_STRATEGY_AXIS)) {
        hr_strategy found;
        return hr_benchmark_strategy(benchmark, text, &found) ? found.name : NULL;
    }
    const hr_axis *declared = hr_benchmark_axis(benchmark, axis, strategy);
    return declared ? hr_axis_parse(declared, text, error) : NULL;
}

static bool has_one_of(const hr_combination *combination, const hr_values *axis) {
    const char *name = axis->key->text;
    const hr_setting *setting = hr_combination_find(combination, name);
    for (unsigned i = 0; setting && i < axis->count; i++) {
        if (setting->value == hr_matrix_value(combination->benchmark, combination->strategy.name,
                                              name, axis->values[i]->text, NULL)) {
            return true;
        }
    }
    return false;
}

static bool is_excluded(const hr_combination *combination, const GArray *exclusions) {
    for (unsigned i = 0; i < exclusions->len; i++) {
        const hr_matrix *exclusion = &g_array_index(exclusions, hr_matrix, i);
        bool matches = hr_globs_match(&exclusion->benchmarks, combination->benchmark->name);
        for (unsigned axis = 0; matches && axis < exclusion->axes->len; axis++) {
            matches = has_one_of(combination, &g_array_index(exclusion->axes, hr_values, axis));
        }
        if (matches) {
            return true;
        }
    }
    return false;
}

static int compare_axes(const void *left, const void *right) {
    return strcmp(((const hr_setting *)left)->axis, ((const hr_setting *)right)->axis);
}

/* Values are interned, so their addresses tell them apart. */
static char *identity_of(const hr_combination *combination) {
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(hr_setting));
    g_array_append_vals(sorted, combination->settings, combination->setting_count);
    g_array_sort(sorted, compare_axes);
    GString *identity = g_string_new(combination->benchmark->name);
    for (unsigned i = 0; i < sorted->len; i++) {
        const hr_setting *setting = &g_array_index(sorted, hr_setting, i);
        g_string_append_printf(identity, "\n%s %p", setting->axis, (const void *)setting->value);
    }
    return g_string_free(identity, FALSE);
}

static void drop_period_without_quota(hr_combination *combination) {
    const hr_setting *limit = hr_combination_find(combination, "cpu_limit");
    hr_setting *period = (hr_setting *)hr_combination_find(combination, "cpu_period");
    if (period && (!limit || g_str_equal(limit->value, "none"))) {
        const hr_setting *end = combination->settings + combination->setting_count--;
        memmove(period, period + 1, (size_t)(end - period - 1) * sizeof *period);
    }
}

static void add(expansion *self, hr_combination combination) {
    drop_period_without_quota(&combination);
    if (!is_excluded(&combination, self->experiment->exclusions) &&
        g_hash_table_add(self->seen, identity_of(&combination))) {
        g_array_append_val(self->combinations, combination);
    } else {
        g_free(combination.settings);
    }
}

/* The hr_setting that the benchmark takes from `axis`. */
static GArray *choices_of(const hr_combination *base, const hr_values *axis) {
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(hr_setting));
    const char *name = axis->key->text;
    for (unsigned i = 0; i < axis->count; i++) {
        const char *text = axis->values[i]->text;
        hr_setting setting = {
            name, hr_matrix_value(base->benchmark, base->strategy.name, name, text, NULL),
            axis->values[i]};
        if (setting.value) {
            g_array_append_val(choices, setting);
        }
    }
    return choices;
}

/* For each axis that applies, a GArray of its hr_setting. */
static GPtrArray *columns_of(const expansion *self, const hr_matrix *matrix,
                             const hr_combination *base, const hr_yaml_node *strategy_given) {
    GPtrArray *columns = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    int strategy_column = 0;
    for (unsigned i = 0; i < matrix->axes->len; i++) {
        const hr_values *axis = &g_array_index(matrix->axes, hr_values, i);
        if (g_str_equal(axis->key->text, HR_STRATEGY_AXIS)) {
            strategy_column = (int)columns->len;
            continue;
        }
        g_autoptr(GArray) choices = choices_of(base, axis);
        if (choices->len) {
            g_ptr_array_add(columns, g_steal_pointer(&choices));
        }
    }
    if (self->names_strategies && base->strategy.name) {
        hr_setting setting = {HR_STRATEGY_AXIS, base->strategy.name, strategy_given};
        GArray *only = g_array_new(FALSE, FALSE, sizeof(hr_setting));
        g_ptr_array_insert(columns, strategy_column, g_array_append_val(only, setting));
    }
    return columns;
}

static bool multiply(expansion *self, const hr_matrix *matrix, hr_combination base,
                     const hr_yaml_node *strategy_given, GError **error) {
    g_autoptr(GPtrArray) columns = columns_of(self, matrix, &base, strategy_given);
    double product = 1;
    for (unsigned i = 0; i < columns->len; i++) {
        product *= ((const GArray *)columns->pdata[i])->len;
    }
    self->counted += product;
    if (self->counted > HR_MAX_CELLS) {
        const hr_yaml_node *place = hr_yaml_get(self->experiment->root, "matrix");
        return hr_yaml_fail(place ? place : self->experiment->root, error,
                            "at least %.0f cells, and the limit is %d; split the experiment",
                            self->counted, HR_MAX_CELLS);
    }
    for (unsigned number = 0; number < (unsigned)product; number++) {
        base.setting_count = columns->len;
        base.settings = g_new(hr_setting, columns->len);
        for (unsigned i = columns->len, rest = number; i-- > 0;) {
            const GArray *choices = columns->pdata[i];
            base.settings[i] = g_array_index(choices, hr_setting, rest % choices->len);
            rest /= choices->len;
        }
        add(self, base);
    }
    return true;
}

typedef struct {
    const hr_matrix *matrix;
    GError *error;
} placeholder_check;

static void check_placeholder(const char *axis, const hr_yaml_node *place, void *context) {
    placeholder_check *check = context;
    if (check->error || hr_matrix_find(check->matrix, axis) || g_str_equal(axis, "cores")) {
        return;
    }
    g_autofree const char **names = g_new0(const char *, check->matrix->axes->len + 1);
    for (unsigned i = 0; i < check->matrix->axes->len; i++) {
        names[i] = g_array_index(check->matrix->axes, hr_values, i).key->text;
    }
    const char *nearest = hr_nearest_name(axis, names);
    g_autofree char *advice =
        nearest ? g_strdup_printf("did you mean {%s}?", nearest)
                : g_strdup_printf("add it, or write {{%s}} to keep the braces", axis);
    hr_yaml_fail(place, &check->error, "{%s} is not an axis of the matrix; %s", axis, advice);
}

static bool expand_benchmark(expansion *self, const hr_matrix *matrix,
                             const hr_benchmark *benchmark, GError **error) {
    placeholder_check check = {matrix, NULL};
    if (benchmark->program) {
        hr_placeholders_visit(benchmark->program, check_placeholder, &check);
    }
    if (check.error) {
        g_propagate_error(error, check.error);
        return false;
    }
    const hr_values *strategies = hr_matrix_find(matrix, HR_STRATEGY_AXIS);
    hr_combination base = {.benchmark = benchmark};
    bool any = false;
    for (unsigned i = 0; strategies && i < strategies->count; i++) {
        if (hr_benchmark_strategy(benchmark, strategies->values[i]->text, &base.strategy)) {
            any = true;
            if (!multiply(self, matrix, base, strategies->values[i], error)) {
                return false;
            }
        }
    }
    base.strategy = hr_benchmark_default_strategy(benchmark);
    return any || multiply(self, matrix, base, NULL, error);
}

static void clear_combination(void *combination) {
    g_free(((hr_combination *)combination)->settings);
}

GArray *hr_matrix_expand(const hr_experiment *experiment, const GPtrArray *benchmarks,
                         GError **error) {
    g_autoptr(GArray) combinations = g_array_new(FALSE, FALSE, sizeof(hr_combination));
    g_array_set_clear_func(combinations, clear_combination);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    expansion self = {.experiment = experiment, .combinations = combinations, .seen = seen};
    const hr_matrix *matrices = &g_array_index(experiment->matrices, hr_matrix, 0);
    for (unsigned m = 0; m < experiment->matrices->len; m++) {
        self.names_strategies |= hr_matrix_find(&matrices[m], HR_STRATEGY_AXIS) != NULL;
    }
    for (unsigned i = 0; i < benchmarks->len; i++) {
        const hr_benchmark *benchmark = benchmarks->pdata[i];
        if (benchmark->broken) {
            add(&self, (hr_combination){.benchmark = benchmark});
            continue;
        }
        for (unsigned m = 0; m < experiment->matrices->len; m++) {
            if (hr_globs_match(&matrices[m].benchmarks, benchmark->name) &&
                !expand_benchmark(&self, &matrices[m], benchmark, error)) {
                return NULL;
            }
        }
    }
    return g_steal_pointer(&combinations);
}
