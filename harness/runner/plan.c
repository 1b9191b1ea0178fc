#include "runner/plan.h"

#include "experiment/prefix.h"
#include "runner/catalog.h"
#include "support/error.h"
#include "support/text.h"

#include <fnmatch.h>
#include <string.h>

/* Where a mismatch goes: only the first is kept. */
static GError **mismatch_of(hr_plan *plan) {
    return plan->mismatch ? NULL : &plan->mismatch;
}

/* A bare name is looked for on the PATH as a shell would, and in the plan's folder; a benchmark
 * executable first in the folder. */
static const char *find_executable(hr_plan *plan, const hr_yaml_node *place, const char *name,
                                   bool prefers_folder) {
    g_autofree char *beside = g_canonicalize_filename(name, plan->directory);
    g_autofree char *on_path =
        strchr(name, '/') || (prefers_folder && hr_is_executable_file(beside))
            ? NULL
            : g_find_program_in_path(name);
    if (on_path || hr_is_executable_file(beside)) {
        g_autofree char *absolute = g_canonicalize_filename(on_path ? on_path : beside, NULL);
        return g_intern_string(absolute);
    }
    if (g_file_test(beside, G_FILE_TEST_EXISTS)) {
        hr_yaml_fail(place, mismatch_of(plan), "%s is not an executable file", beside);
    } else {
        hr_yaml_fail(place, mismatch_of(plan), "there is no program \"%s\"%s in %s%s", name,
                     strchr(name, '/') ? "" : " on the PATH or", plan->directory,
                     strchr(name, ' ') ? "; a command runs with no shell, so write it as a list: "
                                         "[program, argument, ...]"
                                       : "");
    }
    return NULL;
}

/* Moves the benchmarks that `globs` choose into the plan, in the order of the globs. */
static void adopt(hr_plan *plan, GPtrArray *found, const hr_values *globs) {
    hr_globs_check(globs, found, mismatch_of(plan));
    for (unsigned i = 0; i < MAX(globs->count, 1); i++) {
        const hr_values one = globs->count ? (hr_values){globs->key, &globs->values[i], 1} : *globs;
        for (unsigned b = 0; b < found->len; b++) {
            if (found->pdata[b] && hr_benchmark_matches(found->pdata[b], &one)) {
                g_ptr_array_add(plan->benchmarks, g_steal_pointer(&found->pdata[b]));
            }
        }
    }
}

static bool add_program(hr_plan *plan, const hr_program *program, GError **error) {
    if (!program->executable) {
        hr_catalog_add_command(plan->benchmarks, program);
        return true;
    }
    const char *path = find_executable(plan, program->executable, program->executable->text, true);
    g_autoptr(GPtrArray) found = hr_benchmarks_new();
    hr_inquiry inquiry = {path, program, plan->directory, plan->build,
                          plan->experiment->timeout_ns};
    if (path && !hr_catalog_add_executable(found, &inquiry, error)) {
        return false;
    }
    adopt(plan, found, &program->filter);
    return true;
}

/* Where two executables use one name, each benchmark goes by "PROGRAM/NAME". */
static void tell_namesakes_apart(GPtrArray *benchmarks) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < benchmarks->len; i++) {
        char *name = (char *)((const hr_benchmark *)benchmarks->pdata[i])->name;
        if (!g_hash_table_add(seen, name)) {
            g_hash_table_add(shared, name);
        }
    }
    for (unsigned i = 0; i < benchmarks->len; i++) {
        hr_benchmark *benchmark = benchmarks->pdata[i];
        if (benchmark->program && g_hash_table_contains(shared, benchmark->name)) {
            g_autofree char *name =
                g_strconcat(benchmark->program->name->text, "/", benchmark->name, NULL);
            benchmark->name = g_intern_string(name);
        }
    }
}

static bool find_benchmarks(hr_plan *plan, GError **error) {
    const hr_experiment *experiment = plan->experiment;
    if (experiment->benchmarks.count) {
        g_autoptr(GPtrArray) shipped = hr_benchmarks_new();
        if (!hr_catalog_add_shipped(shipped, plan->prefix, plan->build, error)) {
            return false;
        }
        adopt(plan, shipped, &experiment->benchmarks);
    }
    for (unsigned i = 0; i < experiment->programs->len; i++) {
        if (!add_program(plan, &g_array_index(experiment->programs, hr_program, i), error)) {
            return false;
        }
    }
    tell_namesakes_apart(plan->benchmarks);
    return true;
}

