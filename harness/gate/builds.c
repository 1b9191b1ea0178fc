#include "gate/builds.h"

#include "experiment/composed.h"
#include "support/quantity.h"

#include <stdlib.h>
#include <string.h>

bool hr_choose_pairs(const char *text, const hr_experiment *experiment, hr_gate_options *options,
                     GError **error) {
    uint64_t count = CLAMP(experiment->samples, HR_GATE_USUAL_PAIRS, HR_GATE_MOST_PAIRS);
    if (text && !hr_parse_count(text, HR_GATE_FEWEST_PAIRS, HR_GATE_MOST_PAIRS, &count, error)) {
        g_prefix_error(error, "--max-pairs: ");
        return false;
    }
    options->most_pairs = (unsigned)count;
    return true;
}

static bool place_program(hr_builder *builder, const char *path, GError **error) {
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *real = realpath(folder, NULL);
    g_autofree char *file = g_build_filename(real ?: folder, name, NULL);
    g_autofree char *root = g_strconcat(builder->repository.root, "/", NULL);
    if (!g_str_has_prefix(file, root)) {
        return hr_bad_input(error,
                            "%s is outside %s, so no commit builds it; give the path at which "
                            "the build command leaves the program",
                            path, root);
    }
    builder->folder = (char *)g_intern_string(file + strlen(root));
    return true;
}

hr_experiment *hr_experiment_for_builds(const char *reference, const hr_experiment_changes *changes,
                                        hr_builder *builder, GError **error) {
    bool is_program = hr_is_program_file(reference);
    hr_experiment *experiment = hr_builder_open(builder, reference, error) &&
                                        (!is_program || place_program(builder, reference, error))
                                    ? hr_experiment_load(reference, changes, error)
                                    : NULL;
    if (experiment) {
        experiment->is_of_two_files = is_program;
    }
    return experiment;
}

static void name_paths(const hr_build *build, hr_comparison *comparison, GError *error) {
    if (!comparison) {
        hr_build_name_paths(build, &error->message);
        return;
    }
    for (guint i = 0; i < comparison->notes->len; i++) {
        hr_build_name_paths(build, (char **)&comparison->notes->pdata[i]);
    }
    for (guint i = 0; i < comparison->judgements->len; i++) {
        hr_build_name_paths(build, &((hr_judgement *)comparison->judgements->pdata[i])->note);
    }
}

/* It may be a driver that runs each build's own programs, so this is no error. */
static void note_shared_programs(const hr_experiment *experiment, hr_comparison *comparison) {
    for (guint i = 0; !experiment->is_of_two_files && i < experiment->programs->len; i++) {
        const hr_program *program = &g_array_index(experiment->programs, hr_program, i);
        const hr_yaml_node *file =
            program->executable ?: (program->words.count ? program->words.values[0] : NULL);
        if (file && g_path_is_absolute(file->text)) {
            hr_comparison_note(comparison,
                               "Both commits ran the same %s. To run each commit's own, give its "
                               "path from the build folder.",
                               file->text);
        }
    }
}

hr_comparison *hr_gate_builds(const hr_experiment *experiment, const hr_gate_options *options,
                              hr_build *const *builds, bool *finished, GError **error) {
    hr_gate_options named = *options;
    if (builds[0]) {
        named.baseline = builds[0]->folder;
        named.baseline_title = builds[0]->commit.title;
        named.baseline_commit = builds[0]->commit.id;
        named.checkouts[0] = builds[0]->entry->folder;
    }
    if (builds[1]) {
        named.candidate = builds[1]->folder;
        named.candidate_title = builds[1]->commit.title;
        named.candidate_commit = builds[1]->commit.id;
        named.checkouts[1] = builds[1]->entry->folder;
    }
    hr_comparison *comparison = hr_gate(experiment, &named, finished, error);
    for (int side = 0; side < 2; side++) {
        if (builds[side] && (comparison || error)) {
            name_paths(builds[side], comparison, comparison ? NULL : *error);
        }
    }
    if (comparison && builds[0] && builds[1]) {
        note_shared_programs(experiment, comparison);
    }
    return comparison;
}
