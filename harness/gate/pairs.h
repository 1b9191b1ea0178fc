/* The measuring half of a gate: cells that both builds have, sampled until they are clear. */
#ifndef HR_GATE_PAIRS_H
#define HR_GATE_PAIRS_H

#include "compare/judge.h"
#include "runner/rig.h"

enum { HR_BASELINE, HR_CANDIDATE, HR_SIDES };

typedef struct {
    hr_job *jobs[HR_SIDES];
    GPtrArray *samples[HR_SIDES]; /* hr_sample; the same index is the same round */
    unsigned rounds;              /* taken since it was calibrated */
} hr_paired_cell;

hr_paired_cell *hr_paired_cell_new(hr_job *baseline, hr_job *candidate);
void hr_paired_cell_free(hr_paired_cell *cell);

/* Calibrates and samples `cells` (hr_paired_cell). Sets `rules` to those that they were stopped by,
 * which must also judge them. */
bool hr_measure_pairs(hr_rig *rig, const hr_experiment *experiment, unsigned most_pairs,
                      const GPtrArray *cells, hr_paired_rules *rules, GError **error);

#endif