static bool add_matches(GHashTable *chosen, const GPtrArray *benchmarks, const char *filter,
                        bool as_part) {
    bool matched = false;
    for (unsigned i = 0; i < benchmarks->len; i++) {
        const hr_benchmark *benchmark = benchmarks->pdata[i];
        const char *name = benchmark->name;
        if (as_part ? benchmark->broken || strstr(name, filter)
                    : g_str_equal(filter, name) || fnmatch(filter, name, 0) == 0) {
            g_hash_table_add(chosen, (void *)benchmark);
            matched = true;
        }
    }
    return matched;
}

/* The benchmarks that --filter chooses: those that a filter matches whole or, failing that, in
 * part. So "BM_copy/8" does not bring "BM_copy/80" along. */
static GHashTable *apply_filters(hr_plan *plan) {
    GHashTable *chosen = g_hash_table_new(NULL, NULL);
    char **filters = plan->experiment->filters;
    if (!filters) {
        add_matches(chosen, plan->benchmarks, "", true);
    }
    for (char **filter = filters; filter && *filter; filter++) {
        if (add_matches(chosen, plan->benchmarks, *filter, false) ||
            add_matches(chosen, plan->benchmarks, *filter, true)) {
            continue;
        }
        g_autofree const char **names = g_new0(const char *, plan->benchmarks->len + 1);
        for (unsigned i = 0; i < plan->benchmarks->len; i++) {
            names[i] = ((const hr_benchmark *)plan->benchmarks->pdata[i])->name;
        }
        g_autofree char *advice = hr_did_you_mean(*filter, names);
        hr_bad_input(mismatch_of(plan),
                     "--filter: the glob \"%s\" matches no benchmark of this "
                     "experiment; %s",
                     *filter, advice);
    }
    return chosen;
}

const char *hr_job_value(const hr_job *job, const char *axis) {
    const hr_setting *setting = hr_combination_find(job->combination, axis);
    const hr_axis *declared = hr_harness_axis(axis);
    return setting ? setting->value : hr_axis_parse(declared, declared->fallback, NULL);
}

static const char *placeholder_value(const char *axis, void *context) {
    const hr_job *job = context;
    const char *value = hr_pairs_get(&job->cell->axes, axis);
    const char *counted = g_str_equal(axis, "cores") ? hr_pairs_get(&job->cell->asked, axis) : NULL;
    return counted ? counted : value ? value : "";
}

char *hr_job_fill(const hr_job *job, const char *text) {
    return hr_placeholders_fill(text, placeholder_value, (void *)job);
}

static void free_job(void *job) {
    hr_cell_free(((hr_job *)job)->cell);
    g_free(job);
}

/* An axis that the experiment names elsewhere, and that applies to this cell too, has its default
 * here. A report goes by that to tell which cells differ in one axis only. */
static void record_defaults(const hr_job *job, const GPtrArray *named_axes) {
    const hr_combination *combination = job->combination;
    for (unsigned i = 0; i < named_axes->len; i++) {
        const char *name = named_axes->pdata[i];
        const hr_axis *axis =
            hr_benchmark_axis(combination->benchmark, name, combination->strategy.name);
        if (axis && !g_str_equal(name, "cpu_period") && !hr_combination_find(combination, name)) {
            hr_pairs_set(&job->cell->asked, name, axis->fallback ? axis->fallback : "default");
        }
    }
}

static GPtrArray *named_axes_of(const hr_experiment *experiment) {
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned m = 0; m < experiment->matrices->len; m++) {
        const GArray *axes = g_array_index(experiment->matrices, hr_matrix, m).axes;
        for (unsigned i = 0; i < axes->len; i++) {
            char *name = (char *)g_array_index(axes, hr_values, i).key->text;
            if (g_hash_table_add(seen, name)) {
                g_ptr_array_add(names, name);
            }
        }
    }
    return names;
}

