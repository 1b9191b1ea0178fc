#include "process/prefix.h"
#include "runs.h"

#include <unistd.h>

#define MIB (1024.0 * 1024)

TEST(a_command_gets_its_values_as_single_words_with_no_shell) {
    hr_test_write_script("내 폴더/note", "printf '%s|%s|%s\\n' \"$1\" \"$2\" \"$MODE\" >>seen");
    hr_test_write(
        "내 폴더/e.yaml",
        "programs: {name: app, command: [./note, '-X{x}', '{cores}'], env: {MODE: '{x}'}}\n"
        "matrix: {x: ['a b; $(touch no)'], cores: 1}\nsamples: 2\nmeters: {allocations: false}");
    ASSERT_STATUS(HEAPRIG("run", "내 폴더/e.yaml", "--out", "out", "--no-report"), 0);
    ASSERT_CONTAINS(hr_test_read("내 폴더/seen"), "-Xa b; $(touch no)|1|a b; $(touch no)\n");
    ck_assert_uint_eq(hr_test_count_lines("내 폴더/seen"), 3);
    ck_assert_int_eq(hr_test_cell("app")->sample_count, 2);
}

TEST(with_a_build_folder_programs_come_from_there) {
    hr_test_write_script("app", "exit 1");
    hr_test_write_script("other/app", "exit 0");
    ASSERT_STATUS(RUN("programs: {name: app, command: ./app}\nsamples: 1", "--build", "other"), 0);
}

TEST(with_a_build_folder_a_program_lists_its_benchmarks_with_that_builds_libraries) {
    hr_test_write_script("other/bench", "case $*:$LD_LIBRARY_PATH in *'=^$':*) ;; "
                                        "*/other/lib:*) echo own;; *) echo foreign;; esac");
    ASSERT_CONTAINS(RUN("programs: {name: p, benchmark: bench}", "--build=other", "--dry-run").out,
                    "own");
}

TEST(a_sample_is_pinned_to_the_cpus_that_it_records) {
    ASSERT_STATUS(RUN("programs: {name: app, command: [sh, -c, 'cat /proc/self/status >status']}\n"
                      "matrix: {cores: 1}\nsamples: 1"),
                  0);
    const hr_cell *cell = hr_test_cell("app");
    const char *cpus = hr_pairs_get(&cell->asked, "affinity");
    ck_assert_ptr_null(strpbrk(cpus, ",-"));
    ck_assert_str_eq(hr_pairs_get(&cell->effective, "affinity"), cpus);
    const char *line = hr_test_keep(g_strdup_printf("Cpus_allowed_list:\t%s\n", cpus));
    ASSERT_CONTAINS(hr_test_read("status"), line);
}

TEST(a_footprint_sums_the_children_and_holds_nothing_of_the_harness) {
    hr_test_write_script(
        "two", "hold() { dd if=/dev/zero bs=32M count=1 2>&- | { head -c1; sleep 1; }; }\n"
               "hold & hold; wait");
    ASSERT_STATUS(RUN("programs: [{name: two, command: ./two}, {name: none, command: 'true'}]\n"
                      "samples: 1"),
                  0);
    ck_assert_double_gt(hr_test_median(hr_test_cell("two"), "peak_rss"), 64 * MIB);
    ck_assert_double_lt(hr_test_median(hr_test_cell("two"), "peak_rss"), 80 * MIB);
    ck_assert_double_ge(hr_test_median(hr_test_cell("two"), "time"), 1e9);
    ck_assert_double_lt(hr_test_median(hr_test_cell("none"), "peak_rss"), 3 * MIB);
}

#define AS_SUITE                                                                                   \
    "case $1 in --benchmark_list*) echo '{\"protocol\": 1, \"benchmarks\": [{\"name\": "           \
    "\"bad\"}]}' "                                                                                 \
    ">$HEAPRIG_REPLY; exit; esac\n"
#define AS_GOOGLE_BENCHMARK "case $* in *'=^$') exit;; --benchmark_list*) echo bad; exit; esac\n"

