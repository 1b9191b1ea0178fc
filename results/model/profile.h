/* Where one operation spends something, and how that differs between two builds. Texts are
 * interned. */
#ifndef HR_MODEL_PROFILE_H
#define HR_MODEL_PROFILE_H

#include "model/metric.h"

typedef struct {
    const char *function;
    const char *file; /* NULL, with a line of 0, where there is no debug information */
    int line;
} hr_place;

/* What one place spends itself, when it is reached in one way. A profile is a GArray of these. */
typedef struct {
    const hr_metric *metric;
    const char *callers; /* the outermost first, each ending with a newline; "" for none */
    hr_place place;
    double value; /* in one operation */
} hr_cost;

/* One function's change. Its line is the one that changed most. */
typedef struct {
    const hr_metric *metric;
    hr_place place;
    double baseline, candidate;
} hr_cause;

GArray *hr_profile_new(void);

/* Appends `cost`, whose texts need not be interned yet. */
void hr_profile_add(GArray *profile, hr_cost cost);

/* The array of causes (hr_cause) in `metric`: each function that changed, the largest first. */
GArray *hr_profile_changes(const GArray *baseline, const GArray *candidate,
                           const hr_metric *metric);

#endif
