#include "cli.h"
#include "support/json.h"

static const char deployment[] = "apiVersion: apps/v1\n"
                                 "kind: Deployment\n"
                                 "metadata: {name: inbox}\n"
                                 "spec:\n"
                                 "  template:\n"
                                 "    spec:\n"
                                 "      containers:\n"
                                 "        - name: api\n"
                                 "          env:\n"
                                 "            - name: JAVA_OPTIONS\n"
                                 "              value: |\n"
                                 "                -XX:MaxRAMPercentage=60\n"
                                 "                -XX:MaxGCPauseMillis=200\n"
                                 "          resources:\n"
                                 "            limits: {memory: 1Gi}\n"
                                 "            requests: {cpu: \"2\"}\n";

/* One field of every row, as "2 36 2 1", with "-" where it is absent. */
static const char *column(hr_test_output output, const char *name) {
    ASSERT_STATUS(output, 0);
    g_autoptr(json_object) rows = json_tokener_parse(output.out);
    GString *values = g_string_new(NULL);
    for (size_t i = 0; i < json_object_array_length(rows); i++) {
        json_object *value = json_object_object_get(json_object_array_get_idx(rows, i), name);
        g_string_append_printf(values, "%s%s", i > 0 ? " " : "",
                               json_object_get_string(value) ?: "-");
    }
    return hr_test_keep(g_string_free(values, FALSE));
}

#define EXPLAIN(...) HEAPRIG("explain", "--format", "json", __VA_ARGS__)

static hr_test_output explain_file(const char *text) {
    hr_test_write("pod.yaml", text);
    return EXPLAIN("pod.yaml", "--host-cpus", "8", "--host-memory", "4Gi");
}

/* By default the heap is 1024 MiB. */
static hr_test_output explain_container(const char *container) {
    return explain_file(hr_test_keep(g_strdup_printf("kind: ConfigMap\nmetadata: {name: jvm}\n"
                                                     "data: {JAVA_OPTS: -Xmx48m, HEAP: 80m}\n---\n"
                                                     "kind: Pod\nspec:\n  containers:\n  - {%s}\n",
                                                     container)));
}

static void assert_heap(hr_test_output output, unsigned mib) {
    g_autofree char *expected = g_strdup_printf("%llu", (unsigned long long)mib << 20);
    ck_assert_msg(g_str_equal(column(output, "max_heap"), expected), "not %s: %s", expected,
                  output.out);
}

/* A letter for each figure that is withheld. */
static const char *withheld(hr_test_output output) {
    static const char *const figures[] = {
        "p processors",          "w io_workers",   "c collector",
        "t parallel_gc_threads", "i initial_heap", "m max_heap",
        "u usable_heap",         "d direct_limit", "r compressed_references"};
    GString *letters = g_string_new(NULL);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (g_str_equal(column(output, figures[i] + 2), "-")) {
            g_string_append_c(letters, figures[i][0]);
        }
    }
    return hr_test_keep(g_string_free(letters, FALSE));
}

#define ALL "pwctimudr"
#define JVM_MAP "envFrom: [{configMapRef: {name: jvm}}], "
#define TOOL_OPTIONS(text) "env: [{name: JAVA_TOOL_OPTIONS, value: '" text "'}]"
#define SECRET(name) "{name: " name ", valueFrom: {secretKeyRef: {name: s, key: k}}}"
#define SHELL(script) JVM_MAP "command: [sh, -c, '" script "']"

TEST(a_request_of_exactly_one_cpu_gives_the_whole_node_under_jdk11) {
    hr_test_write("inbox.yaml", deployment);
    hr_test_output output = EXPLAIN("inbox.yaml", "--host-cpus", "36", "--cpu-policy",
                                    "jdk11,jdk21", "--cpu-request", "2,1,1001m,999m");
    ck_assert_str_eq(column(output, "processors"), "2 36 2 1 36 36 36 36");
    ck_assert_str_eq(column(output, "io_workers"), "4 36 4 4 36 36 36 36");
    ASSERT_CONTAINS(output.out, "reads as unset");
}

