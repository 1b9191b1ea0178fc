#include "history/changes.h"
#include "support.h"

#include <stdio.h>

enum { POINTS = 100, SERIES = 2000 };

static GArray *changes_in(const double *values, size_t count, double threshold) {
    return hr_find_changes(values, count, HR_METRIC(time), threshold, NULL);
}

static const hr_change *change_at(const GArray *changes, guint index) {
    ck_assert_uint_lt(index, changes->len);
    return &g_array_index(changes, hr_change, index);
}

static void fill(double *values, size_t count, double level, GRand *random) {
    for (size_t i = 0; i < count; i++) {
        values[i] = level + normal(random);
    }
}

static void shift(double *values, size_t from, size_t count, double by) {
    for (size_t i = from; i < count; i++) {
        values[i] += by;
    }
}

static void add_spikes(double *values, int spikes, GRand *random) {
    for (int i = 0; i < spikes; i++) {
        values[g_rand_int_range(random, 0, POINTS)] += g_rand_double_range(random, 4, 40);
    }
}

static const struct {
    double level;
    int spikes;
} grounds[] = {{100, 0}, {100, 1}, {100, 3}, {100, 8}, {0, 2}, {10, 2}, {1e9, 0}};

TEST_EACH(steps_of_three_deviations_are_found, COUNT_OF(grounds)) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int found = 0;
    for (int series = 0; series < SERIES; series++) {
        double values[POINTS];
        size_t step = (size_t)g_rand_int_range(random, 10, POINTS - 9);
        fill(values, POINTS, grounds[_i].level, random);
        shift(values, step, POINTS, series % 2 ? 3 : -3);
        add_spikes(values, MIN(grounds[_i].spikes, 3), random);
        g_autoptr(GArray) changes = changes_in(values, POINTS, 0);
        found += changes->len > 0 && change_at(changes, 0)->confirmed &&
                 labs((long)change_at(changes, 0)->index - (long)step) <= 5;
    }
    printf("level %g: found %d of %d steps\n", grounds[_i].level, found, SERIES);
    ck_assert_int_ge(found, SERIES * 99 / 100);
}

TEST_EACH(noise_and_spikes_are_not_changes, COUNT_OF(grounds)) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int flagged = 0;
    for (int series = 0; series < SERIES; series++) {
        double values[POINTS];
        fill(values, POINTS, grounds[_i].level, random);
        add_spikes(values, grounds[_i].spikes, random);
        g_autoptr(GArray) changes = changes_in(values, POINTS, 0);
        flagged += changes->len > 0 && change_at(changes, 0)->confirmed;
    }
    printf("level %g, %d spikes: flagged %d of %d\n", grounds[_i].level, grounds[_i].spikes,
           flagged, SERIES);
    ck_assert_int_le(flagged, SERIES / 200);
}

TEST(a_benchmark_with_two_modes_has_no_changes) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int flagged = 0;
    for (int series = 0; series < 500; series++) {
        double values[POINTS];
        double share = g_rand_double_range(random, 0.1, 0.5);
        for (size_t i = 0; i < POINTS; i++) {
            values[i] = (g_rand_double(random) < share ? 900 : 500) + normal(random);
        }
        g_autoptr(GArray) changes = changes_in(values, POINTS, 0);
        flagged += changes->len > 0 && change_at(changes, 0)->confirmed;
    }
    ck_assert_int_le(flagged, 15);
}

TEST_EACH(a_change_is_suspected_until_three_runs_confirm_it, 3) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    double values[15];
    size_t count = 13 + (size_t)_i;
    fill(values, count, 100, random);
    shift(values, 12, count, 15);
    g_autoptr(GArray) changes = changes_in(values, count, 0.03);
    ck_assert_uint_eq(changes->len, 1);
    ck_assert_uint_eq(change_at(changes, 0)->index, 12);
    ck_assert(hr_change_is_open(change_at(changes, 0)) == (_i == 2));
}

