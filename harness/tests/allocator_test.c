/* Either the allocator that was asked for served every worker, or the cell fails and says why. */
#include "runs.h"

#include <sys/stat.h>
#include <unistd.h>

#define WRAPPED "programs: {name: app, command: ./app}\nsamples: 1\nmatrix: {strategy: "
#define ALL "[glibc, jemalloc, tcmalloc, mimalloc]}"
#define PLAIN "#include <stdlib.h>\nint main(void) { free(malloc(1)); }"

static const struct {
    const char *option;
    const char *wrapper;
    const char *message;
} escapes[] = {
    {"-static", "./worker; true", "worker is statically linked"},
    {"-static-pie", "exec ./worker", "worker is statically linked"},
    {"-O0", "env -i ./worker", "worker was started without LD_PRELOAD"},
    {"-O0", "unset LD_PRELOAD; ./worker", "worker was started without LD_PRELOAD"},
    {"-O0", "LD_PRELOAD=libm.so.6 ./worker", "worker; it must keep"},
    {"-O0", "exec env LD_PRELOAD=libm.so.6 sh -c true", "it must keep"},
};

TEST_EACH(a_proved_wrapper_does_not_vouch_for_its_worker, COUNT_OF(escapes)) {
    COMPILE("worker", PLAIN, escapes[_i].option);
    hr_test_write_script("app", escapes[_i].wrapper);
    ASSERT_STATUS(RUN(WRAPPED "jemalloc}"), 3);
    ASSERT_CONTAINS(hr_test_cell("app")->message, escapes[_i].message);
}

TEST(a_setuid_worker_fails_its_cell) {
    COMPILE("worker", PLAIN);
    if (chown("worker", getuid() + 1, getgid()) != 0) {
        SKIP("only root can give a file away");
    }
    ck_assert_int_eq(chmod("worker", 04755), 0);
    hr_test_write_script("app", "./worker; true");
    ASSERT_STATUS(RUN(WRAPPED "jemalloc}"), 3);
    ASSERT_CONTAINS(hr_test_cell("app")->message, "worker is setuid");
}

TEST(a_gate_proves_the_candidates_workers_too) {
    hr_test_write_script("old/app", "./worker; true");
    hr_test_write_script("new/app", "./worker; true");
    COMPILE("old/worker", PLAIN);
    COMPILE("new/worker", PLAIN, "-static");
    hr_test_write("e.yaml", WRAPPED "jemalloc}");
    hr_test_output output = HEAPRIG("gate", "e.yaml", "--baseline", "old", "--candidate", "new");
    ck_assert_int_ne(output.status, 0);
    ASSERT_CONTAINS(output.err, "statically linked");
}

TEST(a_child_that_is_killed_at_its_start_is_no_escape) {
    hr_test_write_script("app", "for i in $(seq 50); do sleep 9 & kill -9 $!; done; wait");
    ASSERT_STATUS(RUN(WRAPPED "jemalloc}"), 0);
}

/* It fails unless glibc's count of bytes in use follows each call just when its argument is
 * "glibc". A block that went to another allocator's free would crash it. */
static const char linking[] =
    "#include <dlfcn.h>\n#include <malloc.h>\n#include <string.h>\n"
    "void *_Znwm(size_t), *_ZnamSt11align_val_t(size_t, size_t), *mallocx(size_t, int);\n"
    "void _ZdlPvm(void *, size_t);\n"
    "static int is_glibcs(void) {\n"
    "  static size_t last; size_t before = last; last = mallinfo2().uordblks;\n"
    "  return last >= before + 100000; }\n"
    "int main(int count, char **words) {\n"
    "  void *(*volatile taken)(size_t) = malloc; _ZdlPvm(_Znwm(8), 8); is_glibcs();\n"
    "  void *a = taken(100000); int served = is_glibcs();\n"
    "  void *b = _Znwm(100000); served += is_glibcs();\n"
    "  void *c = _ZnamSt11align_val_t(100352, 64); served += is_glibcs();\n"
    "  void *d = OWN; served += is_glibcs();\n"
    "  free(a); _ZdlPvm(b, 100000); free(c); free(d);\n"
    "  return served != (strcmp(words[1], \"glibc\") ? 0 : 4); }";

