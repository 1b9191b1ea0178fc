/* Experiments that need no file. Each is composed as YAML, which the run stores as it does a
 * file's. Their programs run in the working directory. `changes` may be NULL. */
#ifndef HR_EXPERIMENT_COMPOSED_H
#define HR_EXPERIMENT_COMPOSED_H

#include "experiment/experiment.h"

/* Whether the file is machine code or a script, and so no experiment. */
bool hr_is_program_file(const char *path);

/* Measures each benchmark of a suite or Google Benchmark executable, or times any other program as
 * a command. To tell which it is, it may run the program once.
 *
 * For a gate of two files, `baseline` is the other file; otherwise it is NULL. Give hr_gate this
 * experiment, with the two files in place of the build folders. */
hr_experiment *hr_experiment_of_executable(const char *path, const char *baseline,
                                           const hr_experiment_changes *changes, GError **error);

/* Commands as they are typed, with the keys that they share. All but `lines` may be NULL. */
typedef struct {
    char **lines;
    char **names;        /* of the first so many */
    char **preparations; /* one for all, or one for each */
    char *directory, *input;
    char *exit_statuses; /* "0,1" */
} hr_typed_commands;

/* Splits each line as a shell would. Only the axes that `changes` sets are placeholders. */
hr_experiment *hr_experiment_of_commands(const hr_typed_commands *typed,
                                         const hr_experiment_changes *changes, GError **error);

#endif
