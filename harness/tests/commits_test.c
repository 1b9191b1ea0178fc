/* Histories of commits: backfill, bisect, and the nightly scripts. */
#include "repository.h"

#define BACKFILL(range, ...)                                                                       \
    HEAPRIG("backfill", "e.yaml", range, BUILD, "--filter=a", "--out=out", ##__VA_ARGS__)
#define BISECT(...) HEAPRIG("bisect", __VA_ARGS__, BUILD, "--max-pairs=8")

/* v1 to v9, of which v6 is the first slow one. */
#define NINE "for i in 1 2 3 4 5 6 7 8 9; do commit v$i $((i < 6 ? 1000 : 1200)); done\n"

static const char *id_of(const char *name) {
    g_autofree char *script = g_strconcat("printf %s $(git rev-parse ", name, ")", NULL);
    return hr_test_shell(script).out;
}

static void check_blames(hr_test_output output, const char *name) {
    g_autofree char *line =
        g_strdup_printf("The first bad commit is %s \"change %s\"\n", id_of(name), name);
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, line);
}

/* Each commit has the date of its parent, or an earlier one. */
TEST_EACH(older_commits_do_not_recover_a_regression, 2) {
    hr_test_make_repository(
        _i ? NINE
           : "for i in 1 2 3 4 5 6 7 8 9; do GIT_COMMITTER_DATE=\"$((1600000000 - i)) +0000\"\n"
             "commit v$i $((i < 6 ? 1000 : 1200)); done");
    ASSERT_STATUS(BACKFILL("v3..v8"), 0);
    ASSERT_STATUS(BACKFILL("v1..v3"), 0);
    ASSERT_STATUS(
        hr_test_shell("git checkout -q v1; sh make.sh\n"
                      "\"$HEAPRIG\" run e.yaml --build build --filter a -o out --no-report\n"
                      "\"$HEAPRIG\" merge out --out copy; rm -rf .git"),
        0);
    hr_test_output output = HEAPRIG("history", "copy", "--format=csv");
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "regression,a,cpu_time,step,5,");
    ASSERT_CONTAINS(output.out, ",change v6,\n");
}

TEST(runs_that_were_stored_without_a_place_get_one) {
    hr_test_make_repository(NINE);
    ASSERT_STATUS(BACKFILL("v3..v8"), 0);
    ASSERT_STATUS(hr_test_shell("sqlite3 out/results.db \"UPDATE runs SET facts = '{}';"
                                "UPDATE runs SET commit_id = 'v8' WHERE id = 5;"
                                "UPDATE cells SET conditions = NULL\""),
                  0);
    ASSERT_STATUS(BACKFILL("v1..v3"), 0);
    hr_test_output output = HEAPRIG("history", "out", "--format=json");
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "\"points\": 7");
}

TEST(an_accepted_change_keeps_its_reason_when_commits_are_filled_in) {
    hr_test_make_repository("for i in $(seq 12); do commit v$i $((i < 5 ? 1000 : 1200)); done");
    ASSERT_STATUS(BACKFILL("v1..v3"), 0);
    ASSERT_STATUS(BACKFILL("v9..v12"), 0);
    ASSERT_STATUS(HEAPRIG("accept", "out", "--reason=larger headers"), 0);
    ASSERT_STATUS(BACKFILL("v1..v12"), 0);
    ck_assert_uint_eq(hr_test_count_lines("builds.log"), 11);
    hr_test_output output = HEAPRIG("history", "out");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "accepted: larger headers");
    ASSERT_CONTAINS(output.out, "\"change v5\"");
    ASSERT_CONTAINS(hr_test_read("out/report/index.md"), "larger headers");
}

