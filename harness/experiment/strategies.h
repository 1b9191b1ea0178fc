/* The strategies that an experiment defines. Each tunes one that a benchmark takes: a malloc, a
 * collector of HotSpot, or the program as it is. */
#ifndef HR_EXPERIMENT_STRATEGIES_H
#define HR_EXPERIMENT_STRATEGIES_H

#include "experiment/experiment.h"

/* Fails for a definition that cannot be right, whatever the benchmarks are. */
bool hr_named_strategy_check(const hr_named_strategy *named, GError **error);

/* A text that changes with the definition, and shows no value that could be secret. */
char *hr_named_strategy_text(const hr_named_strategy *named);

/* NULL if it defines none of that name, or `name` is NULL. */
const hr_named_strategy *hr_experiment_strategy(const hr_experiment *experiment, const char *name);

/* Adds those that apply to the benchmark's own. It fails if one of these has the same name. */
bool hr_experiment_offer_strategies(const hr_experiment *experiment, hr_workload *workload,
                                    GError **error);

/* Fails for one that a matrix names, and that none of `workloads` takes. */
bool hr_experiment_check_strategies(const hr_experiment *experiment, const GPtrArray *workloads,
                                    GError **error);

#endif
