#include "formats/export.h"
#include "formats/gbench.h"
#include "formats/jmh.h"
#include "support.h"

/* The documents below use ' for ". */
static hr_recording *try_reading(const char *document, GError **error) {
    g_autofree char *text = g_strdelimit(g_strdup(document), "'", '"');
    g_autoptr(hr_recording) recording = hr_recording_new();
    bool read = (*text == '[' ? hr_jmh_read : hr_gbench_read)(text, strlen(text), "f.json",
                                                              recording, error);
    for (guint i = 0; i < recording->cells->len; i++) {
        hr_recorded_cell *recorded = recording->cells->pdata[i];
        hr_cell_summarise(recorded->cell, recorded->samples);
    }
    return read ? g_steal_pointer(&recording) : NULL;
}

static hr_recording *reading(const char *document, guint cells) {
    g_autoptr(GError) error = NULL;
    hr_recording *recording = try_reading(document, &error);
    ASSERT_OK(recording);
    ck_assert_uint_eq(recording->cells->len, cells);
    return recording;
}

static const hr_cell *cell_at(const hr_recording *recording, guint index) {
    return ((const hr_recorded_cell *)recording->cells->pdata[index])->cell;
}

static const hr_figure *figure_at(const hr_recording *recording, guint index, const char *metric) {
    const hr_figure *figure = hr_cell_figure(cell_at(recording, index), metric);
    ck_assert_msg(figure, "no figure for %s", metric);
    return figure;
}

/* Four threads that each take 10 ms for one item. */
static const char *const threaded[][3] = {
    {"", "/real_time", "'real_time': 2.5, 'items_per_second': 400"},
    {"", "", "'real_time': 2.5, 'items_per_second': 100"},
    {"'library_version': 'v1.8.5'", "/real_time", "'real_time': 2.5, 'items_per_second': 400"},
    {"'library_version': 'v1.9.1-7-gf4f93b55'", "/real_time",
     "'real_time': 10, 'items_per_second': 100"},
    {"'library_version': 'v1.9.5'", "/real_time", "'real_time': 10, 'items_per_second': 400"},
    {"'library_version': 'v1.8.5-12-ga008bf82'", "", "'real_time': 10, 'items_per_second': 100"},
    {"'library_version': 'v1.9.4-84-g3e7dac66-dirty'", "",
     "'real_time': 10, 'items_per_second': 400"},
    {"", "/process_time", "'real_time': 2.5, 'items_per_second': 100"},
    {"'library_version': 'v1.9.4'", "/process_time",
     "'real_time': 10, 'cpu_time': 40, 'items_per_second': 25"},
    {"'library_version': 'v1.9.5'", "/process_time",
     "'real_time': 10, 'cpu_time': 40, 'items_per_second': 100"},
    {"'library_version': 'v1.9.5'", "/process_time/real_time",
     "'real_time': 10, 'cpu_time': 40, 'items_per_second': 400"},
    /* Only a library that divides wall time gives a thread more CPU time than that. */
    {"'library_version': 'v0.3.0'", "/real_time", "'real_time': 2.5, 'items_per_second': 400"},
    {"'library_version': '1.9.6'", "", "'real_time': 10, 'items_per_second': 400"},
};

TEST_EACH(threaded_results_mean_the_same_in_every_version, COUNT_OF(threaded)) {
    g_autofree char *document = g_strdup_printf(
        "{'context': {%s}, 'benchmarks': [{'name': 'a%s/threads:4', 'iterations': 12, %s, "
        "%s 'time_unit': 'ms'}]}",
        threaded[_i][0], threaded[_i][1], threaded[_i][2],
        strstr(threaded[_i][2], "cpu_time") ? "" : "'cpu_time': 10,");
    g_autoptr(hr_recording) recording = reading(document, 1);
    ASSERT_CLOSE(figure_at(recording, 0, "time")->median, 1e7);
    ASSERT_CLOSE(figure_at(recording, 0, "cpu_time")->median, 1e7);
    ASSERT_CLOSE(figure_at(recording, 0, "items_per_second")->median, 400);
    ck_assert_int_eq(figure_at(recording, 0, "items_per_second")->metric->better,
                     HR_BENCH_HIGHER_IS_BETTER);
    ck_assert_uint_eq(cell_at(recording, 0)->operations, 3);
}

