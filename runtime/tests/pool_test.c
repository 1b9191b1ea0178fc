#include "support/fixture.h"

#include "heaprig/direct.h"
#include "heaprig/pool.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static hr_buffer allocate(hr_thread *thread, size_t length) {
    hr_buffer buffer;
    OK(hr_pool_allocate(thread, length, &buffer));
    return buffer;
}

static hr_buffer holding(hr_thread *thread, const char *text) {
    hr_buffer buffer = allocate(thread, strlen(text));
    OK(hr_buffer_set_bytes(buffer, 0, text, buffer.length));
    return buffer;
}

static char *address_of(hr_buffer buffer) {
    char *address;
    OK(hr_buffer_address(buffer, &address));
    return address;
}

static const char *text_of(hr_buffer buffer) {
    static char text[64];
    OK(hr_buffer_get_bytes(buffer, 0, text, buffer.length));
    text[buffer.length] = '\0';
    return text;
}

static void release_last(hr_thread *thread, hr_buffer buffer) {
    bool freed;
    OK(hr_buffer_release(thread, buffer, &freed));
    REQUIRE(freed);
}

static size_t pool_bytes(void) {
    return hr_native_read(HR_NATIVE_POOL).bytes;
}

static void stop_with_nothing_in_use(hr_thread *thread) {
    hr_pool_trim(thread);
    ck_assert_uint_eq(pool_bytes(), 0);
    fixture_stop(thread);
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_POOL_RECORDS).bytes, 0);
}

static void expect_every_use_to_fail(hr_thread *thread, hr_buffer stale) {
    uint8_t byte;
    char *address;
    hr_buffer made;
    hr_ref box;
    const hr_status statuses[] = {hr_buffer_retain(thread, stale),
                                  hr_buffer_release(thread, stale, NULL),
                                  hr_buffer_release(NULL, stale, NULL),
                                  hr_buffer_get_byte(stale, 0, &byte),
                                  hr_buffer_set_byte(stale, 0, 1),
                                  hr_buffer_address(stale, &address),
                                  hr_buffer_retained_duplicate(thread, stale, &made),
                                  hr_buffer_composite(thread, &stale, 1, &made),
                                  hr_buffer_copy(thread, stale, &made),
                                  hr_buffer_box(thread, stale, &box)};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        ck_assert_msg(statuses[i] == HR_BAD_REFERENCE_COUNT, "use %zu gave %d", i, statuses[i]);
    }
    ck_assert_uint_eq(hr_buffer_count(stale), 0);
}

TEST(a_released_buffer_stays_dead_after_its_memory_is_reused) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_buffer stale = allocate(thread, 100);
    char *address = address_of(stale);
    release_last(thread, stale);
    hr_buffer heir = allocate(thread, 100);
    ck_assert_ptr_eq(address_of(heir), address);
    expect_every_use_to_fail(thread, stale);
    expect_every_use_to_fail(thread, (hr_buffer){0});
    release_last(thread, heir);
    hr_pool_trim(thread);
    expect_every_use_to_fail(thread, stale);
    stop_with_nothing_in_use(thread);
}

TEST(a_released_buffer_stays_dead_after_a_billion_reuses) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_buffer first = allocate(thread, 8192);
    release_last(thread, first);
    first.cell->state = HR_LAST_GENERATION - 3 * HR_GENERATION_STEP;
    for (size_t i = 0; i < 10; i++) {
        hr_buffer next = allocate(thread, 8192);
        expect_every_use_to_fail(thread, first);
        release_last(thread, next);
    }
    stop_with_nothing_in_use(thread);
}

TEST(every_length_gets_the_smallest_class_that_holds_it) {
    hr_thread *thread = fixture_start((hr_options){0});
    size_t reserved = 16;
    for (size_t length = 0; length <= 300000; length++) {
        hr_buffer buffer = allocate(thread, length);
        hr_size_class found;
        OK(hr_buffer_size_class(buffer, &found));
        REQUIRE((found.reserved_bytes != reserved) == (length > reserved));
        reserved = found.reserved_bytes;
        REQUIRE(reserved >= length && reserved == hr_pool_size_class(length).reserved_bytes);
        release_last(thread, buffer);
    }
    stop_with_nothing_in_use(thread);
}

