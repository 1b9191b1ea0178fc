#include "command.h"
#include "formats/verdicts.h"
#include "history/statuses.h"
#include "support/quantity.h"

#include <stdio.h>

/* The smallest threshold that any metric in a store has. */
static const double default_threshold = 0.02;

static char *values_path;
static char *better_name;
static char *threshold_text;

static const GOptionEntry options[] = {
    {"values", 0, 0, G_OPTION_ARG_FILENAME, &values_path,
     "Read one number a line, oldest first, instead of a store; - is standard input", "FILE"},
    {"better", 0, 0, G_OPTION_ARG_STRING, &better_name,
     "With --values: lower (the default) or higher", "WAY"},
    {"threshold", 0, 0, G_OPTION_ARG_STRING, &threshold_text,
     "With --values: the smallest change that counts (2% by default)", "PERCENT"},
    {0}};

static hr_history *read_values(GError **error) {
    hr_bench_better better = better_name ? hr_better_parse(better_name) : HR_BENCH_LOWER_IS_BETTER;
    if (better == HR_BENCH_NEITHER_IS_BETTER) {
        hr_bad_input(error, "--better: \"%s\" is neither lower nor higher", better_name);
        return NULL;
    }
    double threshold = default_threshold;
    if (threshold_text && !hr_parse_percentage(threshold_text, &threshold, error)) {
        g_prefix_error(error, "--threshold: ");
        return NULL;
    }
    return hr_history_read_values(values_path, better, threshold, error);
}

static hr_history *load(const hr_invocation *call, GError **error) {
    if ((values_path != NULL) == (call->argument_count == 1)) {
        hr_bad_input(error, "history: give either DIR or --values FILE");
        return NULL;
    }
    if (values_path) {
        return read_values(error);
    }
    if (better_name || threshold_text) {
        hr_bad_input(error, "history: --better and --threshold go with --values; a store's "
                            "thresholds come from its experiments");
        return NULL;
    }
    g_autoptr(hr_store) store = hr_store_open(call->arguments[0], HR_STORE_READ, error);
    return store ? hr_history_load(store, error) : NULL;
}

static int history(const hr_invocation *call, GError **error) {
    g_autoptr(hr_history) found = load(call, error);
    if (!found) {
        return HR_EXIT_BAD_INPUT;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    hr_history_render(found, call->format, out);
    fputs(out->str, stdout);
    fflush(stdout);

    g_autoptr(hr_comparison) verdicts = hr_history_judge(found);
    hr_comparison_tell(verdicts);
    if (!values_path && hr_history_count_open(found) > 0) {
        hr_note("if a regression is intended, mark it with: heaprig accept %s [--benchmark GLOB] "
                "[--metric NAME] [--at COMMIT]",
                call->arguments[0]);
    }
    return (int)hr_comparison_exit_status(verdicts);
}

HR_COMMAND(.name = "history", .arguments = "DIR | --values FILE", .max_arguments = 1,
           .summary = "Find steps and slow creep across a store's runs",
           .description =
               "A change is suspected until three runs confirm it. It exits 1 for a "
               "confirmed regression,\nuntil that is undone or `heaprig accept` marks it "
               "as intended.",
           .options = options, .formats = "text json csv markdown", .run = history)
