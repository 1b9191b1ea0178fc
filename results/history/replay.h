/* The state of a replay, which levels.c advances and hindsight.c judges. Private to those two. */
#ifndef HR_HISTORY_REPLAY_H
#define HR_HISTORY_REPLAY_H

#include "history/levels.h"
#include "history/split.h"

#include <math.h>

/* The most points that a run of spikes or a weekend may have. */
enum { BRIEF_VISIT = 5 };

/* A cumulative sum of doubt about the level, and the point since which it has been above zero. */
typedef struct {
    double sum;
    size_t since;
    double peak; /* it is weighed only when it grows past this */
} doubt;

enum { RISING, FALLING, STRAYING, DOUBTS };

typedef struct {
    hr_levels found;
    const double *values;
    double threshold, resolution, worse;
    size_t count; /* of the points replayed so far */
    double *residuals;
    double largest; /* of the scaled values' sizes */
    bool negative;  /* once a value is, ratios mean nothing */
    doubt doubts[DOUBTS];
    hr_stay stay;
    size_t next_review;
} replay;

static inline hr_level *level_at(const replay *in, size_t index) {
    return &g_array_index(in->found.levels, hr_level, index);
}

static inline hr_level *last_level(const replay *in) {
    return level_at(in, in->found.levels->len - 1);
}

static inline double height_of(const hr_level *level) {
    return level->value - level[-1].value;
}

/* The smallest step between two levels that is past both the threshold and the resolution. */
static inline double least_height(const replay *in, double one, double other) {
    return in->found.logarithmic
               ? log1p(fmax(in->threshold, in->resolution / exp(fmin(one, other))))
               : fmax(in->threshold * fmin(fabs(one), fabs(other)), in->resolution);
}

/* How many of the last steps proved to be none. A step may fade into the noise; the level that it
 * left may be one of the modes that came after; and two steps may enclose a run of spikes. */
size_t hr_count_false_steps(const replay *in, size_t end);

/* A step near the threshold must be clearly past it to count, and clearly short of it to count no
 * longer; otherwise it would come and go. Steps that are each too small may count together. */
void hr_judge_last_step(replay *in, size_t end);

/* A series that keeps leaving a level and coming back has modes or a cycle, and not steps. Returns
 * the level that it has come back to, or else the last. */
size_t hr_find_home(const replay *in);

#endif
