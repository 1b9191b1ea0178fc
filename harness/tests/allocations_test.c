/* The allocation meter. The benchmarks are in subjects/allocating.cc. */
#include "runs.h"

#define SUBJECT HR_BUILD_DIR "/harness/allocating_subject"
#define ONLY(names)                                                                                \
    "programs: {name: p, benchmark: '" SUBJECT "', filter: [" names "]}\n"                         \
    "samples: 2\nsample_time: 5ms\n"
#define COMMAND(words) "programs: {name: p, command: [" words "]}\nsamples: 2\n"
#define C_HEAD                                                                                     \
    "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <pthread.h>\n#include <signal.h>\n"         \
    "#include <stdlib.h>\n#include <string.h>\n#include <sys/stat.h>\n#include "                   \
    "<sys/wait.h>\n#include <unistd.h>\n"

enum { MIB = 1 << 20 };

static void assert_counts(const char *words, double allocations, double bytes, double peak) {
    const hr_cell *cell = hr_test_cell(words);
    ck_assert_msg(hr_cell_figure(cell, "allocations"), "%s: %s", words,
                  hr_pairs_get(&cell->metered, "allocations"));
    ck_assert_double_eq(hr_test_median(cell, "allocations"), allocations);
    ck_assert_double_eq(hr_test_median(cell, "allocated"), bytes);
    ck_assert(peak < 0 || hr_test_median(cell, "heap_peak") == peak);
}

static void assert_absent(hr_test_output output, const char *reason) {
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.err, reason);
    ck_assert_ptr_null(hr_cell_figure(hr_test_cell("p"), "allocations"));
    ck_assert_ptr_null(hr_cell_figure(hr_test_cell("p"), "pause_max"));
    ck_assert_ptr_nonnull(hr_cell_figure(hr_test_cell("p"), "time"));
}

TEST(a_benchmark_counts_only_while_its_loop_is_timed) {
    ASSERT_STATUS(RUN(ONLY("steady, idle, 'pausing*', 'threaded*', 'delegating*'")), 0);
    assert_counts("steady", 100, 2400, 24);
    assert_counts("idle", 0, 0, 0);
    assert_counts("pausing/real_time", 1, 24, 24);
    assert_counts("threaded/threads:2", 100, 2400, -1);
    ck_assert_double_ge(hr_test_median(hr_test_cell("delegating/real_time"), "allocated"), 400000);
    ck_assert_double_eq(hr_test_median(hr_test_cell("idle"), "allocator_share"), 0);
    ck_assert_double_gt(hr_test_median(hr_test_cell("steady"), "malloc_max"), 0);
}

/* The vector doubles from 1 to 16,384 bytes in 10,000 iterations. */
TEST(growth_that_is_spread_over_the_iterations_repeats_exactly) {
    ASSERT_STATUS(RUN(ONLY("growing")), 0);
    assert_counts("growing", 15 / 1e4, 32767 / 1e4, 16384 + 8192);
}

TEST_EACH(each_entry_point_counts_once_under_any_malloc, 4) {
    static const char *const choices[] = {"strategy=glibc", "strategy=jemalloc",
                                          "strategy=tcmalloc", "strategy=mimalloc"};
    hr_test_output output = RUN(ONLY("every_way"), "--set", choices[_i]);
    if (strstr(output.err, "is not installed")) {
        SKIP("that malloc is not installed");
    }
    ASSERT_STATUS(output, 0);
    assert_counts("every_way", 17, 1497, 1000);
}

TEST(the_profile_charges_each_call_site) {
    g_setenv("EXTRA", "1", TRUE);
    ASSERT_STATUS(RUN(ONLY("steady")), 0);
    g_autoptr(hr_store) store = hr_store_open("out", HR_STORE_READ, NULL);
    g_autoptr(GArray) profile = hr_store_load_profile(store, hr_test_cell("steady"), NULL);
    g_autoptr(GArray) none = hr_profile_new();
    g_autoptr(GArray) counts = hr_profile_changes(none, profile, HR_METRIC(allocations));
    g_autoptr(GArray) bytes = hr_profile_changes(none, profile, HR_METRIC(allocated));
    ck_assert_uint_eq(counts->len, 2);
    ck_assert_str_eq(g_array_index(counts, hr_cause, 1).place.function, "take_large");
    ck_assert_double_eq_tol(g_array_index(counts, hr_cause, 1).candidate, 1, 1e-9);
    ck_assert_str_eq(g_array_index(bytes, hr_cause, 0).place.function, "take_small");
    ck_assert_double_eq_tol(g_array_index(bytes, hr_cause, 0).candidate, 2400, 1e-9);
}

