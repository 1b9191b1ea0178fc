/* A run as reports and tables see it: cells by metrics.
 *
 *     g_autoptr(hr_summary) summary = hr_summary_load(store, run, &error);
 *     const hr_figure *time = hr_cell_figure(summary->cells->pdata[0], "time");
 *
 * A scalar's figure is the median of the samples, with the distribution-free interval of a median.
 * A percentile's is taken over the events of all samples, with an interval from resampling whole
 * samples. Only a cell whose status is ok has figures. */
#ifndef HR_STORE_SUMMARY_H
#define HR_STORE_SUMMARY_H

#include "store/store.h"
#include "support/units.h"

typedef struct {
    const hr_run *run;  /* borrowed */
    GPtrArray *cells;   /* hr_cell with figures, in the experiment's order */
    GPtrArray *axes;    /* the name of each axis that a cell has, in the experiment's order */
    GPtrArray *metrics; /* each hr_metric that a cell has, in the order of reports */
} hr_summary;

/* It works on an unfinished run too, where a cell that has no sample yet reads as skipped. */
hr_summary *hr_summary_load(hr_store *store, const hr_run *run, GError **error);
void hr_summary_free(hr_summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_summary, hr_summary_free)

/* A sentence of warning if other processes took over 5% of some cell's CPUs, or else NULL. The
 * caller frees it. */
char *hr_summary_crowding(const hr_summary *summary);

/* Replaces `cell->figures` with those of `samples` (hr_sample). */
void hr_cell_summarise(hr_cell *cell, const GPtrArray *samples);

/* `numerator` over `denominator`, two figures of independent samples, with a 95% interval that
 * combines theirs. The interval is NAN if either has none. */
hr_measurement hr_figure_ratio(const hr_figure *numerator, const hr_figure *denominator);

#endif
