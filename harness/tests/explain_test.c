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

static hr_test_output explain_container(const char *container) {
    g_autofree char *pod = g_strdup_printf("kind: ConfigMap\nmetadata: {name: jvm}\n"
                                           "data: {JAVA_OPTS: -Xmx48m, HEAP: 80m}\n---\n"
                                           "kind: Pod\nspec:\n  containers:\n  - {%s}\n",
                                           container);
    hr_test_write("pod.yaml", pod);
    return EXPLAIN("pod.yaml", "--host-cpus", "8", "--host-memory", "4Gi");
}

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
    {"envFrom: [{configMapRef: {name: jvm}}], command: [java, '-Xmx$(HEAP)']", 80},
    {"envFrom: [{configMapRef: {name: jvm}}], command: [java, -jar, a.jar, -Xmx8m]", 1024},
    {"envFrom: [{configMapRef: {name: jvm}}], command: [sh, -c, 'java -Xmx8m $JAVA_OPTS A']", 48},
    {"command: [java, -jar, -Xmx64m, a.jar, -Xmx8m]", 64},
    {"envFrom: [{configMapRef: {name: jvm}}], command: [sh, -c, 'java -jar $JAVA_OPTS a.jar']", 48},
    {"envFrom: [{configMapRef: {name: jvm}}], command: [sh, -c, 'java -jar $JAR $JAVA_OPTS']",
     1024},
    {"envFrom: [{configMapRef: {name: jvm}}], command: [sh, -c, 'java $MY_JAVA_OPTS A']", 1024},
    {"env: [{name: JAVA_TOOL_OPTIONS, value: -Xmx16m}], args: [-Xmx32m]", 32},
    {"env: [{name: _JAVA_OPTIONS, value: -Xmx16m}], args: [-Xmx32m]", 16},
    {"env: [{name: MAVEN_OPTS, value: -Xmx16m}]", 1024},
};

TEST_EACH(jvm_options_count_only_where_they_reach_the_jvm, COUNT_OF(heaps)) {
    g_autofree char *expected = g_strdup_printf("%u", heaps[_i].heap_mib << 20);
    ck_assert_str_eq(column(explain_container(heaps[_i].container), "max_heap"), expected);
}

TEST(two_collectors_draw_a_warning) {
    ASSERT_CONTAINS(EXPLAIN("--jvm-options", "-XX:+UseG1GC -XX:+UseSerialGC").out,
                    "will not start");
    ASSERT_LACKS(EXPLAIN("--jvm-options", "-XX:+UseG1GC -XX:-UseG1GC -XX:+UseSerialGC").out,
                 "will not start");
}

static const char *const mistakes[][2] = {
    {"resources: {limits: {memory: 256m}}", "256Mi"},
    {"resources: {limit: {cpu: 1}}", "did you mean \"limits\""},
    {"resources: {limits: {cpu: 1}, requests: {cpu: 2}}", "above the limit"},
    {"env: [{name: JAVA_OPTS, value: -Xmx1.5g}]", "-Xmx1.5g"},
    {"args: ['-Xmx$(UNSET)']", "does not give that variable"},
    {"env: [{name: A, value: $A$A$A$A$A$A$A$A$A$A$A$A$A$A$A$A$A$A$A$A}], args: [$A]", "128 KiB"},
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