/* Four threads that sleep: the context, the name's words, and whether the times can be told. */
static const struct {
    const char *context, *words;
    double cpu_ms;
    bool time, cpu_time;
} unsettled[] = {
    {"'library_version': 'v0.3.0', 'aslr_enabled': false", "/real_time", 1, true, true},
    {"'library_version': 'v1.8.5', 'aslr_enabled': false", "/real_time", 1, true, true},
    {"'library_version': 'v2.1.0', 'aslr_enabled': true", "/process_time", 1, true, true},
    {"'library_version': ''", "/real_time", 1, false, true},
    {"'library_version': 'v1.14.0'", "/process_time", 1, false, false},
    {"'library_version': 'v1.9.5', 'num_cpus': 1", "/real_time", 10, false, true},
    {"'library_version': 'v1.9.5', 'num_cpus': 1", "", 1, true, true},
};

TEST_EACH(a_figure_that_the_file_cannot_settle_is_left_out_with_a_reason, COUNT_OF(unsettled)) {
    g_autofree char *document =
        g_strdup_printf("{'benchmarks': [{'name': 'a%s/threads:4', 'iterations': 12, 'real_time': "
                        "10, 'cpu_time': %g, "
                        "'time_unit': 'ms', 'items_per_second': 5}, {'name': 'b', 'real_time': "
                        "1}], 'context': {%s}}",
                        unsettled[_i].words, unsettled[_i].cpu_ms, unsettled[_i].context);
    g_autoptr(hr_recording) recording = reading(document, 2);
    const hr_cell *cell = cell_at(recording, 0);
    const hr_figure *time = hr_cell_figure(cell, "time");
    ck_assert(unsettled[_i].time ? time && time->median == 1e7 : !time);
    ck_assert((hr_cell_figure(cell, "cpu_time") != NULL) == unsettled[_i].cpu_time);
    ck_assert(!hr_cell_figure(cell, "items_per_second"));
    ASSERT_CLOSE(figure_at(recording, 1, "time")->median, 1);
    ck_assert_uint_eq(recording->notes->len, 1);
    ASSERT_CONTAINS(recording->notes->pdata[0], "left out");
}

/* In each, "a" takes 1 ns and its namesake 9. */
static const char *const namesakes[] = {
    "{'name': 'a', 'family_index': 3, 'real_time': 9}, {'name': 'a', 'family_index': 0, "
    "'real_time': 1}",
    "{'name': 'a', 'family_index': 0, 'per_family_instance_index': 0, 'real_time': 1},"
    "{'name': 'a', 'family_index': 0, 'per_family_instance_index': 1, 'real_time': 9}",
    "{'name': 'a', 'repetition_index': 0, 'real_time': 1}, {'name': 'a', 'repetition_index': 1, "
    "'real_time': 1},"
    "{'name': 'a', 'repetition_index': 0, 'real_time': 9}",
    "{'name': 'a', 'real_time': 1}, {'name': 'a', 'real_time': 9}",
    "{'name': 'a', 'real_time': 0}, {'name': 'a', 'real_time': 2}, {'name': 'a_mean', 'real_time': "
    "5},"
    "{'name': 'a_stddev', 'real_time': 5}, {'name': 'a', 'real_time': 9}",
    "{'name': 'a_mean', 'real_time': 1}, {'name': 'a_stddev', 'real_time': 5},"
    "{'name': 'a_mean', 'real_time': 5}, {'name': 'a_median', 'real_time': 9}, {'name': "
    "'a_stddev', 'real_time': 5}",
};

TEST_EACH(namesakes_are_numbered_in_the_order_of_their_registration, COUNT_OF(namesakes)) {
    g_autofree char *document = g_strdup_printf("{'benchmarks': [%s]}", namesakes[_i]);
    g_autoptr(hr_recording) recording = reading(document, 2);
    for (guint i = 0; i < 2; i++) {
        bool first = figure_at(recording, i, "time")->median == 1;
        ck_assert_str_eq(cell_at(recording, i)->benchmark, first ? "a" : "a #2");
        ASSERT_CLOSE(figure_at(recording, i, "time")->median, first ? 1 : 9);
    }
}

static const char *const other_jvms[][2] = {
    {"'jdkVersion': '17.0.2'", "'jdkVersion': '25'"},
    {"'jdkVersion': '21', 'vmName': 'OpenJDK 64-Bit Server VM'",
     "'jdkVersion': '21', 'vmName': 'Eclipse OpenJ9 VM'"},
    {"'jdkVersion': '21', 'vmVersion': '21+35'", "'jdkVersion': '21', 'vmVersion': '21+35-jvmci'"},
    {"'jvm': '/a/java'", "'jvm': '/b/java'"},
    {"'jvmArgs': []", "'jvmArgs': ['-XX:+UseZGC']"},
    {"'jvmArgs': ['-Da=1', '-Db']", "'jvmArgs': ['-Da=1 -Db']"},
    {"'measurementBatchSize': 1", "'measurementBatchSize': 100"},
};

