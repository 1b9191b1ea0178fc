#include "support/error.h"

#include "support/text.h"

#include <stdio.h>

G_DEFINE_QUARK(heaprig, hr_error)

static void set_error(GError **error, hr_exit_status status, const char *format, va_list values) {
    g_propagate_error(error, g_error_new_valist(HR_ERROR, (int)status, format, values));
}

bool hr_bad_input(GError **error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    set_error(error, HR_EXIT_BAD_INPUT, format, values);
    va_end(values);
    return false;
}

bool hr_cannot_measure(GError **error, const char *format, ...) {
    va_list values;
    va_start(values, format);
    set_error(error, HR_EXIT_CANNOT_MEASURE, format, values);
    va_end(values);
    return false;
}

hr_exit_status hr_error_report(const GError *error) {
    hr_note("%s", error->message);
    return error->domain == HR_ERROR ? (hr_exit_status)error->code : HR_EXIT_BAD_INPUT;
}

void hr_note(const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *message = g_strdup_vprintf(format, values);
    va_end(values);

    g_autoptr(GString) out = g_string_new("heaprig: ");
    g_auto(GStrv) lines = g_strsplit(message, "\n", -1);
    for (char **line = lines; *line; line++) {
        hr_append_terminal(out, *line);
        g_string_append_c(out, '\n');
    }
    fputs(out->str, stderr);
}
