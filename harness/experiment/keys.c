#include "experiment/keys.h"

#include "descriptors/words.h"
#include "drivers/drivers.h"
#include "experiment/strategies.h"
#include "meters/meters.h"
#include "support/error.h"
#include "support/quantity.h"
#include "support/text.h"
#include "support/units.h"

#include <math.h>
#include <string.h>

/* Of `exclude`, `thresholds` and `budgets`, whose every value is held against every cell. */
enum { MOST_RULE_VALUES = 10000 };

/* One `key: value` of a map. `value` points into the map, so that it can be a list of one. */
typedef struct {
    const hr_yaml_node *key;
    const hr_yaml_node *const *value;
} entry;

typedef struct {
    const char *name;
    bool scalar;
    bool (*read)(void *target, entry given, GError **error);
    size_t offset; /* of the member that is its target; with 0 it may take the whole */
} key_reader;

static entry entry_at(const hr_yaml_node *map, unsigned index) {
    return (entry){map->keys[index], (const hr_yaml_node *const *)&map->items[index]};
}

static const char *text_of(entry given) {
    return (*given.value)->text;
}

static bool locate(entry given, GError **error) {
    return hr_yaml_locate(*given.value, error);
}

/* `readers` ends with a row that has no name. */
static bool read_map(void *target, const hr_yaml_node *map, const char *what,
                     const key_reader *readers, GError **error) {
    if (!hr_yaml_expect(map, HR_YAML_MAP, what, error)) {
        return false;
    }
    for (unsigned i = 0; i < map->count; i++) {
        entry given = entry_at(map, i);
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        const key_reader *reader = readers;
        for (; reader->name && !g_str_equal(reader->name, given.key->text); reader++) {
            g_ptr_array_add(names, (char *)reader->name);
        }
        if (!reader->name) {
            g_autofree char *advice = hr_did_you_mean(given.key->text, hr_terminated(names));
            return hr_yaml_fail(given.key, error, "unknown key \"%s\" in %s; %s", given.key->text,
                                what, advice);
        }
        if ((reader->scalar &&
             !hr_yaml_expect(*given.value, HR_YAML_SCALAR, reader->name, error)) ||
            !reader->read((char *)target + reader->offset, given, error)) {
            return false;
        }
    }
    return true;
}

static hr_values as_list(entry given) {
    const hr_yaml_node *node = *given.value;
    if (node->kind == HR_YAML_LIST) {
        return (hr_values){given.key, (const hr_yaml_node *const *)node->items, node->count};
    }
    return (hr_values){given.key, given.value, node->kind != HR_YAML_NULL};
}

static bool read_scalars(void *target, entry given, GError **error) {
    hr_values *list = target;
    *list = as_list(given);
    HR_EACH(const hr_yaml_node, item, HR_NODES(list)) {
        if (item->kind != HR_YAML_SCALAR) {
            return hr_yaml_fail(
                item, error, "each item of %s must be a single value%s", given.key->text,
                item->kind == HR_YAML_MAP ? "; put quotes around text with { or :" : "");
        }
    }
    return true;
}

/* Sets `chosen` to whether the value is the first of two words. */
static bool read_either(entry given, const char *first, const char *second, bool *chosen,
                        GError **error) {
    *chosen = g_ascii_strcasecmp(text_of(given), first) == 0;
    return *chosen || g_ascii_strcasecmp(text_of(given), second) == 0 ||
           hr_yaml_fail(*given.value, error, "%s must be %s or %s, not \"%s\"", given.key->text,
                        first, second, text_of(given));
}

static bool check_rule_size(entry given, size_t values, GError **error) {
    return values <= MOST_RULE_VALUES ||
           hr_yaml_fail(given.key, error, "%s has %zu values, and the limit is %d; list fewer",
                        given.key->text, values, MOST_RULE_VALUES);
}

/* ---- Programs ---- */

static bool read_node(void *target, entry given, GError **error) {
    *(const hr_yaml_node **)target = *given.value;
    return *text_of(given) ||
           hr_yaml_fail(*given.value, error, "%s cannot be empty", given.key->text);
}

static bool read_words(void *target, entry given, GError **error) {
    return read_scalars(target, given, error) &&
           (((hr_values *)target)->count ||
            hr_yaml_fail(*given.value, error, "the command is empty"));
}