TEST(heap_and_direct_limit_past_the_memory_limit_draw_a_warning) {
    hr_test_write("inbox.yaml", deployment);
    hr_test_output output = HEAPRIG("explain", "inbox.yaml", "--host-cpus", "36");
    ASSERT_CONTAINS(output.out, "inbox/api");
    ASSERT_CONTAINS(output.out, "616 MiB");
    ASSERT_CONTAINS(output.out, "together exceed the memory limit");
    output = EXPLAIN("inbox.yaml", "--jvm-options", "-XX:MaxDirectMemorySize=64m");
    ASSERT_LACKS(output.out, "exceed");
}

TEST(what_depends_on_an_unknown_node_is_absent) {
    hr_test_write("inbox.yaml", deployment);
    hr_test_output output = EXPLAIN("inbox.yaml", "--cpu-limit", "none,2500m");
    ck_assert_str_eq(column(output, "processors"), "- 3");
    ck_assert_str_eq(column(output, "max_heap"), "645922816 645922816");
    output = EXPLAIN("inbox.yaml", "--memory-limit", "none", "--host-cpus", "4");
    ck_assert_str_eq(column(output, "max_heap"), "-");
}

TEST(this_process_is_explained_with_its_own_jvm_variables) {
    g_setenv("JAVA_TOOL_OPTIONS", "-XX:ActiveProcessorCount=7", TRUE);
    ck_assert_str_eq(column(HEAPRIG("explain", "--format=json"), "processors"), "7");
}

static const struct {
    const char *container;
    unsigned heap_mib;
} heaps[] = {
    {"envFrom: [{configMapRef: {name: jvm}}]", 48},
    {"env: [{name: JVM_OPTS, valueFrom: {configMapKeyRef: {name: jvm, key: JAVA_OPTS}}}]", 48},
    {JVM_MAP "command: [java, '-Xmx$(HEAP)']", 80},
    {JVM_MAP "command: [java, -jar, a.jar, -Xmx8m]", 1024},
    {"command: [java, -jar, -Xmx64m, a.jar, -Xmx8m]", 64},
    {"command: [java, -cp, lib, -Xmx64m, Main, -Xmx8m]", 64},
    {"command: [tini, --, env, JAVA_TOOL_OPTIONS=-Xmx64m, /usr/bin/java, Main]", 64},
    {"args: [java, -Xmx64m, Main]", 64},
    {"name, image, ports, tty, stdin, stdinOnce, workingDir, lifecycle, resizePolicy, "
     "restartPolicy, env",
     1024},
    {TOOL_OPTIONS("-Xmx16m") ", args: [-Xmx32m, -jar, a.jar]", 32},
    {TOOL_OPTIONS("-Dnote=\"a -Xmx16m\"") ", command: [java, A]", 1024},
    {"env: [{name: JDK_JAVA_OPTIONS, value: -Xmx32m}, {name: JAVA_TOOL_OPTIONS, value: -Xmx16m}]",
     32},
    {"env: [{name: _JAVA_OPTIONS, value: -Xmx16m}], command: [java, -Xmx32m, A]", 16},
    {"env: [{name: A, value: -Dx=y -Xmx16m}], command: [java, $(A), A]", 1024},
    {"env: [{name: A, value: 16m}, {name: JAVA_OPTS, value: -Xmx$(A)}, {name: A, value: 32m}]", 16},
    {"env: [" SECRET("PASSWORD") "], command: [java, -Dp=$(PASSWORD), A, $(PASSWORD)]", 1024},
    {"envFrom: [{prefix: DB_, secretRef: {name: s}}]", 1024},
    {"resources: {limits: {memory: 600Mi}}, command: [java, -Xmx$(M)m, A], env: [{name: M, "
     "valueFrom: "
     "{resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}]",
     600},
    {"resources: {limits: {memory: 1288490188800m}}", 308},
    {SHELL("java -Xmx8m $JAVA_OPTS A"), 48},
    {SHELL("java -jar $JAVA_OPTS a.jar"), 48},
    {SHELL("java -jar $JAR $JAVA_OPTS"), 1024},
    {SHELL("echo -Xmx8m; java A # -Xmx8m"), 1024},
    {SHELL("A=\"-Dx=y -Xmx$HEAP\"; exec $JAVA_HOME/bin/java $A A >log 2>&1"), 80},
    {SHELL("A=\"-Dx=y -Xmx$HEAP\"; exec java \"$A\" A"), 1024},
    {SHELL("JAVA_TOOL_OPTIONS=-Xmx16m; java A"), 1024},
    {SHELL("cd /app && export JAVA_TOOL_OPTIONS=-Xmx16m && java A"), 16},
    {SHELL("HEAP=16m java -Xmx${HEAP:-32m} A"), 80},
    {SHELL("until ping db; do sleep 1; done; java -Dhost=$(hostname) $JAVA_OPTS A | tee log"), 48},
    {"command: [bash, -ec, 'exec java \"$@\" A', name, -Xmx16m]", 16},
    {TOOL_OPTIONS("-XX:MaxRAMPercentage=50 -XX:MaxRAMFraction=8"), 2048},
    {TOOL_OPTIONS("-XX:+IgnoreUnrecognizedVMOptions -XX:+PrintGCDateStamps"), 1024},
};

