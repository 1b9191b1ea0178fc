/* Fits a series that has no spikes, and whose noise has a standard deviation of 1, with levels. */
#ifndef HR_HISTORY_SEGMENTS_H
#define HR_HISTORY_SEGMENTS_H

#include <glib.h>

enum { HR_SHORTEST_SEGMENT = 3 };

/* A move from one level to another: at once if `first` is `last`, and otherwise along a line. */
typedef struct {
    size_t first;    /* the first point off the old level */
    size_t last;     /* the first point on the new one */
    size_t from, to; /* the points that the fit covers: [from, to) */
    double before, after;
    double spread; /* the standard deviation about the fit */
} hr_move;

/* Returns the significant moves (hr_move), in order. */
GArray *hr_find_moves(const double *values, size_t count);

#endif
