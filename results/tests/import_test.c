#include "formats/import.h"
#include "support.h"

#include <utime.h>

/* The text uses ' for ". */
static void write_file(const char *path, const char *text) {
    enter_scratch();
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    ck_assert(g_file_set_contents(path, json, -1, NULL));
}

static void write_jmh(const char *path, const char *benchmark) {
    g_autofree char *text = g_strdup_printf(
        "[{'benchmark': '%s', 'mode': 'ss', 'primaryMetric': {'scoreUnit': 's/op', 'score': 4}}]",
        benchmark);
    write_file(path, text);
}

static void write_gbench(const char *path, const char *context) {
    g_autofree char *text = g_strdup_printf(
        "{'context': {%s}, 'benchmarks': [{'name': 'a', 'threads': 2, 'real_time': 5}]}", context);
    write_file(path, text);
}

static bool import_two(const char *one, const char *other, hr_import_options options,
                       GError **error) {
    return hr_import((const char *[]){one, other, NULL}, &options, "s", error);
}

static void assert_runs(const char *expected) {
    g_autoptr(hr_store) store = scratch_store("s");
    g_autoptr(GPtrArray) runs = hr_store_load_runs(store, NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < runs->len; i++) {
        g_string_append_printf(names, "%s ", ((hr_run *)runs->pdata[i])->name);
    }
    ck_assert_str_eq(g_strchomp(names->str), expected);
}

TEST(undated_files_that_share_a_benchmark_need_an_order) {
    write_jmh("10", "a");
    write_jmh("9", "a");
    g_autoptr(GError) error = NULL;
    ck_assert(!import_two("10", "9", (hr_import_options){0}, &error));
    ASSERT_CONTAINS(error->message, "--order given");
    assert_runs("");
    ck_assert(import_two("9", "10", (hr_import_options){.order = "given"}, NULL));
    assert_runs("9 10");
}

TEST(files_of_the_same_date_need_an_order) {
    write_gbench("10", "'date': '2026-03-01'");
    write_gbench("9", "'date': '2026-03-01'");
    g_autoptr(GError) error = NULL;
    ck_assert(!import_two("10", "9", (hr_import_options){0}, &error));
    ASSERT_CONTAINS(error->message, "the same date");
}

TEST(files_that_share_no_benchmark_need_no_order) {
    write_jmh("x", "a");
    write_jmh("y", "b");
    ck_assert(import_two("x", "y", (hr_import_options){0}, NULL));
}

TEST(files_can_be_ordered_by_when_they_were_modified) {
    write_jmh("x", "a");
    write_jmh("y", "a");
    ck_assert_int_eq(utime("y", &(struct utimbuf){1000, 1000}), 0);
    ck_assert(import_two("x", "y", (hr_import_options){.order = "modified"}, NULL));
    assert_runs("y x");
}

static const char *const later_then_earlier[][2] = {
    {"a-2026-03-10", "b-2026-03-09"},
    {"a_20260310", "b_20260309"},
    {"a-2026-03-01T10-00-00", "b-2026-03-01T09-00-00"},
};

TEST_EACH(a_date_in_its_name_orders_an_undated_file, COUNT_OF(later_then_earlier)) {
    const char *const *names = later_then_earlier[_i];
    write_jmh(names[0], "a");
    write_jmh(names[1], "a");
    ck_assert(import_two(names[0], names[1], (hr_import_options){0}, NULL));
    g_autofree char *expected = g_strjoin(" ", names[1], names[0], NULL);
    assert_runs(expected);
}

TEST(the_same_files_are_the_same_run_in_any_order) {
    write_jmh("x", "a");
    write_jmh("y", "b");
    ck_assert(import_two("y", "x", (hr_import_options){.commit = "c"}, NULL));
    ck_assert(import_two("x", "y", (hr_import_options){.commit = "c"}, NULL));
    assert_runs("x");
}

TEST(namesakes_from_two_executables_are_not_pooled) {
    write_gbench("x", "'executable': 'maps'");
    write_gbench("y", "'executable': 'sets'");
    g_autoptr(GError) error = NULL;
    ck_assert(!import_two("x", "y", (hr_import_options){.commit = "c"}, &error));
    ASSERT_CONTAINS(error->message, "both maps and sets");
}

TEST(the_user_can_add_an_axis_and_name_the_library) {
    write_gbench("x", "'library_version': ''");
    hr_import_options options = {.axes = (char *[]){"program=maps", NULL},
                                 .library_version = "1.8.5"};
    ck_assert(import_two("x", NULL, options, NULL));
    g_autoptr(hr_store) store = scratch_store("s");
    g_auto(loaded_run) loaded = load_run(store, NULL);
    g_autofree char *title = hr_cell_title(loaded.summary->cells->pdata[0]);
    ck_assert_str_eq(title, "a program=maps");
    ASSERT_CLOSE(figure_of(&loaded, 0, "time")->median, 10);
}
