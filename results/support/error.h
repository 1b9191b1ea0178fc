/* The error domain of everything outside the runtime. An error's code is the exit status. */
#ifndef HR_SUPPORT_ERROR_H
#define HR_SUPPORT_ERROR_H

#include "support/text.h"

typedef enum {
    HR_EXIT_OK = 0,
    HR_EXIT_REGRESSION = 1,
    HR_EXIT_BAD_INPUT = 2,     /* nothing was run */
    HR_EXIT_CANNOT_MEASURE = 3 /* could not measure or decide */
} hr_exit_status;

#define HR_ERROR (hr_error_quark())
GQuark hr_error_quark(void);

/* Both set `error` and return false: `return hr_bad_input(error, "%s: ...", path);`.
 * A message names the place, the cause and the cure. */
bool hr_bad_input(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool hr_cannot_measure(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Prints "heaprig: MESSAGE" on standard error and returns the exit status.
 * An error of another domain, such as a missing file or a bad option, is bad input. */
hr_exit_status hr_error_report(const GError *error);

/* Prints "heaprig: MESSAGE" on standard error, with control characters made visible. */
void hr_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif
