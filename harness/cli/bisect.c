#include "gate/bisect.h"
#include "command.h"
#include "formats/verdicts.h"

#include <stdio.h>

static hr_experiment_changes changes;
static hr_builder builder;
static char *most_pairs, *most_time;

static const GOptionEntry options[] = {HR_BUILDER_OPTIONS(builder),
                                       {"max-time", 0, 0, G_OPTION_ARG_STRING, &most_time,
                                        "Name the commits that are left after this long", "TIME"},
                                       HR_MOST_PAIRS_OPTION(most_pairs),
                                       HR_EXPERIMENT_OPTIONS(changes),
                                       {0}};

/* The runs on both sides of a history's open regression, which are borrowed. */
typedef struct {
    const hr_run *before, *after;
    GStrv benchmarks; /* that regressed between them; NULL if a status did */
} lead;

static bool is_between_commits(const lead *each) {
    return each->before->commit && each->after->commit &&
           !g_str_equal(each->before->commit, each->after->commit);
}

/* Takes the first open regression that lies between two commits, with all that came with it. */
static bool find_lead(const hr_history *history, const char *store, lead *found, GError **error) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    size_t taken = 0;
    bool has_status = false;
    HR_EACH(const hr_series, series, history->series) {
        HR_EACH(const hr_change, change, series->changes) {
            lead each = {hr_history_run_at(history, series, change->index - 1),
                         hr_history_run_at(history, series, change->last_index), NULL};
            if (hr_change_is_open(change) && is_between_commits(&each) &&
                (!taken || (each.before == found->before && each.after == found->after))) {
                *found = each;
                taken++;
                has_status |= series->metric == hr_metric_status();
                g_strv_builder_add(names, series->cell->benchmark);
            }
        }
    }
    size_t others = hr_history_count_open(history) - taken;
    if (!taken) {
        hr_bad_input(error, "%s: %s; to search a range, give EXPERIMENT A..B", store,
                     others ? "no open regression lies between runs of two commits"
                            : "the history has no open regression");
        return false;
    }
    if (others) {
        hr_note("other ranges have open regressions too; `heaprig history %s` lists them", store);
    }
    found->benchmarks = has_status ? NULL : g_strv_builder_end(names);
    return true;
}

static hr_experiment *stored_experiment(const hr_run *run, const char *store, GError **error) {
    if (!run->experiment) {
        hr_bad_input(error, "%s: its runs were imported; name the experiment before the store",
                     store);
        return NULL;
    }
    return hr_builder_open(&builder, store, error)
               ? hr_experiment_parse(run->experiment, run->name, &changes, error)
               : NULL;
}

/* `reference` is NULL for the experiment that the store has. */
static hr_experiment *open_regression(const char *reference, const char *folder, hr_commit *from,
                                      hr_commit *to, GError **error) {
    g_autoptr(hr_store) store = hr_store_open(folder, HR_STORE_READ, error);
    g_autoptr(hr_history) history = store ? hr_history_load(store, error) : NULL;
    lead found = {0};
    if (!history || !find_lead(history, folder, &found, error)) {
        return NULL;
    }
    g_auto(GStrv) benchmarks = found.benchmarks;
    changes.filters = changes.filters ?: g_steal_pointer(&benchmarks);
    changes.sets = changes.sets ?: hr_run_sets(found.after);
    g_autoptr(hr_experiment) experiment =
        reference ? hr_experiment_for_builds(reference, &changes, &builder, error)
                  : stored_experiment(found.after, folder, error);
    const char *root = builder.repository.root;
    return experiment && hr_git_find(root, found.before->commit, from, error) &&
                   hr_git_find(root, found.after->commit, to, error)
               ? g_steal_pointer(&experiment)
               : NULL;
}

static hr_experiment *open_range(const char *reference, const char *range, hr_commit *from,
                                 hr_commit *to, GError **error) {
    g_autoptr(hr_experiment) experiment =
        hr_experiment_for_builds(reference, &changes, &builder, error);
    return experiment && hr_git_find_range(builder.repository.root, range, from, to, error)
               ? g_steal_pointer(&experiment)
               : NULL;
}

static bool has_answer(const hr_bisection *found) {
    return found->suspects->len == 1 && found->is_confirmed;
}

