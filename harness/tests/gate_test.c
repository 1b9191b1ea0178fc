#include "builds.h"
#include "gate/gate.h"

TEST(the_same_build_twice_passes_at_the_first_look) {
    hr_test_write_build("old", "a", "");
    hr_test_output output = HEAPRIG("gate", "e.yaml", "--baseline", "old", "--candidate", "old");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "The two builds are the same");
    ck_assert_uint_eq(hr_test_count_lines("a.log"), 2 * (1 + HR_GATE_FEWEST_PAIRS));
}

TEST(a_slowdown_that_only_waits_is_found_and_stored) {
    hr_test_write_build("old", "a b gone", "");
    hr_test_write_build("new", "a b fresh", "[ $name != b ] || wall=1050");
    hr_test_output output = GATE("--format", "csv", "--out", "out", "--save", "gate.txt");
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "b,,time,regressed,1.05");
    ASSERT_CONTAINS(output.out, "b,,cpu_time,unchanged,1,");
    ASSERT_CONTAINS(output.out, "a,,time,unchanged,1,");
    ASSERT_CONTAINS(hr_test_read("gate.txt"), "Added: fresh\nRemoved: gone\n");
    ck_assert(g_file_test("out/report/index.html", G_FILE_TEST_EXISTS));

    output = HEAPRIG("merge", "out", "--out", "archive");
    ASSERT_STATUS(output, 0);
    g_autoptr(hr_store) store = hr_store_open("archive", HR_STORE_READ, NULL);
    g_autoptr(hr_comparison) stored = NULL;
    ck_assert(hr_store_load_gate(store, NULL, &stored, NULL) && stored);
    ck_assert_uint_eq(hr_comparison_count(stored, HR_VERDICT_REGRESSED), 1);
    ck_assert_uint_eq(stored->removed->len, 1);
}

TEST(each_pair_has_both_builds_and_either_may_go_first) {
    hr_test_write_build("old", "a", "");
    hr_test_write_build("new", "a", "");
    hr_test_output output = GATE("--seed", "1");
    ASSERT_STATUS(output, 0);
    g_auto(GStrv) order = g_strsplit(hr_test_read("a.log"), "\n", -1);
    unsigned old_first = 0;
    for (int i = 2; i <= 2 * HR_GATE_FEWEST_PAIRS; i += 2) {
        ck_assert_str_ne(order[i], order[i + 1]);
        old_first += g_str_equal(order[i], "old");
    }
    ck_assert(old_first > 0 && old_first < HR_GATE_FEWEST_PAIRS);
}

TEST(a_new_crash_is_a_regression) {
    hr_test_write_build("old", "a", "");
    hr_test_write_build("new", "a", "exit 7");
    hr_test_output output = GATE();
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "was ok, is failed");
}

TEST(a_program_that_now_crashes_at_its_start_is_a_regression) {
    hr_test_write_build("old", "a", "");
    hr_test_write_script("new/bench", "exit 7\n");
    hr_test_output output = GATE();
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "fails in the candidate only");
}

TEST(noise_is_undecided_and_says_what_could_hide) {
    hr_test_write_build("old", "a", "");
    hr_test_write_build("new", "a",
                        "[ -e flip ] && rm flip && wall=500 || { : >flip; wall=2000; }");
    hr_test_output output = GATE("--max-pairs", "14");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.out, "could be hiding");
}

TEST(thresholds_and_budgets_come_from_the_experiment) {
    hr_test_write_build("old", "a", "");
    hr_test_write_build("new", "a", "wall=1100");
    hr_test_write("e.yaml", "programs: [{name: p, benchmark: bench}]\n"
                            "thresholds: {time: 20%, peak_rss: 900%}\n"
                            "budgets: {time: 1050ns, pause_max: 5ms}\n");
    hr_test_output output = GATE("--format", "csv");
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "time,unchanged,1.1");
    ASSERT_CONTAINS(output.out, "over its budget of 1.05 µs");
    ASSERT_CONTAINS(output.out, "pause_max,undecided");
}

TEST(builds_with_nothing_in_common_exit_3) {
    hr_test_write_build("old", "a", "");
    hr_test_write_build("new", "b", "");
    hr_test_output output = GATE();
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.out, "nothing in common");
}

TEST(a_program_that_neither_build_has_is_bad_input) {
    hr_test_write_build("old", "a", "");
    hr_test_write_build("new", "a", "");
    hr_test_write("e.yaml",
                  "programs:\n- {name: p, benchmark: bench}\n- {name: q, benchmark: typo}\n");
    hr_test_output output = GATE();
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "typo");
    ck_assert(!g_file_test("a.log", G_FILE_TEST_EXISTS));
}

TEST(an_option_that_could_not_take_effect_is_bad_input) {
    hr_test_write_build("old", "a", "");
    hr_test_write_build("new", "a", "");
    ASSERT_STATUS(GATE("--max-pairs=0"), 2);
    ASSERT_STATUS(GATE("--label=lost"), 2);
    ASSERT_STATUS(GATE("--label=#1", "--out=out"), 2);
}

TEST(shipped_suites_come_from_each_build) {
    hr_test_write("e.yaml", "benchmarks: [objects/ring]\n");
    hr_test_write_script("old/libexec/heaprig/objects",
                         "exec \"" HR_BUILD_DIR "/libexec/heaprig/objects\" \"$@\"\n");
    hr_test_write_script("new/libexec/heaprig/objects",
                         "[ \"$1\" != --heaprig=sample ] || exit 9\n"
                         "exec \"" HR_BUILD_DIR "/libexec/heaprig/objects\" \"$@\"\n");
    hr_test_output output = GATE("--sample-time", "1ms");
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "was ok, is failed");
}
