/* From an experiment's matrices and its benchmarks to cells. An axis multiplies only the benchmarks
 * and strategies that it applies to, and a benchmark that takes none of an axis's values keeps its
 * default. */
#ifndef HR_EXPERIMENT_MATRIX_H
#define HR_EXPERIMENT_MATRIX_H

#include "experiment/benchmark.h"

/* One axis of one cell. */
typedef struct {
    const char *axis;
    const char *value;         /* from hr_axis_parse */
    const hr_yaml_node *given; /* as the experiment spells it; NULL for a default strategy */
} hr_setting;

typedef struct {
    const hr_benchmark *benchmark;
    hr_strategy strategy; /* its name is NULL for a program that runs as it is */
    hr_setting *settings; /* in the matrix's order */
    unsigned setting_count;
} hr_combination;

/* NULL if the axis is not one of the combination's. */
const hr_setting *hr_combination_find(const hr_combination *combination, const char *axis);

/* Each hr_combination once, benchmark by benchmark, less the excluded ones. Values that no
 * benchmark takes are passed over. Fails for more than HR_MAX_CELLS, and for a placeholder that is
 * no axis. */
GArray *hr_matrix_expand(const hr_experiment *experiment, const GPtrArray *benchmarks,
                         GError **error);

/* Fails for a glob, axis, value, exclusion or metric that applies to none of `benchmarks`. */
bool hr_matrix_check(const hr_experiment *experiment, const GPtrArray *benchmarks, GError **error);

/* Fails for a glob that matches none of `benchmarks`. */
bool hr_globs_check(const hr_values *globs, const GPtrArray *benchmarks, GError **error);

/* What hr_axis_parse makes of `text`, if the benchmark takes it on that axis under `strategy`.
 * `error` is set only if it has the axis and refuses the value. */
const char *hr_matrix_value(const hr_benchmark *benchmark, const char *strategy, const char *axis,
                            const char *text, GError **error);

#endif
