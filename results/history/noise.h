/* What a series does while nothing changes: it scatters about one mode or several, as when runs
 * land on machines of two speeds, and now and then it strays from all of them. */
#ifndef HR_HISTORY_NOISE_H
#define HR_HISTORY_NOISE_H

#include <stdbool.h>
#include <stddef.h>

enum { HR_MOST_MODES = 8, HR_NOISE_WINDOW = 128 };

typedef struct {
    double centre;
    double share; /* the chance that a point belongs to it */
    size_t count;
    size_t longest_stay; /* in points */
} hr_mode;

typedef struct {
    hr_mode modes[HR_MOST_MODES]; /* the `common` ones come first; the others are spikes */
    size_t mode_count, common;
    double stray_share;
    double deviation; /* about each mode */
    double reach;     /* a point that is further than this from a mode is not of it */
    double squares;   /* of the distances to the common modes, over their `inliers` */
    size_t inliers;
} hr_noise;

/* How long a series has been in one mode. `{0}` is in none. */
typedef struct {
    const hr_mode *mode;
    size_t length;
} hr_stay;

/* The standard deviation between near neighbours, which steps, spikes and modes barely touch. */
double hr_neighbour_deviation(const double *points, size_t count);

/* How many deviations make a point a stray, when `count` points gave the deviation. */
double hr_stray_distance(size_t count);

/* Learns from 1 to HR_NOISE_WINDOW points. `least_reach` is how far a mode surely extends. */
hr_noise hr_noise_learn(const double *points, size_t count, double least_reach,
                        double least_deviation);

/* The nearest common mode. */
const hr_mode *hr_noise_nearest(const hr_noise *noise, double point);

/* Notes that `point` comes next. */
void hr_stay_extend(hr_stay *stay, const hr_noise *noise, double point);

/* The logarithm of the density at the next point. To remain in a mode is no surprise until the
 * stay is longer than any that was seen. */
double hr_noise_likelihood(const hr_noise *noise, hr_stay *stay, double point);

/* The length of a cycle in the last points, or 0. */
size_t hr_find_period(const double *points, size_t count);

#endif
