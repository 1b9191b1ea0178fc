/* Commands that start real JVMs: the one on $PATH, and those of $JAVA8_HOME, $JAVA11_HOME,
 * $JAVA21_HOME and $JAVA25_HOME. */
#include "runs.h"

static const char subject[] =
    "import java.util.*;\n"
    "public class J {\n"
    "  static Object[] kept = new Object[25000];\n"
    "  static void fill(int depth, boolean direct) {\n"
    "    if (depth > 0) fill(depth - 1, direct);\n"
    "    for (int i = 0; ; i++)\n"
    "      kept[i] = direct ? java.nio.ByteBuffer.allocateDirect(1 << 20) : new byte[1 << 26];\n"
    "  }\n"
    "  public static void main(String[] words) throws Exception {\n"
    "    switch (words[0]) {\n"
    "    case \"collect\": for (int i = 0; i < 20; i++) System.gc(); break;\n"
    "    case \"launch\": System.exit(new ProcessBuilder(Arrays.copyOfRange(words, 1,\n"
    "        words.length)).inheritIO().start().waitFor());\n"
    "    case \"churn\": for (int i = 0, n = Integer.parseInt(words[1]); i < n; i++)\n"
    "        kept[(int) (i * 7919L % kept.length)] = new byte[2000]; break;\n"
    "    case \"heap\": case \"direct\": fill(900, words[0].equals(\"direct\"));\n"
    "    case \"cause\": try { fill(0, false); } catch (Error e) { throw new Exception(e); }\n"
    "    case \"mention\": throw new Exception(\"not a java.lang.OutOfMemoryError\");\n"
    "    }\n"
    "  }\n"
    "}\n";

static void compile_subject(void) {
    g_autofree char *javac = g_find_program_in_path("javac");
    if (!javac) {
        SKIP("no javac on PATH");
    }
    hr_test_write("J.java", subject);
    ASSERT_STATUS(hr_test_spawn((const char *const[]){javac, "--release", "8", "J.java", NULL}), 0);
}

static void use_jdk(int version) {
    g_autofree char *variable = g_strdup_printf("JAVA%d_HOME", version);
    if (!g_getenv(variable)) {
        SKIP("$%s is not set", variable);
    }
    g_autofree char *path = g_strconcat(g_getenv(variable), "/bin:", g_getenv("PATH"), NULL);
    g_setenv("PATH", path, TRUE);
}

/* Measures a shell script twice. */
static const hr_cell *run_script(const char *script, const char *keys, int status) {
    hr_test_write_script("app.sh", script);
    g_autofree char *yaml =
        g_strdup_printf("programs: {name: app, command: ./app.sh, %s}\nsamples: 2", keys);
    ASSERT_STATUS(RUN(yaml), status);
    return hr_test_cell("app");
}

static void assert_pauses(const hr_cell *cell, int jvms) {
    const hr_figure *pauses = hr_cell_figure(cell, "pause_p50");
    const hr_figure *stops = hr_cell_figure(cell, "ttsp_p50");
    ck_assert(pauses && stops);
    ck_assert_int_eq(stops->samples, 2);
    ck_assert_int_ge(stops->events, 2 * 20 * jvms);
    ck_assert_int_lt(stops->events, 2 * 20 * (jvms + 1));
    ck_assert_double_gt(hr_test_median(cell, "paused_share"), 0);
}

static void assert_no_pause_figures(const hr_cell *cell) {
    ck_assert_int_eq(cell->status, HR_CELL_OK);
    ck_assert(!hr_cell_figure(cell, "pause_max") && !hr_cell_figure(cell, "paused_share") &&
              !hr_cell_figure(cell, "ttsp_p50"));
}

#define COLLECT "-XX:+UseSerialGC J collect"

static const struct {
    const char *script, *keys;
    int jvms;
} starts[] = {
    {"exec java J launch java " COLLECT, "", 1},
    {"ln -sf \"$(command -v java)\" server; ./server " COLLECT, "", 1},
    {"java -Xlog:disable " COLLECT, "", 1},
    {"java " COLLECT, "env: {_JAVA_OPTIONS: '-Xlog:disable', JDK_JAVA_OPTIONS: '-Xlog:disable'}",
     1},
    {"JAVA_TOOL_OPTIONS=-Xlog:disable java " COLLECT, "", 1},
    {"_JAVA_OPTIONS=-Xmx40m java " COLLECT, "", 1},
    {"java " COLLECT " & java " COLLECT "; wait; java " COLLECT, "", 3},
};