TEST(backfill_goes_past_a_broken_commit_and_measures_none_twice) {
    hr_test_make_repository("commit v1 1; commit v2 2; commit v3 3 false; commit v4 4");
    hr_test_output output = BACKFILL("v1..", "--format=csv");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.out, "change v3,not measured\n");
    ASSERT_CONTAINS(output.out, "change v4,measured\n");
    output = BACKFILL("v1..", "--format=csv", "--every=2");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "change v2,already stored\n");
    ASSERT_CONTAINS(BACKFILL("v4", "--format=csv", "--again").out, ",measured\n");
    ASSERT_CONTAINS(BACKFILL("v4", "--format=csv", "--filter=b").out, ",measured\n");
    ASSERT_STATUS(BACKFILL("v4..v1"), 2);
    ASSERT_STATUS(BACKFILL("v4", "--filter=typo"), 2);
}

TEST(a_commit_names_its_own_run_and_no_side_of_a_later_gate) {
    hr_test_make_repository("commit v1 1000; commit v2 1000");
    ASSERT_STATUS(BACKFILL("v1"), 0);
    ASSERT_STATUS(HEAPRIG("gate", "e.yaml", "--filter=a", "--baseline-rev=v1", BUILD, "--out=out"),
                  0);
    g_autofree char *own = g_strdup_printf("out@%.7s", id_of("v1"));
    ck_assert_str_eq(HEAPRIG("export", own).out, HEAPRIG("export", "out@#1").out);
    g_autofree char *gated = g_strdup_printf("out@%.7s", id_of("v2"));
    ck_assert_str_eq(HEAPRIG("export", gated).out, HEAPRIG("export", "out@#3").out);
}

TEST(bisect_passes_over_commits_that_do_not_build_or_run) {
    hr_test_make_repository("commit v1 1000; commit v2 1000; commit v3 1000\n"
                            "commit v4 '1; exit 7'; commit v5 1000 false; commit v6 1000\n"
                            "commit v7 1200; commit v8 1200");
    hr_test_output output = BISECT("e.yaml", "v1..v8");
    check_blames(output, "v7");
    ASSERT_CONTAINS(output.err, "\"change v4\" is skipped");
    ASSERT_CONTAINS(output.err, "\"change v5\" is skipped");
    ck_assert_uint_lt(hr_test_count_lines("b.log"), hr_test_count_lines("a.log") / 2);
}

TEST(bisect_blames_no_commit_that_it_cannot_tell_from_another) {
    hr_test_make_repository("commit v1 1000; commit v2 1000 false; commit v3 1200");
    hr_test_output output = BISECT("e.yaml", "v1..v3", "--format=json");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.out, "\"first_bad\": null");
    ASSERT_CONTAINS(output.out, id_of("v2"));
    ASSERT_CONTAINS(output.out, id_of("v3"));
    ASSERT_STATUS(BISECT("e.yaml", "v2..v3"), 3);
}

TEST(bisect_blames_no_commit_for_creep_or_for_nothing) {
    hr_test_make_repository("commit v1 1000; commit v2 1015; commit v3 1030");
    hr_test_output output = BISECT("e.yaml", "v1..v3", "--filter=a");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(output.out, "crept in");
    output = BISECT("e.yaml", "v1..v2", "--filter=a");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "no regression");
}

TEST(bisect_finds_a_crash) {
    hr_test_make_repository(
        "commit v1 1; commit v2 1; commit v3 '1; exit 7'; commit v4 '2; exit 7'");
    check_blames(BISECT("e.yaml", "v1..v4", "--filter=a"), "v3");
}

TEST(bisect_finds_who_broke_a_budget) {
    hr_test_make_repository("echo 'budgets: {cpu_time: 1005ns}' >>e.yaml\n"
                            "commit v1 1000; commit v2 1010; commit v3 1011");
    check_blames(BISECT("e.yaml", "v1..v3", "--filter=a"), "v2");
    ASSERT_STATUS(BISECT("e.yaml", "v2..v3", "--filter=a"), 3);
}

TEST(bisect_follows_a_merge_into_its_branch) {
    hr_test_make_repository("commit v1 1000; git checkout -qb side\n"
                            "commit s1 1000; commit s2 1200; commit s3 1200; git checkout -q main\n"
                            "git commit -qm other --allow-empty; git merge -qm merge side\n"
                            "commit v2 1200");
    check_blames(BISECT("e.yaml", "v1..v2", "--filter=a"), "s2");
}

