#include "support/fixture.h"

#include "heaprig/cleaner.h"
#include "heaprig/direct.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static hr_handle allocate(hr_thread *thread, size_t capacity) {
    hr_handle buffer = hr_push(thread, HR_NULL);
    OK(hr_direct_allocate(thread, (int64_t)capacity, buffer));
    return buffer;
}

static void make_garbage(hr_thread *thread, size_t count, size_t capacity) {
    for (size_t i = 0; i < count; i++) {
        hr_pop(thread, allocate(thread, capacity));
    }
}

TEST_EACH(a_view_of_a_view_keeps_the_memory_until_it_is_dropped, HR_LAYOUT_COUNT) {
    hr_thread *thread =
        fixture_start((hr_options){.layout.mode = (hr_layout_mode)_i, .stress = 1, .verify = true});
    hr_handle view = allocate(thread, 100);
    hr_direct_address(hr_get(view))[15] = 7;
    OK(hr_direct_slice(thread, view, 10, 50, view));
    OK(hr_direct_slice(thread, view, 5, 20, view));
    OK(hr_direct_duplicate(thread, view, view));
    hr_collect(thread, HR_COLLECT_COMPACT);
    hr_cleaner_drain(thread);
    ck_assert_uint_eq(hr_direct_read_stats().used, 100);
    ck_assert_uint_eq(hr_direct_capacity(hr_get(view)), 20);
    ck_assert_int_eq(hr_direct_address(hr_get(view))[0], 7);

    hr_set(view, HR_NULL);
    hr_collect(thread, HR_COLLECT_FULL);
    hr_cleaner_drain(thread);
    ck_assert_uint_eq(hr_direct_read_stats().used, 0);
    fixture_stop(thread);
}

TEST(a_cleaned_buffer_and_its_views_have_no_memory) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_handle buffer = allocate(thread, 100);
    hr_handle view = hr_push(thread, HR_NULL);
    OK(hr_direct_slice(thread, buffer, 10, 50, view));
    OK(hr_direct_clean(hr_get(buffer)));
    ck_assert_ptr_null(hr_direct_address(hr_get(buffer)));
    ck_assert_ptr_null(hr_direct_address(hr_get(view)));
    ck_assert_uint_eq(hr_direct_capacity(hr_get(view)), 0);
    ssize_t result;
    ck_assert_int_eq(hr_channel_write(thread, -1, view, 0, 0, &result), HR_BAD_STATE);
    fixture_stop(thread);
}

TEST(cleaning_again_leaves_the_next_owner_of_the_memory_alone) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_handle first = allocate(thread, 100);
    OK(hr_direct_clean(hr_get(first)));
    allocate(thread, 100);
    OK(hr_direct_clean(hr_get(first)));
    hr_set(first, HR_NULL);
    hr_collect(thread, HR_COLLECT_FULL);
    hr_cleaner_drain(thread);
    ck_assert_uint_eq(hr_direct_read_stats().count, 1);
    fixture_stop(thread);
}

static bool is_zero(const char *bytes, size_t length) {
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, length - 1) == 0;
}

TEST(reused_memory_is_zeroed_to_its_last_byte) {
    hr_thread *thread = fixture_start((hr_options){0});
    for (size_t capacity = 1; capacity < 200000; capacity += 1 + capacity / 64) {
        for (size_t use = 0; use < 2; use++) {
            hr_ref buffer = hr_pop(thread, allocate(thread, capacity));
            char *bytes = hr_direct_address(buffer);
            REQUIRE(is_zero(bytes, capacity));
            memset(bytes, 1, capacity);
            OK(hr_direct_clean(buffer));
        }
    }
    fixture_stop(thread);
}

/* Enough is held to have left the cache, and a clean middle passes for a buffer that was hardly
 * used. Some come back at once, into a batch that is partly zeroed already. */
TEST_EACH(memory_that_a_collection_gave_back_is_zeroed_to_its_last_byte, 4) {
    static const size_t capacities[] = {2049, 4096, 100001, MIB + 7};
    size_t capacity = capacities[_i];
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = 24 * MIB});
    allocate(thread, 20 * MIB);
    for (size_t i = 0; i < 16 * MIB / capacity; i++) {
        hr_ref buffer = hr_pop(thread, allocate(thread, capacity));
        char *bytes = hr_direct_address(buffer);
        REQUIRE(is_zero(bytes, capacity));
        memset(bytes, 1, capacity);
        memset(bytes + capacity / 2, 0, 8);
        if (i % 3 == 0) {
            OK(hr_direct_clean(buffer));
        }
    }
    fixture_stop(thread);
}

