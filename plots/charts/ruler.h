/* An axis of a chart: its range, ticks and title. Values stay in their base unit; only the ticks
 * and the title are scaled. */
#ifndef HR_CHARTS_RULER_H
#define HR_CHARTS_RULER_H

#include "charts/canvas.h"

typedef enum {
    HR_RULER_AUTOMATIC, /* from zero, or logarithmic if that would flatten the small values */
    HR_RULER_FROM_ZERO,
    HR_RULER_LOGARITHMIC,
    HR_RULER_TIGHT /* linear, around the values */
} hr_ruler_kind;

typedef struct {
    double value;
    char label[80];
} hr_tick;

enum { HR_MAX_TICKS = 48 };

/* Set the first three members, include the values, add any ticks of your own, and fit it. */
typedef struct {
    const char *title;
    const char *unit;
    hr_ruler_kind kind;

    bool has_values;
    double low;
    double high;
    hr_tick ticks[HR_MAX_TICKS];
    size_t tick_count;
    char scaled_unit[64];
} hr_ruler;

void hr_ruler_include(hr_ruler *ruler, double value);
/* Ends of intervals widen the range, but never take a logarithmic axis to zero. */
void hr_ruler_include_interval(hr_ruler *ruler, hr_measurement interval);
/* Ticks come in rising order. Those that would collide are left out when the ruler is drawn. */
void hr_ruler_add_tick(hr_ruler *ruler, double value, const char *label);

/* Settles kind and range, and chooses ticks if there are none. */
void hr_ruler_fit(hr_ruler *ruler);
/* Where `value` lies, from 0 at the low end to 1 at the high end. */
double hr_ruler_share(const hr_ruler *ruler, double value);

/* The pixels that a vertical ruler needs to the left of the plot. */
int hr_ruler_width(const hr_ruler *ruler);
void hr_ruler_draw_x(const hr_ruler *ruler, hr_chart *chart, hr_box plot);
void hr_ruler_draw_y(const hr_ruler *ruler, hr_chart *chart, hr_box plot);

#endif
