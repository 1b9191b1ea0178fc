#include "support.h"

#include <signal.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static hr_cell *start_run(hr_store *store, hr_run *run) {
    g_autoptr(GError) error = NULL;
    hr_cell *cell = hr_cell_new("ring");
    ASSERT_OK(hr_store_add_run(store, run, NULL, &error) &&
              hr_store_add_cell(store, run, cell, &error));
    return cell;
}

static bool add_time(hr_store *store, hr_cell *cell, GError **error) {
    g_autoptr(hr_sample) sample = hr_sample_new((int)cell->sample_count);
    hr_sample_set(sample, HR_METRIC(time), 10 + sample->round);
    return hr_store_add_sample(store, cell, sample, error);
}

TEST(a_run_reads_back_as_it_was_written) {
    g_autoptr(hr_store) store = scratch_store("a b/한글");
    hr_recording *run = new_run("it's");
    run->run->seed = UINT64_MAX;
    hr_pairs_set(&run->run->facts, "governor", "\"performance\"");
    hr_recorded_cell *recorded = add_level(run, "x'); DROP TABLE cells; --", "time", 5, 6);
    hr_pairs_set(&recorded->cell->axes, "cpu_limit", "0.5");
    hr_sample *last = recorded->samples->pdata[5];
    hr_pairs_set(&last->effective, "affinity", "0,1");
    last->timeline = json_tokener_parse("{\"columns\":[\"rss\"]}");
    keep_run(store, run);

    g_auto(loaded_run) loaded = load_run(store, "it's");
    const hr_cell *cell = loaded.summary->cells->pdata[0];
    ck_assert(loaded.run->finished && loaded.run->seed == UINT64_MAX);
    ck_assert_str_eq(hr_pairs_get(&loaded.run->facts, "governor"), "\"performance\"");
    ck_assert_str_eq(cell->benchmark, "x'); DROP TABLE cells; --");
    ck_assert_str_eq(hr_pairs_get(&cell->axes, "cpu_limit"), "0.5");
    ck_assert_str_eq(hr_pairs_get(&cell->effective, "affinity"), "0,1");
    ASSERT_CLOSE(figure_of(&loaded, 0, "time")->median, 5);
    ck_assert_double_lt(figure_of(&loaded, 0, "time")->ci_low, 5);
    ck_assert_ptr_null(hr_cell_figure(cell, "peak_rss"));
    g_autoptr(json_object) timeline = NULL;
    ck_assert(hr_store_load_timeline(store, cell, &timeline, NULL));
    ck_assert_ptr_nonnull(hr_json_get(timeline, "columns", json_type_array));
}

TEST(percentiles_pool_all_events_and_keep_the_exact_maximum) {
    g_autoptr(hr_store) store = scratch_store("s");
    hr_recording *run = new_run(NULL);
    hr_recorded_cell *recorded = add_level(run, "ring", "time", 1, 6);
    for (guint i = 0; i < 6; i++) {
        hr_events *pauses = hr_sample_events(recorded->samples->pdata[i], "pause");
        hr_events_add(pauses, i == 0 ? 9000 : 100, i == 0 ? 20 : 100);
        pauses->maximum += i == 0 ? 17 : 0;
    }
    keep_run(store, run);
    g_auto(loaded_run) loaded = load_run(store, NULL);
    ck_assert_double_eq(figure_of(&loaded, 0, "pause_p50")->median, 100);
    ck_assert_double_eq(figure_of(&loaded, 0, "pause_p99")->median, 9000);
    ck_assert_double_eq(figure_of(&loaded, 0, "pause_p99")->ci_low, 100);
    ck_assert_int_eq(figure_of(&loaded, 0, "pause_p99")->events, 520);
    ck_assert_double_eq(figure_of(&loaded, 0, "pause_max")->median, 9017);
    ck_assert_double_nan(figure_of(&loaded, 0, "pause_max")->ci_high);
    ck_assert_ptr_null(hr_cell_figure(loaded.summary->cells->pdata[0], "ttsp_p50"));
}

TEST(rates_are_not_averaged) {
    g_autoptr(hr_recording) run = new_run(NULL);
    hr_recorded_cell *recorded = hr_recording_cell(run, "ring", NULL);
    hr_sample_set(hr_recorded_cell_add_sample(recorded), HR_METRIC(throughput), 30);
    hr_sample_set(hr_recorded_cell_add_sample(recorded), HR_METRIC(throughput), 90);
    hr_cell_summarise(recorded->cell, recorded->samples);
    ASSERT_CLOSE(hr_cell_figure(recorded->cell, "throughput")->median, 45);
    ck_assert_double_nan(hr_cell_figure(recorded->cell, "throughput")->ci_low);
}

