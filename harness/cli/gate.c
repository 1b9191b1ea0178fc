#include "command.h"
#include "experiment/composed.h"
#include "formats/verdicts.h"
#include "gate/builds.h"
#include "gate/looks.h"
#include "report/report.h"
#include "support/file.h"

static hr_gate_options given;
static hr_experiment_changes changes;
static hr_builder builder;
static char *folders[HR_SIDES], *revisions[HR_SIDES];
static char *most_pairs, *most_time;
static char *out;
static char **save_paths;

static const GOptionEntry options[] = {
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &folders[HR_BASELINE], "The build to compare with",
     "DIR|FILE"},
    {"candidate", 0, 0, G_OPTION_ARG_FILENAME, &folders[HR_CANDIDATE], "The build to judge",
     "DIR|FILE"},
    {"baseline-rev", 0, 0, G_OPTION_ARG_STRING, &revisions[HR_BASELINE],
     "The commit to build and compare with", "REV"},
    {"candidate-rev", 0, 0, G_OPTION_ARG_STRING, &revisions[HR_CANDIDATE],
     "The commit to build and judge (default HEAD)", "REV"},
    HR_BUILDER_OPTIONS(builder),
    {"max-time", 0, 0, G_OPTION_ARG_STRING, &most_time,
     "Give the verdicts so far after this long, builds included", "TIME"},
    HR_MOST_PAIRS_OPTION(most_pairs),
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "Store both runs and write a report there", "DIR"},
    {"label", 0, 0, G_OPTION_ARG_STRING, &given.label, "Name the stored runs", "LABEL"},
    {"resume", 0, 0, G_OPTION_ARG_NONE, &given.resume, "Go on with a gate that was cut short",
     NULL},
    HR_SAVE_OPTION(save_paths),
    HR_EXPERIMENT_OPTIONS(changes),
    {0}};

static const char *const side_options[] = {"--baseline", "--candidate"};

static bool check_sides(GError **error) {
    if (revisions[HR_BASELINE] && !revisions[HR_CANDIDATE] && !folders[HR_CANDIDATE]) {
        revisions[HR_CANDIDATE] = "HEAD";
    }
    for (int side = 0; side < HR_SIDES; side++) {
        if (!folders[side] == !revisions[side]) {
            return hr_bad_input(error,
                                "gate: give either the folder of a build with %s DIR, or a commit "
                                "with %s-rev REV",
                                side_options[side], side_options[side]);
        }
    }
    return true;
}

static hr_experiment *load_experiment(const char *reference, GError **error) {
    bool builds = revisions[HR_BASELINE] || revisions[HR_CANDIDATE];
    if (!builds && (builder.command || builder.folder || builder.no_cache)) {
        hr_bad_input(error, "--build-command, --build-dir and --no-cache go with --baseline-rev");
    } else if (reference) {
        return builds ? hr_experiment_for_builds(reference, &changes, &builder, error)
                      : hr_experiment_load(reference, &changes, error);
    } else if (builds) {
        hr_bad_input(error, "gate: name the experiment, or an executable that the commits build");
    } else {
        return hr_experiment_of_executable(folders[HR_CANDIDATE], folders[HR_BASELINE], &changes,
                                           error);
    }
    return NULL;
}

/* Leaves `commit` empty for a side that is built already. */
static bool find_side(const hr_experiment *experiment, int side, hr_commit *commit,
                      GError **error) {
    const char *option = side_options[side];
    bool is_file = experiment->is_of_two_files;
    if (!revisions[side]) {
        return g_file_test(folders[side], is_file ? G_FILE_TEST_IS_REGULAR : G_FILE_TEST_IS_DIR) ||
               hr_bad_input(
                   error, "%s %s: no such %s, or a commit with %s-rev", option, folders[side],
                   is_file ? "file; give an executable" : "folder; give the folder of a build",
                   option);
    }
    if (!hr_git_find(builder.repository.root, revisions[side], commit, error)) {
        g_prefix_error(error, "%s-rev: ", option);
        return false;
    }
    return true;
}

static bool check_storing(GError **error) {
    if (given.label && !out) {
        return hr_bad_input(error, "--label names stored runs; add --out DIR to store them");
    }
    return hr_check_label(given.label, error) && hr_comparison_check_paths(save_paths, error);
}

/* A report that cannot be written does not change the verdict. */
static void write_report(void) {
    g_autoptr(GError) error = NULL;
    g_autofree char *page = hr_report_write(out, &error);
    hr_note("%s: %s", page ? "report" : "no report", page ? page : error->message);
}

/* Without --out, the samples wait in the user's cache until the gate has finished. The folder's
 * name follows from the two builds and the experiment, so that --resume finds it. */
static char *scratch_folder(const hr_experiment *experiment) {
    g_autofree char *baseline = g_canonicalize_filename(given.baseline, NULL);
    g_autofree char *candidate = g_canonicalize_filename(given.candidate, NULL);
    g_autofree char *filters = g_strjoinv("\n", changes.filters ?: (char *[]){NULL});
    g_autofree char *all =
        g_strjoin("\n", baseline, candidate, filters, experiment->yaml->text, NULL);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_MD5, all, -1);
    return g_strconcat(g_get_user_cache_dir(), "/heaprig-gate-", name, NULL);
}

