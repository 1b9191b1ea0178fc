/* `explain` against real JVMs: those of $JAVA11_HOME, $JAVA21_HOME and $JAVA25_HOME. */
#include "cli.h"
#include "support/json.h"

static const char *const versions[] = {"11", "21", "25"};

/* Each comes after options that take the machine out of the answer. */
static const char *const option_lists[] = {
    "-XX:MaxRAMPercentage=33.3 -XX:MaxRAMFraction=2",
    "-XX:MaxRAM=200g -XX:+UseCompressedOops -XX:MaxRAMPercentage=50",
    "-XX:MaxRAM=200g -XX:ObjectAlignmentInBytes=16",
    "-Xmx301m -XX:G1HeapRegionSize=16m",
    "-Xmx301m -XX:+AggressiveHeap",
    "-XX:+UseParallelGC -XX:+UseSerialGC -XX:-UseParallelGC -Xmx0x4000000",
    "-XX:+UseParallelGC -XX:+UseSerialGC",
    "-XX:-UseG1GC",
    "-XX:+UseZGC",
    "-XX:ConcGCThreads=5",
    "-XX:MaxPermSize=64m -XX:+UseBiasedLocking",
    "-XX:+PrintGCDateStamps -XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+UseCGroupMemoryLimitForHeap",
    "-XX:+DebugNonSafepoints",
    "-Xss1.5m",
};

static const char *java_of(const char *version) {
    g_autofree char *variable = g_strdup_printf("JAVA%s_HOME", version);
    if (g_getenv(variable) == NULL) {
        SKIP("$%s does not name a JDK", variable);
    }
    return hr_test_keep(g_build_filename(g_getenv(variable), "bin", "java", NULL));
}

static void compare(const char *version, const char *list) {
    g_autofree char *options = g_strconcat(
        "-XX:+AlwaysActAsServerClassMachine -XX:ActiveProcessorCount=2 -XX:MaxRAM=2g ", list, NULL);
    g_setenv("JAVA_TOOL_OPTIONS", options, TRUE);
    hr_test_output real = hr_test_spawn(
        (const char *const[]){java_of(version), "-XX:+PrintFlagsFinal", "-version", NULL});
    g_autofree char *policy = g_strconcat("--cpu-policy=jdk", version, NULL);
    g_autoptr(json_object) rows =
        json_tokener_parse(HEAPRIG("explain", "--format=json", policy).out);
    json_object *heap = json_object_object_get(json_object_array_get_idx(rows, 0), "max_heap");
    ck_assert_msg((heap != NULL) == (real.status == 0), "%s: java exits %d", list, real.status);
    g_autofree char *line =
        g_strdup_printf(" MaxHeapSize += %s ", json_object_get_string(heap) ?: "");
    ck_assert_msg(heap == NULL || g_regex_match_simple(line, real.out, 0, 0), "%s: no%s", list,
                  line);
}

TEST_EACH(a_jvm_starts_or_not_and_sizes_its_heap_as_explained, COUNT_OF(versions)) {
    for (size_t i = 0; i < COUNT_OF(option_lists); i++) {
        compare(versions[_i], option_lists[i]);
    }
}
