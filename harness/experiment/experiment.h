/* An experiment file, checked as far as is possible without knowing its benchmarks.
 * docs/experiments.md describes the format. */
#ifndef HR_EXPERIMENT_EXPERIMENT_H
#define HR_EXPERIMENT_EXPERIMENT_H

#include "job/attempt.h"

#include <stdint.h>

enum { HR_MAX_SAMPLES = 100000 };

/* A matrix, or one entry of `exclude`. */
typedef struct {
    hr_values benchmarks; /* globs that narrow it; none for all */
    GArray *axes;         /* hr_values */
} hr_matrix;

typedef struct {
    hr_yaml *yaml;
    const hr_yaml_node *root;
    char *directory; /* absolute; relative paths start here */
    const char *name;
    const char *description; /* may be NULL */
    hr_values benchmarks;    /* globs on the shipped benchmarks */
    GArray *programs;        /* hr_program */
    GArray *strategies;      /* hr_named_strategy */
    GArray *matrices;        /* hr_matrix; at least one */
    GArray *exclusions;      /* hr_matrix */
    char **filters;          /* of --filter; may be NULL */
    GPtrArray *overrides;    /* the memory of the nodes that --set made */
    unsigned samples;        /* 10 unless `samples_given` */
    bool samples_given;
    uint64_t sample_ns; /* how long a sample should measure; 0 leaves it to the command */
    uint64_t timeout_ns;
    uint64_t seed;       /* drawn at random unless given */
    hr_pairs thresholds; /* by metric, as fractions: "time" = "0.03" */
    hr_pairs budgets;    /* by metric, in its unit: "pause_max" = "5000000" */
    hr_pairs meters;     /* "true" or "false", by the name of a costly meter */
    bool skip_unavailable;
    bool is_of_two_files; /* each build of its gate is a file, which stands for its one program */
} hr_experiment;

/* What the command line changes. Any member may be NULL. */
typedef struct {
    char **filters;    /* globs or parts of benchmarks' names */
    char **sets;       /* "axis=a,b" */
    char *samples;     /* "10" */
    char *sample_time; /* "20ms" */
    char *timeout;
    char *seed;
} hr_experiment_changes;

/* Rows for a GOptionEntry table that fill in `changes`. */
// clang-format off
#define HR_EXPERIMENT_OPTIONS(changes)                                                             \
    {"filter", 0, 0, G_OPTION_ARG_STRING_ARRAY, &(changes).filters,                                \
     "Only benchmarks that match a glob or hold a text; may be repeated", "GLOB"},                 \
    {"set", 0, 0, G_OPTION_ARG_STRING_ARRAY, &(changes).sets,                                      \
     "Replace or add an axis's values; may be repeated", "AXIS=A,B"},                              \
    {"samples", 0, 0, G_OPTION_ARG_STRING, &(changes).samples, "Samples of each cell", "N"},       \
    {"sample-time", 0, 0, G_OPTION_ARG_STRING, &(changes).sample_time,                             \
     "How long a sample measures, such as 20ms", "TIME"},                                          \
    {"timeout", 0, 0, G_OPTION_ARG_STRING, &(changes).timeout,                                     \
     "Give up on a sample after this long, such as 10m", "TIME"},                                  \
    {"seed", 0, 0, G_OPTION_ARG_STRING, &(changes).seed, "Seed of the order of samples", "N"}
// clang-format on

/* `reference` is a YAML file, an executable, or the name of a shipped experiment. `changes` may be
 * NULL. */
hr_experiment *hr_experiment_load(const char *reference, const hr_experiment_changes *changes,
                                  GError **error);
/* The same for text that heaprig composed. Its errors start with `source`. */
hr_experiment *hr_experiment_parse(const char *text, const char *source,
                                   const hr_experiment_changes *changes, GError **error);
void hr_experiment_free(hr_experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_experiment, hr_experiment_free)

/* Whether the experiment turns a costly meter off; whether it turns it on, by name or by a
 * threshold or a budget; and whether it has it, on that account or by default in a run or a gate.
 */
bool hr_experiment_refuses(const hr_experiment *experiment, const hr_costly_meter *meter);
bool hr_experiment_asks_for(const hr_experiment *experiment, const hr_costly_meter *meter);
bool hr_experiment_uses(const hr_experiment *experiment, const hr_costly_meter *meter,
                        bool in_gate);

/* The names of the shipped experiments, sorted. */
GStrv hr_shipped_experiments(void);
char *hr_shipped_experiment_path(const char *name);

/* The matrix's values for an axis, or NULL. */
const hr_values *hr_matrix_find(const hr_matrix *matrix, const char *axis);

#endif