static hr_store *open_store(const char *scratch, GError **error) {
    if (out || given.resume) {
        return hr_store_open(out ?: scratch, given.resume ? HR_STORE_WRITE : HR_STORE_CREATE,
                             error);
    }
    /* An account with no home can still gate, though not resume. */
    return hr_store_open(scratch, HR_STORE_CREATE, NULL)
               ?: hr_store_open(NULL, HR_STORE_CREATE, error);
}

static hr_comparison *measure(const hr_experiment *experiment, hr_build *const *builds,
                              GError **error) {
    given.baseline = builds[HR_BASELINE] ? builds[HR_BASELINE]->folder : folders[HR_BASELINE];
    given.candidate = builds[HR_CANDIDATE] ? builds[HR_CANDIDATE]->folder : folders[HR_CANDIDATE];
    g_autofree char *scratch = scratch_folder(experiment);
    g_autoptr(hr_store) store = given.store = open_store(scratch, error);
    if (!store) {
        return NULL;
    }
    bool finished = false;
    hr_comparison *comparison = hr_gate_builds(experiment, &given, builds, &finished, error);
    g_autoptr(GPtrArray) runs = hr_store_load_runs(store, NULL);
    g_clear_pointer(&store, hr_store_close);
    if (!out && (finished || (runs && !runs->len))) {
        hr_folder_remove(scratch);
    }
    if (comparison && out) {
        write_report();
    }
    return comparison;
}

/* A commit that does not build still gets a verdict, so that no earlier --save stands for it. */
static hr_comparison *leave_undecided(const hr_commit *commits, const char *reason) {
    hr_comparison *comparison =
        hr_comparison_new(commits[HR_BASELINE].title ?: folders[HR_BASELINE],
                          commits[HR_CANDIDATE].title ?: folders[HR_CANDIDATE], true);
    hr_comparison_lack(comparison, &hr_every_cell, hr_metric_status(), "%s", reason);
    hr_comparison_conclude(comparison);
    return comparison;
}

static hr_comparison *build_and_measure(const hr_experiment *experiment, const hr_commit *commits,
                                        GError **error) {
    hr_build *builds[HR_SIDES] = {0};
    g_autoptr(GError) cause = NULL;
    for (int side = HR_CANDIDATE; side >= HR_BASELINE && !cause; side--) {
        builds[side] = commits[side].id ? hr_build_commit(&builder, &commits[side], &cause) : NULL;
    }
    hr_comparison *comparison = NULL;
    if (!cause) {
        comparison = measure(experiment, builds, error);
    } else if (cause->code == HR_EXIT_CANNOT_MEASURE) {
        comparison = leave_undecided(commits, cause->message);
    } else {
        g_propagate_error(error, g_steal_pointer(&cause));
    }
    hr_build_free(builds[HR_BASELINE]);
    hr_build_free(builds[HR_CANDIDATE]);
    return comparison;
}

static bool leaves_out_changes(const hr_commit *candidate) {
    hr_commit head;
    return candidate->id && hr_git_find(builder.repository.root, "HEAD", &head, NULL) &&
           head.id == candidate->id && hr_git_is_dirty(builder.repository.root);
}

static int gate(const hr_invocation *call, GError **error) {
    hr_commit commits[HR_SIDES] = {0};
    g_autoptr(hr_experiment) experiment =
        check_sides(error) && hr_builder_limit(&builder, most_time, error)
            ? load_experiment(call->arguments[0], error)
            : NULL;
    if (!experiment || !find_side(experiment, HR_BASELINE, &commits[HR_BASELINE], error) ||
        !find_side(experiment, HR_CANDIDATE, &commits[HR_CANDIDATE], error) ||
        !hr_choose_pairs(most_pairs, experiment, &given, error) || !check_storing(error)) {
        return HR_EXIT_BAD_INPUT;
    }
    static const char left_out[] = "Your uncommitted changes are not in the candidate. To judge "
                                   "them, add --candidate-rev \"$(git stash create)\".";
    bool is_dirty = leaves_out_changes(&commits[HR_CANDIDATE]);
    if (is_dirty) {
        hr_note("%s", left_out);
    }
    given.deadline_us = builder.deadline_us;
    given.command_line = call->command_line;
    g_autoptr(hr_comparison) comparison = build_and_measure(experiment, commits, error);
    if (!comparison) {
        return HR_EXIT_CANNOT_MEASURE;
    }
    if (is_dirty) {
        hr_comparison_note(comparison, "%s", left_out);
    }
    return (int)hr_comparison_deliver(comparison, call->format_name, save_paths);
}

HR_COMMAND(
        .name = "gate", .arguments = "[EXPERIMENT] --baseline DIR --candidate DIR",
        .max_arguments = 1,
        .summary = "Measure two builds or commits in turn, and judge the second",
        .description =
            "Shipped suites, their libraries and programs' relative paths come from each folder.\n"
            "Without EXPERIMENT, the two builds are executables. --baseline-rev with\n"
            "--build-command builds commits, outside your checkout.\n"
            "Exit status: 0 fine, 1 regression, 2 bad input, 3 could not measure or decide.",
        .options = options, .formats = HR_COMPARISON_FORMATS, .run = gate)
