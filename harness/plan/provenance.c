/* What a run records about where it came from. */
#include "placement/tuning.h"
#include "plan/estimate.h"
#include "process/prefix.h"

#include <string.h>
#include <sys/utsname.h>

enum { BUILD_ID_DIGITS = 16, LARGEST_HASHED_BYTES = 256 << 20 };

static void hash_file(GChecksum *checksum, GHashTable *seen, const char *path) {
    if (!g_hash_table_add(seen, g_strdup(path)) || !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return;
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (file) {
        g_checksum_update(checksum, (const unsigned char *)g_mapped_file_get_contents(file),
                          (gssize)MIN(g_mapped_file_get_length(file), LARGEST_HASHED_BYTES));
    }
}

static void hash_libraries(GChecksum *checksum, GHashTable *seen, const char *folder) {
    g_auto(GStrv) names = hr_folder_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_str_has_suffix(*name, ".so") || strstr(*name, ".so.")) {
            hash_file(checksum, seen, path);
        }
    }
}

/* A command's code may also be among its arguments. Other files there may be its output. */
static void hash_arguments(GChecksum *checksum, GHashTable *seen, const hr_job *job) {
    static const char *const code[] = {".jar", ".java", ".class", ".py", ".js", ".rb", ".sh", NULL};
    const hr_program *program = job->workload->program;
    for (unsigned i = 0; program && i < program->words.count; i++) {
        g_autofree char *word =
            hr_placeholders_fill(program->words.values[i]->text, hr_job_placeholder, (void *)job);
        g_autofree char *path = g_canonicalize_filename(word, job->site->directory);
        const char *extension = strrchr(word, '.');
        if (extension && g_strv_contains(code, extension)) {
            hash_file(checksum, seen, path);
        }
    }
}

static char *build_id(const hr_plan *plan) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        const hr_job *job = plan->jobs->pdata[i];
        hash_file(checksum, seen, job->executable);
        hash_arguments(checksum, seen, job);
        if (job->allocator && strchr(job->cell->description->strategy.name, '/')) {
            hash_file(checksum, seen, job->allocator);
        }
    }
    if (plan->site.build) {
        g_autofree char *libraries = g_build_filename(plan->directory, "lib", NULL);
        hash_libraries(checksum, seen, plan->directory);
        hash_libraries(checksum, seen, libraries);
    }
    return g_strndup(g_checksum_get_string(checksum), BUILD_ID_DIGITS);
}

static void read_commit(const char *folder, hr_run *run) {
    const char *const words[] = {"git",         "-C",          folder,    "describe", "--always",
                                 "--abbrev=64", "--exclude=*", "--dirty", NULL};
    g_autofree char *answer = NULL;
    int status = 0;
    if (g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
                     NULL, NULL, &answer, NULL, &status, NULL) &&
        status == 0) {
        run->commit = g_strndup(answer, strcspn(answer, "-\n"));
        hr_pairs_set(&run->facts, "uncommitted changes", strchr(answer, '-') ? "yes" : "no");
    }
}

static void read_build(const char *prefix, hr_run *run) {
    g_autofree char *path = g_build_filename(prefix, HR_BUILD_FACTS_FILE, NULL);
    g_autoptr(GKeyFile) facts = g_key_file_new();
    if (g_key_file_load_from_file(facts, path, G_KEY_FILE_NONE, NULL)) {
        run->compiler = g_key_file_get_value(facts, "build", "compiler", NULL);
        run->flags = g_key_file_get_value(facts, "build", "flags", NULL);
    }
}

hr_run *hr_plan_describe(const hr_plan *plan, const hr_rig *rig, hr_run_kind kind) {
    const hr_experiment *experiment = plan->experiment;
    const hr_topology_summary *machine = hr_topology_get_summary(rig->topology);
    struct utsname system;
    uname(&system);
    hr_run *run = hr_run_new(kind);
    run->name = g_strdup(experiment->name);
    run->description = g_strdup(experiment->description);
    run->seed = experiment->seed;
    run->experiment = g_strdup(experiment->yaml->text);
    run->plan = g_strdup(plan->checksum);
    run->machine =
        (hr_machine){g_strdup(machine->cpu_model), g_strdup(machine->shape), machine->memory_bytes};
    run->kernel = g_strjoin(" ", system.sysname, system.release, system.machine, NULL);
    hr_pairs_set_all(&run->thresholds, &experiment->thresholds);
    g_autofree char *id = build_id(plan);
    hr_pairs_set(&run->facts, "host", system.nodename);
    hr_pairs_set(&run->facts, "heaprig", HR_VERSION);
    hr_pairs_set(&run->facts, "cgroups", hr_cgroups_kind(rig->cgroups));
    hr_pairs_set(&run->facts, HR_BUILD_ID_FACT, id);
    if (plan->jobs->len) {
        g_autofree char *sample_time = hr_plan_sample_time(plan);
        hr_pairs_set(&run->facts, HR_SAMPLE_TIME_FACT, sample_time);
    }
    if (experiment->filters) {
        g_autofree char *filters = g_strjoinv(" ", experiment->filters);
        hr_pairs_set(&run->facts, HR_FILTER_FACT, filters);
    }
    hr_tuning tunings[HR_TUNING_COUNT];
    hr_tuning_read("/sys", tunings);
    for (int i = 0; i < HR_TUNING_COUNT; i++) {
        if (*tunings[i].value) {
            hr_pairs_set(&run->facts, tunings[i].name, tunings[i].value);
        }
    }
    read_build(plan->prefix, run);
    read_commit(experiment->programs->len || plan->site.build ? plan->directory : plan->prefix,
                run);
    return run;
}