static char *key_of_jmh_entry(const char *members) {
    g_autofree char *document =
        g_strdup_printf("[{'benchmark': 'a', 'mode': 'ss', %s, 'primaryMetric': {'scoreUnit': "
                        "'s/op', 'score': 4}}]",
                        members);
    g_autoptr(hr_recording) recording = reading(document, 1);
    return hr_cell_title(cell_at(recording, 0));
}

TEST_EACH(another_jvm_or_other_options_make_another_cell_in_any_file, COUNT_OF(other_jvms)) {
    g_autofree char *one = key_of_jmh_entry(other_jvms[_i][0]);
    g_autofree char *other = key_of_jmh_entry(other_jvms[_i][1]);
    ck_assert_str_ne(one, other);
}

TEST(a_jvm_is_the_same_wherever_it_lies_and_whatever_port_the_ide_chose) {
    g_autofree char *one = key_of_jmh_entry(
        "'jvm': '/a', 'jdkVersion': '21', 'jvmArgs': ['-javaagent:idea_rt.jar=1:/x']");
    g_autofree char *other = key_of_jmh_entry(
        "'jvm': '/b', 'jdkVersion': '21', 'jvmArgs': ['-javaagent:idea_rt.jar=2:/x']");
    ck_assert_str_eq(one, other);
}

TEST(a_secret_among_a_jvms_options_is_left_out) {
    g_autofree char *key = key_of_jmh_entry("'jvmArgs': ['-Ddb.password=swordfish', '-Dkeys=7']");
    ck_assert_ptr_null(strstr(key, "swordfish"));
    ck_assert_ptr_nonnull(strstr(key, "-Dkeys=7"));
}

static const char *const file_dates[] = {"03/01/26 00:00:00", "2026/03/01-00:00:00",
                                         "01.03.2026 00:00:00", "03/01/2026 00:00:00"};

TEST_EACH(an_old_date_is_read_or_quoted_as_not_understood, COUNT_OF(file_dates)) {
    g_autofree char *document =
        g_strdup_printf("{'context': {'date': '%s'}, 'benchmarks': []}", file_dates[_i]);
    g_autoptr(hr_recording) recording = reading(document, 0);
    ck_assert_int_eq(recording->run->started_unix, _i < 2 ? 1772323200 : 0);
    ck_assert(_i < 2 || strstr(recording->notes->pdata[0], file_dates[_i]));
}

TEST(aggregates_count_only_where_there_is_nothing_else) {
    g_autoptr(hr_recording) recording =
        reading("{'benchmarks': [{'name': 'a', 'real_time': 1}, {'name': 'a', 'real_time': 3},"
                "{'name': 'a_mean', 'real_time': 9}, {'name': 'a_stddev', 'real_time': 9},"
                "{'name': 'b_mean', 'run_name': 'b', 'aggregate_name': 'mean', 'real_time': 9},"
                "{'name': 'b_median', 'run_name': 'b', 'aggregate_name': 'median', 'real_time': 5},"
                "{'name': 'b_cv', 'run_name': 'b', 'aggregate_name': 'cv', 'real_time': 0.1},"
                "{'name': 'c_BigO', 'big_o': 'N'}, {'name': 'running_mean', 'real_time': 7}]}",
                3);
    ASSERT_CLOSE(figure_at(recording, 0, "time")->median, 2);
    ASSERT_CLOSE(figure_at(recording, 1, "time")->median, 5);
    ck_assert_str_eq(cell_at(recording, 2)->benchmark, "running_mean");
}

TEST(errors_and_odd_counters_give_no_false_figures) {
    g_autoptr(hr_recording) recording =
        reading("{'benchmarks': [{'name': 'a', 'error_occurred': true, 'error_message': 'no\033', "
                "'real_time': 0}, {'name': 'b', 'skipped': true, 'real_time': 0},"
                "{'name': 'c', 'threads': 1, 'real_time': 5, 'time_unit': 'us', 'real_time': 99, "
                "'threads': 8.0, 'time': 1, 'x': NaN, 'y': -Infinity}]}",
                3);
    ck_assert(cell_at(recording, 0)->status == HR_CELL_FAILED);
    ck_assert(cell_at(recording, 1)->status == HR_CELL_SKIPPED);
    ASSERT_CLOSE(figure_at(recording, 2, "time")->median, 5000);
    ASSERT_CLOSE(figure_at(recording, 2, "counter_time")->median, 1);
    ck_assert(!hr_cell_figure(cell_at(recording, 2), "x") &&
              !hr_cell_figure(cell_at(recording, 2), "y"));
}

