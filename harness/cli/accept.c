#include "command.h"
#include "history/history.h"
#include "support/glob.h"
#include "support/units.h"

static char *benchmark;
static char *metric;
static char *at;
static char *reason;

static const GOptionEntry options[] = {
    {"benchmark", 0, 0, G_OPTION_ARG_STRING, &benchmark,
     "Only where the benchmark, or it with its axes, matches", "GLOB"},
    {"metric", 0, 0, G_OPTION_ARG_STRING, &metric, "Only in this metric", "NAME"},
    {"at", 0, 0, G_OPTION_ARG_STRING, &at,
     "Only a change that came with this run; it may still be just suspected", "LABEL|COMMIT"},
    {"reason", 0, 0, G_OPTION_ARG_STRING, &reason, "Why it is intended; kept in the store", "TEXT"},
    {0}};

static bool is_chosen_series(const hr_series *series) {
    g_autofree char *title = hr_cell_title(series->cell);
    return (!metric || g_str_equal(metric, series->metric->name)) &&
           (!benchmark || hr_glob_matches(benchmark, series->cell->benchmark) ||
            hr_glob_matches(benchmark, title));
}

static bool is_chosen_change(const hr_history *history, const hr_series *series,
                             const hr_change *change, const hr_run *run) {
    if (!run) {
        return hr_change_is_open(change);
    }
    for (size_t i = change->index; i <= change->last_index; i++) {
        const hr_run *each = hr_history_run_at(history, series, i);
        if (each->id == run->id || (each->commit && g_strcmp0(each->commit, run->commit) == 0 &&
                                    g_str_has_prefix(each->commit, at))) {
            return change->regression && !change->accepted;
        }
    }
    return false;
}

static bool accept_chosen(hr_store *store, const hr_history *history, const hr_run *run,
                          size_t *accepted, GError **error) {
    HR_EACH(const hr_series, series, history->series) {
        HR_EACH(hr_change, change, series->changes) {
            if (!is_chosen_series(series) || !is_chosen_change(history, series, change, run)) {
                continue;
            }
            if (!hr_history_accept(store, series, change, reason, error)) {
                return false;
            }
            g_autofree char *title = hr_cell_title(series->cell);
            g_autofree char *size =
                isnan(change->ratio) ? g_strdup("the change") : hr_format_change(change->ratio);
            g_autofree char *range = hr_history_change_title(history, series, change);
            hr_note("accepted %s in %s of %s, at %s", size, series->metric->name, title, range);
            ++*accepted;
        }
    }
    return true;
}

static int accept_changes(const hr_invocation *call, GError **error) {
    g_autoptr(hr_store) store = hr_store_open(call->arguments[0], HR_STORE_WRITE, error);
    g_autoptr(hr_history) history = store ? hr_history_load(store, error) : NULL;
    g_autoptr(hr_run) run = history && at ? hr_store_find_run(store, at, error) : NULL;
    size_t accepted = 0;
    if (!history || (at && !run) || !hr_store_begin(store, error) ||
        !hr_store_end(store, accept_chosen(store, history, run, &accepted, error), error)) {
        return HR_EXIT_BAD_INPUT;
    }
    if (accepted == 0 && hr_history_count_open(history) > 0) {
        hr_bad_input(error, "accept: no open regression matches; `heaprig history %s` lists them",
                     call->arguments[0]);
        return HR_EXIT_BAD_INPUT;
    }
    if (accepted == 0) {
        hr_note("%s: there is no open regression to accept", call->arguments[0]);
    }
    return HR_EXIT_OK;
}

HR_COMMAND(.name = "accept", .arguments = "DIR", .min_arguments = 1, .max_arguments = 1,
           .summary = "Mark regressions in a store's history as intended",
           .description = "Without options it accepts every open regression. A later change is "
                          "reported afresh.",
           .options = options, .run = accept_changes)