TEST(compare_budgets_and_export_use_the_counts) {
    ASSERT_STATUS(RUN(ONLY("steady") "budgets: {allocations: 100}", "--label", "before"), 0);
    g_setenv("EXTRA", "1", TRUE);
    ASSERT_STATUS(RUN(ONLY("steady") "budgets: {allocations: 100}"), 1);
    hr_test_output verdicts = HEAPRIG("compare", "out@before", "out", "--format", "csv");
    ASSERT_STATUS(verdicts, 1);
    ck_assert(g_regex_match_simple("allocations,.*regressed", verdicts.out, 0, 0));
    ASSERT_LACKS(verdicts.out, "pause_max");
    ASSERT_CONTAINS(HEAPRIG("export", "out", "--format", "gbench").out, "\"allocations\": 101");
}

/* It makes $COUNT allocations, and one more in every second run. */
TEST(compare_finds_a_small_rise_in_a_count_that_wavers) {
    COMPILE("p", C_HEAD
            "void *volatile block;\n"
            "int main(void) {\n"
            "  int count = atoi(getenv(\"COUNT\")) + (rmdir(\"odd\") && !mkdir(\"odd\", 0700));\n"
            "  while (count--) free(block = malloc(8));\n"
            "}\n");
    g_setenv("COUNT", "50000", TRUE);
    ASSERT_STATUS(RUN(COMMAND("./p"), "--label", "before"), 0);
    g_setenv("COUNT", "50500", TRUE);
    ASSERT_STATUS(RUN(COMMAND("./p")), 0);
    ck_assert_double_eq(hr_test_median(hr_test_cell("p"), "allocations"), 50500.5);
    ck_assert(g_regex_match_simple("allocations,.*regressed",
                                   HEAPRIG("compare", "out@before", "out", "--format", "csv").out,
                                   0, 0));
}

TEST(history_finds_the_run_that_allocates_once_more) {
    for (int run = 0; run < 9; run++) {
        if (run == 6) {
            g_setenv("EXTRA", "1", TRUE);
        }
        ASSERT_STATUS(RUN(ONLY("steady"), "--samples", "1", "--sample-time", "1ms"), 0);
    }
    ck_assert(g_regex_match_simple("allocations,.*100.*101",
                                   HEAPRIG("history", "out", "--format", "csv").out, 0, 0));
}

/* Each child leaks 1 MiB and ends in its own way. No two of those blocks live at once. */
TEST(processes_count_however_they_end_and_their_blocks_go_with_them) {
    COMPILE("p", C_HEAD "void *volatile block;\n"
                        "int main(int count, char **words) {\n"
                        "  if (count > 1) { block = malloc(1 << 20); return 0; }\n"
                        "  for (int file = 0; file < 1024; file++) close(file);\n"
                        "  void *own = block = malloc(100);\n"
                        "  for (int way = 0; way < 4; way++) {\n"
                        "    if (fork() == 0) {\n"
                        "      free(own); block = malloc(1 << 20);\n"
                        "      if (way == 0) exit(0);\n"
                        "      if (way == 1) _exit(0);\n"
                        "      if (way == 2) raise(SIGKILL);\n"
                        "      execl(words[0], words[0], \"again\", NULL);\n"
                        "    }\n"
                        "    wait(NULL);\n"
                        "  }\n"
                        "  block = malloc(1 << 19);\n"
                        "}\n");
    ASSERT_STATUS(RUN(COMMAND("./p")), 0);
    assert_counts("p", 7, 5.5 * MIB + 100, MIB + 100);
    ck_assert_double_gt(hr_test_median(hr_test_cell("p"), "page_faults"), 5);
}

/* There are more threads in all than the ledger has accounts. */
TEST(threads_come_and_go_and_their_blocks_stay) {
    COMPILE("p",
            C_HEAD "void *take(void *unused) { return malloc(1000); }\n"
                   "int main(void) {\n"
                   "  for (int i = 0; i < 8500; i++) {\n"
                   "    pthread_t thread; void *block;\n"
                   "    pthread_create(&thread, NULL, take, NULL); pthread_join(thread, &block);\n"
                   "    if (i % 2) free(block);\n"
                   "  }\n"
                   "}\n",
            "-pthread");
    ASSERT_STATUS(RUN(COMMAND("./p") "matrix: {cores: 1}", "--samples", "1"), 0);
    /* The C library makes one table for the stack that all of them use in turn. */
    ck_assert_double_eq(hr_test_median(hr_test_cell("p"), "allocations"), 8501);
    ck_assert_double_eq_tol(hr_test_median(hr_test_cell("p"), "heap_peak"), 4251500, 500);
}

