/* Runs gnuplot. */
#ifndef HR_CHARTS_GNUPLOT_H
#define HR_CHARTS_GNUPLOT_H

#include "charts/chart.h"

/* Draws each hr_chart into `folder` as NAME.FORMAT, all in one process, and writes beside it its
 * script, NAME.gp, and its data, NAME.csv. `format` is "svg", "png" or "pdf". */
bool hr_gnuplot_draw(const GPtrArray *charts, const char *folder, const char *format,
                     GError **error);

/* Replaces FOLDER/NAME. A failure is HR_EXIT_CANNOT_MEASURE. */
bool hr_write_file(const char *folder, const char *name, const GString *text, GError **error);

#endif
