#include "process/prefix.h"
#include "runs.h"

#include <unistd.h>

#define TIME(...) HEAPRIG("time", "--samples=1", "--sample-time=1ms", __VA_ARGS__)
#define RATIO "\\d+(\\.\\d+)?×"

static void assert_matches(const char *text, const char *pattern) {
    ck_assert_msg(g_regex_match_simple(pattern, text, G_REGEX_MULTILINE, 0), "%s lacks %s", text,
                  pattern);
}

TEST(time_gives_each_ratio_with_its_interval_and_keeps_nothing) {
    hr_test_output output = HEAPRIG("time", "sleep 0.2", "true", "--samples=6");
    ASSERT_STATUS(output, 0);
    assert_matches(output.out, "^command +time +95% .*peak_rss");
    assert_matches(output.out, "^`sleep 0.2` takes " RATIO " as long as true \\(95%: " RATIO
                               " to " RATIO "\\)");
    g_auto(GStrv) files = hr_folder_names(".");
    ck_assert_ptr_null(files[0]);
}

TEST(time_takes_ten_samples_or_more_and_as_many_of_each_command) {
    ASSERT_STATUS(HEAPRIG("time", "true", "true", "--sample-time=1ms", "--out=out"), 0);
    const GPtrArray *cells = hr_test_summary()->cells;
    const hr_cell *first = cells->pdata[0];
    const hr_cell *second = cells->pdata[1];
    ck_assert_str_eq(second->benchmark, "true #2");
    ck_assert_int_ge(first->sample_count, 10);
    ck_assert_int_eq(first->sample_count, second->sample_count);
    ASSERT_CONTAINS(hr_test_read("out/report/index.md"), "Commands compared");
}

TEST(time_compares_one_command_under_several_mallocs) {
    hr_test_output output = TIME("true", "--set", "strategy=glibc,jemalloc");
    ASSERT_STATUS(output, 0);
    assert_matches(output.out, "^strategy +time .* allocations +allocated +heap_peak +peak_rss");
    assert_matches(output.out, "^(glibc|jemalloc) takes " RATIO
                               " as long as (glibc|jemalloc), with no interval");
}

TEST(time_splits_as_a_shell_would_and_fills_only_the_axes_that_are_set) {
    hr_test_write_script("note", "printf '[%s]' \"$MODE\" \"$@\" >seen");
    hr_test_output output = TIME(
        "MODE='a {n}' ./note \"x | y\" '{print}' {n} ${HOME} \\\" 내 '' '#: [' *", "--set", "n=7");
    ASSERT_STATUS(output, 0);
    ck_assert_str_eq(hr_test_read("seen"), "[a 7][x | y][{print}][7][${HOME}][\"][내][][#: [][*]");
    ASSERT_CONTAINS(output.err, "no shell runs this");
}

TEST(time_gives_its_commands_their_keys) {
    hr_test_write("data/in.txt", "input\n");
    hr_test_write_script("app", "rm $1 && cat >seen-$1 && exit 4");
    hr_test_output output =
        TIME("./app a", "./app b", "--cwd=data", "--stdin=in.txt", "--prepare=touch a",
             "--prepare=touch b", "--exit-statuses=0, 4", "--name=first");
    ASSERT_STATUS(output, 0);
    ck_assert_str_eq(hr_test_read("data/seen-a"), "input\n");
    ck_assert_str_eq(hr_test_read("data/seen-b"), "input\n");
    assert_matches(output.out, "^first ");
}

TEST(long_commands_are_numbered_above_the_table) {
    hr_test_output output = TIME("true with many words that would not fit a table", "true");
    assert_matches(output.out, "\\A#1  true with many .*\n#2  true\n\ncommand .*\n#1 .*\n#2 ");
}

TEST(a_command_that_fails_has_no_ratio_and_shows_its_output) {
    hr_test_output output = TIME("true", "sh -c 'echo last words; exit 1'");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.out, "failed");
    ASSERT_LACKS(output.out, "×");
    ASSERT_CONTAINS(output.err, "| last words");
    ASSERT_CONTAINS(output.err, "--exit-statuses");
}

TEST(programs_get_the_ratio_as_a_metric) {
    hr_test_output output = TIME("true", "--format=csv");
    assert_matches(output.out, ",true,ok,ratio,ratio,lower,1,,1,,$");
}

static const struct {
    const char *command, *option, *message;
} mistakes[] = {
    {"touch ran | cat", NULL, "time a shell too"},
    {"touch ran >out", NULL, "no shell"},
    {"touch ran 2>&1", NULL, "no shell"},
    {"touch 'ran", NULL, "cannot split"},
    {"", NULL, "cannot split"},
    {"A=b", NULL, "the command is empty"},
    {"touch \xff", NULL, "not UTF-8"},
    {"no-such-program ran", NULL, "there is no program \"no-such-program\""},
    {"touch ran", "--set=size=1,2", "size"},
    {"touch ran", "--set=strategy=jemaloc", "did you mean \"jemalloc\""},
    {"touch ran", "--exit-statuses=one", "one"},
    {"touch", "ran", "put each command in quotes"},
    {"touch ran", "--label=v1", "--out"},
};