TEST(a_plugin_may_bring_the_cxx_library_and_catch_its_bad_alloc) {
    hr_test_write("plugin.cc", "#include <new>\nextern \"C\" int work(unsigned long huge) {\n"
                               "  try { new char[huge]; return 1; } catch (std::bad_alloc &) {}\n"
                               "  for (int i = 0; i < 5000; i++) delete new long;\n"
                               "  return 0;\n}\n");
    ASSERT_STATUS(hr_test_spawn((const char *[]){"c++", "-shared", "-fPIC", "plugin.cc", "-o",
                                                 "plugin.so", NULL}),
                  0);
    COMPILE("p",
            C_HEAD "int main(void) {\n"
                   "  int (*work)(long) = dlsym(dlopen(\"./plugin.so\", RTLD_NOW), \"work\");\n"
                   "  return work(1L << 60);\n}\n",
            "-ldl");
    ASSERT_STATUS(RUN(COMMAND("./p")), 0);
    ck_assert_double_eq_tol(hr_test_median(hr_test_cell("p"), "allocations"), 5050, 50);
}

TEST(a_long_call_is_a_pause_and_the_report_draws_it_beside_the_live_bytes) {
    COMPILE("slow.so",
            C_HEAD "void *__libc_malloc(size_t);\n"
                   "void *malloc(size_t n) { if (n == 12345) usleep(50000); "
                   "return __libc_malloc(n); }\n",
            "-shared", "-fPIC");
    COMPILE("p",
            C_HEAD "int main(void) { for (int i = 0; i < 4; i++) memset(malloc(12345), 1, 9); }");
    hr_test_write("e.yaml", COMMAND("./p") "matrix: {strategy: [./slow.so]}");
    ASSERT_STATUS(HEAPRIG("run", "e.yaml", "--out", "out"), 0);
    const hr_figure *longest = hr_cell_figure(hr_test_cell("p"), "pause_max");
    ck_assert_double_ge(longest->median, 49e6);
    ck_assert_double_ge(hr_test_median(hr_test_cell("p"), "malloc_p50"), 48e6);
    const char *page = hr_test_read("out/report/index.html");
    ASSERT_CONTAINS(page, "sizes of allocations");
    ASSERT_CONTAINS(page, "allocated, not freed");
}

TEST(a_static_child_leaves_no_partial_count) {
    COMPILE("static", "int main(void) { return 0; }", "-static");
    assert_absent(RUN(COMMAND("sh, -c, './static; true'")), "static did not load the meter");
}

TEST(a_child_without_the_environment_leaves_no_partial_count) {
    assert_absent(RUN(COMMAND("env, -i, /bin/true")), "true did not load the meter");
}

TEST(a_malloc_of_the_programs_own_is_named_in_the_report) {
    COMPILE("p", "static char heap[1 << 20]; static unsigned long used;\n"
                 "void *malloc(unsigned long n) { return heap + (used += (n + 15) & -16) - "
                 "((n + 15) & -16); }\n"
                 "void free(void *block) {}\nint main(void) { return !malloc(1); }\n");
    hr_test_write("e.yaml", COMMAND("./p"));
    assert_absent(HEAPRIG("run", "e.yaml", "--out", "out"), "has a malloc of its own");
    ASSERT_CONTAINS(hr_test_read("out/report/index.html"), "has a malloc of its own");
}

TEST(blocks_from_an_unknown_function_leave_no_partial_count) {
    COMPILE("p", C_HEAD "void *__libc_malloc(size_t);\n"
                        "int main(void) { for (int i = 0; i < 999; i++) free(__libc_malloc(8)); }");
    assert_absent(RUN(COMMAND("./p")), "a function that the meter does not know");
}

TEST(a_suite_is_metered_under_a_malloc_and_not_under_a_pool) {
    if (HR_SANITIZED) {
        SKIP("a sanitized suite takes no preloaded library");
    }
    ASSERT_STATUS(RUN("benchmarks: buffers/cycle\nsamples: 1\nsample_time: 2ms\n"
                      "matrix: {strategy: [glibc, pooled]}"),
                  0);
    ck_assert_double_eq(hr_test_median(hr_test_cell("strategy=glibc"), "allocations"), 1);
    ck_assert_ptr_null(hr_cell_figure(hr_test_cell("strategy=pooled"), "allocations"));
}
