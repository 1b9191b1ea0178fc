#include "revision/build.h"

#include "process/interruption.h"
#include "revision/surroundings.h"
#include "support/error.h"
#include "support/quantity.h"

#include <stdlib.h>
#include <string.h>

static bool check_options(hr_builder *builder, GError **error) {
    if (!builder->command || !*builder->command) {
        return hr_bad_input(error, "say how to build a commit, as in --build-command 'cmake -B "
                                   "build -DCMAKE_BUILD_TYPE=Release && cmake --build build'");
    }
    builder->folder = builder->folder ?: "build";
    return !g_regex_match_simple("^$|^/|(^|/)\\.\\.(/|$)", builder->folder, G_REGEX_RAW, 0) ||
           hr_bad_input(error,
                        "--build-dir \"%s\": each commit is built in a checkout of its own; give a "
                        "folder inside it, such as build, or . for its root",
                        builder->folder);
}

bool hr_builder_open(hr_builder *builder, const char *nearby, GError **error) {
    if (!check_options(builder, error)) {
        return false;
    }
    g_autoptr(GError) cause = NULL;
    g_autofree char *beside = g_path_get_dirname(nearby);
    g_autofree char *root = HR_GIT(".", &cause, "rev-parse", "--show-toplevel")
                                ?: HR_GIT(beside, NULL, "rev-parse", "--show-toplevel");
    if (!root) {
        return hr_bad_input(error,
                            "run this inside the repository whose commits it is to build (%s)",
                            cause->message);
    }
    g_autofree char *git_folder =
        HR_GIT(cause ? root : ".", error, "rev-parse", "--absolute-git-dir");
    if (!git_folder) {
        return false;
    }
    /* In a hook, these would point a build's own git commands at the user's checkout. */
    static const char *const pointers[] = {"GIT_DIR",    "GIT_WORK_TREE",  "GIT_INDEX_FILE",
                                           "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"};
    for (size_t i = 0; i < G_N_ELEMENTS(pointers); i++) {
        g_unsetenv(pointers[i]);
    }
    g_autofree char *surroundings =
        builder->no_cache ? g_uuid_string_random() : hr_build_surroundings(builder->command);
    g_autofree char *recipe = g_strjoin("\n", git_folder, surroundings, builder->command, NULL);
    builder->repository = (hr_repository){g_intern_string(root), g_intern_string(git_folder)};
    builder->recipe = g_intern_string(recipe);
    hr_catch_interruptions();
    return true;
}

bool hr_builder_limit(hr_builder *builder, const char *most_time, GError **error) {
    uint64_t ns = 0;
    if (most_time && (!hr_parse_duration(most_time, &ns, error) ||
                      (!ns && !hr_bad_input(error, "give a time above zero, such as 5m")))) {
        g_prefix_error(error, "--max-time: ");
        return false;
    }
    builder->deadline_us = ns ? g_get_monotonic_time() + (int64_t)(ns / 1000) : 0;
    return true;
}

void hr_build_name_paths(const hr_build *build, char **text) {
    if (*text) {
        GString *named = g_string_new(*text);
        const char *title = build->commit.title;
        g_autofree char *name = g_strdup_printf("%.*s:", (int)strcspn(title, " "), title);
        g_autofree char *inside = g_strconcat(build->entry->folder, "/", NULL);
        g_string_replace(named, inside, name, 0);
        g_string_replace(named, build->entry->folder, name, 0);
        g_free(*text);
        *text = g_string_free(named, FALSE);
    }
}

static bool run_command(const hr_builder *builder, const hr_build *build, GError **error) {
    g_auto(hr_process) shell = hr_process_new("/bin/bash", 0);
    hr_process_add_word(&shell, "-c");
    hr_process_add_word(&shell, "%s", builder->command);
    shell.directory = build->entry->folder;
    hr_pairs_set(&shell.environment, "PWD", shell.directory);
    if (hr_run_tool(&shell, builder->deadline_us, error)) {
        return true;
    }
    if (shell.result.wait_status && !shell.timed_out && !hr_interrupted()) {
        g_prefix_error(error, "the build command ");
        g_autofree char *output = g_utf8_make_valid(g_strchomp(shell.output->str), -1);
        hr_build_name_paths(build, &output);
        g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
        for (char **line = lines; *line; line++) {
            hr_note("| %s", *line);
        }
    }
    return false;
}

static bool fill(const hr_builder *builder, hr_build *build, GError **error) {
    const char *tree = build->entry->folder;
    build->folder = g_canonicalize_filename(builder->folder, tree);
    static GHashTable *told;
    told = told ?: g_hash_table_new(NULL, NULL);
    if (g_hash_table_add(told, (void *)build->commit.id) && build->entry->is_whole) {
        hr_note("using the cached build of %s", build->commit.title);
    }
    if (build->entry->is_whole) {
        return true;
    }
    hr_note("building %s", build->commit.title);
    return hr_check_out(&builder->repository, build->commit.id, tree, builder->deadline_us,
                        error) &&
           run_command(builder, build, error) && hr_cache_mark_whole(build->entry, error);
}

static bool check_result(const hr_builder *builder, const hr_build *build, GError **error) {
    return g_file_test(build->folder, G_FILE_TEST_EXISTS) ||
           hr_bad_input(error,
                        "the command left no \"%s\"; --build-dir names the folder that holds the "
                        "programs, and is . for the checkout's root",
                        builder->folder);
}

hr_build *hr_build_commit(const hr_builder *builder, const hr_commit *commit, GError **error) {
    g_autoptr(hr_build) build = g_new0(hr_build, 1);
    g_autofree char *key = g_strconcat(commit->id, builder->recipe, NULL);
    g_autoptr(GError) cause = NULL;
    build->commit = *commit;
    build->entry = hr_cache_take(key, builder->deadline_us, &cause);
    if (build->entry && fill(builder, build, &cause) && check_result(builder, build, &cause)) {
        return g_steal_pointer(&build);
    }
    /* Other domains are those of files that could not be written. */
    g_set_error(error, HR_ERROR, cause->domain == HR_ERROR ? cause->code : HR_EXIT_CANNOT_MEASURE,
                "cannot build %s: %s", commit->title, cause->message);
    return NULL;
}

void hr_build_free(hr_build *build) {
    if (build) {
        g_clear_pointer(&build->entry, hr_cache_release);
        g_free(build->folder);
        g_free(build);
    }
}