static void add_job(hr_plan *plan, const hr_combination *combination, const GPtrArray *named_axes) {
    const hr_benchmark *benchmark = combination->benchmark;
    hr_job *job = g_new(hr_job, 1);
    *job = (hr_job){.cell = hr_cell_new(benchmark->name),
                    .plan = plan,
                    .combination = combination,
                    .executable = benchmark->executable};
    job->cell->position = plan->jobs->len;
    for (unsigned i = 0; i < combination->setting_count; i++) {
        const hr_setting *setting = &combination->settings[i];
        hr_pairs_set(&job->cell->axes, setting->axis,
                     setting->given ? setting->given->text : setting->value);
    }
    if (benchmark->broken) {
        job->cell->status = benchmark->broken->status;
        job->cell->message = g_strdup(benchmark->broken->message);
        job->cell->output = g_strdup(benchmark->broken->output);
    }
    if (benchmark->kind == HR_KIND_COMMAND) {
        const hr_yaml_node *first = benchmark->program->words.values[0];
        g_autofree char *name = hr_job_fill(job, first->text);
        job->executable = find_executable(plan, first, name, false);
    }
    if (job->executable) {
        record_defaults(job, named_axes);
        g_ptr_array_add(plan->jobs, job);
    } else {
        free_job(job);
    }
}

static void add_jobs(hr_plan *plan) {
    g_autoptr(GHashTable) chosen = apply_filters(plan);
    g_autoptr(GPtrArray) named_axes = named_axes_of(plan->experiment);
    for (unsigned i = 0; i < plan->combinations->len; i++) {
        const hr_combination *combination = &g_array_index(plan->combinations, hr_combination, i);
        if (g_hash_table_contains(chosen, combination->benchmark)) {
            add_job(plan, combination, named_axes);
        }
    }
    if (!plan->jobs->len) {
        hr_yaml_fail(plan->experiment->root, mismatch_of(plan),
                     "no cell is left to measure; see `matrix:` and `exclude:`");
    }
}

/* A checkout stands for the build folder inside it. */
static char *prefix_in(const char *folder) {
    g_autofree char *suites = g_build_filename(folder, HR_SUITES_FOLDER, NULL);
    return g_build_filename(folder, g_file_test(suites, G_FILE_TEST_IS_DIR) ? NULL : "build", NULL);
}

hr_plan *hr_plan_resolve(const hr_experiment *experiment, const char *build, GError **error) {
    if (build && !g_file_test(build, G_FILE_TEST_IS_DIR)) {
        hr_bad_input(error, "%s is not a folder; give the folder of a build", build);
        return NULL;
    }
    g_autoptr(hr_plan) plan = g_new0(hr_plan, 1);
    plan->experiment = experiment;
    plan->directory = g_canonicalize_filename(build ? build : experiment->directory, NULL);
    plan->build = build ? plan->directory : NULL;
    plan->prefix = build ? prefix_in(plan->directory) : g_strdup(hr_own_prefix());
    plan->benchmarks = hr_benchmarks_new();
    plan->jobs = g_ptr_array_new_with_free_func(free_job);
    if (!find_benchmarks(plan, error)) {
        return NULL;
    }
    plan->combinations = hr_matrix_expand(experiment, plan->benchmarks, error);
    if (!plan->combinations) {
        return NULL;
    }
    hr_matrix_check(experiment, plan->benchmarks, mismatch_of(plan));
    add_jobs(plan);
    return g_steal_pointer(&plan);
}

void hr_plan_free(hr_plan *plan) {
    if (!plan) {
        return;
    }
    g_ptr_array_unref(plan->jobs);
    g_clear_pointer(&plan->combinations, g_array_unref);
    g_ptr_array_unref(plan->benchmarks);
    g_clear_error(&plan->mismatch);
    g_free(plan->prefix);
    g_free(plan->directory);
    g_free(plan);
}

GPtrArray *hr_plan_cells(const hr_plan *plan) {
    GPtrArray *cells = g_ptr_array_sized_new(plan->jobs->len);
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        g_ptr_array_add(cells, ((const hr_job *)plan->jobs->pdata[i])->cell);
    }
    return cells;
}
