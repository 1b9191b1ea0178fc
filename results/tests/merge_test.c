#include "history/history.h"
#include "store/merge.h"
#include "support.h"

enum { HOUR = 3600 };

static hr_recording *shard_of_level(int index, const char *cpu_model, double level) {
    hr_recording *shard = new_run(NULL);
    shard->run->plan = g_strdup("plan");
    shard->run->shard_index = index;
    shard->run->shard_count = 2;
    shard->run->machine.cpu_model = g_strdup(cpu_model);
    add_level(shard, index == 1 ? "first" : "second", "time", level, 6)->cell->position = index;
    return shard;
}

static hr_recording *new_shard(int index, const char *cpu_model) {
    return shard_of_level(index, cpu_model, index);
}

static hr_recording *later_shard(int index, int64_t seconds, double level) {
    hr_recording *shard = shard_of_level(index, "A", level);
    shard->run->started_unix = g_get_real_time() / G_USEC_PER_SEC + seconds;
    return shard;
}

static hr_store *store_of(const char *name, hr_recording *run) {
    hr_store *store = scratch_store(name);
    keep_run(store, run);
    return store;
}

static hr_merge_outcome merge(hr_store *target, hr_store *one, hr_store *other) {
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_ptr_array_add(sources, one);
    if (other) {
        g_ptr_array_add(sources, other);
    }
    g_autoptr(GError) error = NULL;
    hr_merge_outcome outcome;
    ASSERT_OK(hr_store_merge(target, sources, &outcome, &error));
    return outcome;
}

static guint count_runs(hr_store *store) {
    g_autoptr(GPtrArray) runs = hr_store_load_runs(store, NULL);
    return runs->len;
}

TEST(shards_become_one_run_and_merging_twice_changes_nothing) {
    g_autoptr(hr_store) first = store_of("1", new_shard(1, "A"));
    g_autoptr(hr_store) second = store_of("2", new_shard(2, "A"));
    g_autoptr(hr_store) target = scratch_store("all");
    g_auto(hr_merge_outcome) once = merge(target, second, first);
    g_auto(hr_merge_outcome) twice = merge(target, first, second);
    ck_assert(once.added == 2 && twice.added == 0 && twice.missing->len == 0);
    ck_assert_uint_eq(count_runs(target), 1);
    g_auto(loaded_run) loaded = load_run(target, NULL);
    ck_assert(loaded.run->finished && loaded.summary->cells->len == 2);
    ASSERT_CLOSE(figure_of(&loaded, 1, "time")->median, 2);
}

TEST(a_missing_shard_is_named_and_can_follow_later) {
    g_autoptr(hr_store) first = store_of("1", new_shard(1, "A"));
    g_autoptr(hr_store) second = store_of("2", new_shard(2, "A"));
    g_autoptr(hr_store) target = scratch_store("all");
    g_auto(hr_merge_outcome) part = merge(target, first, NULL);
    ck_assert_uint_eq(part.missing->len, 1);
    ASSERT_CONTAINS((char *)part.missing->pdata[0], "shard 2/2");
    g_auto(loaded_run) unfinished = load_run(target, NULL);
    ck_assert(!unfinished.run->finished);

    g_auto(hr_merge_outcome) rest = merge(target, second, NULL);
    g_auto(loaded_run) finished = load_run(target, NULL);
    ck_assert(rest.missing->len == 0 && finished.run->finished && count_runs(target) == 1);
}

TEST(the_next_nights_shards_make_a_new_run) {
    g_autoptr(hr_store) first = store_of("1", new_shard(1, "A"));
    g_autoptr(hr_store) second = store_of("2", new_shard(2, "A"));
    g_autoptr(hr_store) target = scratch_store("all");
    g_auto(hr_merge_outcome) monday = merge(target, first, second);
    ck_assert_uint_eq(monday.added, 2);
    keep_run(first, new_shard(1, "A"));
    keep_run(second, new_shard(2, "A"));
    g_auto(hr_merge_outcome) tuesday = merge(target, first, second);
    ck_assert_uint_eq(count_runs(target), 2);
    ck_assert_uint_eq(tuesday.notes->len + tuesday.missing->len, 0);
}

TEST(a_shard_that_fails_tonight_is_not_replaced_by_last_nights) {
    g_autoptr(hr_store) first = store_of("1", new_shard(1, "A"));
    g_autoptr(hr_store) second = store_of("2", new_shard(2, "A"));
    g_autoptr(hr_store) target = scratch_store("all");
    g_auto(hr_merge_outcome) monday = merge(target, first, second);
    ck_assert_uint_eq(monday.added, 2);
    keep_run(first, later_shard(1, 24 * HOUR, 1));
    g_auto(hr_merge_outcome) tuesday = merge(target, first, second);
    ck_assert(tuesday.added == 1 && tuesday.missing->len == 1);
}

/* Each is a list of merges. 1 and 2 are the shards, and 3 is the second attempt at shard 1. */
static const char *const orders[][4] = {
    {"12", "32"},    {"12", "3"},     {"12", "3", "12"}, {"32", "1"},
    {"1", "3", "2"}, {"3", "1", "2"}, {"2", "3", "1"},   {"13", "2", "13"},
};

