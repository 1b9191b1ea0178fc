/* Judges what a costly meter counts. A count that repeats needs no statistics, so a few samples are
 * enough, and each is taken only when those before it leave a doubt. */
#ifndef HR_COMPARE_COUNTS_H
#define HR_COMPARE_COUNTS_H

#include "compare/judge.h"

enum { HR_MOST_COUNTED_PAIRS = 8 };

/* One meter's samples of a cell. */
typedef struct {
    struct {
        const hr_sample *baseline, *candidate;
    } pairs[HR_MOST_COUNTED_PAIRS];
    size_t count;
    bool has_profile; /* then the first pair has, and it is the longest */
    size_t repeats;   /* the pairs, besides that one, that must agree for a change to be exact */
} hr_counts;

typedef enum { HR_NEEDS_NOTHING, HR_NEEDS_A_PAIR, HR_NEEDS_THE_PROFILE } hr_need;

/* Adds a judgement if the metric has a threshold and both sides have it, and returns what would
 * make it sure. Unless the experiment gives that threshold, it leaves a count that varies by more
 * to the clock. */
hr_need hr_judge_count(hr_comparison *comparison, const hr_cell *cell, const hr_metric *metric,
                       const hr_counts *counts, const hr_paired_rules *rules);

#endif
