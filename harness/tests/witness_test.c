#include "witness.h"

#include "model/work.h"

#include <unistd.h>

#define NO_PROFILE "meters: {profile: false, allocations: false}"

TEST(code_that_only_moved_passes_beside_changes_to_other_benchmarks) {
    hr_test_copy_moved_builds();
    hr_test_output output = hr_test_gate_moved("bystander", "");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "1 moved");
    ck_assert_str_eq(hr_test_judged("bystander", "time", "verdict"), "moved");
    ck_assert_str_eq(hr_test_judged("bystander", "instructions", "verdict"), "unchanged");
}

TEST(a_changed_table_is_not_excused) {
    hr_test_copy_moved_builds();
    ASSERT_STATUS(hr_test_gate_moved("table", NO_PROFILE), 1);
    ck_assert_str_eq(hr_test_judged("table", "instructions", "verdict"), "unchanged");
    ASSERT_CONTAINS(hr_test_judged("table", "time", "note"), "that code's data, changed");
}

static hr_work work_of(const char *name) {
    hr_work work;
    ck_assert(hr_work_read(hr_pairs_get(&hr_test_cell(name)->metered, HR_WORK_FACT), &work));
    return work;
}

TEST(a_commands_standard_input_is_part_of_its_work) {
    hr_test_write("a/in.txt", "1");
    hr_test_write("b/in.txt", "1");
    hr_test_write("c/in.txt", "2");
    ASSERT_STATUS(RUN("programs: [{name: a, command: 'true', stdin: a/in.txt},\n"
                      "           {name: b, command: 'true', stdin: b/in.txt},\n"
                      "           {name: c, command: 'true', stdin: c/in.txt}]\n"
                      "samples: 1\nmeters: {instructions: true, allocations: false}"),
                  0);
    const hr_work work[] = {work_of("a"), work_of("b"), work_of("c")};
    ck_assert_pstr_eq(hr_work_difference(&work[0], &work[1]), NULL);
    ck_assert_pstr_eq(hr_work_difference(&work[0], &work[2]), "a file that it reads changed");
}

TEST(a_little_more_work_fails_and_names_its_function) {
    hr_test_copy_moved_builds();
    hr_test_write_moved_experiment("more", NO_PROFILE);
    ASSERT_STATUS(
        HEAPRIG("gate", "e.yaml", "--baseline=old", "--candidate=new", "--save=gate.json"), 1);
    ck_assert_str_eq(hr_test_judged("more", "instructions", "verdict"), "regressed");
    const char *causes = hr_test_judged("more", "instructions", "causes");
    ck_assert(g_str_has_prefix(causes, "[ { \"function\": \"more"));
    ASSERT_CONTAINS(causes, "moved.cc");
}

TEST(without_valgrind_the_clock_decides_and_the_gate_says_so) {
    hr_test_copy_moved_builds();
    g_setenv("PATH", hr_test_folder(), TRUE);
    hr_test_output output = hr_test_gate_moved("bystander", NO_PROFILE);
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "the clock alone decides: Valgrind is not installed");
}

TEST(a_build_that_cannot_list_its_benchmarks_fails) {
    hr_test_copy_moved_builds();
    hr_test_write_script("new/moved", "exit 1");
    ASSERT_STATUS(hr_test_gate_moved("bystander", ""), 1);
}

TEST(the_witness_can_be_turned_off) {
    hr_test_copy_moved_builds();
    ASSERT_STATUS(hr_test_gate_moved("bystander", "meters: {instructions: false, profile: false}"),
                  1);
    ck_assert_str_eq(hr_test_judged("bystander", "instructions", "verdict"), "absent");
}

TEST(a_run_counts_the_instructions_of_the_timed_loop_only) {
    hr_test_copy_moved_builds();
    ASSERT_STATUS(RUN("programs: [{name: p, benchmark: old/moved, filter: [counted/*]}]\n"
                      "samples: 1\nsample_time: 1500us\nmatrix: {cores: all}\n"
                      "meters: {instructions: true, allocations: false}"),
                  0);
    HR_EACH(const hr_cell, cell, hr_test_summary()->cells) {
        /* The library's own code runs between its clock and a pause. */
        double overhead = strstr(cell->benchmark, "counted/1") ? 300 : 30;
        ck_assert_double_ge(hr_test_median(cell, "instructions"), 1000);
        ck_assert_double_lt(hr_test_median(cell, "instructions"), 1000 + overhead);
    }
    ck_assert_uint_eq(hr_test_summary()->cells->len, 4);
}

TEST(a_command_counts_each_instruction_once_through_fork_and_exec) {
    COMPILE("work",
            "#include <sys/wait.h>\n#include <unistd.h>\n"
            "static void work(void) { for (int i = 0; i < 10000; i++) "
            "__asm__ volatile(\".rept 1000\\nnop\\n.endr\"); }\n"
            "int main(int count, char **words) { work(); if (!fork()) { work(); return 0; }\n"
            "wait(0); if (count == 1) execl(words[0], words[0], \"again\", (char *)0); }",
            "-O2");
    ASSERT_STATUS(RUN("programs: [{name: p, command: [./work]}]\nsamples: 1\n"
                      "meters: {instructions: true, allocations: false}"),
                  0);
    ck_assert_double_eq_tol(hr_test_median(hr_test_cell("p"), "instructions"), 41e6, 1e6);
}

TEST(one_more_allocation_in_each_iteration_fails_and_names_its_function) {
    hr_test_copy_moved_builds();
    ASSERT_STATUS(hr_test_gate_moved("allocates", "meters: {instructions: false, profile: false}"),
                  1);
    ck_assert_str_eq(hr_test_judged("allocates", "allocations", "verdict"), "regressed");
    ck_assert_double_eq(g_strtod(hr_test_judged("allocates", "allocations", "candidate"), NULL),
                        101);
    ck_assert(g_str_has_prefix(hr_test_judged("allocates", "allocations", "causes"),
                               "[ { \"function\": \"allocates"));
}

TEST(a_deadline_ends_a_gate_that_would_go_on) {
    hr_test_write_build("old", "a", "[ $(wc -l <a.log) -lt 4 ] || exec sleep 600");
    hr_test_write_build("new", "a", "");
    hr_test_output output = GATE("--max-time=2s");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.out, "--max-time");
    ASSERT_LACKS(output.out, "timeout");
}
