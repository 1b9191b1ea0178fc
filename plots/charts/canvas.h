/* What the kinds of chart use to write gnuplot commands. Text is laid out here, in pixels,
 * because gnuplot neither wraps it nor measures it alike for every file format. */
#ifndef HR_CHARTS_CANVAS_H
#define HR_CHARTS_CANVAS_H

#include "charts/chart.h"

enum { HR_PADDING = 12, HR_LINE_HEIGHT = 15, HR_X_AXIS_HEIGHT = 52 };

/* Options of gnuplot's `set label`. */
#define HR_TEXT_LEFT "left textcolor rgb ink"
#define HR_TEXT_RIGHT "right textcolor rgb ink"
#define HR_TEXT_CENTRE "center textcolor rgb ink"
#define HR_TEXT_BOLD "left font \"sans-serif Bold,12\" textcolor rgb ink"
#define HR_TEXT_ALERT "left textcolor rgb alert"

/* Appends a gnuplot string that shows `text` and cannot run it. */
void hr_append_gnuplot_string(GString *out, const char *text);
/* Appends a line of a data block. */
void hr_append_data_line(GString *out, const double *values, size_t count);

/* An upper estimate for the common sans-serif fonts. */
int hr_text_width(const char *text);
/* Breaks `text` into lines of `width` pixels. Past `max_lines`, its middle goes. */
GStrv hr_text_wrap(const char *text, int width, unsigned max_lines);

/* Draws title and subtitle. Returns the first free row of pixels below. */
int hr_canvas_begin(hr_chart *chart);
/* `y` is the middle of the line. */
void hr_canvas_text(hr_chart *chart, double x, double y, const char *text, const char *options);
/* Returns the middle of the line after the last. */
int hr_canvas_lines(hr_chart *chart, int x, int y, GStrv lines, const char *options);

typedef struct {
    int left;
    int right;
    int top;
    int bottom;
} hr_box;

/* Places the plot, which `script` draws, and sets the height to leave room for the x axis. */
hr_chart *hr_canvas_end(hr_chart *chart, hr_box plot, const char *script);

/* Adds a line to the chart's data. All but `unit` may be absent. */
void hr_canvas_record(hr_chart *chart, const char *series, const char *x, hr_measurement y,
                      const char *unit, const char *note);

#endif
