#include "cli.h"

static void write_night(const char *path, double real_time) {
    g_autofree char *text = g_strdup_printf(
        "\xef\xbb\xbf{\"benchmarks\": [\r\n{\"name\": \"BM<a, b>\", \"real_time\": %g, "
        "\"cpu_time\": 5, \"time_unit\": \"us\"}]}",
        real_time);
    hr_test_write(path, text);
}

static void import_nights(int first, int count, double real_time) {
    for (int day = first; day < first + count; day++) {
        g_autofree char *date = g_strdup_printf("2026-01-%02d", day);
        g_autofree char *commit = g_strdup_printf("commit%02d", day);
        write_night("night.json", real_time + day % 2 / 10.0);
        hr_test_output output =
            HEAPRIG("import", "night.json", "--out", "out", "--date", date, "--commit", commit);
        ASSERT_STATUS(output, 0);
    }
}

TEST(an_imported_file_exports_in_nanoseconds) {
    write_night("결과 1.json", 2.5);
    hr_test_output output = HEAPRIG("import", "결과 1.json", "--out", "my out");
    ASSERT_STATUS(output, 0);
    output = HEAPRIG("export", "my out@결과 1", "--format", "csv");
    ASSERT_CONTAINS(output.out, "\n결과 1,\"BM<a, b>\",ok,time,ns,lower,1,,2500,,\n");
    output = HEAPRIG("import", "결과 1.json", "--out", "my out");
    ASSERT_CONTAINS(output.err, "already");
}

TEST(one_bad_file_keeps_all_of_them_out) {
    import_nights(1, 1, 10);
    write_night("good.json", 20);
    hr_test_write("empty.json", "{\"benchmarks\": []}");
    hr_test_output output = HEAPRIG("import", "good.json", "empty.json", "--out", "out");
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "empty.json: no benchmarks");
    output = HEAPRIG("export", "out@good");
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "no run \"good\"");
}

TEST(compare_exits_1_on_a_slowdown_and_3_with_nothing_in_common) {
    import_nights(2, 1, 10);
    import_nights(4, 1, 30);
    hr_test_output output =
        HEAPRIG("compare", "out@commit02", "out", "--format", "json", "--save", "new/pr.md");
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "\"verdict\": \"regressed\"");
    ASSERT_CONTAINS(hr_test_read("new/pr.md"), "| regressed | BM\\<a, b\\> | time |");
    output = HEAPRIG("compare", "out", "out@commit02");
    ASSERT_STATUS(output, 0);

    hr_test_write("other.json", "{\"benchmarks\": [{\"name\": \"other\", \"real_time\": 1}]}");
    HEAPRIG("import", "other.json", "--out", "elsewhere");
    output = HEAPRIG("compare", "out", "elsewhere");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.out, "Added: other\nRemoved: BM<a, b>\n");
}

TEST(history_fails_from_the_third_slow_night_until_it_is_accepted) {
    import_nights(1, 6, 10);
    import_nights(7, 2, 13);
    hr_test_output output = HEAPRIG("history", "out");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "suspected");

    import_nights(9, 1, 13);
    output = HEAPRIG("prune", "out", "--keep", "1");
    ASSERT_CONTAINS(output.err, "8 runs");
    output = HEAPRIG("history", "out");
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "commit06..commit07");

    output = HEAPRIG("accept", "out", "--metric", "cpu_time");
    ASSERT_STATUS(output, 2);
    output = HEAPRIG("accept", "out", "--at", "commit07", "--benchmark", "BM*");
    ASSERT_STATUS(output, 0);
    output = HEAPRIG("merge", "out", "--out", "archive");
    ASSERT_STATUS(output, 0);
    output = HEAPRIG("history", "archive", "--format", "json");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "\"state\": \"accepted\"");
}

TEST(history_reads_a_list_of_values_in_either_direction) {
    hr_test_write("values", "100\n101\n99\n100\n101\n50\n51\n50\n49\n");
    hr_test_output output = HEAPRIG("history", "--values", "values", "--format", "json");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "\"index\": 5,");
    ASSERT_CONTAINS(output.out, "\"ratio\": 0.5,");
    output = HEAPRIG("history", "--values", "values", "--better", "higher");
    ASSERT_STATUS(output, 1);
}

TEST(merge_keeps_what_it_can_and_names_a_folder_without_a_store) {
    import_nights(1, 1, 10);
    hr_test_output output = HEAPRIG("merge", "lost", "out", "--out", "all");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.err, "lost: no results.db");
    output = HEAPRIG("export", "all@commit01");
    ASSERT_STATUS(output, 0);
    output = HEAPRIG("merge", "lost", "--out", "none");
    ASSERT_STATUS(output, 2);
    ck_assert(!g_file_test("none", G_FILE_TEST_EXISTS));
}

TEST(a_night_without_a_gate_publishes_no_earlier_verdicts) {
    hr_test_output output = hr_test_spawn((const char *const[]){
        "/bin/sh", "-ec",
        "git init -q .; git -c user.name=t -c user.email=t@example.com commit -qm a --allow-empty\n"
        "mkdir -p store/report; echo regressed >store/report/gate.md\n"
        "HEAPRIG=true \"$0\" --build true store; ls store/report",
        HR_SOURCE_DIR "/results/nightly/nightly.sh", NULL});
    ASSERT_STATUS(output, 0);
    ck_assert_str_eq(output.out, "history.md\n");
}