TEST(jmh_modes_keep_their_units_and_directions) {
    g_autoptr(hr_recording) recording =
        reading("[{'benchmark': 'a', 'mode': 'thrpt', 'params': {'n': '5'}, 'primaryMetric': "
                "{'scoreUnit': 'ops/ms', 'rawData': [[1, 2], [3, 'NaN']]}, 'secondaryMetrics': "
                "{'·gc.alloc.rate.norm': {'scoreUnit': 'B/op', 'score': 24}}},"
                "{'benchmark': 'a', 'mode': 'ss', 'params': {'n': '5'}, 'primaryMetric': "
                "{'scoreUnit': 'us/op', 'score': 4}},"
                "{'benchmark': 'a', 'mode': 'sample', 'primaryMetric': {'scoreUnit': 'ms/op', "
                "'rawDataHistogram': [[[[1, 3], [5, 1]]]]}, 'secondaryMetrics': "
                "{'a·p0.50': {'scoreUnit': 'ms/op', 'score': 1}}}]",
                3);
    ASSERT_CLOSE(figure_at(recording, 0, "throughput")->median, 2000);
    ASSERT_CLOSE(figure_at(recording, 0, "allocated")->median, 24);
    ASSERT_CLOSE(figure_at(recording, 1, "time")->median, 4000);
    ASSERT_CLOSE(figure_at(recording, 2, "time")->median, 2e6);
    ASSERT_CLOSE(figure_at(recording, 2, "request_p99")->median, 5e6);
    ck_assert_uint_eq(cell_at(recording, 2)->figures->len, 3);
}

static const char *const broken[][2] = {
    {"{'benchmarks': [\n{'name': 'a',", "f.json:2: not valid JSON: it ends early"},
    {"{'benchmarks': []} {}", "one document"},
    {"{'results': []}", "no \"benchmarks\" array"},
    {"{'benchmarks': [{'name': 'a'} {'name': 'b'}]}", "expected ','"},
    {"{'benchmarks': [], 'benchmarks': []}", "given twice"},
    {"{'benchmarks': []", "ends early"},
    {"{7: []}", "a name in quotes"},
    {"{'benchmarks': [7]}", "entry 1"},
    {"{'benchmarks': [{'name': 'a', 'real_time': '5'}]}", "must be numbers"},
    {"{'benchmarks': [{'name': 'a', 'real_time': 5, 'time_unit': 'weeks'}]}", "weeks"},
    {"[{'benchmark': 'a', 'mode': 'ss', 'primaryMetric': {'scoreUnit': 's/op', 'score': '5'}}]",
     "without quotes"},
    {"[{'benchmark': 'a'}]", "f.json: entry 1: expected"},
    {"[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nesting too deep"},
};

TEST_EACH(a_broken_file_gets_its_cause, COUNT_OF(broken)) {
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(try_reading(broken[_i][0], &error));
    ASSERT_CONTAINS(error->message, broken[_i][1]);
}

static const char *const padded[][3] = {
    {"{'benchmarks': [", "{}]}", "has no \"name\""},
    {"{'results': [", "{}]}", "no \"benchmarks\" array"},
    {"[", "{}]", "entry 1: expected"},
    {"{'context': {'caches': [", "{}]}}", "objects in one entry"},
};

TEST_EACH(a_file_of_countless_empty_objects_is_refused_for_its_fault, COUNT_OF(padded)) {
    g_autoptr(GString) text = g_string_new(padded[_i][0]);
    for (int i = 0; i < 50000; i++) {
        g_string_append(text, "{},");
    }
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(try_reading(g_string_append(text, padded[_i][1])->str, &error));
    ASSERT_CONTAINS(error->message, padded[_i][2]);
}

static const char *const whole[] = {
    "{'context': {'date': '2020-01-01 00:00:00', 'num_cpus': 2, 'caches': [{'size': 1}], "
    "'library_version': 'v1.9.4'}, 'benchmarks': [{'name': 'a_mean', 'run_name': 'a', 'threads': "
    "2, "
    "'aggregate_name': 'mean', 'iterations': 3, 'real_time': 1, 'cpu_time': 2, 'time_unit': 's', "
    "'skipped': false, 'items_per_second': 4}]}",
    "[{'benchmark': 'a', 'mode': 'sample', 'threads': 2, 'params': {'n': '5'}, 'primaryMetric': "
    "{'scoreUnit': 'ms/op', 'score': 1, 'rawDataHistogram': [[[[1, 3], [5, 1]]]]}, "
    "'secondaryMetrics': {'x': {'scoreUnit': 'B/op', 'rawData': [[1, 2], [3]]}}}]"};

