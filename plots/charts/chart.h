/* A chart, ready for gnuplot. rows.h, lines.h and heatmap.h make them; gnuplot.h draws them.
 * Each of their hr_chart_draw functions fills an empty chart and returns it. */
#ifndef HR_CHARTS_CHART_H
#define HR_CHARTS_CHART_H

#include "descriptors/look.h"
#include "support/list.h"
#include "support/units.h"

#define HR_CHART_DATA_HEADER "chart,setting,series,x,value,ci_low,ci_high,unit,note\n"

enum { HR_CHART_WIDTH = 760 }; /* pixels */

/* How a series looks. */
typedef struct {
    unsigned colour;
    hr_marker marker;
    bool dashed;
} hr_style;

typedef struct {
    char *name;         /* of its files */
    bool named_in_full; /* `name` is the picture's whole name: cost.png, then cost.png.csv */
    char *title;
    char *subtitle;
    int height;
    bool is_svg;     /* it needs no gnuplot */
    GString *body;   /* gnuplot commands, or else the picture */
    GString *data;   /* CSV, without the header */
    GString *series; /* their names, each followed by ". " */
} hr_chart;

/* An empty chart. Either text may be empty. */
hr_chart *hr_chart_new(const char *title, const char *subtitle);
void hr_chart_free(hr_chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_chart, hr_chart_free)

/* Adds `panel`, which may be NULL, at the foot of `chart`, and frees it. */
void hr_chart_stack(hr_chart *chart, hr_chart *panel);

#endif
