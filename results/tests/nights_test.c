/* The detector on seeded series of each kind that benchmarks give, replayed night by night. */
#include "history/changes.h"
#include "support.h"

#include <stdio.h>

enum { MOST_NIGHTS = 100, SERIES = 500, REPLAYED = 60 };

static double scatter(GRand *random, double deviation) {
    return 100 * exp(deviation * normal(random));
}

static double quiet(GRand *random, G_GNUC_UNUSED size_t night) {
    return scatter(random, 0.01);
}

static double noisy(GRand *random, G_GNUC_UNUSED size_t night) {
    return scatter(random, 0.05);
}

static double constant(G_GNUC_UNUSED GRand *random, G_GNUC_UNUSED size_t night) {
    return 4096;
}

static double spiky(GRand *random, G_GNUC_UNUSED size_t night) {
    bool spike = g_rand_double(random) < 0.1;
    return scatter(random, 0.02) * (spike ? g_rand_double_range(random, 1.3, 3) : 1);
}

/* Student's t with three degrees of freedom. */
static double heavy_tailed(GRand *random, G_GNUC_UNUSED size_t night) {
    double squares = 0;
    for (int i = 0; i < 3; i++) {
        squares += pow(normal(random), 2);
    }
    return scatter(random, 0.02 / sqrt(squares / 3));
}

static double slow_weekends(GRand *random, size_t night) {
    return scatter(random, 0.01) * (night % 7 >= 5 ? 1.3 : 1);
}

static double long_weekends(GRand *random, size_t night) {
    return scatter(random, 0.01) * (night % 7 >= 4 ? 1.3 : 1);
}

static double weekly_wave(GRand *random, size_t night) {
    return scatter(random, 0.01) * (1 + 0.1 * sin(2 * M_PI * (double)night / 7));
}

static double two_speeds(GRand *random, G_GNUC_UNUSED size_t night) {
    bool fast = g_rand_int_range(random, 0, 3) == 0;
    return scatter(random, 0.01) * (fast ? 0.65 : 1);
}

static const struct {
    const char *name;
    double (*next)(GRand *, size_t night);
    size_t shortest_past; /* that shows what kind of series it is */
    const char *remark;
} kinds[] = {
    {"quiet", quiet, 2, NULL},
    {"noisy", noisy, 2, NULL},
    {"constant", constant, 2, NULL},
    {"heavy tails", heavy_tailed, 2, NULL},
    {"spiky", spiky, 5, NULL},
    {"slow weekends", slow_weekends, 2, "cycle of 7 runs"},
    {"long weekends", long_weekends, 2, "cycle of 7 runs"},
    {"weekly wave", weekly_wave, 2, "cycle of 7 runs"},
    {"two speeds", two_speeds, 5, "modes"},
};

static void fill(double *values, int kind, size_t step, double factor, GRand *random) {
    for (size_t night = 0; night < MOST_NIGHTS; night++) {
        values[night] = kinds[kind].next(random, night) * (night >= step ? factor : 1);
    }
}

static GArray *changes_in(const double *values, size_t count, char **remark) {
    return hr_find_changes(values, count, HR_METRIC(time), 0.03, remark);
}

static bool is_open_at(const double *values, size_t count, size_t step, size_t within) {
    g_autoptr(GArray) changes = changes_in(values, count, NULL);
    bool open = false;
    for (guint i = 0; i < changes->len; i++) {
        const hr_change *change = &g_array_index(changes, hr_change, i);
        open |= hr_change_is_open(change) && change->index <= step + within &&
                change->last_index + within >= step;
    }
    return open;
}

TEST_EACH(a_doubling_is_reported_after_five_runs, COUNT_OF(kinds)) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const size_t pasts[] = {2, 3, 5, 10, 30, 60};
    for (size_t p = 0; p < COUNT_OF(pasts); p++) {
        int found = 0;
        for (int series = 0; series < SERIES; series++) {
            double values[MOST_NIGHTS];
            fill(values, _i, pasts[p], 2, random);
            found += is_open_at(values, pasts[p] + 5, pasts[p], 3);
        }
        printf("%s, past of %zu: %d of %d doublings\n", kinds[_i].name, pasts[p], found, SERIES);
        ck_assert_msg(found >= SERIES * 98 / 100 || pasts[p] < kinds[_i].shortest_past,
                      "%d found after %zu", found, pasts[p]);
    }
}

TEST_EACH(a_confirmed_step_is_not_withdrawn_while_it_lasts, COUNT_OF(kinds)) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int confirmed = 0;
    for (size_t series = 0; series < REPLAYED; series++) {
        double values[MOST_NIGHTS];
        size_t step = kinds[_i].shortest_past + series % 30;
        fill(values, _i, step, series % 2 ? 2 : 1.2, random);
        bool seen = false;
        for (size_t count = step + HR_RUNS_TO_CONFIRM; count < step + 50; count++) {
            bool open = is_open_at(values, count, step, seen ? 5 : 0);
            ck_assert_msg(open || !seen, "series %zu, night %zu", series, count);
            seen = open;
        }
        confirmed += seen;
    }
    ck_assert_int_ge(confirmed, REPLAYED * 3 / 4);
}

