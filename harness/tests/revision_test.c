/* Gates of commits, which heaprig checks out and builds itself. */
#include "repository.h"

#define GATE_FROM(revision, ...)                                                                   \
    HEAPRIG("gate", "e.yaml", "--filter=a", "--baseline-rev", revision, __VA_ARGS__)

static const char *state_of_checkout(void) {
    return hr_test_shell("find .git speed make.sh -printf '%p %T@ %s\\n' | sort").out;
}

TEST(a_gate_builds_two_commits_and_leaves_the_checkout_alone) {
    hr_test_make_repository("commit v1 1000; commit v2 1100; echo cpu=1 >speed");
    const char *before = state_of_checkout();
    hr_test_output output = GATE_FROM("v1", BUILD);
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "\"change v1\"");
    ASSERT_CONTAINS(output.out, "\"change v2\"");
    ASSERT_CONTAINS(output.out, "uncommitted changes are not in the candidate");
    ASSERT_LACKS(output.out, "cache/");
    ck_assert_str_eq(state_of_checkout(), before);
    ck_assert(!g_file_test("build", G_FILE_TEST_EXISTS));
    g_auto(GStrv) folders = g_strsplit(hr_test_read("builds.log"), "\n", -1);
    ck_assert_str_ne(folders[0], folders[1]);
    ck_assert_uint_eq(strlen(folders[0]), strlen(folders[1]));
}

static unsigned builds_after(const char *command, const char *option) {
    ASSERT_STATUS(HEAPRIG("build", "v1", "--build-command", command, option), 0);
    return hr_test_count_lines("builds.log");
}

TEST(a_build_is_reused_until_what_it_depends_on_changes) {
    hr_test_make_repository("commit v1 1000; mkdir outside; echo 'sh make.sh' >outside/all.sh");
    g_autofree char *command =
        g_strdup_printf("sh %1$s/outside/all.sh >>%1$s/log", hr_test_folder());
    ck_assert_uint_eq(builds_after(command, NULL), 1);
    ck_assert_uint_eq(builds_after(command, NULL), 1);
    hr_test_write("outside/bench.cc", "int main() {}");
    ck_assert_uint_eq(builds_after(command, NULL), 2);
    g_setenv("CFLAGS", "-O0", TRUE);
    ck_assert_uint_eq(builds_after(command, NULL), 3);
    ck_assert_uint_eq(builds_after("sh make.sh", NULL), 4);
    ck_assert_uint_eq(builds_after(command, NULL), 4);
    ck_assert_uint_eq(builds_after(command, "--no-cache"), 5);
}

TEST(two_processes_share_one_build_and_a_killed_one_is_not_used) {
    hr_test_make_repository("commit v1 1000 '{ [ -e \"$GO\" ] || sleep 60; }'");
    hr_test_output output = hr_test_shell(
        "export GO=$PWD/go; build() { exec \"$HEAPRIG\" build v1 --build-command 'sh make.sh'; }\n"
        "build & until [ -s builds.log ]; do sleep 0.05; done; kill -9 $!; wait\n"
        "touch go; build >one & build >other & wait; cmp one other; ls \"$(cat one)\"");
    ck_assert_str_eq(output.out, "bench\nspeed\n");
    ck_assert_uint_eq(hr_test_count_lines("builds.log"), 2);
}

TEST(the_cache_drops_the_longest_unused_build) {
    hr_test_make_repository("commit v1 1000");
    hr_test_output output = hr_test_shell(
        "for i in $(seq 21) 1 21; do \"$HEAPRIG\" build v1 --build-command \"sh make.sh $i\"; done "
        ">folders; ls -d cache/heaprig/builds/*/ | wc -l");
    ck_assert_str_eq(output.out, "20\n");
    ck_assert_uint_eq(hr_test_count_lines("builds.log"), 22);
}

