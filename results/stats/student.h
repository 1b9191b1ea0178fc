/* Student's t distribution, and the normal distribution that is its limit. */
#ifndef HR_STATS_STUDENT_H
#define HR_STATS_STUDENT_H

#include <stddef.h>

/* The chance of a value above `z` or `t`. */
double hr_normal_tail(double z);
double hr_student_tail(double t, size_t freedom);

/* The `t` whose tail is `chance`, for a chance from 1e-12 to 0.5. */
double hr_student_critical(double chance, size_t freedom);

#endif