TEST_EACH(of_a_shard_that_was_run_again_the_newer_counts_in_any_order, COUNT_OF(orders)) {
    g_autoptr(hr_store) first = store_of("1", new_shard(1, "A"));
    g_autoptr(hr_store) second = store_of("2", later_shard(2, 2 * HOUR, 2));
    g_autoptr(hr_store) again = store_of("3", later_shard(1, HOUR, 7));
    hr_store *const stores[] = {NULL, first, second, again};
    g_autoptr(hr_store) target = scratch_store("all");
    for (const char *const *step = orders[_i]; *step; step++) {
        g_auto(hr_merge_outcome) outcome =
            merge(target, stores[**step - '0'], stores[(*step)[1] ? (*step)[1] - '0' : 0]);
        ck_assert(step[1] || outcome.missing->len == 0);
    }
    g_auto(loaded_run) loaded = load_run(target, NULL);
    ck_assert(count_runs(target) == 1 && loaded.run->finished && loaded.summary->cells->len == 2);
    ASSERT_CLOSE(figure_of(&loaded, 0, "time")->median, 7);
    ASSERT_CLOSE(figure_of(&loaded, 1, "time")->median, 2);
}

TEST(an_unfinished_second_attempt_is_named_and_costs_nothing) {
    g_autoptr(hr_store) first = store_of("1", new_shard(1, "A"));
    g_autoptr(hr_store) second = store_of("2", new_shard(2, "A"));
    g_autoptr(hr_store) target = scratch_store("all");
    g_auto(hr_merge_outcome) whole = merge(target, first, second);
    g_autoptr(hr_recording) cut = later_shard(1, HOUR, 7);
    ck_assert(whole.added == 2 && hr_store_add_run(first, cut->run, NULL, NULL));
    g_auto(hr_merge_outcome) outcome = merge(target, first, second);
    ck_assert_uint_eq(outcome.missing->len, 1);
    ASSERT_CONTAINS((char *)outcome.missing->pdata[0], "shard 1/2 of the run is unfinished");
    g_auto(loaded_run) loaded = load_run(target, NULL);
    ck_assert_uint_eq(loaded.summary->cells->len, 2);
}

TEST(an_archive_gets_the_run_again_once_a_shard_of_it_is_replaced) {
    g_autoptr(hr_store) first = store_of("1", new_shard(1, "A"));
    g_autoptr(hr_store) second = store_of("2", new_shard(2, "A"));
    g_autoptr(hr_store) joined = scratch_store("joined");
    g_autoptr(hr_store) archive = scratch_store("archive");
    for (int attempt = 0; attempt < 2; attempt++) {
        g_auto(hr_merge_outcome) joining = merge(joined, first, second);
        g_auto(hr_merge_outcome) copying = merge(archive, joined, NULL);
        ck_assert(joining.added > 0 && copying.added == 1);
        keep_run(first, later_shard(1, HOUR, 7));
    }
    g_auto(loaded_run) loaded = load_run(archive, NULL);
    ASSERT_CLOSE(figure_of(&loaded, 0, "time")->median, 7);
}

TEST(history_knows_which_machine_measured_each_shard) {
    g_autoptr(hr_store) first = store_of("1", new_shard(1, "A"));
    g_autoptr(hr_store) second = store_of("2", new_shard(2, "B"));
    g_autoptr(hr_store) joined = scratch_store("joined");
    g_autoptr(hr_store) archive = scratch_store("archive");
    g_auto(hr_merge_outcome) joining = merge(joined, first, second);
    g_auto(hr_merge_outcome) copying = merge(archive, joined, NULL);
    ck_assert_uint_eq(copying.added, 1);
    ASSERT_CONTAINS((char *)joining.notes->pdata[0], "different machine");
    g_autoptr(hr_history) history = hr_history_load(archive, NULL);
    ck_assert_uint_eq(history->machines->len, 2);
}

TEST(samples_keep_their_metrics_in_a_store_that_numbers_them_otherwise) {
    hr_recording *earlier = new_run("earlier");
    add_level(earlier, "ring", "peak_rss", 4096, 1);
    g_autoptr(hr_store) target = store_of("all", earlier);
    hr_recording *run = new_run("whole");
    hr_sample *original = add_level(run, "ring", "time", 3, 1)->samples->pdata[0];
    hr_events_add(hr_sample_events(original, "pause"), 500, 7);
    original->timeline = json_tokener_parse("{\"rows\": [1]}");
    g_autoptr(hr_store) source = store_of("1", run);
    g_auto(hr_merge_outcome) outcome = merge(target, source, NULL);
    ck_assert_uint_eq(outcome.added, 1);

    g_auto(loaded_run) loaded = load_run(target, "whole");
    const hr_cell *cell = loaded.summary->cells->pdata[0];
    g_autoptr(GPtrArray) samples = hr_store_load_samples(target, cell, HR_TIMED, NULL);
    g_autoptr(json_object) timeline = NULL;
    ASSERT_CLOSE(figure_of(&loaded, 0, "time")->median, 3);
    ASSERT_CLOSE(hr_sample_get(samples->pdata[0], HR_METRIC(time)), 3);
    ASSERT_CLOSE(hr_sample_get(samples->pdata[0], HR_METRIC(pause_max)), 500);
    ck_assert(hr_store_load_timeline(target, cell, &timeline, NULL) && timeline);
}

TEST(a_pruned_run_is_copied_with_its_figures) {
    hr_recording *run = new_run("whole");
    add_level(run, "ring", "time", 3, 8);
    g_autoptr(hr_store) source = store_of("1", run);
    int64_t pruned = 0;
    ck_assert(hr_store_prune(source, 0, &pruned, NULL));
    g_autoptr(hr_store) target = scratch_store("all");
    g_auto(hr_merge_outcome) outcome = merge(target, source, source);
    g_auto(loaded_run) loaded = load_run(target, "whole");
    ck_assert_uint_eq(outcome.added, 1);
    ck_assert_int_eq(figure_of(&loaded, 0, "time")->samples, 8);
}
