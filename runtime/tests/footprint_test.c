/* The runtime's own memory, which is all that is resident beside the heap. */
#include "heaprig/cleaner.h"
#include "patterns.h"

#include <sys/prctl.h>

/* A huge page would be resident before the heap counts it as committed. */
static hr_thread *start(hr_collector_kind collector) {
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    return fixture_start((hr_options){
        .collector = collector, .ergonomics.max_heap = 256 * MIB, .pause_target_ns = 20000});
}

static long mebibytes_beyond(const char *key, size_t explained) {
    return ((long)fixture_status_bytes(key) - (long)explained) / (long)MIB;
}

TEST_EACH(the_tables_do_not_grow_with_the_work_done, PATTERN_COUNT *HR_COLLECTOR_COUNT) {
    const pattern *use = &patterns[_i / HR_COLLECTOR_COUNT];
    hr_collector_kind collector = _i % HR_COLLECTOR_COUNT;
    if (use->needs_collections && !hr_collector_describe(collector).collects) {
        return;
    }
    hr_thread *thread = start(collector);
    size_t before = fixture_status_bytes("VmRSS:");
    use->run(thread, PATTERN_FULL_SCALE);
    long own = mebibytes_beyond("VmHWM:", before + hr_heap_read_stats().committed_peak);
    ck_assert_msg(own < 16, "%s under %s: %ld MiB", use->name, hr_collector_name(collector), own);
    fixture_stop(thread);
}

TEST_EACH(the_tables_shrink_when_a_burst_has_passed, BURST_COUNT *HR_COLLECTOR_COUNT) {
    const pattern *use = &bursts[_i / HR_COLLECTOR_COUNT];
    hr_collector_kind collector = _i % HR_COLLECTOR_COUNT;
    if (use->needs_collections && !hr_collector_describe(collector).collects) {
        return;
    }
    hr_thread *thread = start(collector);
    size_t before = fixture_status_bytes("VmRSS:");
    use->run(thread, PATTERN_FULL_SCALE);
    hr_collect(thread, HR_COLLECT_FULL);
    hr_cleaner_drain(thread);
    hr_collect(thread, HR_COLLECT_FULL);
    long own = mebibytes_beyond("VmRSS:", before + hr_heap_read_stats().committed);
    ck_assert_msg(own < 4, "%s under %s: %ld MiB", use->name, hr_collector_name(collector), own);
    fixture_stop(thread);
}

static void count_run(void *runs, size_t word) {
    *(size_t *)runs += word;
}

TEST(a_stale_name_stays_harmless_after_its_memory_was_returned_and_used_again) {
    enum { COUNT = 200000 };
    static hr_weak stale[COUNT];
    hr_thread *thread = start(HR_GENERATIONAL);
    hr_handle referent = hr_push(thread, fixture_array(thread, HR_INT, 1));
    for (size_t i = 0; i < COUNT; i++) {
        OK(hr_weak_create(thread, hr_get(referent), &stale[i]));
    }
    hr_set(referent, fixture_array(thread, HR_INT, 1));
    hr_collect(thread, HR_COLLECT_FULL);
    size_t runs = 0;
    for (size_t i = 0; i < COUNT; i++) {
        OK(hr_cleaner_register(thread, hr_get(referent), count_run, &runs, 1, NULL));
    }
    for (size_t i = 0; i < COUNT; i++) {
        REQUIRE(hr_is_null(hr_weak_get(stale[i])));
        hr_weak_clear(stale[i]);
    }
    ck_assert_uint_eq(runs, 0);
    fixture_stop(thread);
    ck_assert_uint_eq(runs, COUNT);
}