static void replace_one(json_object *value, int *countdown, const char *replacement) {
    if (json_object_is_type(value, json_type_object)) {
        json_object_object_foreach(value, key, member) {
            replace_one(member, countdown, replacement);
            if ((*countdown)-- == 0) {
                json_object_object_add(value, key, json_tokener_parse(replacement));
            }
        }
    }
    for (size_t i = 0;
         json_object_is_type(value, json_type_array) && i < json_object_array_length(value); i++) {
        replace_one(json_object_array_get_idx(value, i), countdown, replacement);
        if ((*countdown)-- == 0) {
            json_object_array_put_idx(value, i, json_tokener_parse(replacement));
        }
    }
}

TEST_EACH(any_member_of_any_type_is_read_or_refused, COUNT_OF(whole)) {
    const char *const replacements[] = {"null",  "[]",  "{}",   "\"\"", "-1",
                                        "1e308", "NaN", "[[]]", "true"};
    g_autofree char *text = g_strdelimit(g_strdup(whole[_i]), "'", '"');
    for (size_t r = 0; r < COUNT_OF(replacements); r++) {
        for (int place = 0; place < 40; place++) {
            g_autoptr(json_object) document = json_tokener_parse(text);
            replace_one(document, &(int){place}, replacements[r]);
            g_autoptr(GError) error = NULL;
            g_autoptr(hr_recording) recording =
                try_reading(json_object_get_string(document), &error);
            ck_assert((recording != NULL) != (error != NULL));
        }
    }
}

TEST(the_export_has_the_fixed_columns_and_a_row_for_a_cell_without_figures) {
    g_autoptr(hr_store) store = scratch_store("s");
    hr_recording *run = new_run("r");
    hr_pairs_set(&add_level(run, "a", "peak_rss", 4096, 1)->cell->axes, "cores", "1");
    hr_cell *lost = hr_recording_cell(run, "b", NULL)->cell;
    lost->status = HR_CELL_OOM;
    hr_pairs_set(&lost->axes, "cores", "2");
    hr_pairs_set(&lost->axes, "memory_limit", "8Mi");
    keep_run(store, run);
    g_auto(loaded_run) loaded = load_run(store, NULL);
    g_autoptr(hr_table) table = hr_summary_table(loaded.summary);
    g_autoptr(GString) out = g_string_new(NULL);
    hr_table_render(table, HR_FORMAT_CSV, out);
    ck_assert_str_eq(out->str, "run,benchmark,cores,memory_limit,status,metric,unit,better,samples,"
                               "events,median,ci_low,ci_high\n"
                               "r,a,1,,ok,peak_rss,bytes,lower,1,,4096,,\n"
                               "r,b,2,8Mi,oom,,,,,,,,\n");
}

TEST(exported_google_benchmark_json_reads_back_the_same) {
    g_autoptr(hr_store) store = scratch_store("s");
    hr_recording *run = new_run("r");
    add_level(run, "a", "time", 12.5, 7);
    hr_pairs_set(&add_level(run, "a", "peak_rss", 4096, 7)->cell->axes, "threads", "4");
    keep_run(store, run);
    g_auto(loaded_run) loaded = load_run(store, NULL);
    g_autoptr(GString) out = g_string_new(NULL);
    ck_assert(hr_export_gbench(store, loaded.summary, out, NULL));
    g_autoptr(hr_recording) recording = reading(out->str, 1);
    ck_assert_str_eq(cell_at(recording, 0)->benchmark, "a/threads:4");
    ASSERT_CLOSE(figure_at(recording, 0, "time")->median, 12.5);
    ck_assert_int_eq(figure_at(recording, 0, "peak_rss")->samples, 7);
}

static const char *const dates[] = {"2026-03-01", "2026-03-01 00:00", "2026-03-01T09:00:00+09:00",
                                    "2026-02-28 19:00:00 -0500"};

TEST_EACH(dates_are_read_as_people_and_git_write_them, COUNT_OF(dates)) {
    int64_t seconds = 0;
    ck_assert(hr_parse_date(dates[_i], &seconds));
    ck_assert_int_eq(seconds, 1772323200);
    ck_assert(!hr_parse_date("01/03/2026", &seconds));
}
