#include "stats/signed_rank.h"
#include "stats/student.h"
#include "support.h"

enum { MOST_VALUES = 100 };

static json_object *recorded(const char *kind, int index) {
    static json_object *cases;
    cases = json_object_from_file(HR_SOURCE_DIR "/results/tests/data/scipy.json");
    json_object *one =
        json_object_array_get_idx(json_object_object_get(cases, kind), (size_t)index);
    ck_assert_ptr_nonnull(one);
    return one;
}

static size_t read_numbers(json_object *array, double *values) {
    for (size_t i = 0; i < json_object_array_length(array); i++) {
        values[i] = hr_json_to_number(json_object_array_get_idx(array, i));
    }
    return json_object_array_length(array);
}

#define EXPECTED(key) hr_json_get_number(scipy, key)

TEST_EACH(the_signed_rank_test_agrees_with_scipy, 11) {
    json_object *scipy = recorded("signed_rank", _i);
    double x[MOST_VALUES];
    hr_signed_rank test =
        hr_signed_rank_test(x, read_numbers(json_object_object_get(scipy, "x"), x));
    ASSERT_CLOSE(test.p_greater, EXPECTED("greater"));
    ASSERT_CLOSE(test.p_less, EXPECTED("less"));
    ASSERT_CLOSE(test.shift, EXPECTED("shift"));
    if (!isnan(EXPECTED("low"))) {
        ASSERT_CLOSE(test.interval.low, EXPECTED("low"));
        ASSERT_CLOSE(test.interval.high, EXPECTED("high"));
    }
}

TEST_EACH(the_median_and_its_interval_agree_with_scipy, 6) {
    json_object *scipy = recorded("median", _i);
    double x[MOST_VALUES];
    size_t count = read_numbers(json_object_object_get(scipy, "x"), x);
    ASSERT_CLOSE(hr_median(x, count), EXPECTED("median"));
    hr_sort(x, count);
    ASSERT_CLOSE(hr_median_interval(x, count).low, EXPECTED("low"));
    ASSERT_CLOSE(hr_median_interval(x, count).high, EXPECTED("high"));
}

TEST_EACH(students_distribution_agrees_with_scipy, 14) {
    json_object *scipy = recorded("student", _i);
    size_t freedom = (size_t)EXPECTED("freedom");
    ASSERT_CLOSE(hr_student_tail(EXPECTED("t"), freedom), EXPECTED("tail"));
    ASSERT_CLOSE(hr_student_critical(EXPECTED("tail"), freedom), EXPECTED("t"));
}

TEST_EACH(pooled_percentiles_and_their_intervals_agree_with_scipy, 3) {
    enum { SAMPLES = 10 };
    json_object *scipy = recorded("quantile", _i);
    hr_events samples[SAMPLES] = {0};
    const hr_events *parts[SAMPLES];
    g_auto(hr_events) pooled = {0};
    for (size_t i = 0; i < SAMPLES; i++) {
        double x[MOST_VALUES];
        json_object *sample =
            json_object_array_get_idx(json_object_object_get(scipy, "samples"), i);
        hr_events_add_values(&samples[i], x, read_numbers(sample, x));
        hr_events_pool(&pooled, &samples[i]);
        parts[i] = &samples[i];
    }
    ASSERT_CLOSE(hr_events_quantile(&pooled, EXPECTED("quantile")), EXPECTED("value"));
    /* Both resample at random, so their ends agree only roughly. */
    hr_interval interval = hr_events_interval(&pooled, parts, SAMPLES, EXPECTED("quantile"));
    ck_assert_double_eq_tol(interval.low, EXPECTED("low"), 0.07 * EXPECTED("low"));
    ck_assert_double_eq_tol(interval.high, EXPECTED("high"), 0.07 * EXPECTED("high"));
    for (size_t i = 0; i < SAMPLES; i++) {
        hr_events_clear(&samples[i]);
    }
}

TEST(five_values_give_no_interval) {
    const double x[] = {1, 2, 3, 4, 5};
    ck_assert_double_nan(hr_median_interval(x, 5).low);
    ck_assert_double_nan(hr_signed_rank_test(x, 5).interval.high);
}

TEST(selection_agrees_with_sorting_among_many_ties) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t count = 1; count < MOST_VALUES; count++) {
        double x[MOST_VALUES];
        for (size_t i = 0; i < count; i++) {
            x[i] = g_rand_int_range(random, 0, 1 + (int)count % 7);
        }
        size_t rank = (size_t)g_rand_int_range(random, 0, (int)count);
        double selected = hr_select(x, count, rank);
        hr_sort(x, count);
        ck_assert_double_eq(selected, x[rank]);
    }
}

TEST(events_may_be_added_in_any_order) {
    g_auto(hr_events) events = {0};
    hr_events_add(&events, 30, 1);
    hr_events_add(&events, 10, 90);
    hr_events_add(&events, 20, 8);
    hr_events_add(&events, 10, 1);
    ck_assert_uint_eq(events.bucket_count, 3);
    ck_assert_double_eq(hr_events_quantile(&events, 0.91), 10);
    ck_assert_double_eq(hr_events_quantile(&events, 0.99), 20);
    ck_assert_double_eq(hr_events_quantile(&events, 1), 30);
}
