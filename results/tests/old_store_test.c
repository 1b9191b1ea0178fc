/* data/store-v1.db was written by the first release. Never regenerate it: every later release must
 * read it, and go on from it. */
#include "formats/export.h"
#include "history/history.h"
#include "model/comparison.h"
#include "support.h"

#define DATA HR_SOURCE_DIR "/results/tests/data/"

static hr_store *open_copy(hr_store_mode mode) {
    enter_scratch();
    g_autofree char *bytes = NULL;
    gsize size = 0;
    g_autoptr(GError) error = NULL;
    ASSERT_OK(g_file_get_contents(DATA "store-v1.db", &bytes, &size, &error) &&
              g_file_set_contents("results.db", bytes, (gssize)size, &error));
    hr_store *store = hr_store_open(".", mode, &error);
    ASSERT_OK(store);
    return store;
}

TEST(a_version_1_store_gives_the_figures_that_it_gave) {
    g_autoptr(hr_store) store = open_copy(HR_STORE_READ);
    g_auto(loaded_run) loaded = load_run(store, "merged");
    g_autoptr(hr_table) table = hr_summary_table(loaded.summary);
    g_autoptr(GString) out = g_string_new(NULL);
    hr_table_render(table, HR_FORMAT_CSV, out);
    g_autofree char *expected = NULL;
    ck_assert(g_file_get_contents(DATA "store-v1.csv", &expected, NULL, NULL));
    /* The longest of 48 pauses is also their 99th percentile, and has no interval. */
    g_autoptr(GString) corrected = g_string_new(expected);
    ck_assert_uint_eq(g_string_replace(corrected, "48,55053,41488,55053", "48,55053,,", 0), 2);
    ck_assert_str_eq(out->str, corrected->str);

    g_auto(hr_events) pauses = {0};
    g_autoptr(json_object) timeline = NULL;
    const hr_cell *ring = loaded.summary->cells->pdata[0];
    ck_assert(hr_store_load_events(store, ring, "pause", &pauses, NULL));
    ck_assert_double_eq(hr_events_quantile(&pauses, 0.5),
                        figure_of(&loaded, 0, "pause_p50")->median);
    ck_assert(hr_store_load_timeline(store, ring, &timeline, NULL) && timeline);
}

TEST(a_version_1_store_keeps_its_gate) {
    g_autoptr(hr_store) store = open_copy(HR_STORE_READ);
    g_autoptr(hr_comparison) gate = NULL;
    ck_assert(hr_store_load_gate(store, NULL, &gate, NULL) && gate);
    const hr_judgement *last = gate->judgements->pdata[gate->judgements->len - 1];
    ck_assert_str_eq(last->benchmark, "slice/scan");
    ck_assert_double_eq(last->budget, 1e6);
}

TEST(a_version_1_store_takes_new_runs_and_remembers_what_was_accepted) {
    g_autoptr(hr_store) store = open_copy(HR_STORE_WRITE);
    hr_recording *night = new_run("tonight");
    add_level(night, "parse", "time", 131, 1);
    keep_run(store, night);
    g_autoptr(hr_history) history = hr_history_load(store, NULL);
    const hr_series *series = history->series->pdata[0];
    ck_assert_uint_eq(series->values->len, 10);
    ck_assert_uint_eq(series->changes->len, 1);
    ck_assert(g_array_index(series->changes, hr_change, 0).accepted);
}
