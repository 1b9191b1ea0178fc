/* A differential flame graph. It is written as SVG, since gnuplot's boxes could not name
 * themselves when they are pointed at. */
#ifndef HR_CHARTS_FLAME_H
#define HR_CHARTS_FLAME_H

#include "charts/chart.h"

/* The stacks of two builds, as one tree. */
typedef struct hr_flame hr_flame;

hr_flame *hr_flame_new(void);
void hr_flame_free(hr_flame *flame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_flame, hr_flame_free)

/* Adds what a stack spends itself. Each name in `stack` ends with a newline, the outermost first.
 */
void hr_flame_add(hr_flame *flame, const char *stack, double baseline, double candidate);

/* Something must have been spent. */
hr_chart *hr_chart_draw_flame(hr_chart *chart, hr_flame *flame, const char *unit);

#endif
