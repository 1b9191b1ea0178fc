/* A run as reports and tables see it: cells by metrics. */
#ifndef HR_MODEL_SUMMARY_H
#define HR_MODEL_SUMMARY_H

#include "model/figures.h"
#include "model/run.h"

typedef struct {
    const hr_run *run;  /* borrowed */
    GPtrArray *cells;   /* hr_cell with figures, in the experiment's order */
    GPtrArray *axes;    /* the name of each axis that a cell has, in the experiment's order */
    GPtrArray *metrics; /* each hr_metric that a cell has, in the order of reports */
} hr_summary;

/* Takes `cells`. */
hr_summary *hr_summary_new(const hr_run *run, GPtrArray *cells);
void hr_summary_free(hr_summary *summary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_summary, hr_summary_free)

/* A sentence of warning if other processes took over 5% of some cell's CPUs, or else NULL. The
 * caller frees it. */
char *hr_summary_crowding(const hr_summary *summary);

#endif
