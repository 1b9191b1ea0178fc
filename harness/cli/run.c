#include "run.h"

#include "compare/budgets.h"
#include "compare/coverage.h"
#include "descriptors/words.h"
#include "formats/export.h"
#include "formats/verdicts.h"
#include "plan/estimate.h"
#include "report/grid.h"
#include "report/ratios.h"
#include "report/report.h"
#include "revision/places.h"
#include "schedule/metering.h"
#include "schedule/scheduler.h"
#include "support/quantity.h"

#include <inttypes.h>
#include <stdio.h>

#define DEFAULT_OUT "heaprig-results"
#define LEADING_METRICS "allocations pause_p99 pause_max request_p99 throttled peak_rss"

enum { DEFAULT_SAMPLE_NS = 100000000, MOST_SHARDS = 10000 };

static hr_experiment_changes changes;
static hr_run_options given;
static char *shard;

static const GOptionEntry options[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &given.out,
     "Folder of store and report (" DEFAULT_OUT ")", "DIR"},
    {"build", 0, 0, G_OPTION_ARG_FILENAME, &given.build,
     "Take suites and programs from this build folder", "DIR"},
    {"label", 0, 0, G_OPTION_ARG_STRING, &given.label, "Name the run, to find it as DIR@LABEL",
     "LABEL"},
    {"commit", 0, 0, G_OPTION_ARG_STRING, &given.commit,
     "Record this commit, not the one git gives", "ID"},
    HR_EXPERIMENT_OPTIONS(changes),
    {"dry-run", 'n', 0, G_OPTION_ARG_NONE, &given.dry_run, "List the cells and estimate the time",
     NULL},
    {"resume", 0, 0, G_OPTION_ARG_NONE, &given.resume, "Go on with an unfinished run", NULL},
    {"shard", 0, 0, G_OPTION_ARG_STRING, &shard, "Measure part I of N, counting from 1", "I/N"},
    {"no-report", 0, 0, G_OPTION_ARG_NONE, &given.no_report, "Store the run, but draw no report",
     NULL},
    {0},
};

static bool read_shard(GError **error) {
    g_auto(GStrv) parts = g_strsplit(shard ? shard : "", "/", -1);
    if (shard && (g_strv_length(parts) != 2 ||
                  !hr_parse_count(parts[1], 1, MOST_SHARDS, &given.shard_count, NULL) ||
                  !hr_parse_count(parts[0], 1, given.shard_count, &given.shard_index, NULL))) {
        return hr_bad_input(error, "--shard: \"%s\" is not I/N, with I from 1 to N and N up to %d",
                            shard, MOST_SHARDS);
    }
    return true;
}

static void show_plan(const hr_invocation *call, const hr_run_options *asked, const hr_plan *plan) {
    g_autofree char *total = NULL;
    g_autoptr(hr_table) table = hr_plan_estimate(plan, asked->out, &total);
    hr_table_print(table, call->format);
    fflush(stdout);
    hr_plan_report_losses(plan);
    hr_note("%u cells of %u samples: %s", plan->jobs->len, plan->experiment->samples, total);
}

static hr_run *begin_run(const hr_invocation *call, const hr_run_options *asked, const hr_rig *rig,
                         hr_plan *plan, hr_store *store, GError **error) {
    g_autoptr(hr_run) run = hr_plan_describe(plan, rig, HR_RUN_MEASURED);
    run->label = g_strdup(asked->label);
    run->command = g_strdup(call->command_line);
    run->shard_index = (int)asked->shard_index;
    run->shard_count = (int)asked->shard_count;
    if (asked->commit) {
        g_free(run->commit);
        run->commit = g_strdup(asked->commit);
    }
    return hr_schedule_open(store, &run, plan->jobs, asked->resume, error) &&
                   (!asked->out || hr_place_runs(store, plan->origin, error))
               ? g_steal_pointer(&run)
               : NULL;
}

typedef struct {
    int least_rounds, round;
    int64_t until_us;
    bool is_over;
} allowance;

