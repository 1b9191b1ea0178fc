/* An executable of the Google Benchmark that heaprig was built with; see subjects/library.cc. */
#include "builds.h"

#define SUBJECT HR_BUILD_DIR "/harness/library_subject"
#define ONLY(name) "programs: {name: p, benchmark: '" SUBJECT "', filter: '" name "'}\nsamples: 1\n"

TEST(threads_on_one_core_do_no_more_than_the_core_can) {
    ASSERT_STATUS(RUN(ONLY("spin*") "matrix: {cores: 1}\nsample_time: 1ms"), 0);
    const GPtrArray *cells = hr_test_summary()->cells;
    ck_assert_uint_eq(cells->len, 2);
    for (unsigned i = 0; i < cells->len; i++) {
        double cpu_time = hr_test_median(cells->pdata[i], "cpu_time");
        double most_in_a_second = 1.001e9 / cpu_time;
        ck_assert(cpu_time > 75e3 && cpu_time < 400e3);
        ck_assert_double_le(hr_test_median(cells->pdata[i], "throughput"), most_in_a_second);
        ck_assert_double_le(hr_test_median(cells->pdata[i], "items_per_second"), most_in_a_second);
    }
}

TEST(a_main_that_ignores_a_bad_flag_still_keeps_to_the_sample_time) {
    ASSERT_STATUS(RUN(ONLY("nap*") "sample_time: 20ms"), 0);
    ck_assert_double_lt(hr_test_median(hr_test_cell("nap/real_time"), "naps"), 100);
}

TEST(namesakes_are_cells_apart_and_get_no_figure_of_the_process_that_they_share) {
    g_setenv("SECOND", "7", TRUE);
    ASSERT_STATUS(RUN(ONLY("twin*") "sample_time: 1ms"), 0);
    const GPtrArray *cells = hr_test_summary()->cells;
    ck_assert_uint_eq(cells->len, 2);
    ck_assert_str_eq(((const hr_cell *)cells->pdata[1])->benchmark, "twin/manual_time #2");
    ck_assert_double_eq_tol(hr_test_median(cells->pdata[0], "time"), 1e6, 1);
    ck_assert_double_eq_tol(hr_test_median(cells->pdata[1], "time"), 7e6, 1);
    ck_assert_ptr_null(hr_cell_figure(cells->pdata[0], "peak_rss"));
}

TEST(a_main_that_chooses_its_own_benchmark_fails) {
    hr_test_write_script("bench", "case $* in *list*) exec '" SUBJECT "' \"$@\";; esac\n"
                                  "exec '" SUBJECT "' \"$@\" --benchmark_filter=^nap");
    hr_test_output output = RUN("programs: {name: p, benchmark: bench, filter: 'spin/threads:8'}");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.err, "set no filter of its own");
}

/* Two threads that each nap 10 ms an iteration, from a library whose tag is of the other kind. */
TEST_EACH(our_clock_tells_whether_the_library_divides_time_by_its_threads, 2) {
    g_autofree char *body = g_strdup_printf(
        "count=2\nfor word; do case $word in\n"
        "  --benchmark_list_tests=*) [ $# != 1 ] || echo nap/threads:2; exit 0;;\n"
        "  --benchmark_min_time=*x) count=${word#*=}; count=${count%%x};;\n"
        "  --benchmark_out=*) out=${word#*=};;\nesac; done\nsleep ${count}e-2\n"
        "echo '{\"context\": {\"library_version\": \"%s\"}, \"benchmarks\": [{\"name\": "
        "\"nap/threads:2\", "
        "\"iterations\": '$((2 * count))', \"real_time\": %s, \"cpu_time\": 1}]}' >\"$out\"",
        _i ? "v1.8.5" : "v1.9.1", _i ? "1e7" : "5e6");
    hr_test_write_script("bench", body);
    ASSERT_STATUS(RUN("programs: {name: p, benchmark: bench}\nsamples: 1\nsample_time: 1ms"), 0);
    ck_assert_double_eq(hr_test_median(hr_test_cell("nap/threads:2"), "time"), 1e7);
}
