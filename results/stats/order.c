#include "stats/order.h"

#include <glib.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

int hr_compare_numbers(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void hr_sort(double *values, size_t count) {
    if (count > 1) {
        qsort(values, count, sizeof *values, hr_compare_numbers);
    }
}

/* Moves the values below `limit` to the front and counts them, with no branch to mispredict. */
static size_t partition(double *values, size_t count, double limit) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

double hr_select(double *values, size_t count, size_t rank) {
    uint64_t scramble = count;
    while (count > 1) {
        scramble = scramble * 6364136223846793005U + 1442695040888963407U;
        double pivot = values[((scramble >> 32) * count) >> 32];
        size_t below = partition(values, count, pivot);
        if (rank < below) {
            count = below;
            continue;
        }
        if (below == 0) {
            below = partition(values, count, nextafter(pivot, INFINITY));
            if (rank < below || below == 0) {
                return pivot;
            }
        }
        values += below;
        count -= below;
        rank -= below;
    }
    return values[0];
}

double hr_median(double *values, size_t count) {
    if (count == 0) {
        return NAN;
    }
    double upper = hr_select(values, count, count / 2);
    if (count % 2 == 1) {
        return upper;
    }
    double lower = values[0];
    for (size_t i = 1; i < count / 2; i++) {
        lower = MAX(lower, values[i]);
    }
    return lower + (upper - lower) / 2;
}

hr_interval hr_median_interval(const double *sorted, size_t count) {
    double n = (double)count;
    double log_chance = -n * M_LN2; /* that exactly `outside` values lie below the median */
    double tail = 0;
    size_t outside = 0;
    for (; (tail += exp(log_chance)) <= 0.025; outside++) {
        log_chance += log((n - (double)outside) / (double)(outside + 1));
    }
    if (outside == 0) {
        return (hr_interval){NAN, NAN};
    }
    return (hr_interval){sorted[outside - 1], sorted[count - outside]};
}

double hr_series_noise(const double *values, size_t count) {
    if (count < 2) {
        return 0;
    }
    g_autofree double *gaps = g_new(double, count - 1);
    for (size_t i = 0; i + 1 < count; i++) {
        gaps[i] = fabs(values[i + 1] - values[i]);
    }
    /* The median gives a rough scale; the gaps that it finds ordinary give a precise one. */
    const double normal_quartile = 0.6745;
    const double reach = 3.5;
    const double variance_within_reach = 0.9939;
    double rough = hr_median(gaps, count - 1) / normal_quartile;
    double squares = 0;
    double ordinary = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        if (gaps[i] <= reach * rough) {
            squares += gaps[i] * gaps[i];
            ordinary++;
        }
    }
    return sqrt(squares / ordinary / variance_within_reach / 2);
}
