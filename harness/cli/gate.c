#include "gate/gate.h"
#include "command.h"
#include "formats/verdicts.h"
#include "process/prefix.h"
#include "report/report.h"
#include "support/quantity.h"

#include <glib/gstdio.h>

static hr_gate_options given;
static hr_experiment_changes changes;
static char *most_pairs;
static char *out;
static char **save_paths;

static const GOptionEntry options[] = {
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &given.baseline, "The build to compare with", "DIR"},
    {"candidate", 0, 0, G_OPTION_ARG_FILENAME, &given.candidate, "The build to judge", "DIR"},
    {"max-pairs", 0, 0, G_OPTION_ARG_STRING, &most_pairs,
     "Give up on a cell after this many pairs (default 64)", "N"},
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "Store both runs and write a report there", "DIR"},
    {"label", 0, 0, G_OPTION_ARG_STRING, &given.label, "Name the stored runs", "LABEL"},
    {"resume", 0, 0, G_OPTION_ARG_NONE, &given.resume, "Go on with a gate that was cut short",
     NULL},
    HR_SAVE_OPTION(save_paths),
    HR_EXPERIMENT_OPTIONS(changes),
    {0}};

static bool check_build(const char *option, const char *folder, GError **error) {
    if (!folder) {
        return hr_bad_input(error, "gate: give the folder of a build with %s DIR", option);
    }
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
           hr_bad_input(error, "%s %s: no such folder; give the folder of a build", option, folder);
}

static bool choose_pairs(const hr_experiment *experiment, GError **error) {
    uint64_t count = CLAMP(experiment->samples, HR_GATE_USUAL_PAIRS, HR_GATE_MOST_PAIRS);
    if (most_pairs &&
        !hr_parse_count(most_pairs, HR_GATE_FEWEST_PAIRS, HR_GATE_MOST_PAIRS, &count, error)) {
        g_prefix_error(error, "--max-pairs: ");
        return false;
    }
    given.most_pairs = (unsigned)count;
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

static void remove_store(const char *folder) {
    g_auto(GStrv) names = hr_folder_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_unlink(path);
    }
    g_rmdir(folder);
}

static int gate(const hr_invocation *call, GError **error) {
    g_autoptr(hr_experiment) experiment = hr_experiment_load(call->arguments[0], &changes, error);
    if (!experiment || !check_build("--baseline", given.baseline, error) ||
        !check_build("--candidate", given.candidate, error) || !choose_pairs(experiment, error) ||
        !check_storing(error)) {
        return HR_EXIT_BAD_INPUT;
    }
    g_autofree char *scratch = scratch_folder(experiment);
    g_autoptr(hr_store) store = open_store(scratch, error);
    if (!store) {
        return HR_EXIT_BAD_INPUT;
    }
    given.store = store;
    given.command_line = call->command_line;
    bool finished = false;
    g_autoptr(hr_comparison) comparison = hr_gate(experiment, &given, &finished, error);
    g_autoptr(GPtrArray) runs = hr_store_load_runs(store, NULL);
    g_clear_pointer(&store, hr_store_close);
    if (!out && (finished || (runs && !runs->len))) {
        remove_store(scratch);
    }
    if (!comparison) {
        return HR_EXIT_CANNOT_MEASURE;
    }
    if (out) {
        write_report();
    }
    return (int)hr_comparison_deliver(comparison, call->format_name, save_paths);
}

HR_COMMAND(.name = "gate", .arguments = "EXPERIMENT --baseline DIR --candidate DIR",
           .min_arguments = 1, .max_arguments = 1,
           .summary = "Measure two builds in turn, and judge the second",
           .description = "Shipped suites, their libraries and programs' relative paths come from "
                          "each folder.\nExit status: 0 fine, 1 regression, 2 bad input, 3 could "
                          "not measure or decide.",
           .options = options, .formats = HR_COMPARISON_FORMATS, .run = gate)
