/* Processes that outlive a command or its supervisor, and what tracing must not change. */
#include "process/process.h"
#include "runs.h"

#define APP "programs: {name: app, command: ./app}\nsamples: 2\n"

static hr_process run_app(uint64_t runs, bool is_traced) {
    hr_process process = hr_process_new("./app", UINT64_C(60000000000));
    process.runs = runs;
    process.is_traced = is_traced;
    ck_assert(hr_process_run(&process, NULL));
    return process;
}

TEST(work_in_the_background_is_timed) {
    hr_test_write_script("app", "sleep 0.05 &");
    ASSERT_STATUS(RUN(APP), 0);
    ck_assert_double_ge(hr_test_median(hr_test_cell("app"), "time"), 0.05e9);
}

TEST(the_background_work_of_each_of_several_runs_is_timed) {
    hr_test_write_script("app", "(sleep 0.05; echo >>ended) &");
    g_auto(hr_process) process = run_app(3, false);
    ck_assert(process.result.runs == 3 && !process.result.left_processes);
    ck_assert_uint_eq(hr_test_count_lines("ended"), 3);
    ck_assert_uint_ge(process.result.end_ns - process.result.start_ns, 3 * 50000000);
}

/* No cgroup and no tracer is there to end them. */
TEST(the_processes_of_a_killed_supervisor_end_and_no_others) {
    hr_test_write_script("app", "setsid sh -c 'sleep 600 & echo $! >>ids; wait' &\n"
                                "until [ -s ids ]; do sleep 0.01; done\n"
                                "echo $! >>ids; kill -KILL $PPID; wait");
    GPid bystander = 0;
    ck_assert(g_spawn_async(NULL, (char *[]){"sleep", "600", NULL}, NULL,
                            G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &bystander,
                            NULL));
    g_auto(hr_process) process = run_app(1, false);
    kill(bystander, SIGTERM);
    ck_assert_int_eq(hr_test_wait(bystander), 128 + SIGTERM);
    ck_assert(!process.has_result);
    hr_test_await_gone("ids");
}

TEST(a_traced_program_gets_its_signals_and_can_stop_its_children) {
    hr_test_write_script("app", "trap 'echo >>caught' USR1; kill -USR1 $$\n"
                                "(sleep 0.2; echo >>woke) & kill -STOP $!; sleep 0.4\n"
                                "test -e woke && exit 1; kill -CONT $!; wait");
    g_auto(hr_process) process = run_app(1, true);
    ck_assert(process.has_result && process.result.wait_status == 0);
    ck_assert_uint_eq(hr_test_count_lines("caught") + hr_test_count_lines("woke"), 2);
}

TEST(a_program_that_traces_processes_itself_is_measured) {
    COMPILE("app", "#include <sys/ptrace.h>\n"
                   "int main(void) { return ptrace(PTRACE_TRACEME, 0, 0, 0) != 0; }");
    ASSERT_STATUS(RUN(APP), 0);
}

TEST(a_program_that_checks_for_leaks_is_measured) {
    COMPILE("app", "int main(void) { return 0; }", "-fsanitize=leak");
    ASSERT_STATUS(RUN(APP), 0);
}
