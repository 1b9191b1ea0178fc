#include "protocol/protocol.h"
#include "request.h"

#define BUFFERS(...) request(SHIPPED_SUITES "/buffers", HR_SAMPLE_FLAG " " __VA_ARGS__)
#define MEBIBYTE (1024.0 * 1024)

static const char *const workloads[] = {"cycle size=100", "handoff size=100", "mixed",
                                        "socket size=300000 direct_limit=8388608"};
static const char *const strategies[] = {"pooled",         "unpooled",     "heap-array",
                                         "direct-cleaner", "direct-paced", "direct-explicit",
                                         "glibc"};

/* At the runtime's stop, the paranoid level prints any buffer that a workload did not release. */
TEST_EACH(a_buffer_workload_uses_its_strategys_memory_and_gives_all_up, COUNT_OF(workloads)) {
    for (size_t i = 0; i < COUNT_OF(strategies); i++) {
        json_object *reply = BUFFERS("benchmark=buffers/%s strategy=%s threads=1 operations=20",
                                     workloads[_i], strategies[i]);
        ASSERT_OK(reply);
        ck_assert_int_eq(find(reply, "/metrics/pool_peak") &&
                             number_at(reply, "/metrics/pool_peak") > 0,
                         g_str_has_suffix(strategies[i], "pooled"));
        if (g_str_has_prefix(strategies[i], "direct")) {
            ck_assert_double_gt(number_at(reply, "/metrics/direct_peak"), 0);
        }
    }
    g_setenv(HR_REPLY_VARIABLE, "reply.json", TRUE);
    hr_test_output output = run_suite(
        SHIPPED_SUITES "/buffers",
        HR_SAMPLE_FLAG " benchmark=buffers/%s threads=2 operations=20 leak_detection=paranoid",
        workloads[_i]);
    ck_assert_int_eq(output.status, 0);
    ck_assert_ptr_null(strstr(output.err, "LEAK"));
}

TEST(survivors_of_bursts_cost_the_pool_at_most_three_times_the_live_bytes) {
    json_object *reply = BUFFERS("benchmark=buffers/fragmentation threads=1 operations=1");
    ck_assert_double_ge(number_at(reply, "/metrics/pool_peak"), 22 * MEBIBYTE - 1);
    ck_assert_double_le(number_at(reply, "/metrics/pool_peak"), 66 * MEBIBYTE);
}

#define LAG                                                                                        \
    "benchmark=buffers/cleaner-lag threads=1 operations=1500 size=65536 direct_limit=33554432 "

TEST(dropped_direct_buffers_pile_up_to_the_limit_and_stall) {
    json_object *reply = BUFFERS(LAG "strategy=direct-cleaner");
    ck_assert_double_eq(number_at(reply, "/metrics/direct_peak"), 32 * MEBIBYTE);
    ck_assert_double_ge(event_count(reply, "pause"), 1);
}

TEST(without_explicit_collection_only_paced_direct_buffers_last) {
    json_object *reply = BUFFERS(LAG "strategy=direct-cleaner explicit_gc=disabled");
    ck_assert_str_eq(text_at(reply, "/status"), "oom");
    reply = BUFFERS(LAG "strategy=direct-paced explicit_gc=disabled");
    ASSERT_OK(reply);
    ck_assert_double_le(number_at(reply, "/metrics/direct_peak"), 16 * MEBIBYTE);
}

static const struct {
    const char *level;
    double caught;
} levels[] = {{"disabled", 0}, {"simple", 1.0 / 128}, {"advanced", 1.0 / 128}, {"paranoid", 1}};

TEST_EACH(each_leak_level_catches_its_share, COUNT_OF(levels)) {
    json_object *reply = BUFFERS(
        "benchmark=buffers/leak threads=1 operations=2000000 leak_detection=%s", levels[_i].level);
    ck_assert_double_eq_tol(number_at(reply, "/metrics/leaks_caught"), levels[_i].caught, 0.004);
}
