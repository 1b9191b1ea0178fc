#include "experiment/matrix.h"

#include "axes/axes.h"
#include "support/text.h"

typedef struct {
    const hr_experiment *experiment;
    bool names_strategies; /* so that a default strategy has a label too, beside the others */
    GPtrArray *jobs;
    GHashTable *seen;
    double counted;
    const hr_workload *workload; /* the one that is being expanded, and by which matrix */
    const hr_matrix *matrix;
    GError *error; /* the first, which ends the expansion */
} expansion;

const hr_axis *hr_matrix_axis(const hr_workload *workload, const char *name, const char *strategy) {
    return hr_workload_axis(workload, name, strategy) ?: hr_harness_axis(name);
}

const char *hr_matrix_value(const hr_workload *workload, const char *strategy, const char *axis,
                            const char *text, GError **error) {
    hr_strategy found;
    if (g_str_equal(axis, HR_STRATEGY_AXIS) && !workload->broken &&
        !hr_workload_strategy(workload, text, &found)) {
        return NULL;
    }
    const hr_axis *declared = hr_matrix_axis(workload, axis, strategy);
    if (!declared && workload->broken) {
        return g_intern_string(text); /* nothing is known against it */
    }
    return declared ? hr_axis_parse(declared, text, error) : NULL;
}

GArray *hr_matrix_strategies(const hr_matrix *matrix, const hr_workload *workload) {
    GArray *strategies = g_array_new(FALSE, FALSE, sizeof(hr_strategy));
    const hr_values *named = hr_matrix_find(matrix, HR_STRATEGY_AXIS);
    for (unsigned i = 0; named && i < named->count; i++) {
        hr_strategy strategy;
        if (hr_workload_strategy(workload, named->values[i]->text, &strategy)) {
            g_array_append_val(strategies, strategy);
        }
    }
    return strategies->len ? strategies : g_array_append_vals(strategies, &workload->usual, 1);
}

GPtrArray *hr_matrix_values(const hr_experiment *experiment, const char *axis) {
    GPtrArray *nodes = g_ptr_array_new();
    HR_EACH(const hr_matrix, matrix, experiment->matrices) {
        const hr_values *values = hr_matrix_find(matrix, axis);
        for (unsigned i = 0; values && i < values->count; i++) {
            g_ptr_array_add(nodes, (void *)values->values[i]);
        }
    }
    return nodes;
}

static const hr_description *describe(const hr_workload *workload, const hr_strategy *strategy) {
    g_autoptr(GArray) axes = g_array_new(FALSE, FALSE, sizeof(hr_axis));
    for (const hr_enforced_axis *const *row = hr_enforced_axes; *row; row++) {
        hr_axis axis = (*row)->axis;
        /* Or a guest's cells would be one series with those of the shipped suite's default. */
        if (g_str_equal(axis.name, HR_STRATEGY_AXIS) && !workload->usual.is_guest) {
            axis.default_value = workload->usual.name;
        }
        g_array_append_val(axes, axis);
    }
    for (unsigned i = 0; i < workload->axes->len; i++) {
        hr_axis axis = g_array_index(workload->axes, hr_axis, i);
        if (hr_workload_axis(workload, axis.name, strategy->name)) {
            axis.strategies = NULL;
            g_array_append_val(axes, axis);
        }
    }
    return hr_description_intern(
        &(hr_description){workload->description, workload->operation,
                          workload->program ? workload->program->name->text : NULL, *strategy,
                          (const void *)axes->data, .axis_count = axes->len});
}

static bool has_one_of(const hr_cell *cell, const hr_values *values) {
    const char *name = values->key->text;
    return hr_pairs_get(&cell->axes, name) &&
           HR_FIND(hr_yaml_node, value, HR_NODES(values),
                   hr_cell_value(cell, name) ==
                       hr_axis_parse(hr_cell_axis(cell, name), value->text, NULL));
}

static bool is_excluded(const hr_cell *cell, const hr_matrix *exclusion) {
    return hr_globs_match(&exclusion->benchmarks, cell->benchmark) &&
           HR_ALL(hr_values, values, exclusion->axes, has_one_of(cell, values));
}

/* An axis that needs another has no label where that is at its default. */
static void add(expansion *self, const hr_cell *wanted) {
    const hr_workload *workload = self->workload;
    g_autoptr(hr_cell) cell = hr_cell_new(workload->name);
    cell->description = wanted->description;
    cell->claim = g_strdup(workload->claim);
    HR_EACH(const hr_pair, label, &wanted->axes) {
        if (hr_cell_axis(wanted, label->name)) {
            hr_pairs_set(&cell->axes, label->name, label->value);
        }
    }
    if (!HR_FIND(hr_matrix, rule, self->experiment->exclusions, is_excluded(cell, rule)) &&
        g_hash_table_add(self->seen, hr_cell_key(cell, NULL))) {
        hr_job *job = g_new(hr_job, 1);
        *job = (hr_job){g_steal_pointer(&cell), workload, .executable = workload->executable};
        g_ptr_array_add(self->jobs, job);
    }
}

