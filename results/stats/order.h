/* Order statistics: they need no assumption about the shape of the noise. */
#ifndef HR_STATS_ORDER_H
#define HR_STATS_ORDER_H

#include <stddef.h>

typedef struct {
    double low, high;
} hr_interval;

void hr_sort(double *values, size_t count);

/* The value that `rank` others do not exceed, in linear time. It reorders `values`. */
double hr_select(double *values, size_t count, size_t rank);

/* It reorders `values`. NAN if there are none. */
double hr_median(double *values, size_t count);

/* The narrowest pair of order statistics that holds the true median at least 95% of the time.
 * Below six values there is none, and both ends are NAN. */
hr_interval hr_median_interval(const double *sorted, size_t count);

/* The standard deviation of a series' noise, from the differences between neighbours, which
 * steps, trends and spikes barely touch. It is 0 when most neighbours are equal. */
double hr_series_noise(const double *values, size_t count);

/* For sorting doubles, or structures whose first member is one. */
int hr_compare_numbers(const void *left, const void *right);

#endif
