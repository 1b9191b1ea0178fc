/* Exit 0 means that all that was asked for was judged: for runs, gates and comparisons. */
#include "builds.h"

#include <signal.h>

#define BENCH "{name: p, benchmark: bench}"
#define JUNIT "--format", "junit"
#define NOISE                                                                                      \
    "[ -e $name.flip ] && rm $name.flip && wall=500 cpu=500 || { : >$name.flip; wall=2000 "        \
    "cpu=2000; }"

static void write_experiment(const char *programs, const char *thresholds, const char *more) {
    hr_test_write(
        "e.yaml",
        hr_test_keep(g_strdup_printf(
            "programs: [%s]\nthresholds: {peak_rss: 900%%, %s}\n" HR_TEST_CLOCK_ALONE "%s",
            programs, thresholds, more)));
}

#define MANY "a b c d e f"

static const struct {
    const char *old_names, *old_times, *new_names, *new_times;
    const char *programs, *thresholds, *more;
    int status;
    const char *junit;
} gates[] = {
    /* What is named, and what a glob matched. */
    {"a b", "", "a", "", "{name: p, benchmark: bench, filter: [a, b]}", "", "", 3, "<error"},
    {"a b", "", "a", "", "{name: p, benchmark: bench, filter: [a, 'b*']}", "", "", 0, "Removed: b"},
    {"a", "", "a b", "", "{name: p, benchmark: bench, filter: [a, b]}", "", "", 0, "Added: b"},
    {MANY, "", MANY, "[ $name != f ] || { " NOISE "; }", BENCH, "", "", 0, "<skipped"},
    {MANY, "", MANY, "[ $name != f ] || { " NOISE "; }",
     "{name: p, benchmark: bench, filter: ['*', f]}", "", "", 3, "<error"},
    {MANY, "", MANY, "[ $name != f ] || { " NOISE "; }", BENCH, "time: 3%", "", 3, "<error"},
    /* Thresholds. */
    {"a", "", "a", "", BENCH, "pause_max: 5%", "", 3, "no cell measured it"},
    {"a", "more=', \"nodes\": 100'", "a", "more=', \"nodes\": 101'", BENCH, "nodes: 0", "", 1,
     "name=\"nodes\"><failure"},
    {"a", "more=', \"nodes\": 100'", "a", "more=', \"nodes\": 100'", BENCH, "nodes: 0%", "", 0,
     "name=\"nodes\"/>"},
    {"a", "more=', \"nodes\": 100'", "a", "more=', \"nodes\": 50'", BENCH, "nodes: 5%", "", 1,
     "name=\"nodes\"><failure"},
    {"a", "more=', \"nodes\": 100'", "a", "", BENCH, "nodes: 5%", "", 3,
     "the candidate does not measure it"},
    {"a", "", "a", "more=', \"nodes\": 100'", BENCH, "nodes: 5%", "", 0,
     "Only the candidate has nodes"},
    /* Few pairs, among many verdicts. */
    {MANY, "", MANY, "[ $name != f ] || wall=10000", BENCH, "", "", 1, "name=\"time\"><failure"},
    {MANY, "", MANY,
     "[ $name != f ] || { [ $(wc -l <../f.log) -lt 14 ] && wall=1100 || wall=90000; }", BENCH, "",
     "", 3, "past the threshold"},
    /* What the candidate adds or mends. */
    {"a", "", "a b", "[ $name != b ] || exit 7", BENCH, "", "", 1, "fails in the candidate only"},
    {"a", "", "a b", "[ $name != b ] || wall=9000", BENCH, "", "budgets: {time: 5us}", 1,
     "over its budget"},
    {"a b", "[ $name != b ] || exit 7", "a b", "", BENCH, "", "", 0, "name=\"status\"/>"},
    {"a b", "[ $name != b ] || { echo >>runs; [ $(wc -l <runs) -lt 4 ] || exit 7; }", "a b", "",
     BENCH, "", "", 3, "only at times"},
};

