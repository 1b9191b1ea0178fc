/* The rules that turn measurements into verdicts. docs/regressions.md explains them. */
#ifndef HR_COMPARE_JUDGE_H
#define HR_COMPARE_JUDGE_H

#include "model/comparison.h"

/* The chance that an unchanged build fails, which all of a comparison's tests share. */
#define HR_FALSE_ALARM_RATE 0.05

typedef struct {
    guint baseline, candidate;
} hr_match;

/* Returns the indexes (hr_match) of the cells (hr_cell) that both sides have, in the candidate's
 * order, and lists the others as added or removed. */
GArray *hr_match_cells(hr_comparison *comparison, const GPtrArray *baseline,
                       const GPtrArray *candidate);

/* A program that crashes before it lists its benchmarks is one failed cell, and would otherwise
 * read as benchmarks added and removed. Call it after hr_match_cells. */
void hr_judge_added_failures(hr_comparison *comparison, const GPtrArray *candidate);

/* Judges the statuses of one cell on two sides. Returns true, and adds nothing, if both are ok. */
bool hr_judge_status(hr_comparison *comparison, const hr_cell *baseline, const hr_cell *candidate);

typedef struct {
    const hr_pairs *thresholds;
    double alpha; /* for one test at one look */
    bool last_look;
} hr_paired_rules;

/* Judges each metric of a cell from samples (hr_sample) that were taken in pairs. Returns true if
 * every verdict is so clear that more pairs would be wasted. */
bool hr_judge_pairs(hr_comparison *comparison, const hr_cell *cell, const GPtrArray *baseline,
                    const GPtrArray *candidate, const hr_paired_rules *rules);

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

/* Sets the judgement's ratio, interval, verdict and note. Returns true if the verdict is clear. */
bool hr_judgement_decide(hr_judgement *judgement, const hr_evidence *evidence);

#endif
