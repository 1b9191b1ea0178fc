/* A command of `heaprig` is one file in this folder:
 *
 *     static int keep = 30;
 *     static const GOptionEntry options[] = {
 *         {"keep", 0, 0, G_OPTION_ARG_INT, &keep, "Runs to keep", "N"}, {0}};
 *
 *     static int prune(const hr_invocation *call, GError **error) { ... }
 *
 *     HR_COMMAND(.name = "prune", .arguments = "DIR", .min_arguments = 1, .max_arguments = 1,
 *                .summary = "Drop old runs' raw samples", .options = options, .run = prune)
 *
 * The frame parses the options, counts the arguments, writes the help, prints errors and checks
 * that standard output was written. Text is UTF-8 and numbers are in the C locale, always.
 * Data goes to standard output; progress and messages go to standard error. */
#ifndef HR_CLI_COMMAND_H
#define HR_CLI_COMMAND_H

#include "support/error.h"
#include "support/table.h"
#include "support/text.h"

enum { HR_ANY_NUMBER = G_MAXINT };

typedef struct hr_invocation {
    int argument_count;
    char **arguments;         /* without the command's name and options; ends with NULL */
    const char *format_name;  /* one of the command's `formats`, or NULL if it has none */
    hr_format format;         /* the same, if it is one that a table can be printed in */
    const char *command_line; /* as typed, quoted for a shell */
} hr_invocation;

typedef struct hr_command {
    const char *name;
    const char *arguments;   /* for the usage line, such as "RUN RUN"; may be NULL */
    const char *summary;     /* one line, with no full stop */
    const char *description; /* printed after the options in --help; may be NULL */
    int min_arguments;
    int max_arguments;           /* or HR_ANY_NUMBER */
    const GOptionEntry *options; /* may be NULL */
    const char *formats;         /* values of --format, the default first: "text json csv" */
    /* Returns the exit status. If it sets `error`, the frame prints the message, ignores the
     * returned value and exits with the error's status. */
    int (*run)(const hr_invocation *call, GError **error);
} hr_command;

/* For the value of --label, which may be NULL. */
bool hr_check_label(const char *label, GError **error);

void hr_command_register(const hr_command *command);

#define HR_COMMAND(...)                                                                            \
    __attribute__((constructor)) static void G_PASTE(register_command_, __LINE__)(void) {          \
        static const hr_command command = {__VA_ARGS__};                                           \
        hr_command_register(&command);                                                             \
    }

#endif