TEST(samples_before_running_out_of_memory_give_no_figures) {
    g_autoptr(hr_store) store = scratch_store("s");
    hr_recording *run = new_run(NULL);
    add_level(run, "ring", "time", 1, 3)->cell->status = HR_CELL_OOM;
    keep_run(store, run);
    g_auto(loaded_run) loaded = load_run(store, NULL);
    ck_assert_uint_eq(loaded.summary->metrics->len, 0);
}

TEST_EACH(a_cell_is_crowded_only_if_most_of_its_samples_say_so, 2) {
    g_autoptr(hr_store) store = scratch_store("s");
    hr_recording *run = new_run(NULL);
    add_level(run, "ring", "time", 1, 10);
    add_level(run, "ring", "others_share", 0.4, _i ? 6 : 1);
    keep_run(store, run);
    g_auto(loaded_run) loaded = load_run(store, NULL);
    g_autofree char *warning = hr_summary_crowding(loaded.summary);
    ck_assert_int_eq(warning != NULL, _i);
}

static pid_t start_writer(int samples, bool then_die) {
    enter_scratch();
    pid_t child = fork();
    if (child != 0) {
        return child;
    }
    hr_store *store = scratch_store("s");
    hr_run *run = hr_run_new(HR_RUN_MEASURED);
    hr_cell *cell = start_run(store, run);
    while (cell->sample_count < samples && add_time(store, cell, NULL)) {
    }
    if (then_die) {
        raise(SIGKILL);
    }
    bool whole = cell->sample_count == samples && hr_store_finish_run(store, run, NULL);
    hr_store_close(store);
    _exit(whole ? 0 : 1);
}

TEST(a_killed_run_resumes_with_every_sample) {
    waitpid(start_writer(7, true), NULL, 0);
    g_autoptr(hr_store) store = scratch_store("s");
    g_autoptr(GError) error = NULL;
    g_autoptr(hr_run) run = hr_store_resume_run(store, &(hr_run){0}, &error);
    ASSERT_OK(run);
    g_autoptr(GPtrArray) cells = hr_store_load_cells(store, run, &error);
    ck_assert_int_eq(((hr_cell *)cells->pdata[0])->sample_count, 7);
    ASSERT_OK(add_time(store, cells->pdata[0], &error) && hr_store_finish_run(store, run, &error));
    g_auto(loaded_run) loaded = load_run(store, NULL);
    ck_assert_double_eq(figure_of(&loaded, 0, "time")->median, 13.5);
    ck_assert_ptr_null(hr_store_resume_run(store, &(hr_run){0}, NULL));
}

TEST(a_restarted_cell_keeps_only_its_later_samples) {
    g_autoptr(hr_store) store = scratch_store("s");
    g_autoptr(hr_run) run = hr_run_new(HR_RUN_MEASURED);
    g_autoptr(hr_cell) cell = start_run(store, run);
    g_autoptr(GError) error = NULL;
    for (int i = 0; i < 3; i++) {
        ASSERT_OK(add_time(store, cell, &error));
    }
    ASSERT_OK(hr_store_restart_cell(store, cell, &error) && add_time(store, cell, &error));
    g_auto(loaded_run) loaded = load_run(store, NULL);
    ck_assert_int_eq(((hr_cell *)loaded.summary->cells->pdata[0])->sample_count, 1);
    ck_assert_int_eq(figure_of(&loaded, 0, "time")->samples, 1);
}

TEST(a_run_that_is_being_measured_cannot_be_resumed) {
    g_autoptr(hr_store) first = scratch_store("s");
    g_autoptr(hr_store) second = scratch_store("s");
    g_autoptr(hr_run) run = hr_run_new(HR_RUN_MEASURED);
    hr_cell_free(start_run(first, run));
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(hr_store_resume_run(second, run, &error));
    ASSERT_CONTAINS(error->message, "still measuring");
}

TEST(writers_that_start_together_lose_nothing) {
    enum { WRITERS = 4, SAMPLES = 100 };
    for (int i = 0; i < WRITERS; i++) {
        start_writer(SAMPLES, false);
    }
    for (int i = 0, status = 0; i < WRITERS; i++) {
        ck_assert(wait(&status) > 0 && status == 0);
    }
    g_autoptr(hr_store) store = scratch_store("s");
    for (int i = 1; i <= WRITERS; i++) {
        g_auto(loaded_run) loaded = load_run(store, (char[]){'#', (char)('0' + i), '\0'});
        ck_assert_int_eq(figure_of(&loaded, 0, "time")->samples, SAMPLES);
    }
}