TEST(bad_sizes_and_ranges_are_refused) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_buffer buffer = allocate(thread, 10);
    hr_buffer made;
    ck_assert_int_eq(hr_pool_allocate(thread, (size_t)INT32_MAX + 1, &made), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_unpooled_allocate(thread, SIZE_MAX, &made), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_buffer_set_byte(buffer, 10, 1), HR_OUT_OF_BOUNDS);
    volatile size_t wrapping = SIZE_MAX; /* or the compiler warns of a copy that never runs */
    ck_assert_int_eq(hr_buffer_set_bytes(buffer, 2, "", wrapping), HR_OUT_OF_BOUNDS);
    ck_assert_int_eq(hr_buffer_retained_slice(thread, buffer, 5, 6, &made), HR_OUT_OF_BOUNDS);
    ck_assert_int_eq(hr_buffer_composite(thread, &buffer, 0, &made), HR_BAD_ARGUMENT);
    release_last(thread, buffer);
    stop_with_nothing_in_use(thread);
}

TEST(views_and_composites_reach_the_right_bytes) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_buffer digits = holding(thread, "0123456789");
    hr_buffer parts[3] = {[1] = allocate(thread, 0), [2] = holding(thread, "abc")};
    OK(hr_buffer_retained_slice(thread, digits, 2, 6, &parts[0]));
    OK(hr_buffer_slice(parts[0], 1, 4, &parts[0]));
    hr_buffer outer[2] = {holding(thread, "<")};
    OK(hr_buffer_composite(thread, parts, 3, &outer[1]));
    ck_assert_str_eq(text_of(outer[1]), "3456abc");
    OK(hr_buffer_slice(outer[1], 2, 4, &outer[1]));
    hr_buffer whole;
    OK(hr_buffer_composite(thread, outer, 2, &whole));
    ck_assert_str_eq(text_of(whole), "<56ab");

    hr_buffer copy;
    OK(hr_buffer_copy(thread, whole, &copy));
    OK(hr_buffer_set_bytes(whole, 2, "XY", 2));
    ck_assert_str_eq(text_of(digits), "012345X789");
    ck_assert_str_eq(text_of(parts[2]), "Ybc");
    ck_assert_str_eq(text_of(copy), "<56ab");

    char *address;
    ck_assert_int_eq(hr_buffer_address(whole, &address), HR_BAD_ARGUMENT);
    OK(hr_buffer_slice(whole, 1, 2, &whole));
    ck_assert_ptr_eq(address_of(whole), address_of(digits) + 5);
    release_last(thread, whole);
    release_last(thread, digits);
    release_last(thread, copy);
    stop_with_nothing_in_use(thread);
}

TEST(a_live_view_of_a_buffer_that_was_released_too_often_fails) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_buffer buffer = allocate(thread, 8);
    hr_buffer views[2];
    OK(hr_buffer_retained_duplicate(thread, buffer, &views[0]));
    OK(hr_buffer_composite(thread, &buffer, 1, &views[1]));
    OK(hr_buffer_release_by(thread, buffer, 2, NULL));
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        ck_assert_int_eq(hr_buffer_set_byte(views[i], 0, 1), HR_BAD_REFERENCE_COUNT);
        ck_assert_int_eq(hr_buffer_release(thread, views[i], NULL), HR_BAD_REFERENCE_COUNT);
    }
    stop_with_nothing_in_use(thread);
}

TEST_EACH(views_and_composites_nest_to_any_depth, 2) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_buffer top = holding(thread, "deep");
    for (size_t i = 0; i < 200000; i++) {
        hr_buffer below = top;
        if (_i == 0) {
            OK(hr_buffer_composite(thread, &below, 1, &top));
        } else {
            OK(hr_buffer_retained_duplicate(thread, below, &top));
            OK(hr_buffer_release(thread, below, NULL));
        }
    }
    ck_assert_str_eq(text_of(top), "deep");
    release_last(thread, top);
    stop_with_nothing_in_use(thread);
}