/* For each axis that applies, its name and then the labels that the benchmark takes. */
static GPtrArray *columns_of(const expansion *self, const char *strategy) {
    GPtrArray *columns = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    int strategy_column = 0;
    HR_EACH(const hr_values, axis, self->matrix->axes) {
        if (g_str_equal(axis->key->text, HR_STRATEGY_AXIS)) {
            strategy_column = (int)columns->len;
            continue;
        }
        g_autoptr(GPtrArray) column = g_ptr_array_new();
        g_ptr_array_add(column, (char *)axis->key->text);
        for (unsigned v = 0; v < axis->count; v++) {
            const char *label = axis->values[v]->text;
            if (hr_matrix_value(self->workload, strategy, axis->key->text, label, NULL)) {
                g_ptr_array_add(column, (char *)label);
            }
        }
        if (column->len > 1) {
            g_ptr_array_add(columns, g_steal_pointer(&column));
        }
    }
    if ((self->names_strategies || self->workload->usual.is_guest) && strategy) {
        GPtrArray *column = g_ptr_array_new();
        g_ptr_array_add(column, HR_STRATEGY_AXIS);
        g_ptr_array_add(column, (char *)strategy);
        g_ptr_array_insert(columns, strategy_column, column);
    }
    return columns;
}

static void multiply(expansion *self, const hr_strategy *strategy) {
    g_autoptr(GPtrArray) columns = columns_of(self, strategy->name);
    double product = 1;
    for (unsigned i = 0; i < columns->len; i++) {
        product *= ((const GPtrArray *)columns->pdata[i])->len - 1;
    }
    self->counted += product;
    if (self->counted > HR_MAX_CELLS) {
        const hr_yaml_node *place = hr_yaml_get(self->experiment->root, "matrix");
        hr_yaml_fail(place ? place : self->experiment->root, &self->error,
                     "at least %.0f cells, and the limit is %d; split the experiment",
                     self->counted, HR_MAX_CELLS);
        return;
    }
    g_autofree hr_pair *labels = g_new(hr_pair, columns->len);
    const hr_cell wanted = {.axes = {labels, columns->len},
                            .description = describe(self->workload, strategy)};
    for (unsigned number = 0; number < (unsigned)product; number++) {
        for (unsigned i = columns->len, rest = number; i-- > 0;) {
            const GPtrArray *column = columns->pdata[i];
            labels[i] = (hr_pair){column->pdata[0], column->pdata[1 + rest % (column->len - 1)]};
            rest /= column->len - 1;
        }
        add(self, &wanted);
    }
}

static void check_placeholder(const char *axis, const hr_yaml_node *place, void *context) {
    expansion *self = context;
    if (self->error || hr_matrix_find(self->matrix, axis) || g_str_equal(axis, "cores")) {
        return;
    }
    g_autoptr(GPtrArray) names = HR_MAP(hr_values, each, self->matrix->axes, each->key->text);
    const char *nearest = hr_nearest_name(axis, hr_terminated(names));
    g_autofree char *advice =
        nearest ? g_strdup_printf("did you mean {%s}?", nearest)
                : g_strdup_printf("add it, or write {{%s}} to keep the braces", axis);
    hr_yaml_fail(place, &self->error, "{%s} is not an axis of the matrix; %s", axis, advice);
}

static void expand_workload(expansion *self) {
    if (self->workload->program) {
        hr_placeholders_visit(self->workload->program, check_placeholder, self);
    }
    g_autoptr(GArray) strategies = hr_matrix_strategies(self->matrix, self->workload);
    for (unsigned i = 0; !self->error && i < strategies->len; i++) {
        multiply(self, &g_array_index(strategies, hr_strategy, i));
    }
}

GPtrArray *hr_matrix_expand(const hr_experiment *experiment, const GPtrArray *workloads,
                            GError **error) {
    g_autoptr(GPtrArray) jobs = hr_jobs_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) strategies = hr_matrix_values(experiment, HR_STRATEGY_AXIS);
    expansion self = {experiment, strategies->len > 0, jobs, .seen = seen};
    for (unsigned i = 0; i < workloads->len; i++) {
        const hr_workload *workload = self.workload = workloads->pdata[i];
        if (workload->broken) {
            add(&self, &(hr_cell){.description = describe(workload, &workload->usual)});
        }
        for (unsigned m = 0; !workload->broken && m < experiment->matrices->len; m++) {
            self.matrix = &g_array_index(experiment->matrices, hr_matrix, m);
            if (hr_globs_match(&self.matrix->benchmarks, workload->name)) {
                expand_workload(&self);
            }
            if (self.error) {
                g_propagate_error(error, self.error);
                return NULL;
            }
        }
    }
    return g_steal_pointer(&jobs);
}
