/* The rules that turn measurements into verdicts. docs/regressions.md explains them. */
#ifndef HR_COMPARE_JUDGE_H
#define HR_COMPARE_JUDGE_H

#include "model/comparison.h"

/* The chance that an unchanged build fails, which all of a comparison's tests share. */
#define HR_FALSE_ALARM_RATE 0.05

/* Judges the statuses of one cell on two sides, and notes where its conditions differ. `baseline`
 * is NULL for a cell that the candidate adds. Returns true if both are ok, so that figures can be
 * compared. */
bool hr_judge_status(hr_comparison *comparison, const hr_cell *baseline, const hr_cell *candidate);

/* Whether it is time, cpu_time or throughput: what a cell's cost is judged by. */
bool hr_is_speed(const hr_metric *metric);

/* For a metric that would be judged, but that only one side has. */
void hr_judge_one_sided(hr_comparison *comparison, const hr_cell *cell, const hr_metric *metric,
                        bool in_candidate, const hr_pairs *thresholds);

/* After the metrics of a cell that ran on both sides, whose judgements start at `first`. */
void hr_require_cost(hr_comparison *comparison, const hr_cell *cell, guint first);

/* Notes that the sides differ in `what`, if both state it. */
void hr_note_difference(hr_comparison *comparison, const char *what, const char *before,
                        const char *after);

typedef struct {
    const hr_pairs *thresholds;
    double alpha; /* for one test at one look */
    bool last_look;
} hr_paired_rules;

/* Judges each metric of a cell from samples (hr_sample) that were taken in pairs. */
void hr_judge_pairs(hr_comparison *comparison, const hr_cell *cell, const GPtrArray *baseline,
                    const GPtrArray *candidate, const hr_paired_rules *rules);

/* Whether more pairs could change any of the judgements from `first` on. */
bool hr_any_is_open(const hr_comparison *comparison, guint first);

/* ---- For the two kinds of comparison ---- */

/* A change from baseline to candidate, as a logarithm of their ratio or as a plain difference. */
typedef struct {
    bool logarithmic;
    double shift;
    hr_interval interval;
    double margin; /* the threshold, on the same scale */
    bool significant;
} hr_evidence;

/* Chooses the scale and sets the margin, for a judgement that has its baseline and threshold.
 * Ratios suit positive values, unless the threshold is finer than the meter's resolution. */
hr_evidence hr_evidence_start(const hr_judgement *judgement, bool all_positive);

/* From baseline to candidate, on the evidence's scale. */
double hr_evidence_difference(const hr_evidence *evidence, double baseline, double candidate);

/* Whether every difference is past the margin on the side of the shift, and by Student's test so
 * far past that chance is below `alpha`. */
bool hr_evidence_is_far_past(const hr_evidence *evidence, const double *differences, size_t count,
                             double alpha);

/* Sets the judgement's ratio, interval, verdict and note, and whether it is open. */
void hr_judgement_decide(hr_judgement *judgement, const hr_evidence *evidence);

#endif