TEST(slow_creep_is_one_change) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    int found = 0;
    int as_one = 0;
    for (int series = 0; series < 200; series++) {
        double values[POINTS];
        fill(values, POINTS, 100, random);
        for (size_t night = 30; night < POINTS; night++) {
            shift(values, night, POINTS, 0.15);
        }
        g_autoptr(GArray) changes = changes_in(values, POINTS, 0.03);
        const hr_change *first = changes->len > 0 ? change_at(changes, 0) : NULL;
        found += first && hr_change_is_open(first);
        as_one += first && first->last_index > first->index + 30 && fabs(first->ratio - 1.1) < 0.03;
    }
    ck_assert_int_eq(found, 200);
    ck_assert_int_ge(as_one, 180);
}

TEST(steps_below_the_threshold_count_only_when_they_add_up) {
    double values[60];
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        values[i] = 1000 + 20 * floor((double)i / 10);
    }
    g_autoptr(GArray) one = changes_in(values, 20, 0.03);
    g_autoptr(GArray) five = changes_in(values, 60, 0.03);
    ck_assert_uint_eq(one->len, 0);
    ck_assert_uint_eq(five->len, 1);
    ck_assert_uint_eq(change_at(five, 0)->index, 10);
    ck_assert_double_eq_tol(change_at(five, 0)->ratio, 1.1, 1e-6);
}

TEST(a_step_on_a_slope_stays_a_step) {
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    double values[300];
    fill(values, 300, 100, random);
    for (size_t i = 0; i < 300; i++) {
        values[i] += 0.01 * (double)i + (i >= 150 ? 3 : 0);
    }
    g_autoptr(GArray) changes = changes_in(values, 300, 0.025);
    ck_assert_uint_eq(changes->len, 1);
    ck_assert_uint_le(change_at(changes, 0)->last_index, 152);
    ck_assert_uint_ge(change_at(changes, 0)->index, 148);
}

TEST(an_exact_series_changes_only_where_it_moves) {
    const double values[] = {0, 0, 0, 0, 9, 0, 0, 0, 32, 32, 32, 32};
    g_autoptr(GArray) flat = changes_in(values, 8, 0.03);
    g_autoptr(GArray) moved = changes_in(values, COUNT_OF(values), 0.03);
    ck_assert_uint_eq(flat->len, 0);
    ck_assert_uint_eq(moved->len, 1);
    ck_assert_uint_eq(change_at(moved, 0)->index, 8);
}

TEST(a_regression_that_was_undone_is_not_open) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    double values[40];
    fill(values, 40, 100, random);
    shift(values, 10, 20, 30);
    shift(values, 20, 30, 15);
    g_autoptr(GArray) partly = changes_in(values, 30, 0.03);
    g_autoptr(GArray) wholly = changes_in(values, 40, 0.03);
    ck_assert(hr_change_is_open(change_at(partly, 0)));
    ck_assert(change_at(wholly, 0)->recovered);
}

TEST(a_falling_rate_is_the_regression) {
    const double values[] = {100, 101, 99, 100, 101, 50, 51, 49, 50, 50};
    g_autoptr(GArray) rate = hr_find_changes(values, 10, HR_METRIC(throughput), 0.03, NULL);
    g_autoptr(GArray) time = changes_in(values, 10, 0.03);
    ck_assert(change_at(rate, 0)->regression);
    ck_assert(!change_at(time, 0)->regression);
}

TEST(any_short_series_gives_ordered_changes_within_it) {
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    const double choices[] = {0, 1, 1, 1.001, -5, 1e9, 1e-9};
    bool ordered = true;
    for (int series = 0; series < 5000; series++) {
        size_t count = (size_t)g_rand_int_range(random, 0, 40);
        g_autofree double *values = g_new(double, count);
        for (size_t i = 0; i < count; i++) {
            bool stay = i > 0 && g_rand_int_range(random, 0, 4) < series % 4;
            values[i] = stay ? values[i - 1] : choices[g_rand_int_range(random, 0, 7)];
        }
        g_autoptr(GArray) changes = changes_in(values, count, 0);
        for (guint i = 0; i < changes->len; i++) {
            const hr_change *change = &g_array_index(changes, hr_change, i);
            ordered = ordered && change->index > (i ? change[-1].index : 0) &&
                      change->index <= change->last_index && change->last_index < count;
        }
    }
    ck_assert(ordered);
}
