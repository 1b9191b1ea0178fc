/* A chart of series over an x axis: sweeps, percentiles, scatters, timelines and histories. */
#ifndef HR_CHARTS_LINES_H
#define HR_CHARTS_LINES_H

#include "charts/ruler.h"

typedef struct {
    double x;
    hr_measurement y;
    const char *label; /* for the data file, in place of `x`; borrowed, and may be NULL */
    const char *note;  /* why `y` is absent, shown above the plot; borrowed, and may be NULL */
    bool unmarked;
    double width; /* of a spike, along x */
} hr_point;

typedef enum { HR_SHAPE_LINE = 1, HR_SHAPE_MARKERS = 3, HR_SHAPE_SPIKES } hr_shape;

typedef struct {
    char *name; /* for the legend; if it is empty, the series has no entry */
    hr_style style;
    hr_shape shape;
    GArray *points; /* hr_point, by rising x; an absent y breaks the line */
} hr_curve;

/* Of the rulers, set title, unit and kind, and perhaps ticks. The rest may stay zero. */
typedef struct {
    hr_ruler x;
    hr_ruler y;
    int plot_height;        /* pixels */
    hr_box margins;         /* the least `left` and `right`, so that stacked panels line up */
    const char *shade_name; /* for the legend, if anything is shaded */
    GPtrArray *curves;
    GString *shades;
} hr_lines;

void hr_lines_clear(hr_lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_lines, hr_lines_clear)

hr_curve *hr_lines_add(hr_lines *lines, const char *name, hr_style style, hr_shape shape);
/* The same, unless there is a curve of that name already. */
hr_curve *hr_lines_curve(hr_lines *lines, const char *name, hr_style style, hr_shape shape);
void hr_curve_add(hr_curve *curve, hr_point point);

/* Shades the plot between two values of x. */
void hr_lines_shade(hr_lines *lines, double from, double to);

/* With no curve, it frees the chart and returns NULL. */
hr_chart *hr_chart_draw_lines(hr_chart *chart, hr_lines *lines);

#endif
