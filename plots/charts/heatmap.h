/* A grid of shaded tiles, each with its value written in it. */
#ifndef HR_CHARTS_HEATMAP_H
#define HR_CHARTS_HEATMAP_H

#include "charts/chart.h"

enum { HR_MAX_HEATMAP_SIDE = 9 };

typedef struct {
    hr_measurement value;
    const char *note; /* why the value is absent; if both are NULL or NAN, the tile is blank */
} hr_tile;

typedef struct {
    const char *title;
    const GPtrArray *labels; /* text */
} hr_heatmap_side;

typedef struct {
    hr_heatmap_side columns;
    hr_heatmap_side rows; /* from the bottom */
    const char *unit;
    hr_tile tiles[HR_MAX_HEATMAP_SIDE][HR_MAX_HEATMAP_SIDE]; /* by row, then column */
} hr_heatmap;

hr_chart *hr_chart_draw_heatmap(hr_chart *chart, const hr_heatmap *map);

#endif