TEST_EACH(jvm_options_count_only_where_they_reach_the_jvm, COUNT_OF(heaps)) {
    assert_heap(explain_container(heaps[_i].container), heaps[_i].heap_mib);
}

/* The container, the figures that are withheld, and what is named. */
static const char *const unread[][3] = {
    {TOOL_OPTIONS("-XX:ErgoHeapSizeLimit=100m"), ALL, "-XX:ErgoHeapSizeLimit"},
    {TOOL_OPTIONS("-XX:MaxRamPercentage=75"), ALL, "did you mean MaxRAMPercentage"},
    {TOOL_OPTIONS("-XX:+UseSerialGC -XX:NewRatio=1"), "ud", "NewRatio"},
    {TOOL_OPTIONS("-XX:ActiveProcessorCount=500m"), ALL, "500m"},
    {TOOL_OPTIONS("-Xmn64m"), "i", "-Xmn64m"},
    {TOOL_OPTIONS("-XX:+AggressiveHeap"), "imudr", "AggressiveHeap"},
    {TOOL_OPTIONS("-XX:VMOptionsFile=more"), ALL, "VMOptionsFile=more"},
    {"command: [java, -Xmx64m, '@more', A]", ALL, "@more"},
    {"command: [java, '@more', -Xmx64m]", ALL, "@more"},
    {"command: [java, '@more', -Xmx64m, A]", "pwctiudr", "@more"},
    {"command: [java, -Xmx64m, -XX:ActiveProcessorCount=2, -XX:Flags=more, A]", "wctiudr",
     "Flags=more"},
    {"env: [" SECRET("JAVA_OPTS") "]", ALL, "JAVA_OPTS, from the Secret \"s\""},
    {"env: [" SECRET("N") "], command: [java, -XX:MaxDirectMemorySize=$(N), A]", "d", "N, from"},
    {"env: [" SECRET("N") "], command: [java, -Xmx$(N), A]", "imudr", "N, from"},
    {"envFrom: [{configMapRef: {name: other}}]", ALL, "the ConfigMap \"other\""},
    {"env: [{name: MAVEN_OPTS, value: -Xmx512m}]", "mud", "MAVEN_OPTS"},
    {"env: [{name: JAVA_OPTS, value: -Xmx256m}, {name: JVM_OPTS, value: -Xmx512m}]", "mud",
     "JAVA_OPTS"},
    {"env: [{name: MAX_HEAP_SIZE, value: 512M}]", "imudr", "MAX_HEAP_SIZE"},
    {"env: [{name: JAVA_OPTS_FILE, value: /etc/options}]", ALL, "JAVA_OPTS_FILE"},
    {SHELL("java Migrate && exec server"), ALL, "server"},
    {SHELL("bin/server | tee log"), ALL, "bin/server"},
    {"args: [-Xmx512m]", "mud", "-Xmx512m"},
    {JVM_MAP "command: [/start.sh]", ALL, "/start.sh"},
    {"command: [taskset, '1', java, A]", ALL, "taskset"},
    {SHELL("java $MY_OPTS A"), ALL, "MY_OPTS"},
    {SHELL("java $(cat options) A"), ALL, "$(cat options)"},
    {SHELL(". ./env.sh; java -Xmx64m A"), ALL, "./env.sh"},
    {SHELL("if test -f x; then JAVA_OPTS=; fi; java $JAVA_OPTS A"), ALL, "JAVA_OPTS"},
    {SHELL("test -f x && JAVA_OPTS=; java $JAVA_OPTS A"), ALL, "JAVA_OPTS"},
    {SHELL("java -Xmx64m A || java -Xmx128m A"), ALL, "a second java"},
};

