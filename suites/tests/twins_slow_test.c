/* Each twin checks its own results. Without a JDK or Netty its strategy is skipped. */
#include "protocol/protocol.h"
#include "request.h"

static json_object *ask(const char *flag, const char *benchmark, const char *settings) {
    g_autofree char *suite =
        g_strdup_printf(SHIPPED_SUITES "/%.*s", (int)strcspn(benchmark, "/"), benchmark);
    json_object *reply = request(suite, "%s benchmark=%s %s", flag, benchmark, settings);
    if (g_str_equal(text_at(reply, "/status"), "skipped")) {
        SKIP("%s", text_at(reply, "/message"));
    }
    return reply;
}

static const char *const twins[][2] = {
    {"objects/cache", "strategy=hotspot-g1 entries=50000"},
    {"objects/shared-graph", "strategy=hotspot-parallel threads=2"},
    {"objects/binary-trees", "strategy=hotspot-serial"},
    {"buffers/cycle", "strategy=hotspot-arena"},
    {"buffers/handoff", "strategy=netty"},
    {"buffers/retain", "strategy=netty"},
    {"buffers/mixed", "strategy=hotspot-direct-explicit"},
    {"buffers/fragmentation", "strategy=netty"},
    {"buffers/socket", "strategy=netty size=300001"},
    {"slice/scan", "strategy=hotspot-serial"},
    {"slice/random", "strategy=hotspot-serial backing=direct"},
    {"slice/bulk", "strategy=hotspot-serial operation=utf8-count size=5003"},
    {"slice/bulk", "strategy=hotspot-serial operation=search size=100000"},
    {"safepoint/stop", "strategy=hotspot-serial"},
};

TEST_EACH(a_twin_gets_the_right_results, COUNT_OF(twins)) {
    g_autofree char *settings = g_strdup_printf("%s threads=1 operations=10", twins[_i][1]);
    json_object *reply = ask(HR_SAMPLE_FLAG, twins[_i][0], settings);
    ASSERT_OK(reply);
    ck_assert_double_gt(number_at(reply, "/metrics/time"), 0);
}

/* Each operation tenures 128 bytes or more, and the old space has over 200 MB to spare. */
TEST(a_twins_sample_fills_a_large_old_space) {
    json_object *reply = ask(HR_CALIBRATE_FLAG, "objects/cache",
                             "strategy=hotspot-serial threads=1 heap=400000000 target_ns=1");
    ck_assert_double_gt(number_at(reply, "/operations") * 128, 200e6);
}

#define SMALL_NETTY "strategy=netty threads=1 direct_limit=33554432 operations=1"

TEST(netty_pools_under_a_small_limit_and_names_its_version) {
    json_object *reply = ask(HR_SAMPLE_FLAG, "buffers/cycle", SMALL_NETTY);
    ck_assert_str_eq(text_at(reply, "/effective/netty_pools"), "true");
    ck_assert(g_str_has_prefix(text_at(reply, "/effective/netty"), "4."));
}

TEST(a_class_path_without_netty_names_the_cure) {
    g_setenv("HEAPRIG_NETTY", hr_test_folder(), TRUE);
    json_object *reply = ask(HR_SAMPLE_FLAG, "buffers/cycle", SMALL_NETTY);
    ck_assert_str_eq(text_at(reply, "/status"), "failed");
    ASSERT_CONTAINS(text_at(reply, "/message"), "$HEAPRIG_NETTY");
}
