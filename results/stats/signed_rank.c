#include "stats/signed_rank.h"

#include <glib.h>
#include <math.h>

/* The chance of each sum of the `ranks` that a fair coin picks. They add up to `total`. */
static double *sum_chances(const size_t *ranks, size_t count, size_t total) {
    double *chances = g_new0(double, total + 1);
    chances[0] = 1;
    size_t reached = 0;
    for (size_t i = 0; i < count; i++) {
        reached += ranks[i];
        for (size_t sum = reached + 1; sum-- > 0;) {
            chances[sum] = (chances[sum] + (sum >= ranks[i] ? chances[sum - ranks[i]] : 0)) / 2;
        }
    }
    return chances;
}

static void test_signs(const double *differences, size_t count, hr_signed_rank *result) {
    /* Tied sizes share their mean rank, so ranks are doubled to stay whole. */
    g_autofree size_t *ranks = g_new(size_t, count);
    size_t ranked = 0;
    size_t positive_sum = 0;
    for (size_t i = 0; i < count; i++) {
        if (differences[i] == 0) {
            continue;
        }
        size_t rank = 1;
        for (size_t j = 0; j < count; j++) {
            double size = fabs(differences[j]);
            rank += size != 0 && size < fabs(differences[i]) ? 2 : size == fabs(differences[i]);
        }
        ranks[ranked++] = rank;
        positive_sum += differences[i] > 0 ? rank : 0;
    }
    size_t total = ranked * (ranked + 1);
    g_autofree double *chances = sum_chances(ranks, ranked, total);
    for (size_t sum = 0; sum <= total; sum++) {
        result->p_greater += sum >= positive_sum ? chances[sum] : 0;
        result->p_less += sum <= positive_sum ? chances[sum] : 0;
    }
}

/* How many of the lowest rank sums together have a chance of at most 2.5%. */
static size_t sums_in_tail(size_t count) {
    g_autofree size_t *ranks = g_new(size_t, count);
    for (size_t i = 0; i < count; i++) {
        ranks[i] = i + 1;
    }
    g_autofree double *chances = sum_chances(ranks, count, count * (count + 1) / 2);
    double tail = 0;
    size_t sums = 0;
    while ((tail += chances[sums]) <= 0.025) {
        sums++;
    }
    return sums;
}

hr_signed_rank hr_signed_rank_test(const double *differences, size_t count) {
    hr_signed_rank result = {.interval = {NAN, NAN}};
    test_signs(differences, count, &result);

    g_autofree double *averages = g_new(double, count *(count + 1) / 2);
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = i; j < count; j++) {
            averages[pairs++] = (differences[i] + differences[j]) / 2;
        }
    }
    result.shift = hr_median(averages, pairs);
    size_t outside = sums_in_tail(count);
    if (outside > 0) {
        result.interval.low = hr_select(averages, pairs, outside - 1);
        result.interval.high = hr_select(averages, pairs, pairs - outside);
    }
    return result;
}
