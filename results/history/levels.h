/* Divides a series into levels by replaying it, one run at a time.
 *
 * Nothing that is decided at a run depends on a later one. So what a series showed last night it
 * shows tonight, unless tonight's run ended it. */
#ifndef HR_HISTORY_LEVELS_H
#define HR_HISTORY_LEVELS_H

#include "history/noise.h"
#include "model/metric.h"

typedef struct {
    size_t start;
    double value;        /* scaled. Where there are modes, that of one of them throughout */
    double first_height; /* of the step to it, when that was confirmed */
    bool counts;         /* the step to it, with those that it continues, is past the threshold */
    bool continues;      /* the step to it counts only together with the one before */
} hr_level;

typedef struct {
    GArray *levels;   /* hr_level, in order; the first starts at 0 */
    bool logarithmic; /* noise grows with the level, so positive values are scaled as logarithms */
    double *points;   /* the scaled values */
    double *cleaned;  /* the same with all modes moved to one, and spikes to their level */
    hr_noise noise;   /* about the last level */
} hr_levels;

/* `threshold` is a fraction. `count` is 2 or more. */
hr_levels hr_find_levels(const double *values, size_t count, const hr_metric *metric,
                         double threshold);

void hr_levels_clear(hr_levels *levels);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_levels, hr_levels_clear)

#endif
