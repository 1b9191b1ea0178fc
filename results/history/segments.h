/* Tells steps from creep, in a series that has no spikes and whose noise has a deviation of 1. */
#ifndef HR_HISTORY_SEGMENTS_H
#define HR_HISTORY_SEGMENTS_H

#include <glib.h>

/* A move from one level to another: at once if `first` is `last`, and otherwise along a line. */
typedef struct {
    size_t first;    /* the first point off the old level */
    size_t last;     /* the first point on the new one */
    size_t from, to; /* the points that the fit covers: [from, to) */
    double before, after;
    size_t stairs; /* how many it stands for */
} hr_move;

/* `edges` holds 0, the place of each stair, and the number of values. Returns the moves (hr_move),
 * in order: stairs that a ramp explains as well are one. */
GArray *hr_join_stairs(const double *values, const size_t *edges, size_t stairs);

#endif