TEST_EACH(each_pause_counts_once_however_the_jvm_starts, COUNT_OF(starts)) {
    compile_subject();
    assert_pauses(run_script(starts[_i].script, starts[_i].keys, 0), starts[_i].jvms);
}

static const int versions[] = {11, 21, 25};

TEST_EACH(each_jdk_gives_its_pauses_and_its_name, COUNT_OF(versions)) {
    compile_subject();
    use_jdk(versions[_i]);
    const hr_cell *cell = run_script("java " COLLECT " >>printed", "", 0);
    assert_pauses(cell, 1);
    ck_assert_int_eq(g_ascii_strtoll(hr_pairs_get(&cell->conditions, "jvm"), NULL, 10),
                     versions[_i]);
    ck_assert_str_eq(hr_test_read("printed"), "");
}

static const char *const unread[][2] = {
    {"env -i \"$(command -v java)\" " COLLECT, ""},
    {"java J launch env -i \"$(command -v java)\" " COLLECT, "jvm: true"},
    {"java " COLLECT "; _JAVA_OPTIONS=-Xlog:disable java " COLLECT, ""},
    {"java " COLLECT, "jvm: false"},
    {"true", "jvm: true"},
};

TEST_EACH(pauses_that_were_not_all_read_give_no_figure, COUNT_OF(unread)) {
    compile_subject();
    assert_no_pause_figures(run_script(unread[_i][0], unread[_i][1], 0));
}

TEST(java_8_runs_without_the_option_that_it_lacks) {
    compile_subject();
    use_jdk(8);
    const hr_cell *cell = run_script("java " COLLECT, "", 0);
    assert_no_pause_figures(cell);
    ck_assert(g_str_has_prefix(hr_pairs_get(&cell->conditions, "jvm"), "1.8."));
}

TEST(a_jvm_that_never_paused_has_zero_pauses) {
    compile_subject();
    const hr_cell *cell = run_script("java -XX:+UseSerialGC -XX:+UnlockDiagnosticVMOptions "
                                     "-XX:GuaranteedSafepointInterval=0 -Xint J idle",
                                     "", 0);
    ck_assert_double_eq(hr_test_median(cell, "pause_max"), 0);
    ck_assert_double_eq(hr_test_median(cell, "paused_share"), 0);
}

static void require_collector(const char *option) {
    if (hr_test_spawn((const char *const[]){"java", option, "-version", NULL}).status) {
        SKIP("the java on PATH refuses %s", option);
    }
}

TEST(pacing_has_a_share_but_no_lengths) {
    compile_subject();
    require_collector("-XX:+UseShenandoahGC");
    const hr_cell *cell = run_script("java -XX:+UseShenandoahGC -Xmx80m J churn 150000", "", 0);
    ck_assert_double_gt(hr_test_median(cell, "paused_share"), 0);
    ck_assert(!hr_cell_figure(cell, "pause_max"));
}

/* Up to 48 MiB is alive, and the JVM itself takes under 80. */
TEST_EACH(a_heap_that_is_mapped_three_times_counts_once, 2) {
    compile_subject();
    require_collector("-XX:+UseZGC");
    const hr_cell *cell = run_script(_i ? "exec java -XX:+UseZGC -Xmx96m J churn 300000"
                                        : "java -XX:+UseZGC -Xmx96m J churn 50000",
                                     "", 0);
    ck_assert_double_gt(hr_test_median(cell, "peak_rss"), 64 << 20);
    ck_assert_double_lt(hr_test_median(cell, "peak_rss"), (96 + 80) << 20);
}

static const struct {
    const char *script;
    hr_cell_status status;
} endings[] = {
    {"java -Xmx32m J heap", HR_CELL_OOM},
    {"java -Xmx32m J direct", HR_CELL_OOM},
    {"java -Xmx32m J cause", HR_CELL_OOM},
    {"java -Xmx32m -XX:+ExitOnOutOfMemoryError J heap", HR_CELL_OOM},
    {"exec java -Xmx32m -XX:+CrashOnOutOfMemoryError -XX:-CreateCoredumpOnCrash J heap",
     HR_CELL_OOM},
    {"java J mention", HR_CELL_FAILED},
    {"JAVA_TOOL_OPTIONS=-XX:+ExitOnOutOfMemoryError java Missing", HR_CELL_FAILED},
    {"echo 'Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space'; exit 1",
     HR_CELL_FAILED},
    {"java -Xmx32m J heap; true", HR_CELL_OK},
};