TEST_EACH(a_gate_passes_only_what_it_has_judged, COUNT_OF(gates)) {
    hr_test_write_build("old", gates[_i].old_names, gates[_i].old_times);
    hr_test_write_build("new", gates[_i].new_names, gates[_i].new_times);
    write_experiment(gates[_i].programs, gates[_i].thresholds, gates[_i].more);
    hr_test_output output = GATE(JUNIT, "--max-pairs=8");
    ASSERT_STATUS(output, gates[_i].status);
    ASSERT_CONTAINS(output.out, gates[_i].junit);
}

TEST_EACH(a_program_that_only_the_candidate_lacks_is_an_error_in_junit, 2) {
    hr_test_write_build("old", "a", "");
    hr_test_write_build("new", "a", "");
    hr_test_write_script(_i ? "new/app" : "old/app", "exit 0");
    write_experiment(BENCH ", {name: app, command: ./app}", "", "");
    hr_test_output output = GATE(JUNIT);
    ASSERT_STATUS(output, _i ? 0 : 3);
    ASSERT_CONTAINS(output.out, _i ? "Added: app" : "classname=\"app\" name=\"status\"><error");
}

TEST(a_program_that_now_starts_is_mended) {
    hr_test_write_build("new", "a", "");
    hr_test_write_script("old/bench", "exit 7");
    hr_test_output output = GATE();
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "fails in the baseline only");
}

TEST(a_namesake_in_a_new_program_does_not_hide_a_slowdown) {
    hr_test_write_build("old", "a b", "");
    hr_test_write_build("new", "a b", "[ $name != b ] || wall=2000");
    hr_test_write_build("new/more", "b", "");
    write_experiment(BENCH ", {name: q, benchmark: more/bench}", "", "");
    hr_test_output output = GATE("--format", "csv");
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "p/b,,time,regressed");
}

#define PAUSES_SUBJECT "exec '" HR_BUILD_DIR "/harness/pauses_subject' \"$@\""

TEST(pauses_where_there_were_none_are_a_regression) {
    hr_test_write_script("old/suite", PAUSES_SUBJECT);
    hr_test_write_script("new/suite", "export PAUSES=1; " PAUSES_SUBJECT);
    hr_test_write("e.yaml", "programs: {name: s, benchmark: suite}\nmatrix: {cores: 1}");
    hr_test_output output = GATE("--format", "csv", "--max-pairs=11", "--out=out");
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "pause_max,regressed");
    ASSERT_CONTAINS(HEAPRIG("compare", "out@baseline", "out", "--format=csv").out,
                    "pause_p50,regressed");
}

TEST(a_suite_that_never_paused_keeps_a_budget_on_its_pauses) {
    hr_test_write_script("suite", PAUSES_SUBJECT);
    ASSERT_STATUS(
        RUN("programs: {name: s, benchmark: suite}\nsamples: 1\nbudgets: {pause_max: 1us}"), 0);
    ck_assert_double_eq(hr_test_median(hr_test_cell("calm"), "pause_p99"), 0);
}

TEST(a_cell_that_ran_out_of_memory_has_not_kept_its_budget) {
    const char *yaml =
        "benchmarks: objects/binary-trees\nmatrix: {cores: 1, heap: 4Mi}\nsamples: 1\n";
    ASSERT_STATUS(RUN(yaml), 0);
    hr_test_output output = RUN(hr_test_keep(g_strconcat(yaml, "budgets: {peak_rss: 1Gi}", NULL)));
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.err, "has not kept its budget");
}

static const struct {
    const char *filter, *matrix;
    int status;
} skips[] = {
    {"[a, b]", "[{benchmark: a}, {benchmark: b, cores: 9999}]\nunavailable: skip", 3},
    {"[a, b]", "{cores: [1, 9999]}\nunavailable: skip", 0},
    {"'*'", "[{benchmark: 'a*'}, {benchmark: 'b*', cores: 9999}]\nunavailable: skip", 0},
};

