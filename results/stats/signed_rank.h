/* Wilcoxon's signed-rank test on paired differences, and the shift that goes with it. */
#ifndef HR_STATS_SIGNED_RANK_H
#define HR_STATS_SIGNED_RANK_H

#include "stats/order.h"

typedef struct {
    double shift;         /* Hodges and Lehmann's: the median of the averages of all pairs */
    hr_interval interval; /* 95%; NAN below six differences */
    /* One-sided and exact, also with ties. Differences of zero are left out. */
    double p_greater, p_less;
} hr_signed_rank;

/* The time grows with the cube of `count`, which is meant to be a few hundred at most. */
hr_signed_rank hr_signed_rank_test(const double *differences, size_t count);

#endif
