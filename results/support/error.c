#include "support/error.h"

#include <stdio.h>

G_DEFINE_QUARK(heaprig, hr_error)

bool hr_bad_input(GError **error, const char *format, ...) {
    g_autofree char *message = HR_FORMATTED(format);
    g_set_error_literal(error, HR_ERROR, HR_EXIT_BAD_INPUT, message);
    return false;
}

bool hr_cannot_measure(GError **error, const char *format, ...) {
    g_autofree char *message = HR_FORMATTED(format);
    g_set_error_literal(error, HR_ERROR, HR_EXIT_CANNOT_MEASURE, message);
    return false;
}

hr_exit_status hr_error_report(const GError *error) {
    hr_note("%s", error->message);
    return error->domain == HR_ERROR ? (hr_exit_status)error->code : HR_EXIT_BAD_INPUT;
}

void hr_note(const char *format, ...) {
    g_autofree char *message = HR_FORMATTED(format);

    g_autoptr(GString) out = g_string_new("heaprig: ");
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    for (char **line = lines; *line; line++) {
        hr_append_terminal(out, *line);
        g_string_append_c(out, '\n');
    }
    fputs(out->str, stderr);
}
