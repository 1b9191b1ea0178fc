/* What `run` and `time` share: measuring an experiment, and showing what came of it. */
#ifndef HR_CLI_RUN_H
#define HR_CLI_RUN_H

#include "command.h"
#include "experiment/experiment.h"
#include "model/summary.h"

typedef struct {
    char *out; /* with NULL, nothing is kept */
    char *build, *label, *commit;
    uint64_t shard_index, shard_count;
    gboolean dry_run, resume, no_report;
    /* If above the experiment's samples, rounds go on up to so many while `cell_ns` has not been
     * spent for each cell. */
    int most_rounds;
    int64_t cell_ns;
    /* Prints the result on standard output. */
    void (*show)(const hr_invocation *call, const hr_summary *summary);
} hr_run_options;

/* As a command's `run`. */
int hr_run_experiment(const hr_invocation *call, const hr_experiment *experiment,
                      const hr_run_options *asked, GError **error);

/* A row for each cell: its axes, its time, and those of `metrics`, which are words, that some cell
 * has. `names` heads a column of the benchmarks; with NULL there is none. */
hr_table *hr_closing_table(const hr_summary *summary, const char *names, bool with_status,
                           const char *metrics);

/* Prints lines of users' text as a paragraph, for a terminal or as Markdown's list. */
void hr_print_lines(const GPtrArray *lines, hr_format format);

#endif
