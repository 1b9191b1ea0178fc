/* Reads the keys of an experiment file. */
#ifndef HR_EXPERIMENT_KEYS_H
#define HR_EXPERIMENT_KEYS_H

#include "experiment/experiment.h"

/* Reads a map of top-level keys into `experiment`, over any earlier values. */
bool hr_experiment_read(hr_experiment *experiment, const hr_yaml_node *map, GError **error);

/* Appends a matrix with no axes to an array of hr_matrix. */
hr_matrix *hr_matrices_add(GArray *matrices);

#endif
