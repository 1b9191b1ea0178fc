/* Strategies that heaprig_add_strategy has put on the shipped workloads. */
#include "protocol/protocol.h"
#include "request.h"

#include <glib/gstdio.h>

#define GUESTS HR_BUILD_DIR "/suites/tests/guests"

static json_object *calibrate(const char *strategy, const char *cell) {
    return request(GUESTS, HR_CALIBRATE_FLAG " strategy=%s benchmark=%s target_ns=1000000",
                   strategy, cell);
}

static void assert_ended(json_object *reply, const char *status, const char *message) {
    ck_assert_str_eq(text_at(reply, "/status"), status);
    ASSERT_CONTAINS(text_at(reply, "/message"), message);
}

static const char *const sound_cells[] = {
    "objects/ring threads=2",  "objects/cache threads=2 entries=1024",
    "objects/mixed threads=1", "objects/large-arrays threads=1 size=65537",
    "buffers/mixed threads=2", "buffers/cycle threads=1 size=1",
    "buffers/socket threads=1"};

TEST_EACH(the_example_arena_passes_its_audit, COUNT_OF(sound_cells)) {
    ASSERT_OK(calibrate("arena", sound_cells[_i]));
}

static const char *const faults[][3] = {
    {"faulty", "repeats", "overlaps one in use"},
    {"faulty", "short", "overlaps one in use"},
    {"faulty", "misaligns", "not aligned"},
    {"faulty", "scribbles", "overwritten while it was in use"},
    {"faulty", "dirty", "should be zeroed"},
    {"faulty-collector", "repeats", "overlaps one in use"},
    {"faulty-collector", "dirty", "should be zeroed"},
};

/* This workload holds one block at a time and reads none, so it would notice nothing itself. */
TEST_EACH(wrong_memory_fails_the_cell, COUNT_OF(faults)) {
    g_setenv("FAULT", faults[_i][1], TRUE);
    assert_ended(calibrate(faults[_i][0], "buffers/cycle threads=1"), "failed", faults[_i][2]);
}

TEST(a_ring_that_laps_its_blocks_fails_only_where_they_live_so_long) {
    const char *format = HR_CALIBRATE_FLAG " threads=1 target_ns=50000000 strategy=%s benchmark=%s";
    g_setenv("FAULT", "laps", TRUE);
    ASSERT_OK(calibrate("faulty", "buffers/cycle threads=1"));
    assert_ended(request(GUESTS, format, "faulty", "buffers/mixed"), "failed", "overlaps");
    assert_ended(request(GUESTS, format, "faulty-collector", "buffers/mixed"), "failed",
                 "overlaps");
}

TEST(a_suite_that_is_run_by_hand_audits_too) {
    g_setenv("FAULT", "repeats", TRUE);
    hr_test_output output = run_suite(GUESTS, "--benchmark_filter=cycle.*faulty/ threads=1");
    ASSERT_CONTAINS(output.out, "overlaps one in use");
}

static void write_build(const char *folder, const char *fault) {
    g_autofree char *path = g_build_filename(folder, "suite", NULL);
    g_autofree char *script =
        g_strdup_printf("#!/bin/sh\nFAULT=%s exec '%s' \"$@\"\n", fault, GUESTS);
    g_mkdir(folder, 0700);
    hr_test_write(path, script);
    g_chmod(path, 0700);
}

TEST(a_gate_fails_a_candidate_that_is_faster_by_being_wrong) {
    write_build("before", "none");
    write_build("after", "repeats");
    hr_test_write("gate.yaml",
                  "programs: [{name: mine, benchmark: suite}]\n"
                  "matrix: {benchmark: '*buffers/cycle', strategy: faulty, threads: 1}\n");
    hr_test_output output = HEAPRIG("gate", "gate.yaml", "--baseline", "before", "--candidate",
                                    "after", "--filter", "*buffers/cycle", "--sample-time", "1ms");
    ASSERT_STATUS(output, 1);
    ASSERT_CONTAINS(output.out, "overlaps one in use");
}

TEST(a_strategy_is_skipped_where_it_says_that_it_cannot_run) {
    assert_ended(calibrate("faulty", "buffers/cycle threads=2"), "skipped", "one thread only");
    assert_ended(calibrate("arena", "buffers/handoff threads=1"), "skipped", "between threads");
    assert_ended(calibrate("arena", "objects/shared-graph threads=1"), "skipped", "cycles");
}

TEST(a_moving_collector_runs_the_shared_graph) {
    json_object *reply =
        request(GUESTS, HR_SAMPLE_FLAG " benchmark=objects/shared-graph strategy=precise "
                                       "threads=2 operations=100000 entries=8192 heap=4194304");
    ASSERT_OK(reply);
    ck_assert_double_gt(event_count(reply, "pause"), 0);
}