static bool read_statuses(void *target, entry given, GError **error) {
    hr_values list;
    if (!read_scalars(&list, given, error)) {
        return false;
    }
    g_autofree char *letters = g_strnfill(UINT8_MAX + 1, 'n');
    for (unsigned i = 0; i < list.count; i++) {
        uint64_t status = 0;
        if (!hr_parse_count(list.values[i]->text, 0, UINT8_MAX, &status, error)) {
            return hr_yaml_locate(list.values[i], error);
        }
        letters[status] = 'y';
    }
    *(const char **)target = g_intern_string(letters);
    return list.count || hr_yaml_fail(given.key, error, "no exit status is allowed; list some");
}

static bool read_environment(void *target, entry given, GError **error) {
    const hr_yaml_node *map = *(const hr_yaml_node **)target = *given.value;
    bool valid = hr_yaml_expect(map, HR_YAML_MAP, "env", error);
    for (unsigned i = 0; valid && i < map->count; i++) {
        const char *name = map->keys[i]->text;
        valid = *name && !strchr(name, '=')
                    ? hr_yaml_expect(map->items[i], HR_YAML_SCALAR, name, error)
                    : hr_yaml_fail(map->keys[i], error, "\"%s\" cannot name a variable", name);
    }
    return valid;
}

static bool read_jvm(void *target, entry given, GError **error) {
    bool jvm = false;
    bool valid = read_either(given, "true", "false", &jvm, error);
    ((hr_program *)target)->jvm = jvm ? HR_JVM_YES : HR_JVM_NO;
    return valid;
}

static bool read_output(void *target, entry given, GError **error) {
    return read_either(given, "discard", "keep", target, error);
}

static bool read_kind(void *target, entry given, GError **error) {
    hr_program *program = target;
    if (program->kind) {
        return hr_yaml_fail(given.key, error, "a program needs just one of `%s:` and `%s:`",
                            program->kind, given.key->text);
    }
    program->kind = given.key->text;
    if (hr_driver_for(program->kind)->is_command) {
        return read_words(&program->words, given, error);
    }
    program->executable = *given.value;
    return hr_yaml_expect(*given.value, HR_YAML_SCALAR, program->kind, error);
}

enum { KEYS_OF_ALL_KINDS = 2 };

/* Past those of all kinds, a driver says which it takes. */
static const key_reader program_keys[] = {
    {"name", true, read_node, offsetof(hr_program, name)},
    {"env", false, read_environment, offsetof(hr_program, environment)},
    {"args", false, read_scalars, offsetof(hr_program, words)},
    {"filter", false, read_scalars, offsetof(hr_program, filter)},
    {"jvm", true, .read = read_jvm},
    {"cwd", true, read_node, offsetof(hr_program, directory)},
    {"stdin", true, read_node, offsetof(hr_program, input)},
    {"stdout", true, read_output, offsetof(hr_program, discards_output)},
    {"prepare", false, read_words, offsetof(hr_program, preparation)},
    {"exit_statuses", false, read_statuses, offsetof(hr_program, exit_statuses)},
};

static bool read_program(hr_program *program, const hr_yaml_node *map, GError **error) {
    g_autoptr(GArray) readers = g_array_new(TRUE, TRUE, sizeof(key_reader));
    g_autoptr(GString) kinds = g_string_new(NULL);
    g_array_append_vals(readers, program_keys, G_N_ELEMENTS(program_keys));
    for (const hr_driver *const *driver = hr_drivers; *driver; driver++) {
        if (hr_driver_for((*driver)->key) == *driver) {
            g_array_append_vals(readers, &(key_reader){(*driver)->key, false, read_kind, 0}, 1);
            g_string_append_printf(kinds, "%s`%s:`", kinds->len ? " and " : "", (*driver)->key);
        }
    }
    if (!read_map(program, map, "a program", (const void *)readers->data, error)) {
        return false;
    }
    if (!program->name || !program->kind) {
        return hr_yaml_fail(map, error,
                            program->name ? "a program needs just one of %s"
                                          : "this program has no name; add %s",
                            program->name ? kinds->str : "`name:`");
    }
    for (size_t i = KEYS_OF_ALL_KINDS; i < G_N_ELEMENTS(program_keys); i++) {
        const char *key = program_keys[i].name;
        if (hr_yaml_get(map, key) && !hr_words_have(hr_driver_for(program->kind)->options, key)) {
            return hr_yaml_fail(map, error, "`%s:` does not go with `%s:`", key, program->kind);
        }
    }
    return true;
}

static bool read_programs(void *target, entry given, GError **error) {
    hr_values list = as_list(given);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < list.count; i++) {
        hr_program program = {0};
        if (!read_program(&program, list.values[i], error)) {
            return false;
        }
        if (!g_hash_table_add(names, (char *)program.name->text)) {
            return hr_yaml_fail(program.name, error, "two programs are named \"%s\"; rename one",
                                program.name->text);
        }
        g_array_append_val(((hr_experiment *)target)->programs, program);
    }
    return true;
}

