#include "gate/builds.h"
#include "history/history.h"
#include "placement/topology.h"
#include "process/interruption.h"
#include "report/report.h"
#include "revision/places.h"
#include "run.h"
#include "support/quantity.h"

#include <inttypes.h>
#include <string.h>

static hr_experiment_changes changes;
static hr_builder builder;
static char *out, *every;
static gboolean again;

static const GOptionEntry options[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "The folder of the store", "DIR"},
    HR_BUILDER_OPTIONS(builder),
    {"every", 0, 0, G_OPTION_ARG_STRING, &every, "Only each Nth commit, counting back from B", "N"},
    {"again", 0, 0, G_OPTION_ARG_NONE, &again, "Also measure commits that the store has", NULL},
    HR_EXPERIMENT_OPTIONS(changes),
    {0}};

/* hr_commit, oldest first. */
static GArray *choose_commits(const char *range, GError **error) {
    const char *root = builder.repository.root;
    uint64_t stride = 1;
    if (every && !hr_parse_count(every, 1, G_MAXINT, &stride, error)) {
        g_prefix_error(error, "--every: ");
        return NULL;
    }
    hr_commit from;
    hr_commit to;
    if (!strstr(range, "..")) {
        return hr_git_find(root, range, &to, error)
                   ? g_array_append_vals(g_array_new(FALSE, FALSE, sizeof to), &to, 1)
                   : NULL;
    }
    g_autoptr(GArray) line = hr_git_find_range(root, range, &from, &to, error)
                                 ? hr_git_line(root, &from, &to, error)
                                 : NULL;
    GArray *chosen = line ? g_array_new(FALSE, FALSE, sizeof to) : NULL;
    for (uint64_t i = line ? (line->len - 1) % stride : 0; line && i < line->len; i += stride) {
        g_array_append_val(chosen, g_array_index(line, hr_commit, i));
    }
    return chosen;
}

static bool asked_the_same(const hr_run *run, const hr_experiment *experiment) {
    g_auto(GStrv) sets = hr_run_sets(run);
    g_autofree char *filters = changes.filters ? g_strjoinv(" ", changes.filters) : NULL;
    return g_strcmp0(run->experiment, experiment->yaml->text) == 0 &&
           g_strcmp0(hr_pairs_get(&run->facts, HR_FILTER_FACT) ?: filters, filters) == 0 &&
           g_strv_equal((const char *const *)sets,
                        (const char *const *)(changes.sets ?: (char *[]){NULL}));
}

static bool has_no_failure(hr_store *store, const hr_run *run) {
    g_autoptr(GPtrArray) cells = hr_store_load_cells(store, run, NULL);
    return cells && HR_ALL(hr_cell, cell, cells,
                           cell->status != HR_CELL_FAILED && cell->status != HR_CELL_TIMEOUT);
}

/* The interned ids of the commits that have been measured in this way on a machine like this. */
static GHashTable *find_measured(hr_store *store, const hr_experiment *experiment, GError **error) {
    g_autoptr(GPtrArray) runs = hr_store_load_runs(store, error);
    hr_topology *topology = runs ? hr_topology_load(error) : NULL;
    if (!topology) {
        return NULL;
    }
    const hr_topology_summary *own = hr_topology_get_summary(topology);
    const hr_machine machine = {(char *)own->cpu_model, (char *)own->shape, own->memory_bytes};
    GHashTable *measured = g_hash_table_new(NULL, NULL);
    for (guint i = 0; !again && i < runs->len; i++) {
        const hr_run *run = runs->pdata[i];
        /* A build may change its own checkout, which leaves the run that commit's own. */
        bool is_own =
            !hr_run_is_dirty(run) || g_str_has_prefix(run->command ?: "", "heaprig backfill ");
        if (hr_run_is_of_history(run) && is_own && hr_machine_alike(&run->machine, &machine) &&
            asked_the_same(run, experiment) && has_no_failure(store, run)) {
            g_hash_table_add(measured, (void *)g_intern_string(run->commit));
        }
    }
    hr_topology_free(topology);
    return measured;
}

static void show_nothing(const hr_invocation *call G_GNUC_UNUSED,
                         const hr_summary *summary G_GNUC_UNUSED) {}

