/* A chart with a labelled row for each value: bars, or dots where bars would mislead. */
#ifndef HR_CHARTS_ROWS_H
#define HR_CHARTS_ROWS_H

#include "charts/ruler.h"
#include "charts/style.h"

/* The strings are borrowed. */
typedef struct {
    const char *group; /* a heading over the rows that share it; may be empty */
    const char *label;
    hr_estimate value;
    const char *note; /* shown in place of the value's text; if the value is absent, says why */
    hr_style style;
} hr_row;

/* `ruler` needs only its title, unit and kind. With HR_UNIT_RATIO it makes a forest plot. */
void hr_chart_draw_rows(hr_chart *chart, hr_ruler ruler, const hr_row *rows, size_t count);

#endif