TEST(bad_arguments_are_refused) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_handle buffer = allocate(thread, 100);
    hr_handle other = hr_push(thread, fixture_array(thread, HR_INT, 4));
    ssize_t result;
    ck_assert_int_eq(hr_direct_allocate(thread, (int64_t)INT32_MAX + 1, other), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_direct_slice(thread, buffer, 1, 100, other), HR_OUT_OF_BOUNDS);
    ck_assert_int_eq(hr_direct_slice(thread, buffer, 2, SIZE_MAX, other), HR_OUT_OF_BOUNDS);
    ck_assert_int_eq(hr_direct_duplicate(thread, other, other), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_direct_clean(HR_NULL), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_channel_read(thread, -1, other, 0, 1, &result), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_channel_read(thread, -1, buffer, 100, 1, &result), HR_OUT_OF_BOUNDS);
    fixture_stop(thread);
}

/* JDK-8294717 */
TEST(running_out_of_heap_leaves_no_native_memory_behind) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = MIB});
    hr_handle buffer = hr_push(thread, HR_NULL);
    hr_fail_allocation(thread, 1);
    ck_assert_int_eq(hr_direct_allocate(thread, MIB, buffer), HR_OUT_OF_MEMORY);
    ck_assert_uint_eq(hr_direct_read_stats().used, 0);
    OK(hr_direct_allocate(thread, MIB, buffer));
    fixture_stop(thread);
}

static void add_back_off(void *total_ns, hr_thread *thread, hr_pause_kind kind, uint64_t start_ns,
                         uint64_t end_ns) {
    (void)thread;
    if (kind == HR_PAUSE_DIRECT_BACKOFF) {
        *(uint64_t *)total_ns += end_ns - start_ns;
    }
}

TEST(a_failed_allocation_reports_all_its_sleeps_as_a_pause) {
    uint64_t total_ns = 0;
    hr_thread *thread = fixture_start((hr_options){
        .ergonomics.direct_limit = MIB, .events = {.pause = add_back_off, .data = &total_ns}});
    hr_handle buffer = allocate(thread, MIB);
    ck_assert_uint_eq(total_ns, 0);
    ck_assert_int_eq(hr_direct_allocate(thread, 1, buffer), HR_OUT_OF_DIRECT_MEMORY);
    ck_assert_uint_ge(total_ns, 511000000);
    ck_assert_uint_eq(hr_direct_capacity(hr_get(buffer)), MIB);
    fixture_stop(thread);
}

TEST(memory_kept_for_reuse_never_stands_in_the_way_of_the_limit) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = MIB});
    for (size_t capacity = 1000; capacity < 60000; capacity += 1000) {
        OK(hr_direct_clean(hr_pop(thread, allocate(thread, capacity))));
    }
    allocate(thread, MIB);
    ck_assert_uint_eq(hr_heap_read_stats().collections, 0);
    fixture_stop(thread);
}

static size_t held_bytes(void) {
    hr_native_reset_peaks();
    return hr_native_read(HR_NATIVE_DIRECT).peak_bytes;
}

static void fill_and_drop(hr_thread *thread, size_t total, size_t capacity) {
    hr_scope scope = hr_scope_open(thread);
    for (size_t i = 0; i < total / capacity; i++) {
        allocate(thread, capacity);
    }
    hr_scope_close(thread, scope);
    hr_collect(thread, HR_COLLECT_FULL);
    hr_cleaner_drain(thread);
}

TEST(memory_kept_for_reuse_yields_to_other_sizes_and_goes_when_idle) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = 1024 * MIB});
    for (size_t capacity = KIB; capacity <= 4 * MIB; capacity *= 8) {
        fill_and_drop(thread, 16 * MIB, capacity);
    }
    ck_assert_uint_le(hr_native_read(HR_NATIVE_DIRECT).peak_bytes, 18 * MIB);
    fill_and_drop(thread, 16 * MIB, 4 * KIB);
    ck_assert_uint_eq(hr_direct_read_stats().used, 0);
    for (size_t tries = 0; tries < 300 && held_bytes() > 2 * MIB; tries++) {
        usleep(100000);
    }
    ck_assert_uint_le(held_bytes(), 2 * MIB);
    fixture_stop(thread);
    ck_assert_uint_eq(held_bytes(), 0);
}

