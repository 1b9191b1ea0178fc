/* Result files of Google Benchmark, JMH and hyperfine on their way into a store. */
#ifndef HR_FORMATS_IMPORT_H
#define HR_FORMATS_IMPORT_H

#include "formats/recording.h"

/* What the user says of the files; NULL where they say nothing. */
typedef struct {
    const char *label;
    const char *commit;
    const char *date;
    const char *machine;
    const char *order;           /* "given" or "modified", in place of the files' own dates */
    const char *library_version; /* of Google Benchmark */
    const char *exit_statuses;   /* that hyperfine's commands may end with: "0,1" */
    char **axes;                 /* each NAME=VALUE */
} hr_import_options;

/* Adds all of the NULL-terminated `paths` to the store in `directory`, or none of them, and says
 * on standard error what became of each.
 *
 * A label, a commit or a date names one run, so with any of them the files make one run together.
 * Otherwise each is a run, labelled with its name. What is in the store already is left alone.
 * Runs that share a cell are refused if nothing but the order of `paths` tells which came first. */
bool hr_import(const char *const *paths, const hr_import_options *options, const char *directory,
               GError **error);

#endif