static const struct {
    const char *key;
    const char *script;
    hr_cell_status status;
    const char *message;
} hostile[] = {
    {"command", "trap '' TERM; setsid sleep 600 & echo $! >>ids; wait", HR_CELL_TIMEOUT,
     "timeout:"},
    {"command", "kill -SEGV $$", HR_CELL_FAILED, "signal 11"},
    {"command", "kill -KILL 0", HR_CELL_FAILED, "signal 9"},
    {"command", "test -e second && exit 7; touch second", HR_CELL_FAILED, "status 7"},
    {"command", "setsid sleep 600 & echo $! >>ids", HR_CELL_FAILED, "left processes running"},
    {"command", "setsid sleep 600 & echo $! >>ids; kill $PPID; wait", HR_CELL_FAILED,
     "got signal 15"},
    {"command", "test -e second && kill $PPID; touch second", HR_CELL_FAILED, "got signal 15"},
    {"command", "kill -USR1 $PPID; exec sleep 600", HR_CELL_FAILED, "got signal 10"},
    {"command", "kill -STOP $PPID; sleep 0.1; kill -CONT $PPID", HR_CELL_FAILED, "got signal"},
    {"command", "exec yes last words", HR_CELL_TIMEOUT, "still running"},
    {"benchmark", "exec yes last words", HR_CELL_FAILED, "printed more than"},
    {"benchmark", "exit 1", HR_CELL_FAILED, "status 1"},
    {"benchmark", AS_SUITE "echo '{\"status\": \"o' >$HEAPRIG_REPLY", HR_CELL_FAILED,
     "not valid JSON"},
    {"benchmark", AS_SUITE "echo '[]' >$HEAPRIG_REPLY", HR_CELL_FAILED, "is not ok"},
    {"benchmark", AS_SUITE "echo '{\"status\": \"ok\", \"operations\": 1}' >$HEAPRIG_REPLY",
     HR_CELL_FAILED, "has no time"},
    {"benchmark", AS_SUITE, HR_CELL_FAILED, "without a reply"},
    {"benchmark", AS_GOOGLE_BENCHMARK "echo '{\"benchmarks\": [' >${4#*=}", HR_CELL_FAILED,
     "not valid JSON"},
    {"benchmark", AS_GOOGLE_BENCHMARK, HR_CELL_FAILED, "reported 0 benchmarks"},
};

TEST_EACH(a_hostile_program_costs_one_cell_and_leaves_no_process, COUNT_OF(hostile)) {
    const char *start = "echo $$ >>ids; echo last words >&2\n";
    hr_test_write_script("bad", hr_test_keep(g_strconcat(start, hostile[_i].script, NULL)));
    const char *yaml = hr_test_keep(
        g_strdup_printf("programs: [{name: bad, %s: ./bad}, {name: good, command: "
                        "'true'}]\nsamples: 2\ntimeout: %s",
                        hostile[_i].key, hostile[_i].status == HR_CELL_TIMEOUT ? "1s" : "60s"));
    hr_test_output output = RUN(yaml);
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.err, hostile[_i].message);
    const hr_cell *bad = hr_test_cell("bad");
    ck_assert_int_eq(bad->status, hostile[_i].status);
    ASSERT_CONTAINS(bad->output, "last words");
    ck_assert_uint_le(strlen(bad->output), 4096);
    ck_assert_int_eq(hr_test_cell("good")->sample_count, 2);
    hr_test_await_gone("ids");
}

TEST(each_benchmark_of_a_google_benchmark_executable_is_a_cell) {
    /* Without the variable, a suite is just that. */
    hr_test_write_script("plain", "echo 'A banner (1)'; unset HEAPRIG_REPLY\n"
                                  "exec " HR_BUILD_DIR "/" HR_SUITES_FOLDER "/objects \"$@\"");
    ASSERT_STATUS(RUN("programs: {name: mine, benchmark: plain}\nsamples: 2\nsample_time: 1ms",
                      "--filter", "*ring*generational*"),
                  0);
    const GPtrArray *cells = hr_test_summary()->cells;
    const hr_cell *cell = cells->pdata[0];
    ck_assert_int_eq(cell->sample_count, 2);
    ck_assert_double_gt(hr_test_median(cell, "time"), 0);
    ck_assert_double_gt(hr_test_median(cell, "peak_rss"), MIB);
    ASSERT_LACKS(HEAPRIG("run", "e.yaml", "--dry-run").out, "banner");
}

