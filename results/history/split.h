/* Weighs the evidence for one step: did the points from some place on leave the level before it? */
#ifndef HR_HISTORY_SPLIT_H
#define HR_HISTORY_SPLIT_H

#include "history/noise.h"

enum { HR_RUNS_TO_CONFIRM = 3, HR_SHORTEST_PAST = 2 };

typedef struct {
    /* The points less the level that they are held to have, which is one level from `start` on. */
    const double *residuals;
    size_t start, end;
    double least_deviation;
    double gross; /* a height that is too great to wait long for, such as a doubling */
    double worse; /* 1 if a rise is a regression, and otherwise -1 */
} hr_stretch;

typedef struct {
    size_t at; /* the first point on the new level */
    double height;
    bool significant;
} hr_split;

/* The noise of the points before `at`. It looks past the stretch's start if they are few. */
hr_noise hr_stretch_noise(const hr_stretch *stretch, size_t at);

/* The likeliest step near `at`. The stretch must have room for one. */
hr_split hr_weigh_split(const hr_stretch *stretch, size_t at);

/* The same for a step that is known, which moves only for a good reason. */
hr_split hr_reweigh_split(const hr_stretch *stretch, size_t at);

/* The evidence that `points` lie `height` away from a level with that noise, and are not just its
 * spikes or other modes. */
double hr_evidence_apart(const hr_noise *noise, const double *points, size_t count, double height);

/* Whether the stretch has room for a past and for the runs that confirm a step. */
bool hr_stretch_has_room(const hr_stretch *stretch);

/* Where the stretch most plainly falls into two levels, or 0 if nowhere. With `within_modes` each
 * point counts by its distance from the nearest mode. */
size_t hr_suggest_split(const hr_stretch *stretch, const hr_noise *noise, bool within_modes);

#endif
