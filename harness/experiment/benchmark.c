#include "experiment/benchmark.h"

#include <string.h>

static void clear_axis(void *data) {
    hr_axis *axis = data;
    g_free((void *)axis->choices);
    g_free((void *)axis->strategies);
}

hr_benchmark *hr_benchmark_new(const char *name, hr_benchmark_kind kind,
                               const hr_program *program) {
    hr_benchmark *benchmark = g_new(hr_benchmark, 1);
    *benchmark = (hr_benchmark){.name = g_intern_string(name),
                                .own_name = g_intern_string(name),
                                .kind = kind,
                                .program = program,
                                .strategies = g_array_new(FALSE, FALSE, sizeof(hr_strategy)),
                                .axes = g_array_new(FALSE, FALSE, sizeof(hr_axis)),
                                .metrics = g_ptr_array_new()};
    g_array_set_clear_func(benchmark->axes, clear_axis);
    return benchmark;
}

static void free_benchmark(void *data) {
    hr_benchmark *benchmark = data;
    if (!benchmark) {
        return;
    }
    g_array_unref(benchmark->strategies);
    g_array_unref(benchmark->axes);
    g_ptr_array_unref(benchmark->metrics);
    g_clear_pointer(&benchmark->broken, hr_cell_free);
    g_free(benchmark);
}

GPtrArray *hr_benchmarks_new(void) {
    return g_ptr_array_new_with_free_func(free_benchmark);
}

bool hr_benchmark_matches(const hr_benchmark *benchmark, const hr_values *globs) {
    return benchmark->broken || hr_globs_match(globs, benchmark->name);
}

hr_strategy hr_benchmark_default_strategy(const hr_benchmark *benchmark) {
    bool has_one = benchmark->kind == HR_KIND_SUITE && benchmark->strategies->len;
    return has_one ? g_array_index(benchmark->strategies, hr_strategy, 0) : (hr_strategy){0};
}

bool hr_benchmark_strategy(const hr_benchmark *benchmark, const char *name, hr_strategy *strategy) {
    for (unsigned i = 0; i < benchmark->strategies->len; i++) {
        *strategy = g_array_index(benchmark->strategies, hr_strategy, i);
        if (g_str_equal(strategy->name, name)) {
            return true;
        }
    }
    bool is_library = strchr(name, '/') && (!benchmark->takes_any_strategy || strstr(name, ".so"));
    *strategy = (hr_strategy){.name = g_intern_string(name), .is_malloc = is_library};
    return is_library ? benchmark->takes_malloc_path : benchmark->takes_any_strategy;
}

const hr_axis *hr_benchmark_axis(const hr_benchmark *benchmark, const char *name,
                                 const char *strategy) {
    for (unsigned i = 0; i < benchmark->axes->len; i++) {
        const hr_axis *axis = &g_array_index(benchmark->axes, hr_axis, i);
        if (g_str_equal(axis->name, name) &&
            (!strategy || !axis->strategies || g_strv_contains(axis->strategies, strategy))) {
            return axis;
        }
    }
    return hr_harness_axis(name);
}

static const GRegex *placeholder_pattern(void) {
    static GRegex *pattern;
    if (!pattern) {
        pattern = g_regex_new("\\{(\\{[\\w-]+\\})\\}|(?<!\\$)\\{([^\\W\\d][\\w-]*)\\}", 0, 0, NULL);
    }
    return pattern;
}

enum { ESCAPED_GROUP = 1, AXIS_GROUP = 2 };

typedef struct {
    hr_placeholder_lookup lookup;
    void *context;
} filling;

static gboolean fill_one(const GMatchInfo *match, GString *out, void *data) {
    const filling *fill = data;
    g_autofree char *escaped = g_match_info_fetch(match, ESCAPED_GROUP);
    g_autofree char *axis = g_match_info_fetch(match, AXIS_GROUP);
    g_string_append(out, *escaped ? escaped : fill->lookup(axis, fill->context));
    return FALSE;
}

char *hr_placeholders_fill(const char *text, hr_placeholder_lookup lookup, void *context) {
    filling fill = {lookup, context};
    return g_regex_replace_eval(placeholder_pattern(), text, -1, 0, 0, fill_one, &fill, NULL);
}

typedef struct {
    hr_placeholder_visitor visit;
    const hr_yaml_node *place;
    void *context;
} visiting;

static const char *visit_one(const char *axis, void *data) {
    const visiting *walk = data;
    walk->visit(axis, walk->place, walk->context);
    return "";
}

void hr_placeholders_visit(const hr_program *program, hr_placeholder_visitor visit, void *context) {
    unsigned words = program->words.count;
    for (unsigned i = 0; i < words + (program->environment ? program->environment->count : 0);
         i++) {
        visiting walk = {
            visit, i < words ? program->words.values[i] : program->environment->items[i - words],
            context};
        g_free(hr_placeholders_fill(walk.place->text, visit_one, &walk));
    }
}
