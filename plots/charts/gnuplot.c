#include "charts/gnuplot.h"

#include "charts/canvas.h"
#include "support/error.h"

#include <glib/gstdio.h>

extern const char hr_terminal_gp[];

bool hr_write_file(const char *folder, const char *name, const GString *text, GError **error) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents_full(path, text->str, (gssize)text->len, G_FILE_SET_CONTENTS_NONE,
                                    0666, &cause) ||
           hr_cannot_measure(error, "%s", cause->message);
}

/* Writes the chart's data and its script, which needs nothing but gnuplot, and adds that to
 * `batch`. */
static bool prepare(const hr_chart *chart, const char *folder, const char *format, GString *batch,
                    GError **error) {
    g_autofree char *picture_name =
        g_strconcat("./", chart->name, chart->named_in_full ? NULL : ".", format, NULL);
    g_autofree char *script_name = g_strconcat(chart->name, ".gp", NULL);
    g_autofree char *data_name = g_strconcat(chart->name, ".csv", NULL);
    g_autoptr(GString) data = g_string_new(HR_CHART_DATA_HEADER);
    if (!hr_write_file(folder, data_name, g_string_append(data, chart->data->str), error)) {
        return false;
    }
    if (chart->is_svg) {
        return hr_write_file(folder, picture_name, chart->body, error);
    }
    g_autoptr(GString) script = g_string_new(NULL);
    g_string_printf(script, "file_format = \"%s\" # svg, png or pdf\noutput_file = ", format);
    hr_append_gnuplot_string(script, picture_name);
    g_string_append_printf(script,
                           "\nwidth = %d; height = %d\n\n%s\n"
                           "set multiplot\npanel_top = 0\n%sunset multiplot\nunset output\n",
                           HR_CHART_WIDTH, chart->height, hr_terminal_gp, chart->body->str);
    g_string_append_printf(batch, "reset session\n%s", script->str);
    return hr_write_file(folder, script_name, script, error);
}

static bool run(const char *folder, char *script_name, GError **error) {
    char *arguments[] = {"gnuplot", "--default-settings", script_name, NULL};
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "GNUTERM", "unknown", TRUE);
    g_autofree char *messages = NULL;
    g_autoptr(GError) cause = NULL;
    int status = 0;
    if (!g_spawn_sync(folder, arguments, environment,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL, &messages,
                      &status, &cause)) {
        return hr_cannot_measure(
            error, "%s; charts need gnuplot 5.4 or later (Debian: gnuplot-nox)", cause->message);
    }
    return status == 0 ||
           hr_cannot_measure(error, "gnuplot could not draw the charts: %s", g_strstrip(messages));
}

bool hr_gnuplot_draw(const GPtrArray *charts, const char *folder, const char *format,
                     GError **error) {
    g_autoptr(GString) batch = g_string_new(NULL);
    char batch_name[] = ".all-charts";
    bool drawn = HR_ALL(hr_chart, chart, charts, prepare(chart, folder, format, batch, error)) &&
                 hr_write_file(folder, batch_name, batch, error) && run(folder, batch_name, error);
    g_autofree char *batch_path = g_build_filename(folder, batch_name, NULL);
    g_unlink(batch_path);
    return drawn;
}
