#include "command.h"
#include "compare/budgets.h"
#include "compare/coverage.h"
#include "formats/export.h"
#include "formats/verdicts.h"
#include "plan/estimate.h"
#include "report/report.h"
#include "schedule/metering.h"
#include "schedule/scheduler.h"
#include "support/quantity.h"

#include <inttypes.h>
#include <stdio.h>

#define DEFAULT_OUT "heaprig-results"

enum { DEFAULT_SAMPLE_NS = 100000000, MOST_SHARDS = 10000 };

static hr_experiment_changes changes;
static char *out, *build, *label, *commit, *shard;
static uint64_t shard_index, shard_count;
static gboolean dry_run, resume, no_report;

static const GOptionEntry options[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "Folder of store and report (" DEFAULT_OUT ")",
     "DIR"},
    {"build", 0, 0, G_OPTION_ARG_FILENAME, &build,
     "Take suites and programs from this build folder", "DIR"},
    {"label", 0, 0, G_OPTION_ARG_STRING, &label, "Name the run, to find it as DIR@LABEL", "LABEL"},
    {"commit", 0, 0, G_OPTION_ARG_STRING, &commit, "Record this commit, not the one git gives",
     "ID"},
    HR_EXPERIMENT_OPTIONS(changes),
    {"dry-run", 'n', 0, G_OPTION_ARG_NONE, &dry_run, "List the cells and estimate the time", NULL},
    {"resume", 0, 0, G_OPTION_ARG_NONE, &resume, "Go on with an unfinished run", NULL},
    {"shard", 0, 0, G_OPTION_ARG_STRING, &shard, "Measure part I of N, counting from 1", "I/N"},
    {"no-report", 0, 0, G_OPTION_ARG_NONE, &no_report, "Store the run, but draw no report", NULL},
    {0},
};

static bool read_options(GError **error) {
    out = out ?: DEFAULT_OUT;
    if (!*out) {
        return hr_bad_input(error, "--out: the folder's name is empty");
    }
    g_auto(GStrv) parts = g_strsplit(shard ? shard : "", "/", -1);
    if (shard && (g_strv_length(parts) != 2 ||
                  !hr_parse_count(parts[1], 1, MOST_SHARDS, &shard_count, NULL) ||
                  !hr_parse_count(parts[0], 1, shard_count, &shard_index, NULL))) {
        return hr_bad_input(error, "--shard: \"%s\" is not I/N, with I from 1 to N and N up to %d",
                            shard, MOST_SHARDS);
    }
    return hr_check_label(label, error);
}

static void show_plan(const hr_invocation *call, const hr_plan *plan) {
    g_autofree char *total = NULL;
    g_autoptr(hr_table) table = hr_plan_estimate(plan, out, &total);
    hr_table_print(table, call->format);
    fflush(stdout);
    hr_plan_report_losses(plan);
    hr_note("%u cells of %u samples: %s", plan->jobs->len, plan->experiment->samples, total);
}

static hr_run *begin_run(const hr_invocation *call, const hr_rig *rig, hr_plan *plan,
                         hr_store *store, GError **error) {
    g_autoptr(hr_run) run = hr_plan_describe(plan, rig, HR_RUN_MEASURED);
    run->label = g_strdup(label);
    run->command = g_strdup(call->command_line);
    run->shard_index = (int)shard_index;
    run->shard_count = (int)shard_count;
    if (commit) {
        g_free(run->commit);
        run->commit = g_strdup(commit);
    }
    return hr_schedule_open(store, &run, plan->jobs, resume, error) ? g_steal_pointer(&run) : NULL;
}

static bool measure(hr_rig *rig, hr_plan *plan, hr_store *store, hr_run *run, GError **error) {
    hr_note("%s %s: %u cells of %u samples, seed %" PRIu64, resume ? "resuming" : "measuring",
            run->name, plan->jobs->len, plan->experiment->samples, run->seed);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(hr_task));
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        g_array_append_vals(tasks, &(hr_task){{plan->jobs->pdata[i]}}, 1);
    }
    const hr_stop_rule rule = {(int)plan->experiment->samples, .with_timelines = true};
    return (hr_schedule(rig, store, tasks, run->seed, &rule, &cause) &&
            hr_meter_plan(rig, store, plan, &cause) && hr_store_finish_run(store, run, &cause)) ||
           hr_cannot_measure(error,
                             "%s. The samples so far are stored; repeat the command with "
                             "--resume to go on",
                             cause->message);
}

/* The cells' own losses have been told already, so it names only what else is amiss. */
static hr_exit_status judge(const hr_experiment *experiment, const hr_summary *summary) {
    g_autoptr(hr_comparison) verdicts = hr_comparison_new("experiment", "run", false);
    const hr_request asked = {NULL, experiment->skip_unavailable, hr_run_is_part(summary->run)};
    hr_judge_measured(verdicts, summary->cells);
    hr_judge_coverage(verdicts, summary->cells, &asked);
    hr_judge_budgets(verdicts, summary->cells, &experiment->budgets, asked.is_part);
    hr_comparison_conclude(verdicts);
    hr_comparison_tell(verdicts);
    return hr_comparison_exit_status(verdicts);
}

/* The run is safe in the store by now, so a failure here must not read as bad input. */
static bool write_report(const hr_invocation *call, const hr_run *run) {
    g_autofree char *reference = g_strdup_printf("%s@#%" PRId64, out, run->id);
    g_autoptr(GError) cause = NULL;
    g_autofree char *page = hr_report_write(reference, &cause);
    if (!page) {
        hr_note("the run is stored, but has no report: %s", cause->message);
        return false;
    }
    g_autofree char *absolute = g_canonicalize_filename(page, NULL);
    fprintf(call->format == HR_FORMAT_TEXT ? stdout : stderr, "\nReport: %s\n", absolute);
    return true;
}

