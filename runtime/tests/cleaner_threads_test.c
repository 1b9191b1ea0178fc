#include "fixture.h"
#include "heaprig/cleaner.h"

#include <sched.h>

enum { COUNT = 20000, MOVING_COLLECTORS = 3 };

static _Atomic int runs[COUNT];

static void count_run(void *data, size_t index) {
    REQUIRE(data == runs);
    runs[index]++;
}

static hr_cleanable watch(hr_thread *thread, hr_ref object, size_t index) {
    hr_cleanable cleanable;
    OK(hr_cleaner_register(thread, object, count_run, runs, index, &cleanable));
    return cleanable;
}

static void collect_and_drain(hr_thread *thread) {
    hr_collect(thread, HR_COLLECT_FULL);
    hr_cleaner_drain(thread);
}

TEST_EACH(a_cleaner_runs_once_its_object_is_dead_and_not_before, MOVING_COLLECTORS) {
    hr_thread *thread = fixture_start((hr_options){.collector = _i, .verify = true});
    hr_handle kept = hr_push(thread, fixture_array(thread, HR_INT, 1));
    hr_cleanable cleanable = watch(thread, hr_get(kept), 0);
    watch(thread, fixture_array(thread, HR_INT, 1), 1);
    watch(thread, fixture_array(thread, HR_BYTE, MIB), 2);
    collect_and_drain(thread);
    hr_collect(thread, HR_COLLECT_COMPACT);
    hr_cleaner_drain(thread);
    hr_reachability_fence(kept);
    ck_assert(runs[0] == 0 && runs[1] == 1 && runs[2] == 1);
    hr_pop(thread, kept);
    collect_and_drain(thread);
    ck_assert(runs[0] == 1 && !hr_clean(cleanable));
    fixture_stop(thread);
    ck_assert(runs[0] == 1 && runs[1] == 1 && runs[2] == 1);
}

TEST(a_full_collection_finds_a_young_object_that_only_a_dead_old_one_holds) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_handle holder = hr_push(thread, fixture_array(thread, HR_REF, 1));
    hr_collect(thread, HR_COLLECT_YOUNG);
    hr_ref young = fixture_array(thread, HR_INT, 1);
    watch(thread, young, 0);
    OK(hr_array_store(thread, hr_pop(thread, holder), 0, young));
    collect_and_drain(thread);
    ck_assert_int_eq(runs[0], 1);
    fixture_stop(thread);
}

TEST(the_cleaner_thread_needs_no_help) {
    hr_thread *thread = fixture_start((hr_options){0});
    watch(thread, fixture_array(thread, HR_INT, 1), 0);
    hr_collect(thread, HR_COLLECT_YOUNG);
    while (runs[0] == 0) {
        sched_yield();
    }
    fixture_stop(thread);
    ck_assert_int_eq(runs[0], 1);
}

TEST(a_stale_cleanable_does_not_fire_the_entry_that_replaced_it) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_handle kept = hr_push(thread, fixture_array(thread, HR_INT, 1));
    hr_cleanable first = watch(thread, hr_get(kept), 0);
    ck_assert(hr_clean(first));
    bool reused = false;
    for (size_t i = 1; i < COUNT; i++) {
        hr_cleanable later = watch(thread, hr_get(kept), i);
        reused |= later.watch == first.watch;
        REQUIRE(!hr_clean(first) && runs[i] == 0 && hr_clean(later));
    }
    ck_assert(reused);
    fixture_stop(thread);
}

TEST_EACH(stopping_the_runtime_runs_what_is_left, HR_COLLECTOR_COUNT) {
    hr_thread *thread = fixture_start((hr_options){.collector = _i});
    watch(thread, hr_get(hr_push(thread, fixture_array(thread, HR_INT, 1))), 0);
    fixture_stop(thread);
    ck_assert_int_eq(runs[0], 1);
}

static hr_cleanable cleanables[COUNT];

static void clean_or_collect(hr_thread *thread, size_t index, void *data) {
    (void)data;
    if (index == 0) {
        collect_and_drain(thread);
        return;
    }
    hr_native_enter(thread);
    for (size_t i = 0; i < COUNT; i++) {
        hr_clean(cleanables[COUNT - 1 - i]);
    }
    hr_native_leave(thread);
}

TEST_EACH(explicit_cleans_race_a_collection_and_each_action_runs_once, 4) {
    hr_thread *thread = fixture_start((hr_options){.collector = _i % MOVING_COLLECTORS});
    for (size_t i = 0; i < COUNT; i++) {
        cleanables[i] = watch(thread, fixture_array(thread, HR_INT, 1), i);
    }
    fixture_threads(thread, 3, clean_or_collect, NULL);
    fixture_stop(thread);
    size_t once = 0;
    for (size_t i = 0; i < COUNT; i++) {
        once += runs[i] == 1;
    }
    ck_assert_uint_eq(once, COUNT);
}

static void watch_and_leave(hr_thread *thread, size_t index, void *data) {
    (void)data;
    watch(thread, fixture_array(thread, HR_INT, 1), index);
}

TEST(a_cleaner_outlives_the_thread_that_registered_it) {
    hr_thread *thread = fixture_start((hr_options){0});
    fixture_threads(thread, 2, watch_and_leave, NULL);
    ck_assert(runs[0] == 0 && runs[1] == 0);
    collect_and_drain(thread);
    ck_assert(runs[0] == 1 && runs[1] == 1);
    fixture_stop(thread);
}

TEST_EACH(a_phantom_is_enqueued_after_the_weak_reference_is_cleared, MOVING_COLLECTORS) {
    hr_thread *thread = fixture_start((hr_options){.collector = _i});
    hr_reference_queue *queue;
    OK(hr_reference_queue_create(&queue));
    hr_handle kept = hr_push(thread, fixture_array(thread, HR_INT, 1));
    hr_weak weak;
    hr_weak cleared;
    OK(hr_weak_create(thread, hr_get(kept), &weak));
    OK(hr_weak_create(thread, hr_get(kept), &cleared));
    OK(hr_phantom_register(thread, hr_get(kept), queue, 42, NULL));
    hr_weak_clear(cleared);
    collect_and_drain(thread);
    size_t tag;
    ck_assert(!hr_reference_queue_poll(queue, &tag));
    ck_assert(hr_same(hr_weak_get(weak), hr_get(kept)) && hr_is_null(hr_weak_get(cleared)));
    hr_pop(thread, kept);
    collect_and_drain(thread);
    ck_assert(hr_is_null(hr_weak_get(weak)));
    ck_assert(hr_reference_queue_poll(queue, &tag) && tag == 42);
    ck_assert(!hr_reference_queue_poll(queue, &tag));
    OK(hr_phantom_register(thread, fixture_array(thread, HR_INT, 1), queue, 7, NULL));
    hr_reference_queue_destroy(queue);
    fixture_stop(thread);
}