TEST(a_full_disk_costs_only_the_sample_in_flight) {
    g_autoptr(hr_store) store = scratch_store("s");
    g_autoptr(hr_run) run = hr_run_new(HR_RUN_MEASURED);
    g_autoptr(hr_cell) cell = start_run(store, run);
    g_autoptr(GError) error = NULL;
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){256 << 10, RLIM_INFINITY});
    while (add_time(store, cell, &error)) {
    }
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
    ck_assert_int_eq(error->code, HR_EXIT_CANNOT_MEASURE);
    ck_assert(add_time(store, cell, NULL));
    g_auto(loaded_run) loaded = load_run(store, NULL);
    ck_assert_int_eq(figure_of(&loaded, 0, "time")->samples, cell->sample_count);
}

static void run_sql(const char *sql) {
    sqlite3 *database = NULL;
    sqlite3_open("s/results.db", &database);
    ck_assert_int_eq(sqlite3_exec(database, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(database);
}

static GBytes *store_bytes(void) {
    char *bytes = NULL;
    gsize size = 0;
    ck_assert(g_file_get_contents("s/results.db", &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

/* Spoils the store in one way, and returns a word of the message that it deserves. */
static const char *spoil(int way) {
    switch (way) {
    case 0:
        run_sql("PRAGMA user_version = 3");
        return "newer";
    case 1:
        run_sql("PRAGMA application_id = 0");
        return "not a heaprig store";
    case 2:
        ck_assert_int_eq(truncate("s/results.db", 30000), 0);
        return "damaged";
    case 3:
        g_file_set_contents("s/results.db", "benchmark,time\n", -1, NULL);
        return "damaged";
    default: {
        gsize size = 0;
        g_autofree char *bytes = g_bytes_unref_to_data(store_bytes(), &size);
        memset(bytes + size / 2, 0xee, 8192);
        g_file_set_contents("s/results.db", bytes, (gssize)size, NULL);
        return "damaged";
    }
    }
}

TEST_EACH(a_newer_or_damaged_store_is_refused_untouched, 5) {
    waitpid(start_writer(3, false), NULL, 0);
    const char *word = spoil(_i);
    g_autoptr(GBytes) before = store_bytes();
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(hr_store_open("s", HR_STORE_CREATE, &error));
    ck_assert_int_eq(error->code, HR_EXIT_BAD_INPUT);
    ASSERT_CONTAINS(error->message, word);
    g_autoptr(GBytes) after = store_bytes();
    ck_assert(g_bytes_equal(before, after));
}

TEST(folders_and_labels_may_hold_an_at_sign) {
    g_autoptr(hr_store) store = scratch_store("job@2");
    keep_run(store, new_run("me@home"));
    keep_run(store, new_run("later"));
    g_autoptr(hr_run) named = NULL;
    g_autoptr(hr_run) newest = NULL;
    hr_store_close(hr_store_open_run("job@2@me@home", &named, NULL));
    hr_store_close(hr_store_open_run("job@2", &newest, NULL));
    ck_assert_str_eq(named->label, "me@home");
    ck_assert_str_eq(newest->label, "later");
}

TEST(pruning_drops_old_samples_and_keeps_their_figures) {
    g_autoptr(hr_store) store = scratch_store("s");
    const char *labels[] = {"old", "new"};
    for (size_t i = 0; i < 2; i++) {
        hr_recording *run = new_run(labels[i]);
        add_level(run, "ring", "time", 7, 10);
        keep_run(store, run);
    }
    int64_t pruned = 0;
    ck_assert(hr_store_prune(store, 1, &pruned, NULL) && pruned == 1);
    ck_assert(hr_store_prune(store, 1, &pruned, NULL) && pruned == 0);
    for (size_t i = 0; i < 2; i++) {
        g_auto(loaded_run) loaded = load_run(store, labels[i]);
        g_autoptr(GPtrArray) samples =
            hr_store_load_samples(store, loaded.summary->cells->pdata[0], HR_TIMED, NULL);
        ck_assert_uint_eq(samples->len, 10 * i);
        ASSERT_CLOSE(figure_of(&loaded, 0, "time")->median, 7);
    }
}
