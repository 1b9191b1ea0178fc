#include "experiment/composed.h"
#include "formats/export.h"
#include "report/ratios.h"
#include "run.h"

#include <stdio.h>

#define SHOWN_METRICS "cpu_time allocations allocated heap_peak peak_rss pause_max throttled"

enum { MOST_ROUNDS = 50, CELL_NS = 1000000000, LONGEST_NAME_IN_TABLE = 32 };

static hr_experiment_changes changes;
static hr_typed_commands typed;
static hr_run_options given;
static bool status_was_refused;

static const GOptionEntry options[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &given.out, "Keep the run and its report in this folder",
     "DIR"},
    {"label", 0, 0, G_OPTION_ARG_STRING, &given.label, "Name the run, to find it as DIR@LABEL",
     "LABEL"},
    {"name", 0, 0, G_OPTION_ARG_STRING_ARRAY, &typed.names,
     "Name the first command; repeat it for the others", "NAME"},
    {"cwd", 0, 0, G_OPTION_ARG_STRING, &typed.directory, "Run the commands in this folder", "DIR"},
    {"stdin", 0, 0, G_OPTION_ARG_STRING, &typed.input, "Give each run this file as its input",
     "FILE"},
    {"prepare", 0, 0, G_OPTION_ARG_STRING_ARRAY, &typed.preparations,
     "Run this untimed before each run; give one, or one for each command", "COMMAND"},
    {"exit-statuses", 0, 0, G_OPTION_ARG_STRING, &typed.exit_statuses,
     "The statuses that a run may end with (0)", "N,N"},
    HR_EXPERIMENT_OPTIONS(changes),
    {0},
};

/* The rows of `export`, with one more for each cell. */
static void show_to_programs(const hr_invocation *call, const hr_summary *summary) {
    const hr_metric *metric = hr_metric_define("ratio", HR_UNIT_RATIO, HR_BENCH_LOWER_IS_BETTER);
    const hr_cell *fastest = hr_fastest_cell(summary->cells);
    HR_EACH(hr_cell, cell, summary->cells) {
        hr_measurement ratio = hr_time_ratio(cell, fastest);
        hr_figure figure = {metric, ratio.value, ratio.low, ratio.high, cell->sample_count, 0};
        if (!isnan(ratio.value)) {
            g_array_append_val(cell->figures, figure);
        }
    }
    g_autoptr(hr_table) table = hr_summary_table(summary);
    hr_table_print(table, call->format);
}

/* A lone command, or long ones, would make the table too wide. Returns the lines that stand above
 * it instead, and puts in `aliases` what the table is to call each command. */
static GPtrArray *abbreviate(const hr_summary *summary, GHashTable *aliases) {
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    bool all_fit = true;
    for (unsigned i = 0; i < summary->cells->len; i++) {
        const char *name = ((const hr_cell *)summary->cells->pdata[i])->benchmark;
        if (!g_hash_table_contains(aliases, name)) {
            g_hash_table_insert(aliases, g_strdup(name), g_strdup_printf("#%u", lines->len + 1));
            g_ptr_array_add(lines, g_strdup_printf("#%u  %s", lines->len + 1, name));
            all_fit = all_fit && g_utf8_strlen(name, -1) <= LONGEST_NAME_IN_TABLE;
        }
    }
    if (lines->len == 1 || all_fit) {
        g_ptr_array_set_size(lines, 0);
    }
    return lines;
}

static void show(const hr_invocation *call, const hr_summary *summary) {
    if (call->format == HR_FORMAT_JSON || call->format == HR_FORMAT_CSV) {
        show_to_programs(call, summary);
        return;
    }
    g_autoptr(GHashTable) aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) legend = abbreviate(summary, aliases);
    g_autofree hr_cell *copies = g_new(hr_cell, summary->cells->len);
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    bool all_ok = true;
    for (unsigned i = 0; i < summary->cells->len; i++) {
        hr_cell *copy = &copies[i];
        *copy = *(const hr_cell *)summary->cells->pdata[i];
        copy->benchmark =
            legend->len ? g_hash_table_lookup(aliases, copy->benchmark) : copy->benchmark;
        status_was_refused |= g_str_has_prefix(copy->message ?: "", "exited with status");
        all_ok = all_ok && copy->status == HR_CELL_OK;
        g_ptr_array_add(cells, copy);
    }
    const hr_summary shown = {summary->run, cells, summary->axes, summary->metrics};
    g_autoptr(hr_table) table = hr_closing_table(
        &shown, g_hash_table_size(aliases) > 1 ? "command" : NULL, !all_ok, SHOWN_METRICS);
    g_autoptr(GPtrArray) sentences = hr_ratio_sentences(&shown, true);
    hr_print_lines(legend, call->format);
    fputs(legend->len ? "\n" : "", stdout);
    hr_table_print(table, call->format);
    fputs(sentences->len ? "\n" : "", stdout);
    hr_print_lines(sentences, call->format);
}

static int time_commands(const hr_invocation *call, GError **error) {
    typed.lines = call->arguments;
    if (given.label && !given.out) {
        hr_bad_input(error, "--label: nothing is kept without --out DIR");
        return HR_EXIT_BAD_INPUT;
    }
    g_autoptr(hr_experiment) experiment = hr_experiment_of_commands(&typed, &changes, error);
    if (!experiment) {
        return HR_EXIT_BAD_INPUT;
    }
    given.most_rounds = experiment->samples_given ? 0 : MOST_ROUNDS;
    given.cell_ns = CELL_NS;
    given.show = show;
    int status = hr_run_experiment(call, experiment, &given, error);
    if (status_was_refused) {
        hr_note("if a command is meant to end so, list its statuses, as in --exit-statuses 0,1");
    }
    if (status == HR_EXIT_BAD_INPUT && call->argument_count > 1 && !strchr(typed.lines[0], ' ') &&
        strstr((*error)->message, typed.lines[1])) {
        g_autoptr(GError) cause = g_steal_pointer(error);
        hr_bad_input(error, "%s; put each command in quotes, with its arguments", cause->message);
    }
    return status;
}

HR_COMMAND(.name = "time", .arguments = "'COMMAND'...", .min_arguments = 1,
           .max_arguments = HR_ANY_NUMBER,
           .summary = "Compare commands, or one command under several mallocs or limits",
           .description =
               "Each COMMAND is one argument, split into words as a shell would, and run with\n"
               "no shell. {AXIS} in it becomes each value that --set gives that axis.\n\n"
               "  heaprig time 'gzip -c data' 'xz -c data'\n"
               "  heaprig time './app input' --set strategy=glibc,jemalloc,mimalloc\n"
               "  heaprig time 'xz -{level} -c data' --set level=1,6 --set cpu_limit=none,500m",
           .options = options, .formats = "text json csv markdown", .run = time_commands)