TEST_EACH(a_run_does_not_pass_a_named_benchmark_that_it_skipped_whole, COUNT_OF(skips)) {
    hr_test_write_build(".", "a b", "");
    ASSERT_STATUS(RUN(hr_test_keep(g_strdup_printf(
                      "programs: {name: p, benchmark: bench, filter: %s}\nsamples: 1\nmatrix: %s",
                      skips[_i].filter, skips[_i].matrix))),
                  skips[_i].status);
}

TEST(a_placeholder_does_not_make_an_unknown_strategy_known) {
    hr_test_output output =
        RUN("programs: {name: app, command: [echo, '{strategy}']}\nmatrix: {strategy: jemaloc}");
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "did you mean \"jemalloc\"");
}

static const struct {
    const char *names, *times, *filter, *thresholds;
    const char *option; /* of the second run */
    int status;
} comparisons[] = {
    {"a b", "wall=1100", "[a, b]", "", "--seed=1", 0},
    {"a b", "wall=1100", "[a, b]", "time: 5%", "--seed=1", 1},
    {"a b", "wall=$((1100 + $(wc -l <a.log)))", "[a, b]", "time: 5%", "--seed=1", 3},
    {"a b", "", "[a, b]", "heap_live: 5%", "--seed=1", 3},
    {"a", "", "[a]", "", "--seed=1", 3},
    {"a b", "", "[a, b]", "", "--filter=a", 0},
};

TEST_EACH(a_comparison_passes_only_what_it_has_judged, COUNT_OF(comparisons)) {
    hr_test_write_build(".", "a b", "");
    write_experiment("{name: p, benchmark: bench, filter: [a, b]}", "", "samples: 6");
    ASSERT_STATUS(HEAPRIG("run", "e.yaml", "--out=old", "--no-report"), 0);
    hr_test_write_build(".", comparisons[_i].names, comparisons[_i].times);
    write_experiment(hr_test_keep(g_strdup_printf("{name: p, benchmark: bench, filter: %s}",
                                                  comparisons[_i].filter)),
                     comparisons[_i].thresholds, "samples: 6");
    ASSERT_STATUS(HEAPRIG("run", "e.yaml", "--out=new", "--no-report", comparisons[_i].option), 0);
    ASSERT_STATUS(HEAPRIG("compare", "old", "new"), comparisons[_i].status);
}

/* The candidate stops the gate in its fourth pair, with the signal that the file `signal` names. */
TEST_EACH(a_gate_that_is_cut_short_says_so_and_resumes, 4) {
    const char *store = _i % 2 ? "--out=out" : "--seed=1";
    g_setenv("XDG_CACHE_HOME", hr_test_keep(g_build_filename(hr_test_folder(), "cache", NULL)),
             TRUE);
    hr_test_write_build("old", "a", "");
    hr_test_write_build("new", "a",
                        "wall=2000; echo >>../turns\n"
                        "[ $(wc -l <../turns) != 4 ] || { kill -$SIGNAL $GATE; exec sleep 600; }");
    hr_test_write_script("gate", "export GATE=$$; exec '" HR_TEST_HEAPRIG
                                 "' gate e.yaml --baseline=old --candidate=new \"$@\"");
    g_setenv("SIGNAL", _i < 2 ? "INT" : "KILL", TRUE);
    hr_test_output output =
        hr_test_spawn((const char *const[]){"./gate", store, "--save=gate.xml", NULL});
    ASSERT_STATUS(output, _i < 2 ? 3 : 128 + SIGKILL);
    if (_i < 2) {
        ASSERT_CONTAINS(hr_test_read("gate.xml"), "--resume");
        ASSERT_CONTAINS(output.out, "2.00x");
    }
    output = GATE(store, "--resume");
    ASSERT_STATUS(output, 1);
    ck_assert_uint_eq(hr_test_count_lines("turns"), 1 + 8 + 1); /* uncounted, kept, stopped */
    g_autoptr(GDir) cache = g_dir_open("cache", 0, NULL);
    ck_assert(!cache || !g_dir_read_name(cache));
}