#define MAPS "programs: {name: app, command: [sh, -c, 'cat /proc/self/maps >{strategy}.maps']}\n"

TEST(an_allocator_is_preloaded_by_name_and_proven) {
    ASSERT_STATUS(RUN(MAPS "matrix: {strategy: [glibc, jemalloc, tcmalloc, mimalloc]}\nsamples: 1"),
                  0);
    ASSERT_LACKS(hr_test_read("glibc.maps"), "libjemalloc");
    ASSERT_CONTAINS(hr_test_read("jemalloc.maps"), "libjemalloc");
    ASSERT_CONTAINS(hr_pairs_get(&hr_test_cell("strategy=glibc")->effective, "allocator"),
                    "libc.so");
    ASSERT_CONTAINS(hr_pairs_get(&hr_test_cell("strategy=tcmalloc")->effective, "allocator"),
                    "libtcmalloc");
}

TEST(an_allocator_is_preloaded_by_a_path_with_a_space) {
    ASSERT_STATUS(RUN(MAPS "matrix: {strategy: jemalloc}\nsamples: 1"), 0);
    ck_assert_int_eq(symlink(hr_pairs_get(&hr_test_cell("app")->asked, "allocator"), "my lib.so"),
                     0);
    ASSERT_STATUS(RUN("programs: {name: app, command: [grep, -q, jemalloc, /proc/self/maps]}\n"
                      "matrix: {strategy: ./my lib.so}\nsamples: 1"),
                  0);
}

TEST(a_changed_allocator_library_changes_the_build_id) {
    ASSERT_STATUS(RUN(MAPS "matrix: {strategy: [jemalloc, mimalloc]}\nsamples: 1"), 0);
    const hr_cell *cells[] = {hr_test_cell("strategy=jemalloc"), hr_test_cell("strategy=mimalloc")};
    const char *ids[COUNT_OF(cells)];
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        unlink("mine.so");
        ck_assert_int_eq(symlink(hr_pairs_get(&cells[i]->asked, "allocator"), "mine.so"), 0);
        ASSERT_STATUS(RUN("programs: {name: app, command: 'true'}\n"
                          "matrix: {strategy: ./mine.so}\nsamples: 1"),
                      0);
        ids[i] = hr_pairs_get(&hr_test_summary()->run->facts, "build id");
    }
    ck_assert_str_ne(ids[0], ids[1]);
}

TEST(a_cell_fails_if_another_allocator_served_malloc) {
    hr_test_output output = RUN("programs: {name: app, command: [sh, -c, "
                                "'LD_PRELOAD=${LD_PRELOAD%%:*} env true']}\n"
                                "matrix: {strategy: jemalloc}\nsamples: 1");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(hr_test_cell("app")->message, "malloc was served by");
}

#define NO_MALLOC                                                                                  \
    "programs: {name: app, command: 'true'}\nsamples: 1\nmatrix: {strategy: [glibc, "              \
    "'" HR_BUILD_DIR "/" HR_HELPERS_FOLDER "/malloc_probe.so']}\n"

TEST(a_library_that_does_not_replace_malloc_is_refused_or_skipped) {
    hr_test_output refused = RUN(NO_MALLOC);
    ASSERT_STATUS(refused, 3);
    ASSERT_CONTAINS(refused.err, "unavailable: skip");
    ck_assert(!g_file_test("out", G_FILE_TEST_EXISTS));
    hr_test_output skipped = RUN(NO_MALLOC "unavailable: skip");
    ASSERT_STATUS(skipped, 0);
    ASSERT_CONTAINS(skipped.err, "1 cell skipped: ");
    ASSERT_CONTAINS(skipped.err, "does not replace malloc");
    ck_assert_int_eq(hr_test_cell("strategy=glibc")->status, HR_CELL_OK);
}
