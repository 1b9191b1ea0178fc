/* A history of real runs: what joins a series, what parts it, and what stays open. */
#include "runs.h"

#include "support/json.h"

#define DATA HR_SOURCE_DIR "/harness/tests/data/"
#define SUITE "programs: {name: s, benchmark: '" DATA "steady_suite.sh'}\nsamples: 1\n"

static void add_nights(const char *yaml, const char *each_ns, int count) {
    g_setenv("EACH", each_ns, TRUE);
    for (int night = 0; night < count; night++) {
        RUN(yaml);
    }
}

/* The points in each series of a metric, such as "9 9 ". */
static const char *points_of(const char *metric) {
    g_autoptr(json_object) history =
        json_tokener_parse(HEAPRIG("history", "out", "--format=json").out);
    json_object *all = hr_json_get(history, "series", json_type_array);
    GString *points = g_string_new(NULL);
    for (size_t i = 0; i < hr_json_length(all); i++) {
        json_object *series = json_object_array_get_idx(all, i);
        if (g_str_equal(hr_json_get_text(series, "metric"), metric)) {
            g_string_append_printf(points, "%.0f ", hr_json_get_number(series, "points"));
        }
    }
    return hr_test_keep(g_string_free(points, FALSE));
}

TEST(a_respelled_value_or_a_named_default_is_the_same_series) {
    add_nights(SUITE "matrix: {size: 4Ki}", "100", 5);
    add_nights(SUITE "matrix: [{benchmark: get, size: 4096, strategy: arena}, {benchmark: put, "
                     "size: 4096, cpu_limit: none}]",
               "300", 3);
    ck_assert_str_eq(points_of("time"), "8 8 ");
    ASSERT_STATUS(HEAPRIG("history", "out"), 1);
}

TEST(a_listed_variable_parts_a_history_and_no_other_is_stored) {
    add_nights(SUITE, "100", 5);
    g_setenv("MALLOC_CONF", "tcache:false", TRUE);
    g_setenv("MALLOC_PASSWORD", "swordfish", TRUE);
    add_nights(SUITE, "300", 3);
    ck_assert_str_eq(points_of("time"), "5 5 3 3 ");
    hr_test_output output = HEAPRIG("history", "out");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "kept apart");
    ASSERT_CONTAINS(HEAPRIG("compare", "out@#1", "out").out, "MALLOC_CONF");
    ASSERT_STATUS(HEAPRIG("report", "out"), 0);
    ASSERT_CONTAINS(hr_test_read("out/report/index.md"), "tcache:false");
    ASSERT_STATUS(hr_test_spawn((const char *const[]){"grep", "-r", "swordfish", "out", NULL}), 1);
}

TEST_EACH(a_cell_that_broke_stays_open_until_it_is_mended_or_accepted, 2) {
    add_nights(SUITE, "100", 2);
    add_nights(SUITE, "no number", 4);
    hr_test_output output = HEAPRIG("history", "out", "--format=csv");
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "regression,get,status,step,2,#2..#3,ok,failed");
    if (_i) {
        ASSERT_STATUS(HEAPRIG("accept", "out"), 0);
    } else {
        add_nights(SUITE, "100", 1);
    }
    ASSERT_STATUS(HEAPRIG("history", "out"), 0);
    add_nights(SUITE, "100", 1);
    add_nights(SUITE, "no number", 1);
    ASSERT_STATUS(HEAPRIG("history", "out"), 1);
}

TEST(a_history_does_not_pass_what_it_could_not_judge) {
    add_nights(SUITE, "no number", 1);
    ASSERT_STATUS(HEAPRIG("history", "out"), 3);
    add_nights(SUITE, "100", 1);
    ASSERT_STATUS(HEAPRIG("history", "out"), 0);
    add_nights(SUITE "thresholds: {heap_live: 5%}", "100", 1);
    hr_test_output output = HEAPRIG("history", "out");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.err, "heap_live: it has a threshold");
}

/* The first release wrote nights-v1.db; never regenerate it. With steady_suite.sh, it has eight
 * runs of {strategy: arena, size: [256, 4Ki], cpu_limit: none} whose doubling was accepted, a ninth
 * that was merged from two shards, the gate "checked", and an import from JMH. */
static void copy_old_store(void) {
    hr_test_folder();
    const char *released = DATA "nights-v1.db";
    ASSERT_STATUS(
        hr_test_spawn((const char *const[]){"install", "-Dm644", released, "out/results.db", NULL}),
        0);
}

static hr_test_output sql(const char *statements) {
    return hr_test_spawn((const char *const[]){"sqlite3", "out/results.db", statements, NULL});
}

static void check_old_store_is_untouched(void) {
    ASSERT_STATUS(
        hr_test_spawn((const char *const[]){"cmp", DATA "nights-v1.db", "out/results.db", NULL}),
        0);
}

TEST(reading_a_version_1_store_leaves_it_as_it_was) {
    copy_old_store();
    ASSERT_CONTAINS(HEAPRIG("history", "out").out, "accepted");
    ASSERT_CONTAINS(HEAPRIG("export", "out@#1").out,
                    "get,arena,4Ki,none,ok,pause_max,ns,lower,1,,0,");
    ASSERT_STATUS(HEAPRIG("merge", "out", "--out=copy"), 0);
    ASSERT_CONTAINS(HEAPRIG("history", "copy").out, "accepted");
    check_old_store_is_untouched();
}

TEST(a_migration_that_fails_leaves_version_1) {
    copy_old_store();
    ASSERT_STATUS(sql("UPDATE cells SET asked = '{' WHERE id = 3"), 0);
    ASSERT_STATUS(HEAPRIG("prune", "out", "--keep=1"), 2);
    ck_assert_str_eq(
        sql("PRAGMA user_version; SELECT count(*) FROM accepted WHERE cell_key != ''").out,
        "1\n4\n");
}

TEST(a_version_1_store_and_a_new_run_are_one_unbroken_history) {
    copy_old_store();
    add_nights(SUITE "matrix: [{}, {size: 4096}]", "200", 1);
    hr_test_write(
        "jmh.json",
        "[{\"benchmark\": \"a.B.run\", \"mode\": \"avgt\", \"jdkVersion\": \"17.0.2\", "
        "\"jvmArgs\": [\"-Xmx1g\"], \"primaryMetric\": {\"score\": 7, \"scoreUnit\": \"ns/op\"}}]");
    ASSERT_STATUS(HEAPRIG("import", "jmh.json", "--out=out", "--label=again"), 0);
    /* As if it had all been measured on this machine. */
    ASSERT_STATUS(sql("UPDATE runs SET cpu_model = 'any', topology = '', memory_bytes = 0 WHERE "
                      "kind != 'imported';"
                      "UPDATE shards SET cpu_model = 'any', topology = '', memory_bytes = 0"),
                  0);
    ck_assert_str_eq(points_of("time"), "2 10 10 10 10 ");
    ck_assert_str_eq(points_of("pause_max"), "10 10 10 10 ");
    hr_test_output output = HEAPRIG("history", "out");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "4 changes in");
    ASSERT_CONTAINS(output.out, "accepted");
    ASSERT_STATUS(HEAPRIG("compare", "out@#9", "out@#13"), 0);
    ASSERT_STATUS(HEAPRIG("compare", "out@jmh", "out@again"), 0);
    ASSERT_STATUS(HEAPRIG("report", "out@checked"), 0);
    ASSERT_CONTAINS(hr_test_read("out/report/index.md"), "The verdict is unchanged");
}
