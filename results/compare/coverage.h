/* Finds what an experiment asked for and no judgement answers, so that it cannot pass in silence.
 */
#ifndef HR_COMPARE_COVERAGE_H
#define HR_COMPARE_COVERAGE_H

#include "model/comparison.h"

typedef struct {
    const hr_pairs *thresholds; /* NULL where nothing is compared */
    bool may_skip;              /* the experiment says `unavailable: skip` */
    bool is_part;               /* a shard or a filter left cells out */
} hr_request;

/* Call it once all of `cells` (hr_cell, with figures) have been judged. It makes the whole
 * undecided for a cell of a benchmark that is named exactly, a program, or a threshold, that has no
 * verdict. */
void hr_judge_coverage(hr_comparison *comparison, const GPtrArray *cells,
                       const hr_request *request);

/* Judges the statuses of a run's `cells`, which are compared with nothing. */
void hr_judge_measured(hr_comparison *comparison, const GPtrArray *cells);

#endif
