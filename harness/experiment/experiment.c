#include "experiment/experiment.h"

#include "descriptors/words.h"
#include "experiment/composed.h"
#include "experiment/keys.h"
#include "experiment/matrix.h"
#include "process/prefix.h"
#include "support/error.h"
#include "support/text.h"

#include <string.h>

#define EXTENSION ".yaml"

enum { DEFAULT_SAMPLES = 10, TIMEOUT_IN_SAMPLE_TIMES = 20 };
static const uint64_t default_timeout_ns = UINT64_C(60000000000);

const hr_values *hr_matrix_find(const hr_matrix *matrix, const char *axis) {
    return HR_FIND(hr_values, values, matrix->axes, g_str_equal(values->key->text, axis));
}

GStrv hr_shipped_experiments(void) {
    g_autofree char *folder = g_build_filename(hr_own_prefix(), HR_EXPERIMENTS_FOLDER, NULL);
    g_auto(GStrv) files = hr_folder_names(folder);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **file = files; *file; file++) {
        if (g_str_has_suffix(*file, EXTENSION)) {
            *strrchr(*file, '.') = '\0';
            g_strv_builder_add(names, *file);
        }
    }
    return g_strv_builder_end(names);
}

char *hr_shipped_experiment_path(const char *name) {
    return g_strconcat(hr_own_prefix(), "/" HR_EXPERIMENTS_FOLDER "/", name, EXTENSION, NULL);
}

static char *find_file(const char *reference, GError **error) {
    bool is_file =
        g_file_test(reference, G_FILE_TEST_EXISTS) && !g_file_test(reference, G_FILE_TEST_IS_DIR);
    if (is_file || strpbrk(reference, "/.") || g_str_equal(reference, "-")) {
        return g_strdup(reference);
    }
    g_auto(GStrv) shipped = hr_shipped_experiments();
    if (g_strv_contains((const char *const *)shipped, reference)) {
        return hr_shipped_experiment_path(reference);
    }
    g_autofree char *advice = hr_did_you_mean(reference, (const char *const *)shipped);
    hr_bad_input(error, "\"%s\" is neither a file nor a shipped experiment; %s", reference, advice);
    return NULL;
}

/* If no matrix has the axis, each takes all the strategies that the file defines. */
static void use_named_strategies(hr_experiment *experiment) {
    static const hr_yaml_node key = {HR_YAML_SCALAR, "strategies", .text = HR_STRATEGY_AXIS};
    const hr_yaml_node *map = hr_yaml_get(experiment->root, "strategies");
    g_autoptr(GPtrArray) given = hr_matrix_values(experiment, HR_STRATEGY_AXIS);
    for (unsigned i = 0; map && map->count && !given->len && i < experiment->matrices->len; i++) {
        const hr_values axis = {&key, (const hr_yaml_node *const *)map->keys, map->count};
        g_array_append_val(g_array_index(experiment->matrices, hr_matrix, i).axes, axis);
    }
}

static bool read_file(hr_experiment *experiment, const char *path, GError **error) {
    const hr_yaml *yaml = experiment->yaml;
    if (!yaml->count) {
        return hr_bad_input(error,
                            "%s:1:1: the file is empty; an experiment needs `benchmarks:` "
                            "or `programs:`",
                            path);
    }
    if (yaml->count > 1) {
        return hr_yaml_fail(yaml->documents[1], error,
                            "a second YAML document; a file holds one experiment, whose `matrix:` "
                            "may be a list of matrices");
    }
    experiment->root = yaml->documents[0];
    if (!hr_experiment_read(experiment, experiment->root, error)) {
        return false;
    }
    if (!experiment->matrices->len) {
        hr_matrices_add(experiment->matrices);
    }
    use_named_strategies(experiment);
    return experiment->benchmarks.count || experiment->programs->len ||
           hr_yaml_fail(
               experiment->root, error,
               "nothing to measure; add `benchmarks:` (see `heaprig list`) or `programs:`");
}

/* The other experiment keys can be given as options too, and are read by the same code. */
static bool read_option(hr_experiment *experiment, const char *option, const char *key,
                        const char *text, GError **error) {
    hr_yaml_node name = {.kind = HR_YAML_SCALAR, .file = option, .text = key};
    hr_yaml_node value = {.kind = HR_YAML_SCALAR, .file = option, .text = text};
    hr_yaml_node map = {.kind = HR_YAML_MAP,
                        .file = option,
                        .count = 1,
                        .keys = (hr_yaml_node *[]){&name},
                        .items = (hr_yaml_node *[]){&value}};
    return !text || hr_experiment_read(experiment, &map, error);
}

static hr_yaml_node *new_override(hr_experiment *experiment, const char *text) {
    hr_yaml_node *node = g_new(hr_yaml_node, 1);
    *node = (hr_yaml_node){.kind = HR_YAML_SCALAR, .file = "--set", .text = g_intern_string(text)};
    g_ptr_array_add(experiment->overrides, node);
    return node;
}

static bool apply_set(hr_experiment *experiment, const char *text, GError **error) {
    g_auto(GStrv) sides = g_strsplit(text, "=", 2);
    if (g_strv_length(sides) != 2 || !*sides[0] || !*sides[1]) {
        return hr_bad_input(error, "--set: \"%s\" is not AXIS=VALUE or AXIS=A,B", text);
    }
    g_auto(GStrv) words = g_strsplit(sides[1], ",", -1);
    hr_values axis = {new_override(experiment, g_strstrip(sides[0])), NULL, g_strv_length(words)};
    const hr_yaml_node **values = g_new(const hr_yaml_node *, axis.count);
    g_ptr_array_add(experiment->overrides, values);
    for (unsigned i = 0; i < axis.count; i++) {
        values[i] = new_override(experiment, g_strstrip(words[i]));
    }
    axis.values = values;
    for (unsigned i = 0; i < experiment->matrices->len; i++) {
        hr_matrix *matrix = &g_array_index(experiment->matrices, hr_matrix, i);
        hr_values *old = (hr_values *)hr_matrix_find(matrix, axis.key->text);
        if (old) {
            *old = axis;
        } else {
            g_array_append_val(matrix->axes, axis);
        }
    }
    return true;
}