static double median_of(const hr_cell *cell, const hr_metric *metric) {
    const hr_figure *figure = hr_figure_of(cell, metric);
    return figure ? figure->median : NAN;
}

/* Half the width of the 95% interval, relative to the median. */
static void add_margin(hr_table *table, const hr_figure *time) {
    if (time && !isnan(time->ci_low) && time->median > 0) {
        hr_table_add_printf(table, "±%.1f%%", 50 * (time->ci_high - time->ci_low) / time->median);
    } else {
        hr_table_add_text(table, NULL);
    }
}

/* A row for each cell, with the leading figure of each family. */
static hr_table *closing_table(const hr_summary *summary) {
    static const hr_metric *const leading[] = {HR_METRIC(pause_p99), HR_METRIC(pause_max),
                                               HR_METRIC(request_p99), HR_METRIC(throttled),
                                               HR_METRIC(peak_rss)};
    g_autoptr(GPtrArray) metrics = g_ptr_array_new();
    hr_table *table = hr_cell_table_new(summary->axes);
    hr_table_add_column(table, "status");
    hr_table_add_column(table, "time");
    hr_table_add_column(table, "95%");
    for (size_t i = 0; i < G_N_ELEMENTS(leading); i++) {
        const hr_metric *metric = leading[i];
        if (g_ptr_array_find(summary->metrics, metric, NULL)) {
            g_ptr_array_add(metrics, (void *)metric);
            hr_table_add_column(table, metric->name);
        }
    }
    for (unsigned i = 0; i < summary->cells->len; i++) {
        const hr_cell *cell = summary->cells->pdata[i];
        hr_table_add_cell(table, cell, summary->axes);
        hr_table_add_text(table, hr_cell_status_name(cell->status));
        hr_table_add_quantity(table, median_of(cell, HR_METRIC(time)), HR_UNIT_NS);
        add_margin(table, hr_figure_of(cell, HR_METRIC(time)));
        for (unsigned m = 0; m < metrics->len; m++) {
            const hr_metric *metric = metrics->pdata[m];
            hr_table_add_quantity(table, median_of(cell, metric), metric->unit);
        }
    }
    return table;
}

static hr_exit_status conclude(const hr_invocation *call, const hr_plan *plan, hr_store *store,
                               const hr_run *run, GError **error) {
    g_autoptr(hr_summary) summary = hr_summary_load(store, run, error);
    if (!summary) {
        return HR_EXIT_CANNOT_MEASURE;
    }
    bool for_people = call->format == HR_FORMAT_TEXT || call->format == HR_FORMAT_MARKDOWN;
    g_autoptr(hr_table) table = for_people ? closing_table(summary) : hr_summary_table(summary);
    hr_table_print(table, call->format);
    fflush(stdout);
    hr_plan_report_losses(plan);
    g_autofree char *crowding = hr_summary_crowding(summary);
    if (crowding) {
        hr_note("%s", crowding);
    }
    if (!summary->cells->len) {
        return HR_EXIT_OK; /* an empty shard */
    }
    hr_exit_status status = judge(plan->experiment, summary);
    return no_report || write_report(call, run) || status != HR_EXIT_OK ? status
                                                                        : HR_EXIT_CANNOT_MEASURE;
}

static hr_exit_status run_plan(const hr_invocation *call, hr_plan *plan, GError **error) {
    if (shard) {
        hr_plan_keep_shard(plan, (unsigned)shard_index, (unsigned)shard_count);
    }
    if (!plan->jobs->len) {
        hr_note("this shard is empty: a benchmark's cells stay together, and there are fewer "
                "benchmarks than shards");
    }
    g_autoptr(hr_rig) rig = hr_rig_open(error);
    if (!rig || !hr_plan_prepare(plan, rig, DEFAULT_SAMPLE_NS, error)) {
        return HR_EXIT_CANNOT_MEASURE;
    }
    if (dry_run) {
        show_plan(call, plan);
        return HR_EXIT_OK;
    }
    g_autoptr(hr_store) store =
        hr_store_open(out, resume ? HR_STORE_WRITE : HR_STORE_CREATE, error);
    g_autoptr(hr_run) run = store ? begin_run(call, rig, plan, store, error) : NULL;
    if (!run || !measure(rig, plan, store, run, error)) {
        return HR_EXIT_CANNOT_MEASURE;
    }
    g_clear_pointer(&rig, hr_rig_close);
    return conclude(call, plan, store, run, error);
}

static int run_experiment(const hr_invocation *call, GError **error) {
    g_autoptr(hr_experiment) experiment =
        read_options(error) ? hr_experiment_load(call->arguments[0], &changes, error) : NULL;
    g_autoptr(hr_plan) plan = experiment ? hr_plan_resolve(experiment, build, error) : NULL;
    if (plan && plan->mismatches->len) {
        *error = g_error_copy(g_array_index(plan->mismatches, hr_mismatch, 0).error);
    }
    return *error ? HR_EXIT_BAD_INPUT : (int)run_plan(call, plan, error);
}

HR_COMMAND(.name = "run", .arguments = "EXPERIMENT", .min_arguments = 1, .max_arguments = 1,
           .summary = "Measure an experiment, store the run and draw its report",
           .description =
               "EXPERIMENT is a YAML file, a name from `heaprig list experiments`, or an\n"
               "executable: a suite, a Google Benchmark executable or any other program.",
           .options = options, .formats = "text json csv markdown", .run = run_experiment)
