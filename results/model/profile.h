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
    /* Where in the system's code the place spent it, in the form of `callers`. */
    const char *callees;
} hr_cost;

typedef struct {
    hr_place place;
    bool is_system; /* in a library or a header that is not the user's own */
} hr_frame;

/* One function's change. Its line is the one that changed most. */
typedef struct {
    const hr_metric *metric;
    hr_place place;
    double baseline, candidate;
} hr_cause;

/* "parse.c:12", or NULL if it has no file. The caller frees it. */
char *hr_place_text(const hr_place *place);

GArray *hr_profile_new(void);

/* Appends `cost`, whose texts need not be interned yet. */
void hr_profile_add(GArray *profile, hr_cost cost);

/* Adds what a stack (hr_frame, the outermost first, at least one) spends. Its innermost frame that
 * is the user's own is charged, since that is the code which the user can change. */
void hr_profile_add_stack(GArray *profile, const hr_metric *metric, const GArray *frames,
                          double value);

/* Makes one cost of those that differ only in their value. */
void hr_profile_merge(GArray *profile);

double hr_profile_total(const GArray *profile, const hr_metric *metric);

/* Scales the costs in `metric`, so that they add up to `total`. */
void hr_profile_scale(GArray *profile, const hr_metric *metric, double total);

/* The array of causes (hr_cause) in `metric`: each function that changed, the largest first. */
GArray *hr_profile_changes(const GArray *baseline, const GArray *candidate,
                           const hr_metric *metric);

#endif