TEST_EACH(what_was_not_read_is_named_and_withholds_what_it_may_change, COUNT_OF(unread)) {
    hr_test_output output = explain_container(unread[_i][0]);
    ck_assert_str_eq(withheld(output), unread[_i][1]);
    ASSERT_CONTAINS(column(output, "warnings"), unread[_i][2]);
}

static const char *const fatal[][2] = {
    {TOOL_OPTIONS("-XX:+UseConcMarkSweepGC"), "UseConcMarkSweepGC"},
    {TOOL_OPTIONS("-XX:G1NewSizePercent=9 -XX:+UnlockExperimentalVMOptions"), "G1NewSizePercent"},
    {TOOL_OPTIONS("-Xmx1.5g"), "-Xmx1.5g"},
    {TOOL_OPTIONS("-Xmx512"), "-Xmx"},
    {TOOL_OPTIONS("-XX:MaxMetaspaceSize=256Mi"), "MaxMetaspaceSize"},
    {TOOL_OPTIONS("-XX:UseG1GC"), "UseG1GC"},
    {TOOL_OPTIONS("-XX:-UseG1GC"), "UseG1GC"},
    {TOOL_OPTIONS("-Xms2g -Xmx1g"), "-Xms"},
    {TOOL_OPTIONS("-server"), "-server"},
    {"env: [{name: JDK_JAVA_OPTIONS, value: -jar a.jar}]", "-jar"},
    {JVM_MAP "command: [java, -Xmx$HEAP, A]", "only a shell"},
    {JVM_MAP "command: [java, -Xmx$$(HEAP), A]", "-Xmx$(HEAP)"},
    {JVM_MAP "command: [java, $JAVA_OPTS, -jar, a.jar]", "$JAVA_OPTS"},
    {"env: [" SECRET("N") "], command: [java, -XX:MaxPermSize=$(N), A]", "MaxPermSize"},
    {"command: [java, -Xms1g -Xmx1g, A]", "one argument"},
    {"resources: {limits: {memory: 256m}}", "256Mi"},
};

TEST_EACH(what_stops_the_jvm_is_named_and_leaves_no_figure, COUNT_OF(fatal)) {
    hr_test_output output = explain_container(fatal[_i][0]);
    ck_assert_str_eq(withheld(output), ALL);
    ASSERT_CONTAINS(column(output, "warnings"), "will not start");
    ASSERT_CONTAINS(column(output, "warnings"), fatal[_i][1]);
}

TEST(each_jdk_has_its_own_options) {
    hr_test_output output =
        EXPLAIN("--memory-limit=2Gi", "--host-cpus=4", "--cpu-policy=jdk11,jdk21,jdk25",
                "--jvm-options=-XX:MaxRAMFraction=2");
    ck_assert_str_eq(column(output, "max_heap"), "1073741824 1073741824 -");
}

TEST(options_that_choose_for_the_jvm_are_followed) {
    ck_assert_str_eq(
        column(EXPLAIN("--cpu-limit=1", "--jvm-options=-XX:+AlwaysActAsServerClassMachine"),
               "collector"),
        "G1");
    ck_assert_str_eq(column(EXPLAIN("--jvm-options=-XX:+AggressiveHeap"), "collector"), "Parallel");
    ck_assert_str_eq(column(EXPLAIN("--jvm-options=-Xmx40g -XX:ObjectAlignmentInBytes=16"),
                            "compressed_references"),
                     "yes");
}

#define MAP_IN(namespace, heap)                                                                    \
    "{kind: ConfigMap, metadata: {name: jvm, namespace: " namespace "}, data: {JAVA_OPTS: "        \
                                                                    "-Xmx" heap "}}"
#define POD_IN_PROD                                                                                \
    "{kind: CronJob, metadata: {name: j, namespace: prod}, spec: {jobTemplate: {spec: {template: " \
    "{spec: {containers: [{" JVM_MAP "}]}}}}}}"

TEST(a_config_map_serves_only_its_own_namespace) {
    assert_heap(explain_file("kind: List\nitems: [" POD_IN_PROD
                             ", " MAP_IN("prod", "64m") ", " MAP_IN("test", "32m") "]"),
                64);
    ck_assert_str_eq(withheld(explain_file(MAP_IN("test", "32m") "\n---\n" POD_IN_PROD)), ALL);
}

