/* Default options in a process whose address space is limited, as by ulimit -v and ulimit -d. */
#include "fixture.h"
#include "heaprig/direct.h"
#include "heaprig/pool.h"

#include <pthread.h>
#include <sys/resource.h>

enum { THREADS = 8 };

static const struct {
    int resource;
    const char *in_use;
    size_t room;
} limits[] = {
    {RLIMIT_AS, "VmSize:", 200 * MIB},
    {RLIMIT_AS, "VmSize:", 333 * MIB},
    {RLIMIT_AS, "VmSize:", 1024 * MIB},
    {RLIMIT_DATA, "VmData:", 256 * MIB},
};

static void restrict_to(size_t row) {
    rlim_t bytes = fixture_status_bytes(limits[row].in_use) + limits[row].room;
    REQUIRE(setrlimit(limits[row].resource, &(struct rlimit){bytes, RLIM_INFINITY}) == 0);
}

static hr_thread *start(size_t row, hr_collector_kind collector) {
    restrict_to(row);
    hr_thread *thread;
    OK(hr_runtime_start(&(hr_options){.collector = collector}));
    OK(hr_thread_attach("main", &thread));
    return thread;
}

static void use_every_part(hr_thread *thread, size_t index, void *all_attached) {
    hr_native_enter(thread);
    pthread_barrier_wait(all_attached);
    hr_native_leave(thread);
    hr_handle global;
    OK(hr_global_create(fixture_array(thread, HR_LONG, 1000 * index), &global));
    OK(hr_direct_allocate(thread, 4096, hr_push(thread, HR_NULL)));
    hr_buffer buffer;
    OK(hr_pool_allocate(thread, 4096, &buffer));
    hr_collect(thread, HR_COLLECT_COMPACT);
    OK(hr_buffer_release(thread, buffer, NULL));
    hr_global_destroy(global);
}

TEST_EACH(the_default_heap_leaves_room_for_threads_tables_and_buffers,
          COUNT_OF(limits) * HR_COLLECTOR_COUNT) {
    hr_thread *thread = start(_i / HR_COLLECTOR_COUNT, _i % HR_COLLECTOR_COUNT);
    pthread_barrier_t all_attached;
    pthread_barrier_init(&all_attached, NULL, THREADS);
    fixture_threads(thread, THREADS, use_every_part, &all_attached);
    ck_assert_uint_ge(hr_heap_read_stats().limit, limits[_i / HR_COLLECTOR_COUNT].room / 8);
    fixture_stop(thread);
}

TEST(dead_direct_buffers_are_collected_before_they_fill_the_address_space) {
    hr_thread *thread = start(0, HR_GENERATIONAL);
    hr_handle buffer = hr_push(thread, HR_NULL);
    for (size_t i = 0; i < 400; i++) {
        OK(hr_direct_allocate(thread, MIB, buffer));
    }
    ck_assert_uint_lt(hr_direct_read_stats().limit, limits[0].room);
    fixture_stop(thread);
}

TEST_EACH(a_collection_works_when_the_program_has_taken_all_the_rest, HR_COLLECTOR_COUNT) {
    hr_thread *thread = start(0, _i);
    hr_handle kept = hr_push(thread, fixture_array(thread, HR_REF, 1000));
    REQUIRE(setrlimit(RLIMIT_AS,
                      &(struct rlimit){fixture_status_bytes("VmSize:"), RLIM_INFINITY}) == 0);
    hr_collect(thread, HR_COLLECT_FULL);
    hr_collect(thread, HR_COLLECT_COMPACT);
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY}) == 0);
    ck_assert_uint_eq(hr_array_length(hr_get(kept)), 1000);
    fixture_stop(thread);
}

TEST(a_trimmed_pool_gives_its_address_space_back) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = 256 * MIB});
    hr_buffer buffers[64];
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        OK(hr_pool_allocate(thread, 2 * MIB, &buffers[i]));
    }
    size_t full = fixture_status_bytes("VmSize:");
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        OK(hr_buffer_release(thread, buffers[i], NULL));
    }
    hr_pool_trim(thread);
    ck_assert_uint_lt(fixture_status_bytes("VmSize:"), full - 32 * MIB);
    fixture_stop(thread);
}
