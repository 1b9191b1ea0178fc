/* From a cell's samples to its figures.
 *
 * A scalar's figure is the median of the samples, with the distribution-free interval of a median.
 * A metered count has too few samples for that and hardly varies, so it gets Student's interval.
 * A percentile's is taken over the events of all samples, with an interval from resampling whole
 * samples. Only a cell whose status is ok has figures. */
#ifndef HR_MODEL_FIGURES_H
#define HR_MODEL_FIGURES_H

#include "model/cell.h"
#include "support/units.h"

/* Replaces `cell->figures` with those of `samples` (hr_sample). */
void hr_cell_summarise(hr_cell *cell, const GPtrArray *samples);

/* Whether it is the longest of its events, as a percentile of too few is too. No resample can
 * exceed that, so it has no interval. */
bool hr_figure_is_maximum(const hr_figure *figure);

/* `numerator` over `denominator`, two figures of independent samples, with a 95% interval that
 * combines theirs. The interval is NAN if either has none. */
hr_measurement hr_figure_ratio(const hr_figure *numerator, const hr_figure *denominator);

#endif
