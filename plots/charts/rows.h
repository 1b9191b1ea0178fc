/* A chart with a labelled row for each value: bars, or dots where bars would mislead. */
#ifndef HR_CHARTS_ROWS_H
#define HR_CHARTS_ROWS_H

#include "charts/ruler.h"

typedef struct {
    const char *group; /* a heading over the rows that share it; may be empty */
    const char *label;
    hr_measurement value;
    const char *note; /* shown in place of the value's text; if the value is absent, says why */
    hr_style style;
} hr_row;

/* Appends to an array of hr_row, and interns the text, most of which recurs in other charts. */
void hr_rows_add(GArray *rows, hr_row row);

/* `ruler` needs only its title, unit and kind. With HR_UNIT_RATIO it makes a forest plot. */
hr_chart *hr_chart_draw_rows(hr_chart *chart, hr_ruler ruler, const hr_row *rows, size_t count);

/* The part of a long list that one of its equal pages holds. */
typedef struct {
    unsigned first, count;
    char text[80]; /* "cells 43 to 84 of 126", or "" if it is all of them */
} hr_row_range;

hr_row_range hr_page_range(const char *things, unsigned total, unsigned page, unsigned pages);

#endif