static hr_exit_status measure(const hr_invocation *call, const hr_experiment *experiment,
                              const hr_commit *commit) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(hr_build) build = hr_build_commit(&builder, commit, &cause);
    if (!build) {
        return hr_error_report(cause);
    }
    const hr_run_options asked = {out, build->folder, .commit = (char *)commit->id,
                                  .no_report = true, .show = show_nothing};
    int status = hr_run_experiment(call, experiment, &asked, &cause);
    if (cause) {
        hr_build_name_paths(build, &cause->message);
        g_prefix_error(&cause, "%s: ", commit->title);
        return hr_error_report(cause);
    }
    return (hr_exit_status)status;
}

static hr_exit_status measure_all(const hr_invocation *call, const hr_experiment *experiment,
                                  const GArray *commits, GHashTable *measured) {
    static const char *const outcomes[] = {"measured", "over budget", "not measured",
                                           "not measured"};
    g_autoptr(hr_table) table = hr_table_new("commit", "subject", "outcome", NULL);
    guint counts[G_N_ELEMENTS(outcomes)] = {0};
    for (guint i = 0; i < commits->len; i++) {
        const hr_commit *commit = &g_array_index(commits, hr_commit, i);
        bool is_stored = g_hash_table_contains(measured, commit->id);
        hr_exit_status status = is_stored ? HR_EXIT_OK : HR_EXIT_CANNOT_MEASURE;
        if (!is_stored && !hr_interrupted()) {
            hr_note("commit %u of %u", i + 1, commits->len);
            status = measure(call, experiment, commit);
        }
        counts[status]++;
        bool for_people = call->format == HR_FORMAT_TEXT || call->format == HR_FORMAT_MARKDOWN;
        hr_table_take_text(table, for_people ? g_strndup(commit->title, strcspn(commit->title, " "))
                                             : g_strdup(commit->id));
        hr_table_add_text(table, commit->subject);
        hr_table_add_text(table, is_stored ? "already stored" : outcomes[status]);
    }
    hr_table_print(table, call->format);
    if (counts[HR_EXIT_BAD_INPUT] == commits->len) {
        return HR_EXIT_BAD_INPUT;
    }
    if (counts[HR_EXIT_REGRESSION]) {
        return HR_EXIT_REGRESSION;
    }
    return counts[HR_EXIT_OK] == commits->len ? HR_EXIT_OK : HR_EXIT_CANNOT_MEASURE;
}

/* The report is of the history's last commit, and not of the one that was measured last. */
static bool tell_history(hr_store *store, GError **error) {
    g_autoptr(hr_history) history = hr_history_load(store, error);
    if (!history || !history->runs->len || hr_interrupted()) {
        return history != NULL;
    }
    const hr_run *last = history->runs->pdata[history->runs->len - 1];
    g_autofree char *reference = g_strdup_printf("%s@#%" PRId64, out, last->id);
    g_autoptr(GError) cause = NULL;
    g_autofree char *page = hr_report_write(reference, &cause);
    hr_note("%s: %s", page ? "report" : "no report", page ? page : cause->message);
    if (hr_history_count_open(history)) {
        hr_note("the history has open regressions; `heaprig history %s` lists them", out);
    }
    return true;
}

static int backfill(const hr_invocation *call, GError **error) {
    if (!out || !*out) {
        hr_bad_input(error, "backfill: say which store to add to, with --out DIR");
        return HR_EXIT_BAD_INPUT;
    }
    g_autoptr(hr_experiment) experiment =
        hr_experiment_for_builds(call->arguments[0], &changes, &builder, error);
    g_autoptr(GArray) commits = experiment ? choose_commits(call->arguments[1], error) : NULL;
    g_autoptr(hr_store) store = commits ? hr_store_open(out, HR_STORE_CREATE, error) : NULL;
    g_autoptr(GHashTable) measured = store && hr_place_runs(store, builder.repository.root, error)
                                         ? find_measured(store, experiment, error)
                                         : NULL;
    if (!measured) {
        return HR_EXIT_BAD_INPUT;
    }
    hr_exit_status status = measure_all(call, experiment, commits, measured);
    return tell_history(store, error) ? (int)status : HR_EXIT_CANNOT_MEASURE;
}

HR_COMMAND(.name = "backfill", .arguments = "EXPERIMENT A..B --build-command CMD --out DIR",
           .min_arguments = 2, .max_arguments = 2, .summary = "Add past commits to a history",
           .description =
               "It builds and measures each commit after A, up to B, along first parents. One REV\n"
               "in place of A..B is that commit alone. Repeat the command to go on after a stop.",
           .options = options, .formats = "text json csv markdown", .run = backfill)
