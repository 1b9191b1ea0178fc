#include "support/fixture.h"

#include "heaprig/cleaner.h"
#include "heaprig/direct.h"
#include "heaprig/safepoint.h"

#include <sched.h>

enum { THREADS = 4 };

static void expect_nothing_held(hr_thread *thread) {
    hr_collect(thread, HR_COLLECT_FULL);
    hr_cleaner_drain(thread);
    hr_direct_stats stats = hr_direct_read_stats();
    ck_assert_uint_eq(stats.count, 0);
    ck_assert_uint_eq(stats.used, 0);
    hr_handle all = hr_push(thread, HR_NULL);
    OK(hr_direct_allocate(thread, (int64_t)stats.limit, all));
}

static void make_garbage(hr_thread *thread, size_t index, void *data) {
    (void)data;
    hr_handle buffer = hr_push(thread, HR_NULL);
    for (size_t i = 0; i < 500; i++) {
        hr_set(buffer, HR_NULL);
        OK(hr_direct_allocate(thread, index == 0 ? 512 * KIB : 30 * KIB, buffer));
    }
}

/* JDK-8344332 */
TEST(threads_that_only_make_garbage_never_run_out) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = MIB});
    fixture_threads(thread, 2 * THREADS, make_garbage, NULL);
    ck_assert_uint_le(hr_native_read(HR_NATIVE_DIRECT).peak_bytes, MIB);
    expect_nothing_held(thread);
    fixture_stop(thread);
}

enum { SHARED_SLOTS = 8, OWN_BYTES = 200 };

/* A buffer that is freed early, or twice, is soon zeroed for another owner. */
static void clean_and_collect(hr_thread *thread, size_t index, void *data) {
    hr_handle shared = *(hr_handle *)data;
    hr_handle own = hr_push(thread, HR_NULL);
    hr_handle fresh = hr_push(thread, HR_NULL);
    uint64_t random = fixture_seed(index);
    for (size_t i = 0; i < 3000; i++) {
        OK(hr_direct_allocate(thread, OWN_BYTES, own));
        OK(hr_direct_slice(thread, own, 0, OWN_BYTES, own));
        memset(hr_direct_address(hr_get(own)), 1 + (int)index, OWN_BYTES);
        if (fixture_random(&random, 32) == 0) {
            hr_collect(thread, i % 8 == 0 ? HR_COLLECT_FULL : HR_COLLECT_YOUNG);
            hr_cleaner_drain(thread);
        }
        OK(hr_direct_allocate(thread, OWN_BYTES, fresh));
        OK(hr_array_store(thread, hr_get(shared), fixture_random(&random, SHARED_SLOTS),
                          hr_get(fresh)));
        hr_ref victim;
        OK(hr_array_load(hr_get(shared), fixture_random(&random, SHARED_SLOTS), &victim));
        if (!hr_is_null(victim)) {
            OK(hr_direct_clean(victim));
        }
        REQUIRE(hr_direct_address(hr_get(own))[0] == (char)(1 + index));
    }
}

TEST(explicit_cleans_against_collections_free_each_buffer_once_and_none_early) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = 16 * MIB});
    hr_handle shared;
    OK(hr_global_create(fixture_array(thread, HR_REF, SHARED_SLOTS), &shared));
    fixture_threads(thread, THREADS, clean_and_collect, &shared);
    hr_global_destroy(shared);
    expect_nothing_held(thread);
    fixture_stop(thread);
}

enum { MOST_CYCLED_BYTES = 1024 };

/* The first thread needs all that the others are not using at the moment. */
static void cycle_or_take_the_rest(hr_thread *thread, size_t index, void *data) {
    _Atomic size_t *rounds = data;
    hr_handle buffer = hr_push(thread, HR_NULL);
    uint64_t random = fixture_seed(index);
    while (*rounds < 100) {
        size_t capacity = index == 0 ? 64 * KIB - (size_t)THREADS * MOST_CYCLED_BYTES
                                     : MOST_CYCLED_BYTES - 8 * fixture_random(&random, 4);
        OK(hr_direct_allocate(thread, (int64_t)capacity, buffer));
        char *bytes = hr_direct_address(hr_get(buffer));
        REQUIRE(bytes[0] == 0);
        bytes[0] = 1;
        OK(hr_direct_clean(hr_get(buffer)));
        if (index == 0) {
            OK(hr_direct_allocate(thread, (int64_t)capacity - 1, buffer));
            OK(hr_direct_clean(hr_get(buffer)));
            ++*rounds;
        }
    }
}

TEST(the_limit_takes_back_what_busy_threads_keep_for_reuse) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = 64 * KIB});
    _Atomic size_t rounds = 0;
    fixture_threads(thread, THREADS, cycle_or_take_the_rest, &rounds);
    expect_nothing_held(thread);
    fixture_stop(thread);
}

typedef struct {
    size_t capacity;
    _Atomic bool returned;
    bool stopped_meanwhile;
} allocation;

static void note_stop(void *data) {
    allocation *self = data;
    self->stopped_meanwhile |= !self->returned && hr_direct_read_stats().used == self->capacity;
}

static void allocate_or_stop(hr_thread *thread, size_t index, void *data) {
    allocation *self = data;
    if (index == 0) {
        hr_handle buffer = hr_push(thread, HR_NULL);
        OK(hr_direct_allocate(thread, (int64_t)self->capacity, buffer));
        self->returned = true;
        OK(hr_direct_clean(hr_get(buffer)));
        return;
    }
    hr_native_enter(thread);
    while (!self->returned && hr_direct_read_stats().used == 0) {
        sched_yield();
    }
    hr_native_leave(thread);
    hr_safepoint_run(thread, note_stop, self);
}

static void count_awaited(void *total, const hr_stop_event *event) {
    *(size_t *)total += event->threads_awaited;
}

/* JDK-8357959. The stop may miss the zeroing altogether, so it has several tries. */
TEST(a_stop_does_not_wait_for_a_large_buffer_to_be_zeroed) {
    size_t awaited;
    hr_thread *thread =
        fixture_start((hr_options){.events = {.stop = count_awaited, .data = &awaited}});
    bool seen = false;
    for (size_t tries = 0; tries < 50 && !seen; tries++) {
        allocation one = {.capacity = 48 * MIB};
        awaited = 0;
        fixture_threads(thread, 2, allocate_or_stop, &one);
        seen = one.stopped_meanwhile && awaited == 0;
    }
    ck_assert(seen);
    fixture_stop(thread);
}

static void wait_or_make_room(hr_thread *thread, size_t index, void *data) {
    if (index == 0) {
        OK(hr_direct_allocate(thread, MIB, hr_push(thread, HR_NULL)));
        return;
    }
    while (hr_heap_read_stats().collections == 0) {
        hr_poll(thread);
    }
    OK(hr_direct_clean(hr_get(*(hr_handle *)data)));
}

TEST(a_thread_that_backs_off_gets_what_another_frees_meanwhile) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = MIB});
    hr_handle hog = hr_push(thread, HR_NULL);
    OK(hr_direct_allocate(thread, MIB, hog));
    fixture_threads(thread, 2, wait_or_make_room, &hog);
    ck_assert_uint_eq(hr_direct_read_stats().count, 1);
    fixture_stop(thread);
}
