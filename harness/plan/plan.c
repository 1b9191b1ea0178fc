#include "plan/plan.h"

#include "experiment/strategies.h"
#include "plan/catalog.h"
#include "process/prefix.h"
#include "support/error.h"
#include "support/glob.h"
#include "support/text.h"

#include <sys/stat.h>

/* Where to set the error of one more mismatch. */
static GError **new_mismatch(hr_plan *plan, bool is_pattern) {
    g_array_append_vals(plan->mismatches, &(hr_mismatch){NULL, is_pattern}, 1);
    return &g_array_index(plan->mismatches, hr_mismatch, plan->mismatches->len - 1).error;
}

static bool is_pattern(const char *glob) {
    return strpbrk(glob, "*?") != NULL;
}

static void check_globs(hr_plan *plan, const hr_values *globs, const GPtrArray *workloads) {
    for (unsigned i = 0; i < globs->count; i++) {
        GError *error = NULL;
        if (!hr_glob_check(globs->values[i], workloads, &error)) {
            *new_mismatch(plan, is_pattern(globs->values[i]->text)) = error;
        }
    }
}

/* A bare name is looked for on the PATH as a shell would, and in the plan's folder; a benchmark
 * executable first in the folder. */
static const char *find_executable(hr_plan *plan, const hr_yaml_node *place, const char *name,
                                   bool prefers_folder) {
    if (plan->file) {
        return plan->file;
    }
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
        hr_yaml_fail(place, new_mismatch(plan, false), "%s is not an executable file", beside);
    } else {
        hr_yaml_fail(place, new_mismatch(plan, false), "there is no program \"%s\"%s in %s%s", name,
                     strchr(name, '/') ? "" : " on the PATH or", plan->directory,
                     strchr(name, ' ') ? "; a command runs with no shell, so write it as a list: "
                                         "[program, argument, ...]"
                                       : "");
    }
    return NULL;
}

/* Moves the benchmarks that `globs` choose into the plan, in the order of the globs. */
static void adopt(hr_plan *plan, GPtrArray *found, const hr_values *globs) {
    check_globs(plan, globs, found);
    for (unsigned i = 0; i < MAX(globs->count, 1); i++) {
        const hr_values one = globs->count ? (hr_values){globs->key, &globs->values[i], 1} : *globs;
        for (unsigned b = 0; b < found->len; b++) {
            if (found->pdata[b] && hr_workload_matches(found->pdata[b], &one)) {
                g_ptr_array_add(plan->workloads, g_steal_pointer(&found->pdata[b]));
            }
        }
    }
}

typedef struct {
    const hr_experiment *experiment;
    hr_workload *workload;
} declaration;

/* A placeholder that names no axis makes one. */
static void declare_axis(const char *name, const hr_yaml_node *place G_GNUC_UNUSED, void *context) {
    const declaration *of = context;
    if (hr_matrix_axis(of->workload, name, NULL)) {
        return;
    }
    g_autoptr(GPtrArray) nodes = hr_matrix_values(of->experiment, name);
    g_autoptr(GPtrArray) labels = HR_MAP(hr_yaml_node, node, nodes, node->text);
    hr_axis axis = hr_axis_guess(name, labels);
    g_array_append_val(of->workload->axes, axis);
}

static bool add_program(hr_plan *plan, const hr_program *program, GError **error) {
    const hr_yaml_node *file = program->executable;
    const char *path = file ? find_executable(plan, file, file->text, true) : NULL;
    if (file && !path) {
        return true;
    }
    g_autoptr(GPtrArray) found = hr_workloads_new();
    if (!hr_catalog_add_program(found, program, path, &plan->site, error)) {
        return false;
    }
    for (unsigned i = 0; i < found->len; i++) {
        hr_placeholders_visit(program, declare_axis,
                              &(declaration){plan->experiment, found->pdata[i]});
    }
    adopt(plan, found, &program->filter);
    return true;
}

/* Where two programs use one name, each benchmark goes by "PROGRAM/NAME". */
static void add_program_names(GPtrArray *workloads) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < workloads->len; i++) {
        char *name = (char *)((const hr_workload *)workloads->pdata[i])->name;
        if (!g_hash_table_add(seen, name)) {
            g_hash_table_add(shared, name);
        }
    }
    HR_EACH(hr_workload, workload, workloads) {
        if (workload->program && g_hash_table_contains(shared, workload->name)) {
            workload->name = hr_intern("%s/%s", workload->program->name->text, workload->name);
        }
    }
}

static const char *claim_of(const hr_experiment *experiment, const hr_workload *workload) {
    const hr_program *program = workload->program;
    bool is_named =
        program ? !program->executable || hr_values_have(&program->filter, workload->own_name)
                : hr_values_have(&experiment->benchmarks, workload->name);
    HR_EACH(const hr_matrix, matrix, experiment->matrices) {
        is_named |= hr_values_have(&matrix->benchmarks, workload->name);
    }
    return is_named ? workload->name : program ? program->name->text : NULL;
}