static const char *conclusion(const hr_bisection *found, bool of_store) {
    if (found->suspects->len > 1) {
        return "The first bad commit is one of these, which could not be told apart:";
    }
    if (found->suspects->len) {
        return found->is_confirmed
                   ? "The first bad commit is"
                   : "No gate showed that one commit is to blame. The slowdown may have crept in "
                     "over several, and passed its threshold at";
    }
    if (found->comparison->verdict == HR_VERDICT_REGRESSED) {
        return "The start of the range breaks the budget too; start earlier.";
    }
    if (found->comparison->verdict == HR_VERDICT_UNDECIDED) {
        return "The gate cannot tell whether the range has a regression.";
    }
    return of_store ? "The gate finds no regression where the history has one. The machine may "
                      "have changed, or the step lies beside this range."
                    : "The range has no regression.";
}

static void render_text(const hr_bisection *found, const char *sentence, GString *out) {
    hr_comparison_render(found->comparison, "text", out);
    g_string_append_printf(out, "\n%s%s", sentence, found->suspects->len == 1 ? " " : "\n");
    HR_EACH(const hr_commit, commit, found->suspects) {
        g_string_append_printf(out, "%s \"", commit->id);
        hr_append_terminal(out, commit->subject);
        g_string_append(out, "\"\n");
    }
}

static void render_json(const hr_bisection *found, const char *sentence, GString *out) {
    g_autoptr(json_object) document = json_object_new_object();
    const hr_commit *commits = (const void *)found->suspects->data;
    hr_json_set_text(document, "first_bad", has_answer(found) ? commits[0].id : NULL);
    hr_json_set_text(document, "conclusion", sentence);
    json_object *suspects = hr_json_add_array(document, "suspects");
    for (guint i = 0; i < found->suspects->len; i++) {
        json_object *each = hr_json_append_object(suspects);
        hr_json_set_text(each, "commit", commits[i].id);
        hr_json_set_text(each, "subject", commits[i].subject);
    }
    g_autoptr(GString) gate = g_string_new(NULL);
    hr_comparison_render(found->comparison, "json", gate);
    json_object_object_add(document, "gate", json_tokener_parse(gate->str));
    hr_append_json(out, document);
}

static int bisect(const hr_invocation *call, GError **error) {
    const char *reference = call->argument_count == 2 ? call->arguments[0] : NULL;
    const char *where = call->arguments[call->argument_count - 1];
    bool of_store = g_file_test(where, G_FILE_TEST_IS_DIR);
    if (!reference && !of_store) {
        hr_bad_input(error, "bisect: give EXPERIMENT A..B, or the folder of a store");
        return HR_EXIT_BAD_INPUT;
    }
    hr_commit from = {0};
    hr_commit to = {0};
    g_autoptr(hr_experiment) experiment =
        hr_builder_limit(&builder, most_time, error)
            ? (of_store ? open_regression : open_range)(reference, where, &from, &to, error)
            : NULL;
    hr_gate_options given = {.deadline_us = builder.deadline_us};
    g_auto(hr_bisection) found = {0};
    if (!experiment || !hr_choose_pairs(most_pairs, experiment, &given, error) ||
        !hr_bisect(experiment, &builder, &given, &from, &to, &found, error)) {
        return HR_EXIT_BAD_INPUT;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    (call->format == HR_FORMAT_JSON ? render_json : render_text)(&found,
                                                                 conclusion(&found, of_store), out);
    fputs(out->str, stdout);
    if (has_answer(&found)) {
        return HR_EXIT_REGRESSION;
    }
    bool is_fine = !found.suspects->len && !of_store &&
                   hr_comparison_exit_status(found.comparison) == HR_EXIT_OK;
    return is_fine ? HR_EXIT_OK : HR_EXIT_CANNOT_MEASURE;
}

HR_COMMAND(
        .name = "bisect", .arguments = "EXPERIMENT A..B | [EXPERIMENT] DIR", .min_arguments = 1,
        .max_arguments = 2, .summary = "Find the commit that brought a regression",
        .description =
            "It builds commits outside your checkout, and gates them against A. A store DIR gives\n"
            "the range, the benchmarks and the experiment of its open regression.\n"
            "Exit status: 0 no regression, 1 found the commit, 2 bad input, 3 could not decide.",
        .options = options, .formats = "text json", .run = bisect)