TEST(unpooled_and_huge_buffers_hold_just_their_bytes_and_return_them_at_once) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_buffer unpooled;
    hr_buffer view;
    OK(hr_unpooled_allocate(thread, 1000, &unpooled));
    OK(hr_buffer_retained_duplicate(thread, unpooled, &view));
    hr_buffer huge = allocate(thread, 5000000);
    ck_assert_uint_eq(pool_bytes(), 5001000);
    ck_assert_uint_eq(hr_buffer_count(view), 2);
    OK(hr_buffer_release_by(thread, view, 2, NULL));
    release_last(thread, huge);
    ck_assert_uint_eq(pool_bytes(), 0);
    stop_with_nothing_in_use(thread);
}

TEST(live_buffers_never_overlap) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = 1024 * MIB});
    hr_buffer live[200] = {0};
    uint64_t random = fixture_seed(0);
    for (size_t i = 0; i < 20000 + COUNT_OF(live); i++) {
        size_t slot = i < 20000 ? fixture_random(&random, COUNT_OF(live)) : i - 20000;
        if (live[slot].cell) {
            const char *bytes = address_of(live[slot]);
            size_t length = live[slot].length;
            REQUIRE(bytes[0] == (char)slot && memcmp(bytes, bytes + 1, length - 1) == 0);
            release_last(thread, live[slot]);
        }
        if (i < 20000) {
            size_t most = (size_t)2 << fixture_random(&random, i % 50 == 0 ? 22 : 15);
            live[slot] = allocate(thread, 1 + fixture_random(&random, most));
            memset(address_of(live[slot]), (int)slot, live[slot].length);
        }
        if (i % 1000 == 0) {
            hr_pool_trim(thread);
        }
    }
    stop_with_nothing_in_use(thread);
}

TEST(the_pool_and_direct_buffers_share_the_limit_and_yield_it_to_each_other) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = MIB});
    hr_buffer buffers[16];
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        buffers[i] = allocate(thread, 64 * KIB);
    }
    hr_buffer refused;
    ck_assert_int_eq(hr_pool_allocate(thread, 100 * KIB, &refused), HR_OUT_OF_DIRECT_MEMORY);
    ck_assert_str_eq(hr_last_error(), "Cannot reserve 114688 bytes of direct buffer memory "
                                      "(allocated: 1048576, limit: 1048576)");
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        release_last(thread, buffers[i]);
    }
    hr_handle direct = hr_push(thread, HR_NULL);
    OK(hr_direct_allocate(thread, MIB, direct));
    hr_pop(thread, direct);
    release_last(thread, allocate(thread, MIB));
    stop_with_nothing_in_use(thread);
}

static const size_t small_limits[] = {96 * KIB, 256 * KIB, MIB};

TEST_EACH(one_buffer_of_each_small_class_fits_a_small_limit, COUNT_OF(small_limits)) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = small_limits[_i]});
    hr_buffer buffers[64];
    size_t count = 0;
    for (size_t size = 16; size <= 12 * KIB; size = hr_pool_size_class(size + 1).reserved_bytes) {
        buffers[count] = allocate(thread, size);
        memset(address_of(buffers[count++]), 1, size);
    }
    ck_assert_uint_le(hr_native_read(HR_NATIVE_POOL).peak_bytes, small_limits[_i]);
    while (count > 0) {
        release_last(thread, buffers[--count]);
    }
    stop_with_nothing_in_use(thread);
}

TEST(a_few_scattered_buffers_do_not_use_up_the_limit_and_it_still_binds) {
    enum { BYTES = 512, COUNT = 2048, GAP = 16 };
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = MIB});
    static hr_buffer small[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        small[i] = allocate(thread, BYTES);
    }
    for (size_t i = 0; i < COUNT; i++) {
        if (i % GAP != 0) {
            release_last(thread, small[i]);
        }
    }
    hr_buffer large = allocate(thread, 512 * KIB);
    hr_handle direct = hr_push(thread, HR_NULL);
    OK(hr_direct_allocate(thread, 256 * KIB, direct));
    size_t held = 768 * KIB + COUNT / GAP * BYTES;
    for (size_t i = 0; i < COUNT; i++) {
        if (i % GAP != 0) {
            if (hr_pool_allocate(thread, BYTES, &small[i]) != HR_OK) {
                break;
            }
            held += BYTES;
        }
    }
    ck_assert_uint_le(held, MIB);
    for (size_t i = 0; i < COUNT; i++) {
        if (hr_buffer_count(small[i]) != 0) {
            release_last(thread, small[i]);
        }
    }
    release_last(thread, large);
    OK(hr_direct_clean(hr_pop(thread, direct)));
    stop_with_nothing_in_use(thread);
}