TEST_EACH(time_refuses_what_it_would_not_run_as_meant, COUNT_OF(mistakes)) {
    hr_test_output output = TIME(mistakes[_i].command, mistakes[_i].option);
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, mistakes[_i].message);
    ck_assert_int_ne(access("ran", F_OK), 0);
}

TEST(an_experiments_commands_are_compared_within_each_setting) {
    hr_test_output output = RUN("programs: [{name: slow, command: [sleep, '0.2', '{n}']},\n"
                                "           {name: fast, command: ['true', '{n}']}]\n"
                                "matrix: {n: [0, 0s]}\nsamples: 1");
    ASSERT_STATUS(output, 0);
    assert_matches(output.out, "\n\nn=0: slow takes " RATIO " as long as fast,.*\n"
                               "n=0s: slow takes " RATIO " as long as fast,.*\n\\z");
}

TEST(run_takes_an_executable_for_its_benchmarks_or_as_a_command) {
    static const char library[] = HR_BUILD_DIR "/harness/library_subject";
    hr_test_write_script("my app", "exit 0");
    ASSERT_STATUS(HEAPRIG("run", "./my app", "--samples=1", "--out=out", "--no-report"), 0);
    ck_assert_str_eq(hr_test_cell("app")->description->operation, HR_RUN_OF_A_COMMAND);
    hr_test_output listed = HEAPRIG("run", library, "--dry-run");
    ASSERT_STATUS(listed, 0);
    ASSERT_CONTAINS(listed.out, "nap/real_time");
}

#define HYPERFINE(second)                                                                          \
    "{\"results\": [{\"command\": \"a\", \"user\": 0.001, \"system\": 0.0005,\n"                   \
    "  \"times\": [0.002, 0.002, 0.002, 0.002, 0.002, 0.002], \"exit_codes\": [0, 0, 0, 0, 0, "    \
    "0]},"                                                                                         \
    "{" second "}]}"
#define SLOWER "\"times\": [0.005, 0.0058, 0.0058, 0.0058, 0.0058, 0.006]"
#define IMPORT(json, ...)                                                                          \
    (hr_test_write("h.json", json), HEAPRIG("import", "h.json", "--out=out", ##__VA_ARGS__))

TEST(hyperfines_commands_are_imported_and_compared) {
    ASSERT_STATUS(IMPORT(HYPERFINE("\"command\": \"b\", \"parameters\": {\"n\": \"4\"}," SLOWER)),
                  0);
    ck_assert_double_eq_tol(hr_test_median(hr_test_cell("b n=4"), "time"), 5.8e6, 1e-3);
    const hr_figure *cpu = hr_cell_figure(hr_test_cell("a"), "cpu_time");
    ck_assert_double_eq_tol(cpu->median, 1.5e6, 1e-3);
    ck_assert_double_nan(cpu->ci_low);
    ASSERT_STATUS(HEAPRIG("report", "out"), 0);
    ASSERT_CONTAINS(hr_test_read("out/report/index.html"),
                    "b n=4 takes 2.90× as long as a (95%: 2.50× to 3.00×).");
}

TEST(a_command_that_hyperfine_timed_twice_is_two_cells) {
    ASSERT_STATUS(IMPORT(HYPERFINE("\"command\": \"a\"," SLOWER)), 0);
    ck_assert_int_eq(hr_test_cell("#2")->sample_count, 6);
}

TEST(hyperfines_failed_runs_have_no_figures_unless_their_status_is_allowed) {
    const char *json = HYPERFINE("\"command\": \"b\", \"exit_codes\": [0, 1]," SLOWER);
    ASSERT_CONTAINS(IMPORT(json).err, "b: exited with status 1");
    ck_assert_int_eq(hr_test_cell("b")->status, HR_CELL_FAILED);
    ASSERT_STATUS(IMPORT(json, "--exit-statuses=0,1"), 0);
    ck_assert_int_eq(hr_test_cell("b")->status, HR_CELL_OK);
}

TEST(a_hyperfine_file_without_times_adds_nothing) {
    ASSERT_CONTAINS(IMPORT(HYPERFINE("\"command\": \"b\", \"mean\": 1")).err, "entry 2");
    ASSERT_STATUS(IMPORT(HYPERFINE("\"command\": \"b\", \"times\": [\"1\"]")), 2);
    ck_assert_int_ne(access("out", F_OK), 0);
}