TEST_EACH(a_series_without_a_step_has_no_change_and_names_what_it_has, COUNT_OF(kinds)) {
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int flagged = 0;
    int described = 0;
    for (int series = 0; series < SERIES; series++) {
        double values[MOST_NIGHTS];
        fill(values, _i, 0, 1, random);
        g_autofree char *remark = NULL;
        g_autoptr(GArray) changes = changes_in(values, MOST_NIGHTS, &remark);
        flagged += changes->len > 0 && g_array_index(changes, hr_change, 0).confirmed;
        described += kinds[_i].remark ? remark && strstr(remark, kinds[_i].remark) : !remark;
    }
    printf("%s: %d of %d step-free series flagged\n", kinds[_i].name, flagged, SERIES);
    ck_assert_int_le(flagged, SERIES * 2 / 100);
    ck_assert_int_ge(described, SERIES * 98 / 100);
}

TEST_EACH(a_step_smaller_than_the_spikes_modes_or_cycle_is_found, COUNT_OF(kinds)) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    int found = 0;
    for (int series = 0; series < SERIES; series++) {
        double values[MOST_NIGHTS];
        fill(values, _i, 60, 1.2, random);
        found += is_open_at(values, 75, 60, 5);
    }
    printf("%s: %d of %d steps of 20%%\n", kinds[_i].name, found, SERIES);
    ck_assert_int_ge(found, SERIES * 97 / 100);
}

TEST_EACH(a_step_from_zero_stays_open, COUNT_OF(kinds)) {
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    int kept = 0;
    for (size_t series = 0; series < REPLAYED; series++) {
        double values[MOST_NIGHTS];
        size_t step = 2 + series % 30;
        fill(values, _i, 0, 1, random);
        memset(values, 0, step * sizeof *values);
        bool open = true;
        for (size_t count = step + 5; count < step + 50; count++) {
            open = open && is_open_at(values, count, step, 0);
        }
        kept += open;
    }
    printf("%s: %d of %d steps from zero\n", kinds[_i].name, kept, REPLAYED);
    ck_assert_int_ge(kept, REPLAYED * 98 / 100);
}

TEST(a_step_stays_while_every_run_is_worse_than_those_before_it) {
    static const double values[] = {97,  128, 101, 131, 193, 194, 152, 195, 186, 199, 191, 198,
                                    149, 147, 146, 191, 146, 147, 150, 188, 203, 194, 199, 152,
                                    192, 199, 204, 150, 151, 151, 152, 149, 191, 153};
    for (size_t count = 9; count <= COUNT_OF(values); count++) {
        ck_assert_msg(is_open_at(values, count, 4, 0), "night %zu", count);
    }
}

TEST(a_run_that_reads_zero_withdraws_nothing) {
    g_autoptr(GRand) random = g_rand_new_with_seed(6);
    double values[MOST_NIGHTS];
    fill(values, 0, 10, 1.1, random);
    values[20] = 0;
    for (size_t count = 13; count <= MOST_NIGHTS; count++) {
        ck_assert(is_open_at(values, count, 10, 0));
    }
}

TEST(a_step_just_past_the_threshold_does_not_come_and_go) {
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    int confirmed = 0;
    for (int series = 0; series < REPLAYED; series++) {
        double values[MOST_NIGHTS];
        fill(values, 0, 30, 1.033, random);
        bool seen = false;
        for (size_t count = 33; count <= MOST_NIGHTS; count++) {
            bool open = is_open_at(values, count, 30, 10);
            ck_assert(open || !seen);
            seen = open;
        }
        confirmed += seen;
    }
    ck_assert_int_ge(confirmed, REPLAYED / 2);
}

TEST(a_regression_that_comes_back_after_its_fix_is_open_again) {
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    double values[33];
    for (size_t night = 0; night < COUNT_OF(values); night++) {
        values[night] = quiet(random, night) * (night / 10 % 2 ? 1.3 : 1);
    }
    ck_assert(is_open_at(values, 33, 30, 0));
    ck_assert(!is_open_at(values, 33, 10, 0));
}

TEST(a_series_that_is_too_short_says_so) {
    g_autofree char *remark = NULL;
    g_autoptr(GArray) changes = changes_in((const double[]){1, 1, 9, 9}, 4, &remark);
    ck_assert_uint_eq(changes->len, 0);
    ASSERT_CONTAINS(remark, "too short to judge: 4 of the 5 runs");
}
