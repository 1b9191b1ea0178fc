/* Each workload checks its own results, and fails its sample if they are wrong. */
#include "protocol/protocol.h"
#include "request.h"

#define OBJECTS(...) request(SHIPPED_SUITES "/objects", HR_SAMPLE_FLAG " " __VA_ARGS__)

static bool is_available(const char *benchmark, const char *strategy) {
    json_object *description = request(SHIPPED_SUITES "/objects", HR_DESCRIBE_FLAG);
    json_object *found =
        find_named(find_named(description, "/benchmarks", benchmark), "/strategies", strategy);
    return found && !find(found, "/unavailable");
}

static const char *const workloads[][2] = {
    {"objects/ring", "operations=200000 heap=4194304"},
    {"objects/cache", "operations=50000 entries=8192 heap=5x"},
    {"objects/shared-graph", "operations=100000 entries=8192 heap=4194304"},
    {"objects/mixed", "operations=120000"},
    {"objects/large-arrays", "operations=200 size=100000 heap=5x"},
};
static const char *const strategies[] = {"generational", "semispace", "mark-compact", "boehm",
                                         "glibc"};

TEST_EACH(an_object_workload_is_right_under_every_strategy, COUNT_OF(workloads)) {
    const char *benchmark = workloads[_i][0];
    for (size_t i = 0; i < COUNT_OF(strategies); i++) {
        if (is_available(benchmark, strategies[i])) {
            json_object *reply = OBJECTS("benchmark=%s strategy=%s threads=2 %s", benchmark,
                                         strategies[i], workloads[_i][1]);
            ASSERT_OK(reply);
            ck_assert(g_str_equal(strategies[i], "glibc") || event_count(reply, "pause") > 0);
        }
    }
    if (!is_available(benchmark, "boehm")) {
        SKIP("the others hold, but this build has no Boehm collector (Debian: libgc-dev)");
    }
}

static const struct {
    const char *layout;
    double bytes;
} ring_objects[] = {
    {"default", 32}, {"nocoops", 32}, {"nocoops-noccp", 40}, {"align16", 32}, {"compact", 32}};
static const char *const polls[] = {"thread-page", "global-page", "flag"};

TEST_EACH(the_ring_runs_in_every_variant_with_its_layouts_object_size, COUNT_OF(ring_objects)) {
    for (size_t i = 0; i < 2 * COUNT_OF(polls); i++) {
        json_object *reply = OBJECTS("benchmark=objects/ring threads=2 operations=100000 "
                                     "heap=4194304 layout=%s poll=%s strategy=%s",
                                     ring_objects[_i].layout, polls[i / 2], strategies[i % 2]);
        ck_assert_double_eq(number_at(reply, "/metrics/allocated"), ring_objects[_i].bytes);
    }
}

TEST(binary_trees_builds_its_nodes_in_72_mebibytes) {
    json_object *reply = OBJECTS("benchmark=objects/binary-trees threads=1 operations=1");
    ck_assert_double_eq(number_at(reply, "/operations"), 34847678);
    ck_assert_double_eq(number_at(reply, "/metrics/allocated"), 24);
    ck_assert_double_eq(number_at(reply, "/effective/heap"), 72 << 20);
    ck_assert_double_eq_tol(number_at(reply, "/metrics/heap_live"), 24 << 19, 1 << 16);
}

TEST(a_heap_below_the_live_size_is_out_of_memory) {
    json_object *reply = OBJECTS("benchmark=objects/binary-trees threads=1 heap=0.9x operations=1");
    ck_assert_str_eq(text_at(reply, "/status"), "oom");
}

static const char *const sized[] = {"objects/cache entries=50000", "objects/mixed",
                                    "objects/shared-graph entries=50000", "objects/large-arrays"};

TEST_EACH(the_stated_live_size_is_the_one_that_the_collector_finds, COUNT_OF(sized)) {
    json_object *reply =
        OBJECTS("benchmark=%s strategy=mark-compact threads=2 heap=10x operations=10", sized[_i]);
    double stated = number_at(reply, "/effective/heap") / 10;
    ck_assert_double_eq_tol(number_at(reply, "/metrics/heap_live") / stated, 1, 0.05);
}