TEST(the_buffer_that_a_thread_keeps_for_transfers_yields_at_the_limit) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = MIB});
    hr_handle array = hr_push(thread, fixture_array(thread, HR_BYTE, 900 * KIB));
    int sink = open("/dev/null", O_WRONLY);
    for (int round = 0; round < 2; round++) {
        ssize_t written;
        OK(hr_channel_write(thread, sink, array, 0, 900 * KIB, &written));
        release_last(thread, allocate(thread, MIB));
    }
    close(sink);
    stop_with_nothing_in_use(thread);
}

static bool is_resident(char *address) {
    unsigned char vector;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    REQUIRE(mincore(address - (uintptr_t)address % page, page, &vector) == 0);
    return vector & 1;
}

/* netty#16827 */
TEST(a_few_long_lived_buffers_do_not_pin_their_chunks) {
    enum { COUNT = 256, GAP = 64, BYTES = 64 * KIB };
    hr_thread *thread = fixture_start((hr_options){0});
    hr_buffer buffers[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        buffers[i] = allocate(thread, BYTES);
        OK(hr_buffer_set_byte(buffers[i], 0, 1));
    }
    char *neighbour = address_of(buffers[1]);
    for (size_t i = 0; i < COUNT; i++) {
        if (i % GAP != 0) {
            release_last(thread, buffers[i]);
        }
    }
    hr_pool_trim(thread);
    ck_assert_uint_eq(pool_bytes(), (size_t)COUNT / GAP * BYTES);
    ck_assert(!is_resident(neighbour));
    for (size_t i = 0; i < COUNT; i += GAP) {
        ck_assert_int_eq(address_of(buffers[i])[0], 1);
        release_last(thread, buffers[i]);
    }
    stop_with_nothing_in_use(thread);
}

/* netty#14257. A page that had gone back to the system would read as zero. */
TEST_EACH(one_buffer_after_another_keeps_its_pages, 2) {
    size_t length = _i == 0 ? 100 * KIB : 4 * MIB;
    hr_thread *thread = fixture_start((hr_options){0});
    for (size_t i = 0; i < 200000; i++) {
        hr_buffer buffer = allocate(thread, length);
        REQUIRE(address_of(buffer)[0]++ == (char)i);
        release_last(thread, buffer);
    }
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_POOL).peak_bytes,
                      hr_pool_size_class(length).reserved_bytes);
    stop_with_nothing_in_use(thread);
}

static void burst(hr_thread *thread, size_t total, size_t length) {
    size_t count = total / length;
    hr_buffer *buffers = calloc(count, sizeof *buffers);
    for (size_t i = 0; i < count; i++) {
        buffers[i] = allocate(thread, length);
    }
    for (size_t i = 0; i < count; i++) {
        release_last(thread, buffers[i]);
    }
    free(buffers);
}

TEST(pages_that_one_size_frees_serve_another) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = 1024 * MIB});
    for (size_t length = 4 * KIB; length <= MIB; length *= 2) {
        burst(thread, 64 * MIB, length);
    }
    ck_assert_uint_le(hr_native_read(HR_NATIVE_POOL).peak_bytes, 88 * MIB);
    stop_with_nothing_in_use(thread);
}

TEST(an_idle_pool_returns_what_no_thread_caches) {
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = 1024 * MIB});
    burst(thread, 64 * MIB, 64 * KIB);
    for (size_t tries = 0; tries < 300 && pool_bytes() > 4 * MIB; tries++) {
        usleep(100000);
    }
    ck_assert_uint_le(pool_bytes(), 4 * MIB);
    stop_with_nothing_in_use(thread);
}
