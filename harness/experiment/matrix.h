/* From an experiment's matrices and its benchmarks to cells. An axis multiplies only the benchmarks
 * and strategies that it applies to, and a benchmark that takes none of an axis's values keeps its
 * default. */
#ifndef HR_EXPERIMENT_MATRIX_H
#define HR_EXPERIMENT_MATRIX_H

#include "experiment/experiment.h"
#include "job/job.h"

/* An hr_job for each cell, benchmark by benchmark, less the excluded ones. Values that no benchmark
 * takes are passed over. Fails for more than HR_MAX_CELLS, and for a placeholder that is no axis.
 */
GPtrArray *hr_matrix_expand(const hr_experiment *experiment, const GPtrArray *workloads,
                            GError **error);

/* Fails for an axis, value, exclusion or metric that applies to none of `workloads`. */
bool hr_matrix_check(const hr_experiment *experiment, const GPtrArray *workloads, GError **error);

/* Fails if the glob matches none of `workloads`. */
bool hr_glob_check(const hr_yaml_node *glob, const GPtrArray *workloads, GError **error);

/* The hr_strategy that the matrix gives the benchmark, or else its usual one. */
GArray *hr_matrix_strategies(const hr_matrix *matrix, const hr_workload *workload);

/* The benchmark's or the harness's axis of that name, as for hr_workload_axis. */
const hr_axis *hr_matrix_axis(const hr_workload *workload, const char *name, const char *strategy);

/* What hr_axis_parse makes of `text`, if the benchmark takes it on that axis under `strategy`.
 * `error` is set only if it has the axis and refuses the value. */
const char *hr_matrix_value(const hr_workload *workload, const char *strategy, const char *axis,
                            const char *text, GError **error);

/* Each hr_yaml_node that any of the matrices gives the axis. */
GPtrArray *hr_matrix_values(const hr_experiment *experiment, const char *axis);

#endif
