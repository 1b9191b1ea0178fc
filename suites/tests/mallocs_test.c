#include "protocol/protocol.h"
#include "request.h"

#define MALLOCS(...)                                                                               \
    request(SHIPPED_SUITES "/mallocs", HR_SAMPLE_FLAG " benchmark=mallocs/" __VA_ARGS__)

static const char *const cells[] = {"exchange operations=1", "thread-churn operations=40",
                                    "false-sharing operations=64", "realloc operations=8 size=5000",
                                    "burst operations=1 calm_ms=2 survivors=few"};

TEST_EACH(a_workload_finds_its_blocks_intact_on_three_threads, COUNT_OF(cells)) {
    json_object *reply = MALLOCS("%s threads=3", cells[_i]);
    ASSERT_OK(reply);
}

TEST(a_lone_thread_shares_no_line) {
    json_object *reply = MALLOCS("false-sharing threads=1 operations=64");
    ck_assert_double_eq(number_at(reply, "/metrics/falsely_shared"), 0);
}

TEST(a_block_moves_only_if_it_grows) {
    json_object *still = MALLOCS("realloc threads=1 operations=8 size=16");
    json_object *grown = MALLOCS("realloc threads=1 operations=8 size=65536");
    ck_assert_double_eq(number_at(still, "/metrics/relocations"), 0);
    ck_assert_double_ge(number_at(grown, "/metrics/relocations"), 1);
}

static void require_glibc(json_object *reply) {
    if (!strstr(json_object_to_json_string(reply), "libc.so")) {
        SKIP("a sanitizer serves malloc here");
    }
}

TEST(glibc_keeps_threads_on_the_lines_that_they_were_dealt) {
    json_object *reply = MALLOCS("false-sharing threads=2 operations=64");
    require_glibc(reply);
    ck_assert_double_gt(number_at(reply, "/metrics/falsely_shared"), 0);
}

TEST(glibc_returns_a_burst_unless_survivors_pin_it) {
    json_object *freed = MALLOCS("burst threads=1 operations=1 calm_ms=0 survivors=none");
    json_object *pinned = MALLOCS("burst threads=1 operations=1 calm_ms=0 survivors=few");
    require_glibc(freed);
    ck_assert_double_gt(number_at(pinned, "/metrics/rss_after_burst"), 32 << 20);
    ck_assert_double_lt(number_at(freed, "/metrics/rss_after_burst"), 16 << 20);
}