TEST(a_little_reuse_does_not_keep_much_memory_from_going) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = 1024 * MIB});
    fill_and_drop(thread, 32 * MIB, 64 * KIB);
    for (size_t tries = 0; tries < 300 && held_bytes() > 4 * MIB; tries++) {
        fill_and_drop(thread, MIB, 64 * KIB);
        usleep(100000);
    }
    ck_assert_uint_le(held_bytes(), 4 * MIB);
    fixture_stop(thread);
}

TEST_EACH(only_pacing_keeps_garbage_from_piling_up_to_the_limit, 2 * 3) {
    bool paced = _i % 2;
    hr_thread *thread = fixture_start((hr_options){.collector = (hr_collector_kind)(_i / 2),
                                                   .ergonomics.direct_limit = 32 * MIB});
    hr_direct_configure((hr_direct_options){.paced = paced});
    make_garbage(thread, 80, MIB / 2);
    size_t peak = hr_native_read(HR_NATIVE_DIRECT).peak_bytes;
    ck_assert_msg(paced ? peak <= 8 * MIB : peak == 32 * MIB, "the peak was %zu", peak);
    fixture_stop(thread);
}

TEST(pacing_finds_buffers_that_died_old_even_without_explicit_collection) {
    hr_thread *thread = fixture_start(
        (hr_options){.disable_explicit_gc = true, .ergonomics.direct_limit = 1024 * MIB});
    hr_direct_configure((hr_direct_options){.paced = true});
    hr_handle kept = hr_push(thread, fixture_array(thread, HR_REF, 16));
    for (size_t i = 0; i < 256; i++) {
        hr_ref buffer = hr_pop(thread, allocate(thread, MIB / 2));
        OK(hr_array_store(thread, hr_get(kept), i % 16, buffer));
    }
    ck_assert_uint_le(hr_native_read(HR_NATIVE_DIRECT).peak_bytes, 64 * MIB);
    fixture_stop(thread);
}

static char *bytes_of(hr_handle buffer) {
    hr_ref object = hr_get(buffer);
    return hr_is_direct(object) ? hr_direct_address(object)
                                : object.address + hr_array_type(HR_BYTE)->array.base_offset;
}

TEST_EACH(a_channel_moves_bytes_and_copies_only_those_of_arrays, 2) {
    enum { LENGTH = 70000 };
    bool arrays = _i;
    hr_thread *thread = fixture_start((hr_options){.collector = HR_SEMISPACE, .stress = 1});
    hr_handle buffers[2];
    for (size_t i = 0; i < 2; i++) {
        buffers[i] = arrays ? hr_push(thread, fixture_array(thread, HR_BYTE, LENGTH + 8))
                            : allocate(thread, LENGTH + 8);
    }
    for (size_t i = 0; i < LENGTH + 8; i++) {
        bytes_of(buffers[0])[i] = (char)(i % 251);
    }
    int ends[2];
    ssize_t result;
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    OK(hr_channel_write(thread, ends[0], buffers[0], 3, LENGTH, &result));
    ck_assert_int_eq(result, LENGTH);
    OK(hr_channel_read(thread, ends[1], buffers[1], 5, LENGTH, &result));
    ck_assert_int_eq(result, LENGTH);
    ck_assert_mem_eq(bytes_of(buffers[1]) + 5, bytes_of(buffers[0]) + 3, LENGTH);
    ck_assert_uint_eq(hr_direct_read_stats().used, arrays ? LENGTH : 2 * (LENGTH + 8));

    OK(hr_channel_read(thread, ends[1], buffers[1], 0, 1, &result));
    REQUIRE(result == -1 && errno == EAGAIN);
    close(ends[0]);
    close(ends[1]);
    fixture_stop(thread);
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_DIRECT).bytes, 0);
}

TEST(the_summary_gives_each_category_its_bytes_and_peak) {
    hr_thread *thread = fixture_start((hr_options){0});
    allocate(thread, 123456);
    hr_native_add(HR_NATIVE_MAPPED, 900);
    hr_native_subtract(HR_NATIVE_MAPPED, 200);
    char text[1024] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    hr_native_print_summary(out);
    fclose(out);
    ck_assert_ptr_nonnull(strstr(text, "direct                 123456         123456\n"));
    ck_assert_ptr_nonnull(strstr(text, "mapped                    700            900\n"));
    ck_assert_uint_eq(strtoul(strstr(text, "total") + strlen("total"), NULL, 10),
                      hr_heap_read_stats().committed + 123456 + 700);
    hr_native_reset_peaks();
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_MAPPED).peak_bytes, 700);
    fixture_stop(thread);
}