/* ---- Matrices ---- */

hr_matrix *hr_matrices_add(GArray *matrices) {
    hr_matrix matrix = {.axes = g_array_new(FALSE, FALSE, sizeof(hr_values))};
    g_array_append_val(matrices, matrix);
    return &g_array_index(matrices, hr_matrix, matrices->len - 1);
}

static bool read_axes(hr_matrix *matrix, const hr_yaml_node *map, GError **error) {
    for (unsigned i = 0; i < map->count; i++) {
        hr_values axis;
        if (!read_scalars(&axis, entry_at(map, i), error)) {
            return false;
        }
        if (!axis.count) {
            return hr_yaml_fail(axis.key, error, "%s has no values; list some, or remove it",
                                axis.key->text);
        }
        if (g_str_equal(axis.key->text, "benchmark")) {
            matrix->benchmarks = axis;
        } else {
            g_array_append_val(matrix->axes, axis);
        }
    }
    return true;
}

static bool read_matrices(GArray *matrices, entry given, const char *what, GError **error) {
    hr_values list = as_list(given);
    return HR_ALL(hr_yaml_node, map, HR_NODES(&list),
                  hr_yaml_expect(map, HR_YAML_MAP, what, error) &&
                      read_axes(hr_matrices_add(matrices), map, error));
}

static bool read_matrix(void *target, entry given, GError **error) {
    return read_matrices(((hr_experiment *)target)->matrices, given, "a matrix", error);
}

static bool read_exclude(void *target, entry given, GError **error) {
    GArray *exclusions = ((hr_experiment *)target)->exclusions;
    if (!read_matrices(exclusions, given, "an exclusion", error)) {
        return false;
    }
    size_t values = 0;
    for (unsigned i = 0; i < exclusions->len; i++) {
        const hr_matrix *exclusion = &g_array_index(exclusions, hr_matrix, i);
        if (!exclusion->axes->len && !exclusion->benchmarks.count) {
            return hr_yaml_fail(as_list(given).values[i], error,
                                "an empty exclusion would leave out every cell; remove it");
        }
        values += exclusion->benchmarks.count;
        values += HR_COUNT(hr_values, axis, exclusion->axes, axis->count);
    }
    return check_rule_size(given, values, error);
}

/* ---- Thresholds and budgets ---- */

/* Only what is counted repeats exactly, so only that can be held to 0. */
static bool parse_threshold(const char *name, const char *text, double *value, GError **error) {
    const hr_metric *metric = hr_metric_find(name);
    bool is_counted =
        !metric || metric == HR_METRIC(allocated) || g_str_equal(metric->unit, HR_UNIT_COUNT);
    return hr_parse_percentage(g_str_equal(text, "0") ? "0%" : text, value, error) &&
           (*value > 0 || is_counted ||
            hr_bad_input(error, "a threshold must be above 0%%, unless it is on a count"));
}

static bool parse_budget(const char *name, const char *text, double *value, GError **error) {
    const hr_metric *metric = hr_metric_find(name);
    const char *unit = metric ? metric->unit : "";
    uint64_t bytes = 0;
    if (g_str_equal(unit, HR_UNIT_BYTES)) {
        bool parsed = hr_parse_bytes(text, &bytes, error);
        *value = (double)bytes;
        return parsed;
    }
    if (g_str_equal(unit, HR_UNIT_FRACTION)) {
        return hr_parse_percentage(text, value, error);
    }
    if (g_str_equal(unit, HR_UNIT_NS)) {
        return hr_parse_exact_duration(text, value, error);
    }
    char *end = NULL;
    *value = g_ascii_strtod(text, &end);
    return (*text && !*end && isfinite(*value)) ||
           (!metric && hr_parse_exact_duration(text, value, NULL)) ||
           hr_bad_input(error, "\"%s\" is not a number in the unit of %s", text, name);
}

static bool read_by_metric(hr_pairs *pairs, entry given,
                           bool (*parse)(const char *, const char *, double *, GError **),
                           GError **error) {
    const hr_yaml_node *map = *given.value;
    if ((map->kind != HR_YAML_NULL && !hr_yaml_expect(map, HR_YAML_MAP, given.key->text, error)) ||
        !check_rule_size(given, map->count, error)) {
        return false;
    }
    for (unsigned i = 0; i < map->count; i++) {
        const char *metric = map->keys[i]->text;
        double value = 0;
        if (!hr_yaml_expect(map->items[i], HR_YAML_SCALAR, metric, error)) {
            return false;
        }
        if (!parse(metric, map->items[i]->text, &value, error)) {
            return hr_yaml_locate(map->items[i], error);
        }
        g_autofree char *number = hr_format_number(value);
        hr_pairs_set(pairs, metric, number);
    }
    return true;
}