TEST_EACH(every_stop_of_the_spinning_threads_is_timed, COUNT_OF(polls)) {
    json_object *reply = request(
        SHIPPED_SUITES "/safepoint",
        HR_SAMPLE_FLAG " benchmark=safepoint/stop threads=2 operations=20 poll=%s", polls[_i]);
    ck_assert_double_ge(event_count(reply, "ttsp"), 1);
    ck_assert_double_le(event_count(reply, "ttsp"), 20);
    ck_assert_double_ge(event_count(reply, "pause"), 20);
}

TEST(start_up_reports_the_idle_process_and_not_the_suite) {
    json_object *reply = request(SHIPPED_SUITES "/runtime",
                                 HR_SAMPLE_FLAG " benchmark=runtime/start-up operations=2");
    ck_assert_double_gt(number_at(reply, "/metrics/peak_rss"), 100000);
    ck_assert_double_gt(number_at(reply, "/metrics/cpu_time"), 0);
}

TEST(a_description_tells_what_makes_a_sample_long) {
    json_object *description = request(SHIPPED_SUITES "/objects", HR_DESCRIBE_FLAG);
    json_object *cache = find_named(description, "/benchmarks", "objects/cache");
    ck_assert_double_gt(number_at(cache, "/minimum_ns"), 0);
    ck_assert_double_gt(number_at(find_named(cache, "/strategies", "hotspot-g1"), "/warm_up_ns"),
                        0);
    ck_assert_ptr_null(find(find_named(cache, "/strategies", "generational"), "/warm_up_ns"));
}

TEST(without_java_its_strategies_name_the_cure) {
    g_setenv("JAVA_HOME", hr_test_folder(), TRUE);
    json_object *reply = OBJECTS("benchmark=objects/ring strategy=hotspot-g1 operations=1");
    ck_assert_str_eq(text_at(reply, "/status"), "skipped");
    ASSERT_CONTAINS(text_at(reply, "/message"), "JAVA_HOME");
}

static const char *const service_strategies[] = {
    "semispace",      "pooled",       "unpooled",        "heap-array",
    "direct-cleaner", "direct-paced", "direct-explicit", "glibc"};

#define SERVICE(...) request(SHIPPED_SUITES "/service", HR_SAMPLE_FLAG " " __VA_ARGS__)

TEST_EACH(every_request_is_answered_and_timed, COUNT_OF(service_strategies)) {
    json_object *reply = SERVICE("benchmark=service/requests strategy=%s threads=2 rate=100000 "
                                 "operations=400",
                                 service_strategies[_i]);
    ck_assert_double_eq(event_count(reply, "request"), 800);
    ck_assert_int_eq(find(reply, "/metrics/direct_peak") &&
                         number_at(reply, "/metrics/direct_peak") > 0,
                     g_str_has_prefix(service_strategies[_i], "direct"));
}

TEST(a_request_is_timed_from_when_it_was_due) {
    json_object *reply =
        SERVICE("benchmark=service/requests threads=1 burst=100 rate=100000 operations=100");
    ck_assert_double_ge(number_at(reply, "/distributions/request/maximum"),
                        99.99 * number_at(reply, "/metrics/time"));
}

TEST(each_io_worker_is_a_thread_with_memory_of_its_own) {
    json_object *few = SERVICE("benchmark=service/workers active_processors=1 operations=10");
    json_object *many = SERVICE("benchmark=service/workers active_processors=12 operations=10");
    ck_assert_double_eq(number_at(few, "/metrics/io_workers"), 4);
    ck_assert_double_eq(number_at(many, "/metrics/io_workers"), 12);
    ck_assert_double_ge(number_at(many, "/metrics/thread_count"), 13);
    ck_assert_double_ge(number_at(many, "/metrics/peak_rss") - number_at(few, "/metrics/peak_rss"),
                        7 * (4 << 20));
}