/* It decides once in each round, so that all cells stop together. */
static bool has_had_its_time(void *context, const hr_task *task G_GNUC_UNUSED, int rounds,
                             bool *settled, GError **error G_GNUC_UNUSED) {
    allowance *self = context;
    if (rounds > self->round) {
        self->round = rounds;
        self->is_over = g_get_monotonic_time() >= self->until_us;
    }
    *settled = self->is_over && rounds >= self->least_rounds;
    return true;
}

static bool measure(const hr_run_options *asked, hr_rig *rig, hr_plan *plan, hr_store *store,
                    hr_run *run, GError **error) {
    int samples = (int)plan->experiment->samples;
    bool may_go_on = asked->most_rounds > samples;
    hr_note("%s %s: %u cells of %s%d samples, seed %" PRIu64,
            asked->resume ? "resuming" : "measuring", run->name, plan->jobs->len,
            may_go_on ? "at least " : "", samples, run->seed);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(hr_task));
    for (unsigned i = 0; i < plan->jobs->len; i++) {
        g_array_append_vals(tasks, &(hr_task){{plan->jobs->pdata[i]}}, 1);
    }
    allowance allowed = {samples, .until_us = g_get_monotonic_time() +
                                              asked->cell_ns / 1000 * plan->jobs->len};
    const hr_stop_rule rule = {MAX(samples, asked->most_rounds), true,
                               may_go_on ? has_had_its_time : NULL, &allowed};
    return (hr_schedule(rig, store, tasks, run->seed, &rule, &cause) &&
            hr_meter_plan(rig, store, plan, &cause) && hr_store_finish_run(store, run, &cause)) ||
           hr_cannot_measure(error, "%s%s", cause->message,
                             asked == &given ? ". The samples so far are stored; repeat the "
                                               "command with --resume to go on"
                                             : "");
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
static bool write_report(const hr_invocation *call, const hr_run_options *asked,
                         const hr_run *run) {
    g_autofree char *reference = g_strdup_printf("%s@#%" PRId64, asked->out, run->id);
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

/* Half the width of the 95% interval, relative to the median. */
static void add_margin(hr_table *table, const hr_figure *time) {
    if (time && !isnan(time->ci_low) && time->median > 0) {
        hr_table_add_printf(table, "±%.1f%%", 50 * (time->ci_high - time->ci_low) / time->median);
    } else {
        hr_table_add_text(table, NULL);
    }
}

hr_table *hr_closing_table(const hr_summary *summary, const char *names, bool with_status,
                           const char *metrics) {
    hr_table *table = hr_table_new(names, NULL);
    hr_table_add_axis_columns(table, summary->axes);
    if (with_status) {
        hr_table_add_column(table, "status");
    }
    hr_table_add_column(table, "time");
    hr_table_add_column(table, "95%");
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    hr_word name;
    while (hr_words_next(&metrics, &name)) {
        const hr_metric *metric = hr_metric_find(name.text);
        if (g_ptr_array_find(summary->metrics, metric, NULL)) {
            g_ptr_array_add(shown, (void *)metric);
            hr_table_add_column(table, metric->name);
        }
    }
    HR_EACH(const hr_cell, cell, summary->cells) {
        if (names) {
            hr_table_add_text(table, cell->benchmark);
        }
        for (unsigned a = 0; a < summary->axes->len; a++) {
            hr_table_add_text(table, hr_pairs_get(&cell->axes, summary->axes->pdata[a]));
        }
        if (with_status) {
            hr_table_add_text(table, hr_cell_status_name(cell->status));
        }
        hr_table_add_quantity(table, hr_measured(cell, HR_METRIC(time)).value, HR_UNIT_NS);
        add_margin(table, hr_figure_of(cell, HR_METRIC(time)));
        HR_EACH(const hr_metric, metric, shown) {
            hr_table_add_quantity(table, hr_measured(cell, metric).value, metric->unit);
        }
    }
    return table;
}

void hr_print_lines(const GPtrArray *lines, hr_format format) {
    g_autoptr(GString) out = g_string_new(NULL);
    hr_append_lines(out, "", lines, format);
    fputs(out->str, stdout);
}

static void show_run(const hr_invocation *call, const hr_summary *summary) {
    bool for_people = call->format == HR_FORMAT_TEXT || call->format == HR_FORMAT_MARKDOWN;
    g_autoptr(hr_table) table = for_people
                                    ? hr_closing_table(summary, "benchmark", true, LEADING_METRICS)
                                    : hr_summary_table(summary);
    hr_table_print(table, call->format);
    hr_cells_spell_out(summary->cells);
    g_autoptr(GPtrArray) ratios = hr_ratio_sentences(summary, false);
    if (for_people && ratios->len) {
        putchar('\n');
        if (ratios->len > HR_MOST_RATIO_SENTENCES) {
            g_ptr_array_set_size(ratios, 0);
            g_ptr_array_add(ratios, g_strdup("The report compares the commands."));
        }
        hr_print_lines(ratios, call->format);
    }
}

static hr_exit_status conclude(const hr_invocation *call, const hr_run_options *asked,
                               const hr_plan *plan, hr_store *store, const hr_run *run,
                               GError **error) {
    g_autoptr(hr_summary) summary = hr_summary_load(store, run, error);
    if (!summary) {
        return HR_EXIT_CANNOT_MEASURE;
    }
    asked->show(call, summary);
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
    return !asked->out || asked->no_report || write_report(call, asked, run) || status != HR_EXIT_OK
               ? status
               : HR_EXIT_CANNOT_MEASURE;
}

static hr_exit_status run_plan(const hr_invocation *call, const hr_run_options *asked,
                               hr_plan *plan, GError **error) {
    if (asked->shard_count) {
        hr_plan_keep_shard(plan, (unsigned)asked->shard_index, (unsigned)asked->shard_count);
    }
    if (!plan->jobs->len) {
        hr_note("this shard is empty: a benchmark's cells stay together, and there are fewer "
                "benchmarks than shards");
    }
    g_autoptr(hr_rig) rig = hr_rig_open(error);
    if (!rig || !hr_plan_prepare(plan, rig, DEFAULT_SAMPLE_NS, error)) {
        return HR_EXIT_CANNOT_MEASURE;
    }
    if (asked->dry_run) {
        show_plan(call, asked, plan);
        return HR_EXIT_OK;
    }
    g_autoptr(hr_store) store =
        hr_store_open(asked->out, asked->resume ? HR_STORE_WRITE : HR_STORE_CREATE, error);
    g_autoptr(hr_run) run = store ? begin_run(call, asked, rig, plan, store, error) : NULL;
    if (!run || !measure(asked, rig, plan, store, run, error)) {
        return HR_EXIT_CANNOT_MEASURE;
    }
    g_clear_pointer(&rig, hr_rig_close);
    return conclude(call, asked, plan, store, run, error);
}

int hr_run_experiment(const hr_invocation *call, const hr_experiment *experiment,
                      const hr_run_options *asked, GError **error) {
    bool is_valid =
        (!asked->out || *asked->out || hr_bad_input(error, "--out: the folder's name is empty")) &&
        hr_check_label(asked->label, error);
    g_autoptr(hr_plan) plan = is_valid ? hr_plan_resolve(experiment, asked->build, error) : NULL;
    if (plan && plan->mismatches->len) {
        *error = g_error_copy(g_array_index(plan->mismatches, hr_mismatch, 0).error);
    }
    return plan && !*error ? (int)run_plan(call, asked, plan, error) : HR_EXIT_BAD_INPUT;
}

static int run_experiment(const hr_invocation *call, GError **error) {
    given.out = given.out ?: DEFAULT_OUT;
    given.show = show_run;
    g_autoptr(hr_experiment) experiment =
        read_shard(error) ? hr_experiment_load(call->arguments[0], &changes, error) : NULL;
    return experiment ? hr_run_experiment(call, experiment, &given, error) : HR_EXIT_BAD_INPUT;
}

HR_COMMAND(.name = "run", .arguments = "EXPERIMENT", .min_arguments = 1, .max_arguments = 1,
           .summary = "Measure an experiment, store the run and draw its report",
           .description =
               "EXPERIMENT is a YAML file, a name from `heaprig list experiments`, or an\n"
               "executable: a suite, a Google Benchmark executable or any other program.",
           .options = options, .formats = "text json csv markdown", .run = run_experiment)