static bool find_benchmarks(hr_plan *plan, GError **error) {
    const hr_experiment *experiment = plan->experiment;
    if (experiment->benchmarks.count) {
        g_autoptr(GPtrArray) shipped = hr_workloads_new();
        if (!hr_catalog_add_shipped(shipped, plan->prefix, plan->site.build, error)) {
            return false;
        }
        adopt(plan, shipped, &experiment->benchmarks);
    }
    if (!HR_ALL(hr_program, program, experiment->programs, add_program(plan, program, error))) {
        return false;
    }
    add_program_names(plan->workloads);
    hr_workloads_number_namesakes(plan->workloads);
    HR_EACH(hr_workload, workload, plan->workloads) {
        workload->claim = claim_of(experiment, workload);
        if (!hr_experiment_offer_strategies(experiment, workload, error)) {
            return false;
        }
    }
    return true;
}

static bool add_matches(GHashTable *chosen, const GPtrArray *workloads, const char *filter,
                        bool as_part) {
    bool matched = false;
    HR_EACH(const hr_workload, workload, workloads) {
        const char *name = workload->name;
        if (as_part ? workload->broken || strstr(name, filter) : hr_glob_matches(filter, name)) {
            g_hash_table_add(chosen, (void *)workload);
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
        add_matches(chosen, plan->workloads, "", true);
    }
    for (char **filter = filters; filter && *filter; filter++) {
        if (add_matches(chosen, plan->workloads, *filter, false) ||
            add_matches(chosen, plan->workloads, *filter, true)) {
            continue;
        }
        g_autoptr(GPtrArray) names = HR_MAP(hr_workload, each, plan->workloads, each->name);
        g_autofree char *advice = hr_did_you_mean(*filter, hr_terminated(names));
        hr_bad_input(new_mismatch(plan, false),
                     "--filter: the glob \"%s\" matches no benchmark of this "
                     "experiment; %s",
                     *filter, advice);
    }
    return chosen;
}

static void check_names(hr_plan *plan) {
    const hr_experiment *experiment = plan->experiment;
    const GArray *lists[] = {experiment->matrices, experiment->exclusions};
    /* --set may have taken away what an exclusion was written for. */
    for (size_t list = 0; list < (experiment->overrides->len ? 1 : 2); list++) {
        for (unsigned i = 0; i < lists[list]->len; i++) {
            check_globs(plan, &g_array_index(lists[list], hr_matrix, i).benchmarks,
                        plan->workloads);
        }
    }
    GError *error = NULL;
    if (!hr_matrix_check(experiment, plan->workloads, &error)) {
        *new_mismatch(plan, false) = error;
    }
}

static char *checksum_of(const hr_experiment *experiment, const GPtrArray *jobs) {
    g_autoptr(GString) text = g_string_new(experiment->yaml->text);
    g_string_append_printf(text, "\n%u %" G_GUINT64_FORMAT, experiment->samples,
                           experiment->sample_ns);
    for (char **filter = experiment->filters; filter && *filter; filter++) {
        g_string_append_printf(text, "\nfilter %s", *filter);
    }
    for (unsigned i = 0; i < jobs->len; i++) {
        g_autofree char *title = hr_cell_title(((const hr_job *)jobs->pdata[i])->cell);
        g_string_append_printf(text, "\n%s", title);
    }
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
}

/* A bare name is found as for any command. A path may also start at the job's own directory. */
static const char *find_command(hr_plan *plan, hr_job *job, const hr_values *words) {
    const hr_yaml_node *first = words->values[0];
    g_autofree char *name = hr_placeholders_fill(first->text, hr_job_placeholder, job);
    g_autofree char *beside = g_canonicalize_filename(name, plan->directory);
    g_autofree char *within = g_canonicalize_filename(name, job->directory ?: plan->directory);
    return strchr(name, '/') && !hr_is_executable_file(beside) && hr_is_executable_file(within)
               ? g_intern_string(within)
               : find_executable(plan, first, name, false);
}

static bool is_folder(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

/* A pipe could not be read again for the next run. */
static bool is_input(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && (S_ISREG(file.st_mode) || S_ISCHR(file.st_mode));
}

/* Data is seldom in a build folder, so it may also lie beside the experiment. What `prepare` has
 * yet to make is in the directory that it runs in. */
static const char *find_data(hr_plan *plan, hr_job *job, const hr_yaml_node *place,
                             bool (*suits)(const char *path), const char *what) {
    g_autofree char *name = hr_placeholders_fill(place->text, hr_job_placeholder, job);
    const char *own = job->directory ?: plan->directory;
    const char *const folders[] = {own, plan->directory, plan->experiment->directory};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_canonicalize_filename(name, folders[i]);
        if (suits(path)) {
            return g_intern_string(path);
        }
    }
    g_autofree char *path = g_canonicalize_filename(name, own);
    if (!job->preparer || g_file_test(path, G_FILE_TEST_EXISTS)) {
        hr_yaml_fail(place, new_mismatch(plan, false), "%s is no %s", path, what);
    }
    return g_intern_string(path);
}

/* Returns false if something is missing. */
static bool locate_command(hr_plan *plan, hr_job *job) {
    const hr_program *program = job->workload->program;
    unsigned known = plan->mismatches->len;
    if (program->directory) {
        job->directory = find_data(plan, job, program->directory, is_folder, "folder");
    }
    job->executable = find_command(plan, job, &program->words);
    if (program->preparation.count) {
        job->preparer = find_command(plan, job, &program->preparation);
    }
    if (program->input) {
        job->input = find_data(plan, job, program->input, is_input, "file that each run can read");
    }
    return plan->mismatches->len == known;
}

/* Returns false if its program is missing. */
static bool complete_job(hr_plan *plan, hr_job *job) {
    const hr_workload *workload = job->workload;
    job->site = &plan->site;
    job->cell->position = plan->jobs->len;
    if (workload->broken) {
        job->cell->status = workload->broken->status;
        job->cell->message = g_strdup(workload->broken->message);
        job->cell->output = g_strdup(workload->broken->output);
    }
    job->named = hr_experiment_strategy(plan->experiment, job->cell->description->strategy.name);
    return job->executable || locate_command(plan, job);
}

static void add_jobs(hr_plan *plan, GPtrArray *jobs) {
    g_autoptr(GHashTable) chosen = apply_filters(plan);
    for (unsigned i = 0; i < jobs->len; i++) {
        hr_job *job = jobs->pdata[i];
        if (g_hash_table_contains(chosen, job->workload) && complete_job(plan, job)) {
            g_ptr_array_add(plan->jobs, g_steal_pointer(&jobs->pdata[i]));
        }
    }
    if (!plan->jobs->len && !plan->mismatches->len) {
        hr_yaml_fail(plan->experiment->root, new_mismatch(plan, false),
                     "no cell is left to measure; see `matrix:` and `exclude:`");
    }
}

static void clear_mismatch(void *mismatch) {
    g_clear_error(&((hr_mismatch *)mismatch)->error);
}

/* A checkout stands for the build folder inside it. */
static char *prefix_in(const char *folder) {
    g_autofree char *suites = g_build_filename(folder, HR_SUITES_FOLDER, NULL);
    return g_build_filename(folder, g_file_test(suites, G_FILE_TEST_IS_DIR) ? NULL : "build", NULL);
}

/* Two files run in one directory, each with the libraries beside it. Those of a folder such as /tmp
 * could be anyone's. */
static void place_plan(hr_plan *plan, const char *build) {
    const hr_experiment *experiment = plan->experiment;
    g_autofree char *given = g_canonicalize_filename(build ?: experiment->directory, NULL);
    plan->file = experiment->is_of_two_files ? g_intern_string(given) : NULL;
    plan->origin = plan->file ? g_path_get_dirname(given) : g_strdup(given);
    plan->directory = g_strdup(plan->file ? experiment->directory : given);
    plan->prefix = build ? prefix_in(plan->origin) : g_strdup(hr_own_prefix());
    struct stat folder;
    bool is_public = plan->file && stat(plan->origin, &folder) == 0 && (folder.st_mode & S_IWOTH);
    plan->site = (hr_site){plan->directory, build && !is_public ? plan->origin : NULL,
                           experiment->timeout_ns};
}

hr_plan *hr_plan_resolve(const hr_experiment *experiment, const char *build, GError **error) {
    if (build && !experiment->is_of_two_files && !g_file_test(build, G_FILE_TEST_IS_DIR)) {
        hr_bad_input(error, "%s is not a folder; give the folder of a build", build);
        return NULL;
    }
    g_autoptr(hr_plan) plan = g_new0(hr_plan, 1);
    plan->experiment = experiment;
    place_plan(plan, build);
    plan->workloads = hr_workloads_new();
    plan->jobs = hr_jobs_new();
    plan->mismatches = g_array_new(FALSE, FALSE, sizeof(hr_mismatch));
    g_array_set_clear_func(plan->mismatches, clear_mismatch);
    g_autoptr(GPtrArray) jobs =
        find_benchmarks(plan, error) ? hr_matrix_expand(experiment, plan->workloads, error) : NULL;
    if (!jobs) {
        return NULL;
    }
    plan->checksum = checksum_of(experiment, jobs);
    check_names(plan);
    add_jobs(plan, jobs);
    return g_steal_pointer(&plan);
}

void hr_plan_free(hr_plan *plan) {
    if (!plan) {
        return;
    }
    g_ptr_array_unref(plan->jobs);
    g_ptr_array_unref(plan->workloads);
    g_array_unref(plan->mismatches);
    g_free(plan->checksum);
    g_free(plan->prefix);
    g_free(plan->origin);
    g_free(plan->directory);
    g_free(plan);
}