static bool apply_changes(hr_experiment *experiment, const hr_experiment_changes *changes,
                          GError **error) {
    experiment->filters = g_strdupv(changes->filters);
    for (char **set = changes->sets; set && *set; set++) {
        if (!apply_set(experiment, *set, error)) {
            return false;
        }
    }
    return read_option(experiment, "--samples", "samples", changes->samples, error) &&
           read_option(experiment, "--sample-time", "sample_time", changes->sample_time, error) &&
           read_option(experiment, "--timeout", "timeout", changes->timeout, error) &&
           read_option(experiment, "--seed", "seed", changes->seed, error);
}

static void clear_matrix(void *matrix) {
    g_array_unref(((hr_matrix *)matrix)->axes);
}

static GArray *new_matrices(void) {
    GArray *matrices = g_array_new(FALSE, FALSE, sizeof(hr_matrix));
    g_array_set_clear_func(matrices, clear_matrix);
    return matrices;
}

static const char *name_of_file(const char *path) {
    g_autofree char *name = g_path_get_basename(path);
    const char *dot = strrchr(name, '.');
    g_autofree char *stem = g_utf8_make_valid(name, dot && dot > name ? dot - name : -1);
    return g_intern_string(stem);
}

/* Takes `yaml`, which is NULL if it could not be read. */
static hr_experiment *new_experiment(hr_yaml *yaml, const char *path, const char *folder,
                                     const hr_experiment_changes *changes, GError **error) {
    if (!yaml) {
        return NULL;
    }
    g_autoptr(hr_experiment) experiment = g_new(hr_experiment, 1);
    *experiment =
        (hr_experiment){.yaml = yaml,
                        .directory = g_canonicalize_filename(folder, NULL),
                        .name = name_of_file(path),
                        .programs = g_array_new(FALSE, FALSE, sizeof(hr_program)),
                        .strategies = g_array_new(FALSE, FALSE, sizeof(hr_named_strategy)),
                        .matrices = new_matrices(),
                        .exclusions = new_matrices(),
                        .overrides = g_ptr_array_new_with_free_func(g_free),
                        .samples = DEFAULT_SAMPLES,
                        .seed = g_random_int()};
    if (!read_file(experiment, path, error) ||
        (changes && !apply_changes(experiment, changes, error))) {
        return NULL;
    }
    if (!experiment->timeout_ns) {
        experiment->timeout_ns =
            MAX(default_timeout_ns, TIMEOUT_IN_SAMPLE_TIMES * experiment->sample_ns);
    }
    return g_steal_pointer(&experiment);
}

hr_experiment *hr_experiment_load(const char *reference, const hr_experiment_changes *changes,
                                  GError **error) {
    g_autofree char *path = find_file(reference, error);
    if (!path) {
        return NULL;
    }
    if (hr_is_program_file(path)) {
        return hr_experiment_of_executable(path, NULL, changes, error);
    }
    g_autofree char *folder =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_path_get_dirname(path) : g_strdup(".");
    return new_experiment(hr_yaml_load_dialect(path, (hr_yaml_dialect){0}, error), path, folder,
                          changes, error);
}

hr_experiment *hr_experiment_parse(const char *text, const char *source,
                                   const hr_experiment_changes *changes, GError **error) {
    return new_experiment(hr_yaml_parse(text, source, error), source, ".", changes, error);
}

void hr_experiment_free(hr_experiment *experiment) {
    if (!experiment) {
        return;
    }
    hr_yaml_free(experiment->yaml);
    g_free(experiment->directory);
    g_array_unref(experiment->programs);
    g_array_unref(experiment->strategies);
    g_array_unref(experiment->matrices);
    g_array_unref(experiment->exclusions);
    g_strfreev(experiment->filters);
    g_ptr_array_unref(experiment->overrides);
    hr_pairs_clear(&experiment->thresholds);
    hr_pairs_clear(&experiment->budgets);
    hr_pairs_clear(&experiment->meters);
    g_free(experiment);
}

bool hr_experiment_refuses(const hr_experiment *experiment, const hr_costly_meter *meter) {
    return g_strcmp0(hr_pairs_get(&experiment->meters, meter->name), "false") == 0;
}

bool hr_experiment_asks_for(const hr_experiment *experiment, const hr_costly_meter *meter) {
    bool asks = hr_pairs_get(&experiment->meters, meter->name);
    hr_word metric;
    for (const char *rest = meter->metrics; hr_words_next(&rest, &metric);) {
        asks = asks || hr_pairs_get(&experiment->thresholds, metric.text) ||
               hr_pairs_get(&experiment->budgets, metric.text);
    }
    return asks && !hr_experiment_refuses(experiment, meter);
}

bool hr_experiment_uses(const hr_experiment *experiment, const hr_costly_meter *meter,
                        bool in_gate) {
    return hr_experiment_asks_for(experiment, meter) ||
           ((in_gate ? meter->in_gate : meter->in_run) &&
            !hr_experiment_refuses(experiment, meter));
}