TEST_EACH(only_a_jvm_that_dies_of_the_error_is_out_of_memory, COUNT_OF(endings)) {
    compile_subject();
    hr_cell_status status = endings[_i].status;
    const hr_cell *cell = run_script(endings[_i].script, "", status == HR_CELL_FAILED ? 3 : 0);
    ck_assert_int_eq(cell->status, status);
}

TEST(conditions_hold_the_options_that_bear_on_performance_and_no_secret) {
    compile_subject();
    hr_test_write("options", "# tuning\n-Xss2m -Dkey=secret\n");
    const hr_cell *cell = run_script(
        "java -cp . -Xmx48m @options -Xlog:gc:file=gc$$.log -XX:ErrorFile=$$.txt "
        "-XX:HeapDumpPath=/tmp -Dpassword='a -Xsecret' J idle -Xargument",
        "env: {JAVA_TOOL_OPTIONS: '-Xms16m -Dtoken=secret', _JAVA_OPTIONS: '-XX:+UseSerialGC'}", 0);
    ck_assert_str_eq(hr_pairs_get(&cell->conditions, "jvm_options"),
                     "-Xms16m -Xmx48m -Xss2m -XX:+UseSerialGC");
    g_auto(GStrv) name = g_strsplit(hr_pairs_get(&cell->conditions, "jvm"), " ", 2);
    const char *banner = hr_test_spawn((const char *const[]){"java", "-version", NULL}).err;
    ASSERT_CONTAINS(banner, name[0]);
    ASSERT_CONTAINS(banner, name[1]);
}

TEST(a_sample_with_other_options_fails_its_cell) {
    compile_subject();
    const hr_cell *cell = run_script("echo >>runs; java -Xmx3$(wc -l <runs)m J collect", "", 3);
    ASSERT_CONTAINS(cell->message, "-Xmx33m");
}

TEST(a_twin_has_pauses_and_records_only_the_users_options) {
    compile_subject();
    g_setenv("_JAVA_OPTIONS", "-Xlog:disable -Xss2m", TRUE);
    ASSERT_STATUS(RUN("benchmarks: objects/ring\nsamples: 1\n"
                      "matrix: {strategy: hotspot-zgc, cores: 1, heap: 96Mi}"),
                  0);
    const hr_cell *cell = hr_test_cell("objects/ring");
    ck_assert_str_eq(hr_pairs_get(&cell->conditions, "jvm_options"), "-Xss2m");
    ck_assert_double_gt(hr_test_median(cell, "pause_max"), 0);
    ck_assert_double_lt(hr_test_median(cell, "peak_rss"), (96 + 80) << 20);
}

/* The script fails once it has shown enough, which ends the gate. */
TEST(each_side_of_a_gate_logs_from_its_first_sample) {
    compile_subject();
    hr_test_write_script("app.sh", "printenv _JAVA_OPTIONS >>logged || echo >>plain\n"
                                   "java " COLLECT "; [ $(wc -l <logged) -lt 4 ]");
    hr_test_write("e.yaml", "programs: {name: app, command: ./app.sh}");
    HEAPRIG("gate", "e.yaml", "--baseline", ".", "--candidate", ".", "--out", "out");
    ck_assert_uint_eq(hr_test_count_lines("plain"), 2);
    ck_assert_uint_ge(hr_test_count_lines("logged"), 4);
}

TEST(a_strategys_jvm_options_are_read_back) {
    compile_subject();
    hr_test_output output =
        RUN("benchmarks: objects/ring\nsamples: 1\nsample_time: 1ms\n"
            "programs: [{name: kept, command: [java, J, collect]},\n"
            "           {name: lost, command: [env, -u, _JAVA_OPTIONS, java, J, collect]}]\n"
            "strategies: {mine: {jvm_options: ['-XX:+UseSerialGC', -Xmn8m]}}");
    ASSERT_STATUS(output, 3);
    ASSERT_CONTAINS(hr_test_cell("lost")->message, "did not reach its JVM");
    const hr_cell *cells[] = {hr_test_cell("kept"), hr_test_cell("objects/ring")};
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        ck_assert_int_eq(cells[i]->status, HR_CELL_OK);
        ck_assert_str_eq(hr_pairs_get(&cells[i]->conditions, "jvm_options"),
                         "-XX:+UseSerialGC -Xmn8m");
    }
}
