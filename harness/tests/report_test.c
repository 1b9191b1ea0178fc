#include "cli.h"

static void import_two_benchmarks(void) {
    hr_test_write("in.json",
                  "{\"context\": {}, \"benchmarks\": ["
                  "{\"name\": \"BM_Sort<int>\", \"run_type\": \"iteration\", \"iterations\": 9,"
                  " \"real_time\": 2.5, \"cpu_time\": 2.5, \"time_unit\": \"us\"},"
                  "{\"name\": \"BM_Find<int>\", \"run_type\": \"iteration\", \"iterations\": 9,"
                  " \"real_time\": 1.5, \"cpu_time\": 1.5, \"time_unit\": \"us\"}]}");
    hr_test_output imported = HEAPRIG("import", "in.json", "--out", "내 결과", "--label", "first");
    ASSERT_STATUS(imported, 0);
}

TEST(report_prints_the_path_of_the_page_that_it_wrote) {
    import_two_benchmarks();
    hr_test_output output = HEAPRIG("report", "내 결과@first");
    ASSERT_STATUS(output, 0);
    ck_assert_str_eq(output.out, "내 결과/report/index.html\n");
    ASSERT_CONTAINS(hr_test_read("내 결과/report/index.html"), "BM_Sort&lt;int&gt;");
}

TEST(plot_draws_only_the_chosen_benchmarks) {
    import_two_benchmarks();
    hr_test_output output = HEAPRIG("plot", "내 결과", "--metric", "cpu_time", "--x", "benchmark",
                                    "--benchmark", "*Sort*", "-o", "sort.svg");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(hr_test_read("sort.svg"), "2.50 µs");
    ASSERT_LACKS(hr_test_read("sort.svg"), "BM_Find");
}

TEST(a_missing_store_or_output_is_bad_input) {
    hr_test_output no_store = HEAPRIG("report", "nowhere");
    ASSERT_STATUS(no_store, 2);
    ck_assert(!g_file_test("nowhere", G_FILE_TEST_EXISTS));
    hr_test_output no_output = HEAPRIG("plot", "nowhere");
    ASSERT_STATUS(no_output, 2);
    ASSERT_CONTAINS(no_output.err, "-o chart.svg");
}
