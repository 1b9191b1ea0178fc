#include "protocol/histogram.h"
#include "protocol/pauses.h"
#include "test.h"

#include <glib.h>
#include <math.h>

static hr_histogram histogram;

TEST(an_empty_histogram_has_no_buckets) {
    size_t cursor = 0;
    hr_histogram_bucket bucket;
    ck_assert(!hr_histogram_next(&histogram, &cursor, &bucket));
}

TEST(a_bucket_is_within_four_thousandths_of_its_event_and_never_above_the_maximum) {
    for (int bits = 0; bits < 64; bits++) {
        uint64_t power = UINT64_C(1) << bits;
        const uint64_t values[] = {power - 1, power, power + power / 3, power + (power - 1)};
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            memset(&histogram, 0, sizeof histogram);
            hr_histogram_record(&histogram, values[i]);
            size_t cursor = 0;
            hr_histogram_bucket bucket;
            ck_assert(hr_histogram_next(&histogram, &cursor, &bucket));
            ck_assert_uint_eq(histogram.maximum, values[i]);
            ck_assert_uint_le(bucket.value, values[i]);

            hr_histogram_record(&histogram, UINT64_MAX);
            cursor = 0;
            ck_assert(hr_histogram_next(&histogram, &cursor, &bucket));
            double error = fabs((double)bucket.value - (double)values[i]);
            ck_assert_double_le(error, values[i] < 256 ? 0 : 0.004 * (double)values[i]);
        }
    }
}

TEST(buckets_ascend_and_hold_every_event) {
    for (uint64_t i = 0; i < 100000; i++) {
        hr_histogram_record(&histogram, i * i);
    }
    uint64_t events = 0, previous = 0;
    hr_histogram_bucket bucket;
    for (size_t cursor = 0; hr_histogram_next(&histogram, &cursor, &bucket);) {
        ck_assert(events == 0 || bucket.value > previous);
        previous = bucket.value;
        events += bucket.count;
    }
    ck_assert_uint_eq(events, 100000);
}

static const hr_time_span whole = {0, 10000000};

TEST(pauses_of_one_thread_less_than_50_microseconds_apart_are_one) {
    hr_thread_pause pauses[] = {{{199999, 900000}, "long", 0, false},
                                {{100000, 150000}, "short", 0, false},
                                {{950000, 960000}, "apart", 0, false},
                                {{300000, 400000}, "within", 0, false},
                                {{960001, 970000}, "other thread", 1, false}};
    ck_assert_uint_eq(hr_pauses_merge(pauses, COUNT_OF(pauses), whole), 3);
    ck_assert_uint_eq(pauses[0].span.start_ns, 100000);
    ck_assert_uint_eq(pauses[0].span.end_ns, 900000);
    ck_assert_str_eq(pauses[0].kind, "long");
    ck_assert_str_eq(pauses[1].kind, "apart");
    ck_assert_str_eq(pauses[2].kind, "other thread");
}

TEST(only_the_measured_part_of_a_pause_counts) {
    hr_thread_pause pauses[] = {{{0, 500}, "before", 0, false},
                                {{900, 1100}, "across", 1, false},
                                {{1900, 5000}, "across", 2, false}};
    hr_time_span measured = {1000, 2000};
    size_t count = hr_pauses_merge(pauses, COUNT_OF(pauses), measured);
    ck_assert_uint_eq(count, 2);
    hr_reading figures[HR_PAUSE_FIGURES];
    ck_assert_uint_eq(hr_pauses_figures(pauses, count, measured, 4, figures), 1);
    ck_assert_str_eq(figures[0].metric->name, "paused_share");
    ck_assert_double_eq_tol(figures[0].value, 0.05, 1e-12);
}

enum { TICK_NS = 50000, TICKS = 200, THREADS = 3 };

static double worst_window(bool paused[THREADS][TICKS], int window_ticks) {
    int worst = 0;
    for (int thread = 0; thread < THREADS; thread++) {
        for (int first = 0; first + window_ticks <= TICKS; first++) {
            int ticks = 0;
            for (int tick = first; tick < first + window_ticks; tick++) {
                ticks += paused[thread][tick];
            }
            worst = MAX(worst, ticks);
        }
    }
    return 1 - (double)worst / window_ticks;
}

TEST_EACH(minimum_utilisation_equals_that_from_trying_every_window, 30) {
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    bool paused[THREADS][TICKS] = {0};
    hr_thread_pause pauses[60];
    size_t count = (size_t)_i * 2;
    for (size_t i = 0; i < count; i++) {
        uint32_t thread = (uint32_t)g_rand_int_range(random, 0, THREADS);
        uint64_t first = (uint64_t)g_rand_int_range(random, 0, TICKS);
        uint64_t end = first + (uint64_t)g_rand_int_range(random, 1, 8);
        pauses[i] = (hr_thread_pause){{first * TICK_NS, end * TICK_NS}, "", thread, false};
        for (uint64_t tick = first; tick < MIN(end, TICKS); tick++) {
            paused[thread][tick] = true;
        }
    }
    count = hr_pauses_merge(pauses, count, whole);
    for (int window = 5; window <= TICKS; window += 15) {
        ck_assert_double_eq_tol(
            hr_pauses_minimum_utilisation(pauses, count, (uint64_t)window * TICK_NS),
            worst_window(paused, window), 1e-12);
    }
}
