#include "runs.h"

#include <unistd.h>

#define GATE_OF_FOLDERS(yaml)                                                                      \
    (hr_test_write("e.yaml", yaml),                                                                \
     HEAPRIG("gate", "e.yaml", "--baseline", "old", "--candidate", "new", "--max-pairs", "12"))

TEST(a_command_runs_in_its_cwd_and_reads_all_of_its_stdin_each_time) {
    hr_test_write("data/in.txt", "a line\n");
    hr_test_write_script("copy", "cat >>seen");
    ASSERT_STATUS(RUN("programs: {name: app, command: ./copy, cwd: data, stdin: in.txt}\n"
                      "samples: 2\nsample_time: 50ms"),
                  0);
    uint64_t runs = hr_test_cell("app")->operations;
    ck_assert_uint_ge(hr_test_count_lines("data/seen"), 3 * runs);
}

TEST(prepare_comes_before_each_run_and_is_not_measured) {
    hr_test_write_script("fill", "echo $1 >in.txt; echo prepare >>log\n"
                                 "dd if=/dev/zero of=/dev/null bs=32M count=1");
    ASSERT_STATUS(RUN("programs:\n"
                      "  {name: app, command: [sh, -c, 'cat >>log; rm in.txt'], stdin: in.txt,\n"
                      "   prepare: [./fill, '{word}']}\n"
                      "matrix: {word: run}\nsamples: 2\nsample_time: 1s"),
                  0);
    const char *log = hr_test_read("log");
    ck_assert(g_regex_match_simple("\\A(prepare\nrun\n){3,}\\z", log, 0, 0));
    ck_assert_double_lt(hr_test_median(hr_test_cell("app"), "peak_rss"), 16 << 20);
}

TEST(a_prepare_that_fails_costs_the_cell) {
    hr_test_output output = RUN("programs: {name: app, command: [touch, ran],\n"
                                "           prepare: [sh, -c, 'echo no room; exit 4']}");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.err, "`prepare`: exited with status 4");
    ASSERT_CONTAINS(output.err, "no room");
    ck_assert_int_ne(access("ran", F_OK), 0);
}

static const struct {
    const char *script, *allowed, *message;
} endings[] = {
    {"exit 1", "[0, 1]", NULL},
    {"exit 255", "255", NULL},
    {"exit 2", "[0, 1]", "exited with status 2"},
    {"exit 0", "1", "exited with status 0"},
    {"kill -HUP $$", "[0, 1, 129]", "signal 1"},
};

TEST_EACH(only_the_listed_exit_statuses_pass, COUNT_OF(endings)) {
    hr_test_write_script("app", endings[_i].script);
    hr_test_output output = RUN(hr_test_keep(
        g_strdup_printf("programs: {name: app, command: ./app, exit_statuses: %s}\nsamples: 1",
                        endings[_i].allowed)));
    ASSERT_STATUS(output, endings[_i].message ? 3 : 0);
    ASSERT_CONTAINS(endings[_i].message ? output.err : output.out, endings[_i].message ?: "ok");
}

TEST(discarded_output_goes_to_no_pipe_and_not_to_dev_null) {
    hr_test_write_script("app", "target=$(readlink /proc/$$/fd/1); echo $target >>seen");
    ASSERT_STATUS(RUN("programs: {name: app, command: ./app, stdout: discard}\nsamples: 1"), 0);
    ck_assert(g_regex_match_simple("\\Apipe:.*\n(/dev/zero\n)+\\z", hr_test_read("seen"), 0, 0));
}

TEST(each_side_of_a_gate_has_the_keys_of_its_command) {
    hr_test_write("data/in.txt", "input\n");
    hr_test_write_script("old/app", "rm token && cat >>old.log && exit 5");
    hr_test_write_script("new/app", "rm token && cat >>new.log && exit 5");
    ASSERT_STATUS(
        GATE_OF_FOLDERS("programs: {name: app, command: ./app, cwd: data, stdin: in.txt,\n"
                        "           prepare: [touch, token], exit_statuses: 5}\n"
                        "thresholds: {time: 900%, cpu_time: 900%, peak_rss: 900%}"),
        0);
    ck_assert_uint_gt(hr_test_count_lines("data/old.log"), 6);
    ck_assert_uint_gt(hr_test_count_lines("data/new.log"), 6);
}

static const struct {
    const char *keys, *message;
} mistakes[] = {
    {"command: 'true', cwd: nowhere", "nowhere is no folder"},
    {"command: 'true', stdin: nothing", "nothing is no file"},
    {"command: 'true', stdin: .", "is no file"},
    {"command: 'true', prepare: rm -f x", "write it as a list"},
    {"command: 'true', prepare: []", "the command is empty"},
    {"command: 'true', exit_statuses: [256]", "255"},
    {"command: 'true', exit_statuses: []", "no exit status is allowed"},
    {"command: 'true', stdout: out.txt", "must be discard or keep"},
    {"benchmark: 'true', stdin: e.yaml", "`stdin:` does not go with `benchmark:`"},
};

TEST_EACH(a_mistake_in_a_commands_keys_is_named_with_its_place, COUNT_OF(mistakes)) {
    hr_test_output output =
        RUN(hr_test_keep(g_strdup_printf("programs: {name: app, %s}", mistakes[_i].keys)));
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "e.yaml:1:");
    ASSERT_CONTAINS(output.err, mistakes[_i].message);
}

TEST(a_costly_meters_process_has_the_keys_of_its_command) {
    hr_test_write("data/in.txt", "1000\n");
    COMPILE("app", "#include <stdio.h>\n#include <stdlib.h>\n"
                   "int main(void) {\n"
                   "    int count = 0;\n"
                   "    if (remove(\"token\") != 0 || scanf(\"%d\", &count) != 1) return 0;\n"
                   "    while (count--) { void *volatile block = malloc(8); free(block); }\n"
                   "    return 5;\n"
                   "}\n");
    ASSERT_STATUS(RUN("programs: {name: app, command: ./app, cwd: data, stdin: in.txt,\n"
                      "           prepare: [touch, token], exit_statuses: 5}\nsamples: 1"),
                  0);
    ck_assert_double_eq_tol(hr_test_median(hr_test_cell("app"), "allocations"), 1000, 5);
}
