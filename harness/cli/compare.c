#include "command.h"
#include "compare/runs.h"
#include "formats/verdicts.h"
#include "report/report.h"

static char *out;
static char **save_paths;

static const GOptionEntry options[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "Also draw the verdicts, in DIR/report", "DIR"},
    HR_SAVE_OPTION(save_paths),
    {0}};

static int compare(const hr_invocation *call, GError **error) {
    g_autoptr(hr_run) first = NULL;
    g_autoptr(hr_run) second = NULL;
    g_autoptr(hr_store) store = hr_store_open_run(call->arguments[0], &first, error);
    g_autoptr(hr_summary) baseline = store ? hr_summary_load(store, first, error) : NULL;
    g_autoptr(hr_store) other =
        baseline ? hr_store_open_run(call->arguments[1], &second, error) : NULL;
    g_autoptr(hr_summary) candidate = other ? hr_summary_load(other, second, error) : NULL;
    if (!candidate || !hr_comparison_check_paths(save_paths, error)) {
        return HR_EXIT_BAD_INPUT;
    }
    g_autoptr(hr_history) history = hr_history_load(store, error);
    if (!history) {
        return HR_EXIT_BAD_INPUT;
    }
    g_autoptr(hr_comparison) comparison =
        hr_comparison_new(call->arguments[0], call->arguments[1], false);
    hr_compare_runs(comparison, baseline, candidate, history);
    if (out) {
        g_autoptr(GError) failure = NULL;
        g_autofree char *page = hr_report_write_comparison(out, comparison, &failure);
        hr_note("%s: %s", page ? "report" : "no report", page ? page : failure->message);
    }
    return (int)hr_comparison_deliver(comparison, call->format_name, save_paths);
}

HR_COMMAND(.name = "compare", .arguments = "RUN RUN", .min_arguments = 2, .max_arguments = 2,
           .summary = "Judge the second stored run against the first",
           .description =
               "RUN is DIR, for its newest run, or DIR@LABEL. Thresholds are widened by "
               "the drift in\nthe first store's history, or else by a wide margin.\nExit "
               "status: 0 fine, 1 regression, 2 bad input, 3 could not decide.",
           .options = options, .formats = HR_COMPARISON_FORMATS, .run = compare)
