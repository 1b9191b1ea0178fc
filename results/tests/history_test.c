#include "history/history.h"
#include "support.h"

static void add_nights(hr_store *store, const char *cpu_model, double level, int nights) {
    static int night;
    for (int i = 0; i < nights; i++, night++) {
        hr_recording *run = new_run(NULL);
        run->run->commit = g_strdup_printf("commit%d", night);
        run->run->machine = (hr_machine){g_strdup(cpu_model), NULL, (8U << 20) + (unsigned)night};
        add_level(run, "ring", "time", level * (1 + night % 3 / 500.0), 1);
        add_level(run, "ring", "throughput", 1 / level, 1);
        keep_run(store, run);
    }
}

static size_t count_open(hr_store *store) {
    g_autoptr(GError) error = NULL;
    g_autoptr(hr_history) history = hr_history_load(store, &error);
    ASSERT_OK(history);
    return hr_history_count_open(history);
}

static void accept_last(hr_store *store, const char *expected_range) {
    g_autoptr(hr_history) history = hr_history_load(store, NULL);
    const hr_series *series = history->series->pdata[0];
    hr_change *change = &g_array_index(series->changes, hr_change, series->changes->len - 1);
    g_autofree char *range = hr_history_change_range(history, series, change);
    ck_assert(!expected_range || g_str_equal(range, expected_range));
    ck_assert(hr_history_accept(store, series, change, "intended", NULL));
}

TEST(an_accepted_step_stays_accepted_and_hides_no_later_one) {
    g_autoptr(hr_store) store = scratch_store("s");
    add_nights(store, "A", 100, 6);
    add_nights(store, "A", 110, 3);
    ck_assert_uint_eq(count_open(store), 1);
    accept_last(store, "commit5..commit6");
    ck_assert_uint_eq(count_open(store), 0);
    add_nights(store, "A", 120, 3);
    ck_assert_uint_eq(count_open(store), 1);
}

TEST(creep_that_goes_on_after_it_was_accepted_is_reported_again) {
    g_autoptr(hr_store) store = scratch_store("s");
    for (int night = 0; night < 60; night++) {
        add_nights(store, "A", 100 + 0.3 * night, 1);
        if (night == 29) {
            ck_assert_uint_eq(count_open(store), 1);
            accept_last(store, NULL);
        }
        if (night == 33) {
            ck_assert_uint_eq(count_open(store), 0);
        }
    }
    ck_assert_uint_eq(count_open(store), 1);
}

TEST(a_slower_machine_is_not_a_regression) {
    g_autoptr(hr_store) store = scratch_store("s");
    add_nights(store, "fast", 100, 8);
    add_nights(store, "slow", 150, 8);
    g_autoptr(hr_history) history = hr_history_load(store, NULL);
    ck_assert_uint_eq(history->machines->len, 2);
    ck_assert_uint_eq(history->series->len, 2);
    ck_assert_uint_eq(hr_history_count_open(history), 0);
}

static hr_history *read_values(const char *text, GError **error) {
    enter_scratch();
    g_file_set_contents("values.txt", text, -1, NULL);
    return hr_history_read_values("values.txt", HR_BENCH_LOWER_IS_BETTER, 0, error);
}

static const char *const saved_forms[] = {
    "1.5\n2\n3e2\n",
    "\uFEFF1.5\r\n2\r\n300",
    "time;\n1.5;\n2;\n300;\n",
    "# nightly\n\n  1.5 \n\t2 # slow\n\n300\n\n",
    "\"time (ns)\"\r\"1.5\"\r\"2\"\r\"300\"\r",
};

TEST_EACH(values_read_the_same_however_they_were_saved, COUNT_OF(saved_forms)) {
    g_autoptr(GError) error = NULL;
    g_autoptr(hr_history) history = read_values(saved_forms[_i], &error);
    ASSERT_OK(history);
    const GArray *values = ((hr_series *)history->series->pdata[0])->values;
    ck_assert_uint_eq(values->len, 3);
    ck_assert_mem_eq(values->data, ((double[]){1.5, 2, 300}), 3 * sizeof(double));
}

static const char *const unclear_forms[][2] = {
    {"1\r\n1,5\r\n",
     "values.txt:2: \"1,5\" is not a number; write one column, with a decimal point"},
    {"1\n\n5 ms\n", "values.txt:3: \"5 ms\""},
    {"nan\n1\n", "values.txt:1: \"nan\""},
    {"1\n#DIV/0!\n3\n", "values.txt:2: \"#DIV/0!\" is not a number"},
    {"1\n#N/A\n3\n", "values.txt:2: \"#N/A\""},
    {"# none\n", "no numbers"},
    {"\xff\xfe"
     "1",
     "values.txt:1: not UTF-8"},
    {"1\n2 \xb5s\n", "values.txt:2: not UTF-8"},
};

TEST_EACH(unclear_values_are_refused_with_their_line, COUNT_OF(unclear_forms)) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(read_values(unclear_forms[_i][0], &error));
    ASSERT_CONTAINS(error->message, unclear_forms[_i][1]);
}