TEST(a_secret_in_the_file_gives_its_keys_and_never_its_values) {
    static const char pod[] = "\n---\ncontainers: [{envFrom: [{secretRef: {name: s}}]}]";
    assert_heap(explain_file(hr_test_keep(g_strconcat(
                    "{kind: Secret, metadata: {name: s}, stringData: {TOKEN: x}}", pod, NULL))),
                1024);
    hr_test_output output = explain_file(hr_test_keep(g_strconcat(
        "{kind: Secret, metadata: {name: s}, stringData: {JAVA_OPTS: hunter2}}", pod, NULL)));
    ck_assert_str_eq(withheld(output), ALL);
    ASSERT_LACKS(output.out, "hunter2");
}

TEST(a_limit_range_fills_in_a_missing_limit) {
    assert_heap(
        explain_file(
            "{kind: LimitRange, spec: {limits: [{type: Container, default: {memory: 2Gi}}]}}\n---\n"
            "{kind: Pod, spec: {containers: [{name: a}]}}"),
        512);
}

TEST(a_repeated_key_takes_its_last_value_and_prose_may_have_curly_quotes) {
    assert_heap(explain_file("metadata: {labels: {a: b, a: c}, annotations: {a: \u201cb\u201d}}\n"
                             "containers: [{resources: {limits: {memory: 1Gi, memory: 2Gi}}}]"),
                512);
}

TEST(a_variable_from_a_limit_follows_the_option_that_overrides_it) {
    hr_test_write("pod.yaml",
                  "containers: [{command: [java, '-XX:ActiveProcessorCount=$(N)', A], env: "
                  "[{name: N, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]}]");
    ck_assert_str_eq(
        column(EXPLAIN("pod.yaml", "--host-cpus=2", "--cpu-limit=2500m,None"), "processors"),
        "3 -");
}

TEST(an_init_container_is_explained_if_it_starts_a_jvm) {
    hr_test_output output = explain_file(
        "containers: [{name: a}]\n"
        "initContainers: [{name: b, command: [chown]}, {name: c, command: [java, A]}]");
    ck_assert_str_eq(column(output, "container"), "pod/a pod/c");
}

TEST(two_collectors_draw_a_warning) {
    ASSERT_CONTAINS(EXPLAIN("--jvm-options", "-XX:+UseG1GC -XX:+UseSerialGC").out,
                    "will not start");
    ASSERT_LACKS(EXPLAIN("--jvm-options", "-XX:+UseG1GC -XX:-UseG1GC -XX:+UseSerialGC").out,
                 "will not start");
}

static const char *const mistakes[][2] = {
    {"resources: {limits: {memory: 2GB}}", "2Gi"},
    {"resource: {limits: {cpu: 1}}", "did you mean \"resources\""},
    {"resources: {limit: {cpu: 1}}", "did you mean \"limits\""},
    {"resources: {limits: {cpu: 1}, requests: {cpu: 2}}", "above the limit"},
    {"env: [{name: A, value: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}, &a {name: A, value: "
     "$(A)$(A)$(A)$(A)}, *a, *a, *a, *a, *a]",
     "128 KiB"},
};

TEST_EACH(a_mistake_in_a_manifest_is_named_with_its_line, COUNT_OF(mistakes)) {
    hr_test_output output = explain_container(mistakes[_i][0]);
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "pod.yaml:8:");
    ASSERT_CONTAINS(output.err, mistakes[_i][1]);
}

TEST(a_container_without_a_limit_takes_the_pods) {
    hr_test_write("pod.yaml", "spec:\n"
                              "  resources: {limits: {cpu: 3}}\n"
                              "  containers: [{name: a}, {resources: {limits: {cpu: 0.5}}}]\n");
    ck_assert_str_eq(column(EXPLAIN("pod.yaml"), "processors"), "3 1");
}

TEST(many_containers_that_share_a_huge_value_are_refused) {
    g_autoptr(GString) pod = g_string_new(NULL);
    g_string_printf(pod, "kind: ConfigMap\nmetadata: {name: m}\ndata: {JAVA_OPTS: %0100000d}\n", 0);
    g_string_append(pod, "containers:\n");
    for (int i = 0; i < 1000; i++) {
        g_string_append(pod, "- envFrom: [{configMapRef: {name: m}}]\n");
    }
    hr_test_write("pod.yaml", pod->str);
    hr_test_output output = EXPLAIN("pod.yaml");
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, "64 MiB");
}