static const char *const links[][3] = {
    {"-l:libjemalloc.so.2", "-DOWN=mallocx(100000, 0x46)", "-pie"},
    {"-l:libjemalloc.so.2", "-DOWN=mallocx(100000, 0)", "-no-pie"},
    {"-l:libtcmalloc_minimal.so.4", "-DOWN=calloc(100000, 1)", "-pie"},
    {"-l:libmimalloc.so.2", "-DOWN=calloc(100000, 1)", "-pie"},
};

TEST_EACH(each_strategy_displaces_an_allocator_that_the_program_links, COUNT_OF(links)) {
    COMPILE("app", linking, links[_i][0], links[_i][1], links[_i][2], "-lstdc++",
            g_str_equal(links[_i][2], "-pie") ? "-fPIE" : "-fno-PIE");
    ASSERT_STATUS(RUN("programs: {name: app, command: [./app, '{strategy}']}\nsamples: 1\n"
                      "matrix: {strategy: " ALL),
                  0);
}

TEST(a_program_that_calls_its_allocator_by_name_fails_under_another_and_says_why) {
    COMPILE("app",
            "#include <stdlib.h>\nvoid *tc_malloc(size_t);\n"
            "int main(void) { free(tc_malloc(99)); }",
            "-l:libtcmalloc_minimal.so.4");
    ASSERT_STATUS(RUN(WRAPPED "[glibc, tcmalloc]}"), 3);
    ASSERT_CONTAINS(hr_test_cell("strategy=glibc")->message, "tc_malloc was served by");
    ck_assert_int_eq(hr_test_cell("strategy=tcmalloc")->status, HR_CELL_OK);
}

TEST(an_inherited_allocator_never_passes_for_glibc) {
    hr_test_write_script("app", "true");
    hr_test_output output = RUN("programs: {name: app, command: ./app, env: {LD_PRELOAD: "
                                "libjemalloc.so.2}}\nsamples: 1\nmatrix: {strategy: " ALL);
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(hr_test_cell("strategy=glibc")->message, "libjemalloc");
    ck_assert_int_eq(hr_test_cell("strategy=mimalloc")->status, HR_CELL_OK);
}

TEST(what_else_the_user_preloads_still_works_under_each_strategy) {
    COMPILE("wrap.so", "int getppid(void) { return 0; }", "-shared", "-fPIC");
    COMPILE("app", "#include <unistd.h>\nint main(void) { return getppid() != 0; }");
    ASSERT_STATUS(RUN("programs: {name: app, command: ./app, env: {LD_PRELOAD: ./wrap.so}}\n"
                      "samples: 1\nmatrix: {strategy: " ALL),
                  0);
}

TEST(glibc_leaves_alone_a_program_that_links_no_allocator) {
    COMPILE("libwrap.so", "int getppid(void) { return 0; }", "-shared", "-fPIC");
    COMPILE("app", "#include <unistd.h>\nint main(void) { return getppid() != 0; }",
            "./libwrap.so");
    ASSERT_STATUS(RUN(WRAPPED "glibc}"), 0);
}

TEST(a_resumed_run_still_displaces_the_linked_allocator) {
    COMPILE("worker", PLAIN, "-Wl,--no-as-needed", "-l:libjemalloc.so.2");
    hr_test_write_script("app",
                         "./worker; echo >>runs; test $(wc -l <runs) != 3 || exec sleep 600");
    hr_test_write("e.yaml", WRAPPED "glibc}");
    pid_t heaprig = hr_test_start_run();
    hr_test_await_lines("runs", 3);
    kill(heaprig, SIGINT);
    ck_assert_int_eq(hr_test_wait(heaprig), 3);
    ASSERT_STATUS(HEAPRIG("run", "e.yaml", "--out", "out", "--no-report", "--resume"), 0);
}

TEST(operator_new_still_throws_where_an_allocator_is_displaced) {
    hr_test_write("app.cc", "#include <new>\nint main() { try { void *volatile p = operator "
                            "new(1ul << 62); } catch (std::bad_alloc &) { return 0; } return 1; }");
    ASSERT_STATUS(hr_test_spawn((const char *const[]){"c++", "app.cc", "-o", "app",
                                                      "-l:libjemalloc.so.2", NULL}),
                  0);
    ASSERT_STATUS(RUN(WRAPPED "glibc}"), 0);
}