TEST(a_commit_that_does_not_build_is_undecided_and_shows_why) {
    hr_test_make_repository("commit v1 1000 false; commit v2 1000");
    hr_test_output output = GATE_FROM("v1", BUILD, "--save=gate.md");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.err, "compiling v1");
    ASSERT_CONTAINS(hr_test_read("gate.md"), "cannot build");
}

TEST(max_time_ends_a_build) {
    hr_test_make_repository("commit v1 1000; commit v2 1000 'sleep 600'");
    hr_test_output output = GATE_FROM("v1", BUILD, "--max-time=300ms");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.out, "--max-time ran out");
}

TEST_EACH(each_commit_has_its_own_submodule, 2) {
    hr_test_make_repository(
        "git config -f allow protocol.file.allow always; export GIT_CONFIG_GLOBAL=$PWD/allow\n"
        "git init -q library; cd library\n"
        "for cpu in 1000 1100; do echo cpu=$cpu >speed; git add .; git commit -qm $cpu; done\n"
        "cd ..; git submodule -q add \"$PWD/library\" inner; git -C inner checkout -q HEAD~\n"
        "git add inner; commit v1 1; git -C inner checkout -q -; git add inner; commit v2 1");
    if (_i) {
        ASSERT_STATUS(hr_test_shell("git submodule -q deinit inner; rm -rf .git/modules"), 0);
        g_setenv("GIT_CONFIG_GLOBAL", hr_test_keep(g_canonicalize_filename("allow", NULL)), TRUE);
    } else {
        ASSERT_STATUS(hr_test_shell("rm -rf library"), 0);
    }
    ASSERT_STATUS(GATE_FROM("v1", "--build-command", "cp inner/speed .", "--build-dir=."), 1);
}

TEST(an_executable_of_the_checkout_stands_for_each_commits_own) {
    hr_test_make_repository("commit v1 1000; commit v2 1100; sh make.sh");
    ASSERT_STATUS(HEAPRIG("gate", "build/bench", "--filter=a", "--baseline-rev=v1", BUILD), 1);
    hr_test_output output = HEAPRIG("gate", "/bin/true", "--baseline-rev=v1", BUILD);
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "no commit builds it");
}

TEST(a_program_that_no_commit_builds_is_pointed_out) {
    hr_test_make_repository(
        "commit v1 1000; commit v2 1100; sed -i \"s|: bench|: $PWD/bench|\" e.yaml");
    ASSERT_CONTAINS(GATE_FROM("v1", BUILD).out, "Both commits ran the same /");
}

TEST(two_executables_need_no_experiment) {
    hr_test_write_build("old", "a", "");
    hr_test_write_build("new", "a", "cpu=1100");
    ASSERT_STATUS(HEAPRIG("gate", "--baseline=old/bench", "--candidate=new/bench"), 1);
    ASSERT_STATUS(HEAPRIG("gate", "--baseline=new/bench", "--candidate=old/bench"), 0);
    hr_test_output output = HEAPRIG("gate", "--baseline=old", "--candidate=new");
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "name an experiment");
}

static const struct {
    const char *options, *complaint;
} mistakes[] = {
    {"--baseline-rev v9 --build-command true", "no commit \"v9\""},
    {"--baseline-rev=--all --build-command true", "no commit \"--all\""},
    {"--baseline-rev v1", "--build-command"},
    {"--baseline-rev v1 --baseline . --build-command true", "either"},
    {"--baseline . --candidate . --build-command true", "go with --baseline-rev"},
    {"--baseline-rev v1 --build-command true --build-dir ../x", "a folder inside it"},
    {"--baseline-rev v1 --build-command true", "left no \"build\""},
    {"--baseline-rev v1 --build-command true --max-time 0s", "--max-time"},
};

TEST_EACH(a_mistaken_option_is_named, G_N_ELEMENTS(mistakes)) {
    hr_test_make_repository("commit v1 1000");
    g_autofree char *script = g_strconcat("\"$HEAPRIG\" gate e.yaml ", mistakes[_i].options, NULL);
    hr_test_output output = hr_test_shell(script);
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, mistakes[_i].complaint);
}