TEST(bisect_takes_an_open_regression_from_a_store) {
    hr_test_make_repository("for i in $(seq 11); do commit v$i $((i < 6 ? 1000 : 1200)); done");
    ASSERT_STATUS(HEAPRIG("backfill", "e.yaml", "v1..", "--every=2", BUILD, "--out=out"), 0);
    ASSERT_STATUS(hr_test_shell("rm e.yaml b.log"), 0);
    check_blames(BISECT("out"), "v6");
    ck_assert(!g_file_test("b.log", G_FILE_TEST_EXISTS));
    ASSERT_STATUS(HEAPRIG("accept", "out"), 0);
    hr_test_output output = BISECT("out");
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "no open regression");
}

/* ---- The scripts ---- */

#define SIX "for i in 1 2 3 4 5 6; do commit v$i $((i < 5 ? 1000 : 1100)) \"[ $i != 2 ]\"; done"

TEST(git_bisect_finds_the_slow_commit) {
    hr_test_make_repository(SIX);
    hr_test_output output = hr_test_shell(
        "git checkout -q v1; sh make.sh; mv build good; git bisect start v6 v1\n"
        "git checkout -q v2; git bisect run \"$SCRIPTS/bisect.sh\" e.yaml good build sh make.sh\n"
        "git bisect log");
    ASSERT_STATUS(output, 0);
    ck_assert(g_regex_match_simple("# skip: .* change v2\n", output.out, 0, 0));
    ck_assert(g_regex_match_simple("# first bad commit: .* change v5\n", output.out, 0, 0));
}

static hr_test_output night(const char *commit) {
    g_autofree char *script = g_strdup_printf(
        "rm -rf store; mkdir -p remote; \"$SCRIPTS/nightly.sh\" --experiment e.yaml --commit %s "
        "--build 'sh make.sh' --restore 'cp -R remote/. \"$STORE\"' "
        "--save 'cp -R \"$STORE\"/. remote' --publish 'cp -R \"$STORE/report/.\" site' store",
        commit);
    return hr_test_shell(script);
}

TEST(a_night_gates_against_the_last_and_saves_even_when_it_fails) {
    hr_test_make_repository(SIX);
    hr_test_output output = night("v4");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.err, "first night");
    ASSERT_STATUS(night("v2"), 3);
    ASSERT_STATUS(night("v5"), 1);
    ASSERT_CONTAINS(hr_test_read("summary.md"), "| regressed | a | cpu_time |");
    ASSERT_CONTAINS(hr_test_read("summary.md"), "change v4");
    ASSERT_CONTAINS(hr_test_read("site/gate.xml"), "failures=\"1\"");
    ck_assert(g_file_test("site/index.html", G_FILE_TEST_EXISTS));
    ASSERT_CONTAINS(hr_test_read("site/gate/index.html"), "regressed");
    ASSERT_CONTAINS(HEAPRIG("history", "remote", "--format", "json").out, "\"points\": 2");
    ASSERT_STATUS(night("v1"), 0);
    ASSERT_CONTAINS(hr_test_read("remote/baseline"), id_of("v5"));
    ASSERT_STATUS(night("v6"), 0);
}

TEST(a_night_with_no_heaprig_builds_the_one_beside_its_script) {
    hr_test_make_repository("commit v1 1000; mkdir -p own/results own/build/bin\n"
                            "cp -R \"$SCRIPTS\" own/results\n"
                            "echo \"ln -s '$HEAPRIG' build/bin\" >own/dev; chmod +x own/dev");
    if (hr_test_shell("PATH=/usr/bin:/bin command -v heaprig").status == 0) {
        SKIP("heaprig is installed");
    }
    ASSERT_STATUS(hr_test_shell("HEAPRIG= PATH=/usr/bin:/bin own/results/nightly/nightly.sh "
                                "--experiment e.yaml --build 'sh make.sh' store"),
                  0);
    ASSERT_CONTAINS(hr_test_read("store/report/index.md"), "change v1");
}