static bool read_thresholds(void *target, entry given, GError **error) {
    return read_by_metric(target, given, parse_threshold, error);
}

static bool read_budgets(void *target, entry given, GError **error) {
    return read_by_metric(target, given, parse_budget, error);
}

/* ---- The rest ---- */

static bool read_text(void *target, entry given, GError **error G_GNUC_UNUSED) {
    *(const char **)target = text_of(given);
    return true;
}

static bool read_strategies(void *target, entry given, GError **error) {
    static const key_reader keys[] = {
        {"description", true, read_text, offsetof(hr_named_strategy, description)},
        {"library", true, read_node, offsetof(hr_named_strategy, library)},
        {"env", false, read_environment, offsetof(hr_named_strategy, environment)},
        {"jvm_options", false, read_scalars, offsetof(hr_named_strategy, jvm_options)},
        {0}};
    const hr_yaml_node *map = *given.value;
    bool valid = hr_yaml_expect(map, HR_YAML_MAP, "strategies", error) &&
                 check_rule_size(given, map->count, error);
    for (unsigned i = 0; valid && i < map->count; i++) {
        hr_named_strategy named = {.name = map->keys[i]};
        valid = read_map(&named, map->items[i], "a strategy", keys, error) &&
                hr_named_strategy_check(&named, error);
        g_array_append_val(((hr_experiment *)target)->strategies, named);
    }
    return valid;
}

static bool read_samples(void *target, entry given, GError **error) {
    hr_experiment *experiment = target;
    uint64_t count = 0;
    bool parsed = hr_parse_count(text_of(given), 1, HR_MAX_SAMPLES, &count, error);
    experiment->samples = (unsigned)count;
    experiment->samples_given = true;
    return parsed || locate(given, error);
}

static bool read_duration(void *target, entry given, GError **error) {
    uint64_t *ns = target;
    const uint64_t month_ns = UINT64_C(30) * 24 * 3600 * 1000000000;
    return (hr_parse_duration(text_of(given), ns, error) &&
            ((*ns && *ns <= month_ns) ||
             hr_bad_input(error, "%s must be above 0 and at most 720h", given.key->text))) ||
           locate(given, error);
}

static bool read_seed(void *target, entry given, GError **error) {
    return hr_parse_count(text_of(given), 0, G_MAXINT64, target, error) || locate(given, error);
}

static bool read_unavailable(void *target, entry given, GError **error) {
    return read_either(given, "skip", "fail", target, error);
}

static bool read_meter(void *target, entry given, GError **error) {
    bool on = false;
    bool valid = read_either(given, "true", "false", &on, error);
    hr_pairs_set(target, given.key->text, on ? "true" : "false");
    return valid;
}

static bool read_meters(void *target, entry given, GError **error) {
    g_autoptr(GArray) readers = g_array_new(TRUE, TRUE, sizeof(key_reader));
    for (const hr_costly_meter *const *meter = hr_costly_meters; *meter; meter++) {
        g_array_append_vals(readers, &(key_reader){(*meter)->name, true, read_meter, 0}, 1);
    }
    return read_map(target, *given.value, "meters", (const void *)readers->data, error);
}

static const key_reader experiment_keys[] = {
    {"name", true, read_text, offsetof(hr_experiment, name)},
    {"description", true, read_text, offsetof(hr_experiment, description)},
    {"benchmarks", false, read_scalars, offsetof(hr_experiment, benchmarks)},
    {"programs", false, .read = read_programs},
    {"strategies", false, .read = read_strategies},
    {"matrix", false, .read = read_matrix},
    {"exclude", false, .read = read_exclude},
    {"samples", true, .read = read_samples},
    {"sample_time", true, read_duration, offsetof(hr_experiment, sample_ns)},
    {"timeout", true, read_duration, offsetof(hr_experiment, timeout_ns)},
    {"seed", true, read_seed, offsetof(hr_experiment, seed)},
    {"thresholds", false, read_thresholds, offsetof(hr_experiment, thresholds)},
    {"budgets", false, read_budgets, offsetof(hr_experiment, budgets)},
    {"meters", false, read_meters, offsetof(hr_experiment, meters)},
    {"unavailable", true, read_unavailable, offsetof(hr_experiment, skip_unavailable)},
    {0},
};

bool hr_experiment_read(hr_experiment *experiment, const hr_yaml_node *map, GError **error) {
    return read_map(experiment, map, "an experiment", experiment_keys, error);
}
