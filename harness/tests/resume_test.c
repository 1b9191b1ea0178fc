/* What counts as the code that a run measured, for --resume and for a gate's build ids. */
#include "runs.h"

#include <sys/stat.h>
#include <unistd.h>

#define SHELL(script)                                                                              \
    ASSERT_STATUS(hr_test_spawn((const char *const[]){"sh", "-ec", script, NULL}), 0)
#define LIBRARY(value) "echo 'int work(void) { return " #value "; }' | cc -shared -fPIC -xc - -o "

/* The command's third run hangs, and is interrupted. Each run reads and writes its own files. */
static void interrupt(const char *command) {
    hr_test_write("e.yaml", hr_test_keep(g_strdup_printf(
                                "programs: {name: app, command: [sh, -ec, '%s; date +%%N >new; "
                                "mv new state; cat state >>runs; [ $(wc -l <./runs) != 3 ] || "
                                "{ echo >hangs; sleep 600; }']}\nsamples: 4",
                                command)));
    pid_t heaprig = hr_test_start_run();
    hr_test_await_lines("hangs", 1);
    kill(heaprig, SIGINT);
    ck_assert_int_eq(hr_test_wait(heaprig), 3);
}

#define RESUME() HEAPRIG("run", "e.yaml", "--out", "out", "--no-report", "--resume")

static const struct {
    const char *build, *command, *change, *culprit;
} changes[] = {
    {"echo 'exit 0' >app; chmod +x app", "./app", "echo true >app", "./app"},
    {"mkdir lib; echo a=1 >lib/module", ". lib/module", "echo a=2 >lib/module", "lib/module"},
    {LIBRARY(0) "libwork.so; echo 'int work(void); int main(void) { work(); }' | "
                "cc -xc - -o app -L. -lwork -Wl,-rpath,$PWD",
     "env -i ./app", LIBRARY(1) "libwork.so", "libwork.so"},
    {LIBRARY(0) "plugin; echo 'void *dlopen(); int main(void) { return !dlopen(\"./plugin\", 1); }'"
                " | cc -xc - -o app -ldl",
     "./app", LIBRARY(1) "plugin", "plugin"},
    /* As Python does with a module that it has cached. */
    {"echo 1 >source", "test -e source", "echo 2 >source", "source"},
    {"mkdir first; echo a=1 >module", "PATH=first:.:$PATH; . module", "echo a=2 >first/module",
     "first/module"},
    {"mkdir lib; echo a=1 >lib/a.jar", "cat lib/*", "echo b=1 >lib/b.jar", "lib/*.jar"},
    {"mkdir v1 v2; echo a=1 >v1/m; echo a=2 >v2/m; ln -s v1 now", ". now/m", "ln -sfn v2 now",
     "now/m"},
};

TEST_EACH(a_run_does_not_resume_once_any_code_that_it_ran_has_changed, COUNT_OF(changes)) {
    SHELL(changes[_i].build);
    interrupt(changes[_i].command);
    SHELL(changes[_i].change);
    hr_test_output output = RESUME();
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, changes[_i].culprit);
}

TEST(a_run_resumes_after_its_own_output_and_after_a_rebuild_that_changes_nothing) {
    SHELL("echo a=1 >module.txt");
    interrupt(". ./module.txt; echo * >list.$$.txt; cat /proc/uptime /proc/self/stat");
    SHELL("rm module.txt; echo a=1 >module.txt; echo unrelated >notes.txt");
    ASSERT_STATUS(RESUME(), 0);
    ck_assert_int_eq(hr_test_cell("app")->sample_count, 4);
}

TEST(a_run_does_not_resume_under_another_search_path) {
    interrupt("true");
    g_setenv("LD_LIBRARY_PATH", "elsewhere", TRUE);
    ASSERT_CONTAINS(RESUME().err, "changed since the run began ($LD_LIBRARY_PATH)");
}

static const struct {
    const char *change;
    bool is_same;
} copies[] = {
    {"true", true},
    {"echo a=2 >new/bin/deep/module", false},
    {"echo a=1 >new/bin/unread", false},
    {"echo a=2 >new/outside", false},
};

TEST_EACH(a_gate_calls_two_builds_the_same_only_if_they_are, COUNT_OF(copies)) {
    SHELL("mkdir -p old/bin/deep; echo a=1 >old/bin/deep/module; echo a=0 >old/outside; "
          "cp -r old new");
    SHELL(copies[_i].change);
    hr_test_write("e.yaml",
                  "programs: {name: app, command: [sh, -c, '. deep/module; . ../outside']}\n"
                  "thresholds: {time: 900%, cpu_time: 900%, peak_rss: 900%, throughput: 900%}");
    const char *said =
        HEAPRIG("gate", "e.yaml", "--baseline", "old/bin", "--candidate", "new/bin").out;
    ASSERT_CONTAINS(said, "uild id");
    ck_assert_int_eq(strstr(said, "The two builds are the same") != NULL, copies[_i].is_same);
}

TEST(a_run_does_not_resume_under_other_conditions) {
    g_setenv("MALLOC_CONF", "narenas:1", TRUE);
    interrupt("true");
    g_unsetenv("MALLOC_CONF");
    hr_test_output output = RESUME();
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "their conditions");
}
