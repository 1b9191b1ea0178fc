#include "heaprig/cleaner.h"
#include "heaprig/direct.h"
#include "heaprig/safepoint.h"
#include "heaprig/slice_io.h"
#include "support/moving.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define FAILS(call, status) REQUIRE((call) == (status))

static void collect_and_clean(hr_thread *thread) {
    hr_collect(thread, HR_COLLECT_FULL);
    hr_cleaner_drain(thread);
}

TEST_EACH(slice_reads_the_same_bytes_after_its_base_moves, MOVING_SETUPS) {
    hr_thread *thread = moving_start(_i, 1);
    hr_handle below = hr_push(thread, fixture_array(thread, HR_LONG, 100));
    hr_handle view = push_text(thread, "0123456789");
    OK(hr_slice_view(thread, view, 2, 6, view));
    hr_ref base = hr_slice_base(view);
    hr_set(below, HR_NULL);
    hr_collect(thread, HR_COLLECT_COMPACT);
    REQUIRE(!hr_same(hr_slice_base(view), base));
    REQUIRE(slice_says(view, "234567"));

    OK(hr_slice_set_short(view, 4, 'x' | 'y' << 8));
    hr_ref array;
    size_t index;
    REQUIRE(hr_slice_byte_array(view, &array, &index) && index == 2);
    REQUIRE(hr_unsafe_get_byte(array, hr_unsafe_element_offset(HR_BYTE, 7)) == 'y');
    fixture_stop(thread);
}

TEST(no_index_or_length_overflows_a_check) {
    hr_thread *thread = fixture_start((hr_options){0});
    const size_t edges[] = {0,
                            1,
                            2,
                            3,
                            7,
                            8,
                            9,
                            INT32_MAX,
                            UINT32_MAX,
                            (size_t)1 << 32,
                            PTRDIFF_MAX,
                            SIZE_MAX - 7,
                            SIZE_MAX - 3,
                            SIZE_MAX};
    const size_t lengths[] = {0, 3, 8};
    hr_handle out = hr_push(thread, HR_NULL);
    for (size_t l = 0; l < COUNT_OF(lengths); l++) {
        hr_handle slice = push_slice(thread, "abcdefgh", lengths[l]);
        for (size_t pair = 0; pair < COUNT_OF(edges) * COUNT_OF(edges); pair++) {
            size_t index = edges[pair / COUNT_OF(edges)];
            size_t count = edges[pair % COUNT_OF(edges)];
            hr_status expected =
                (__uint128_t)index + count <= lengths[l] ? HR_OK : HR_OUT_OF_BOUNDS;
            char bytes[8];
            FAILS(hr_slice_view(thread, slice, index, count, out), expected);
            FAILS(hr_slice_copy_of(thread, slice, index, count, out), expected);
            FAILS(hr_slice_get_bytes(thread, slice, index, bytes, count), expected);
            FAILS(hr_slice_set_bytes(thread, slice, index, bytes, count), expected);
            FAILS(hr_slice_copy(thread, slice, 0, slice, index, count), expected);
            FAILS(hr_slice_copy(thread, slice, index, slice, 0, count), expected);
            FAILS(hr_slice_clear(thread, slice, index, count), expected);
            REQUIRE(count != 8 || hr_slice_set_double(slice, index, 1) == expected);
        }
    }
    FAILS(hr_slice_allocate(thread, (size_t)HR_MAX_SLICE_BYTES + 1, out), HR_BAD_ARGUMENT);
    FAILS(hr_slice_allocate_direct(thread, SIZE_MAX, out), HR_BAD_ARGUMENT);
    FAILS(hr_slice_ensure_size(thread, out, SIZE_MAX, out), HR_BAD_ARGUMENT);
    fixture_stop(thread);
}

TEST(only_primitive_arrays_and_real_memory_can_be_wrapped) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_handle refs = hr_push(thread, fixture_array(thread, HR_REF, 4));
    hr_handle out = hr_push(thread, HR_NULL);
    FAILS(hr_slice_wrap_array(thread, refs, 0, 4, out), HR_BAD_ARGUMENT);
    FAILS(hr_slice_wrap_array(thread, out, 0, 4, out), HR_BAD_ARGUMENT);
    FAILS(hr_slice_wrap_direct(thread, refs, 0, 4, out), HR_BAD_ARGUMENT);
    FAILS(hr_slice_wrap_memory(thread, NULL, 4, HR_NO_BASE, out), HR_BAD_ARGUMENT);
    hr_handle longs = hr_push(thread, fixture_array(thread, HR_LONG, 4));
    FAILS(hr_slice_wrap_array(thread, longs, 0, (size_t)1 << 61, out), HR_OUT_OF_BOUNDS);
    REQUIRE(hr_is_null(hr_get(out)));
    fixture_stop(thread);
}

TEST_EACH(a_view_keeps_its_direct_buffer_alive, MOVING_SETUPS) {
    hr_thread *thread = moving_start(_i, 1);
    hr_handle view = hr_push(thread, HR_NULL);
    OK(hr_slice_allocate_direct(thread, 100, view));
    OK(hr_slice_set_bytes(thread, view, 20, "direct", 6));
    OK(hr_slice_view(thread, view, 10, 50, view));
    OK(hr_slice_view(thread, view, 10, 6, view));
    collect_and_clean(thread);
    REQUIRE(hr_direct_read_stats().count == 1 && hr_slice_retained_size(view) == 100);
    REQUIRE(slice_says(view, "direct"));

    OK(hr_slice_to_direct(thread, view, view));
    REQUIRE(hr_direct_capacity(hr_get(view)) == 6);
    REQUIRE(memcmp(hr_direct_address(hr_get(view)), "direct", 6) == 0);
    hr_set(view, HR_NULL);
    collect_and_clean(thread);
    REQUIRE(hr_direct_read_stats().count == 0);
    fixture_stop(thread);
}

static void free_block(void *block, size_t unused) {
    (void)unused;
    hr_unsafe_free_memory(block);
}

TEST(a_view_keeps_any_owner_alive) {
    hr_thread *thread = moving_start(0, 1);
    void *block;
    OK(hr_unsafe_allocate_memory(64, &block));
    hr_handle slice = hr_push(thread, fixture_array(thread, HR_BYTE, 0));
    OK(hr_cleaner_register(thread, hr_get(slice), free_block, block, 0, NULL));
    OK(hr_slice_wrap_memory(thread, block, 64, slice, slice));
    OK(hr_slice_view(thread, slice, 8, 8, slice));
    collect_and_clean(thread);
    OK(hr_slice_set_long(slice, 0, 7));
    ck_assert_int_eq(hr_unsafe_get_long_at((char *)block + 8), 7);
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_UNSAFE).bytes, 64);
    FAILS(hr_slice_to_direct(thread, slice, slice), HR_BAD_ARGUMENT);
    hr_set(slice, HR_NULL);
    collect_and_clean(thread);
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_UNSAFE).bytes, 0);
    fixture_stop(thread);
}

TEST(a_mapped_file_is_read_only_and_is_unmapped_after_its_last_view) {
    hr_thread *thread = moving_start(0, 1);
    char path[] = "/tmp/heaprig-slice-XXXXXX";
    int descriptor = mkstemp(path);
    hr_handle slice = hr_push(thread, HR_NULL);
    OK(hr_slice_map_file(thread, path, slice));
    REQUIRE(slice_says(slice, ""));
    REQUIRE(ftruncate(descriptor, (off_t)1 << 32) == 0);
    FAILS(hr_slice_map_file(thread, path, slice), HR_BAD_ARGUMENT);
    REQUIRE(ftruncate(descriptor, 0) == 0 && write(descriptor, "mapped file", 11) == 11);
    OK(hr_slice_map_file(thread, path, slice));
    close(descriptor);
    unlink(path);

    OK(hr_slice_view(thread, slice, 7, 4, slice));
    collect_and_clean(thread);
    REQUIRE(slice_says(slice, "file") && hr_native_read(HR_NATIVE_MAPPED).bytes == 11);
    FAILS(hr_slice_set_byte(slice, 0, 1), HR_BAD_STATE);
    FAILS(hr_slice_fill(thread, slice, 1), HR_BAD_STATE);
    FAILS(hr_slice_copy(thread, slice, 0, slice, 1, 1), HR_BAD_STATE);
    hr_set(slice, HR_NULL);
    collect_and_clean(thread);
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_MAPPED).bytes, 0);

    FAILS(hr_slice_map_file(thread, path, slice), HR_BAD_ARGUMENT);
    REQUIRE(strstr(hr_last_error(), path) && mkfifo(path, 0600) == 0);
    FAILS(hr_slice_map_file(thread, path, slice), HR_BAD_ARGUMENT);
    unlink(path);
    fixture_stop(thread);
}

static hr_status copy_part(hr_thread *thread, hr_handle slice) {
    return hr_slice_copy_of(thread, slice, 1, 2, slice);
}

static hr_status grow(hr_thread *thread, hr_handle slice) {
    return hr_slice_ensure_size(thread, slice, 100, slice);
}

static hr_status allocate_direct(hr_thread *thread, hr_handle slice) {
    return hr_slice_allocate_direct(thread, 100, slice);
}

static hr_status map_a_file(hr_thread *thread, hr_handle slice) {
    return hr_slice_map_file(thread, HR_SOURCE_DIR "/CMakeLists.txt", slice);
}

static hr_status (*const makers[])(hr_thread *, hr_handle) = {copy_part, grow, allocate_direct,
                                                              map_a_file};

TEST_EACH(running_out_of_heap_changes_nothing_and_leaks_nothing, COUNT_OF(makers)) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_handle slice = push_text(thread, "kept");
    hr_scope scope = hr_scope_open(thread);
    for (uint32_t nth = 1; nth <= 2; nth++) {
        hr_fail_allocation(thread, nth);
        FAILS(makers[_i](thread, slice), HR_OUT_OF_MEMORY);
        REQUIRE(slice_says(slice, "kept") && hr_scope_open(thread).top == scope.top);
    }
    collect_and_clean(thread);
    REQUIRE(hr_native_read(HR_NATIVE_MAPPED).bytes == 0 && hr_direct_read_stats().count == 0);
    fixture_stop(thread);
}

enum { CHUNK = HR_POLL_CHUNK_BYTES, LONG_BYTES = 2 * CHUNK + 1003 };

static uint8_t model[LONG_BYTES];

static void fill_model(void) {
    uint32_t state = 1;
    for (size_t i = 0; i < LONG_BYTES; i++) {
        state = state * 1103515245 + 12345;
        model[i] = (uint8_t)((state >> 16) % 251);
    }
}

TEST_EACH(long_operations_see_every_chunk_while_objects_move, MOVING_SETUPS) {
    hr_thread *thread = moving_start(_i, 1);
    fill_model();
    hr_handle slice = push_slice(thread, model, LONG_BYTES);
    hr_handle other = push_slice(thread, model, LONG_BYTES);
    uint64_t collections = hr_heap_read_stats().collections;
    REQUIRE(hr_slice_equals(thread, slice, other) && hr_slice_compare(thread, slice, other) == 0);
    ck_assert_uint_ge(hr_heap_read_stats().collections, collections + 4);

    ptrdiff_t index;
    OK(hr_slice_set_byte(other, LONG_BYTES - 1, -1));
    REQUIRE(!hr_slice_equals(thread, slice, other) && hr_slice_compare(thread, slice, other) < 0);
    OK(hr_slice_index_of_byte(thread, other, 255, &index));
    ck_assert_int_eq(index, LONG_BYTES - 1);

    const size_t places[][2] = {{CHUNK - 1, 20},
                                {CHUNK, 20},
                                {2 * CHUNK - 9, 20},
                                {LONG_BYTES - 20, 20},
                                {CHUNK + 500, CHUNK + 300}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        OK(hr_slice_view(thread, slice, places[i][0], places[i][1], other));
        ck_assert_int_eq(hr_slice_index_of(thread, slice, other, 0), places[i][0]);
        ck_assert_int_eq(hr_slice_index_of(thread, slice, other, places[i][0] + 1), -1);
    }

    /* From Guava and from one call of libxxhash. */
    hr_hash128 hash = hr_slice_murmur3_128(thread, slice, 7);
    REQUIRE(hash.low == 0x3378717b72a955ea && hash.high == 0x2c6d2c5d8a0227c2);
    REQUIRE(hr_slice_murmur3_32(thread, slice, 7) == 0x288a5ad6);
    REQUIRE(hr_slice_xxhash64(thread, slice, 7) == 0x9d994bcd673c6cf0);

    OK(hr_slice_copy(thread, slice, 0, slice, 3, LONG_BYTES - 3));
    memmove(model + 3, model, LONG_BYTES - 3);
    OK(hr_slice_clear(thread, slice, 5, CHUNK + 5));
    memset(model + 5, 0, CHUNK + 5);
    REQUIRE(slice_holds(slice, model, LONG_BYTES));
    OK(hr_slice_fill(thread, slice, 9));
    OK(hr_slice_get_bytes(thread, slice, 0, model, LONG_BYTES));
    REQUIRE(model[0] == 9 && memcmp(model, model + 1, LONG_BYTES - 1) == 0);
    fixture_stop(thread);
}

TEST_EACH(input_reads_back_what_a_growing_output_wrote, MOVING_SETUPS) {
    hr_thread *thread = moving_start(_i, 1);
    hr_handle word = push_text(thread, "word");
    hr_handle slice = push_text(thread, "");
    hr_output output = hr_slice_growing_output(thread, slice);
    OK(hr_output_write_boolean(&output, true));
    OK(hr_output_write_float(&output, 1.5F));
    hr_output_append_long(hr_output_append_short(hr_output_append_byte(&output, -1), -2), -3);
    hr_output_append_bytes(hr_output_append_slice(&output, word), "abcdef", 6);
    OK(hr_output_write_zero(&output, 3));
    OK(hr_output_slice(&output, slice));

    hr_input input = hr_slice_input(slice);
    bool flag;
    float real;
    uint16_t small;
    int64_t large;
    char rest[8];
    OK(hr_input_read_boolean(&input, &flag));
    OK(hr_input_read_float(&input, &real));
    REQUIRE(flag && real == 1.5F && hr_input_read(&input) == 255);
    OK(hr_input_read_unsigned_short(&input, &small));
    OK(hr_input_read_long(&input, &large));
    REQUIRE(small == 0xFFFE && large == -3 && hr_input_available(&input) == 13);
    OK(hr_input_read_slice(thread, &input, 4, word));
    REQUIRE(slice_says(word, "word"));
    OK(hr_input_read_into(thread, &input, word, 1, 2));
    REQUIRE(slice_says(word, "wabd") && hr_input_skip(&input, 1) == 1);
    REQUIRE(hr_input_read_some(thread, &input, rest, 8) == 6 && memcmp(rest, "def\0\0", 6) == 0);
    REQUIRE(!hr_input_is_readable(&input) && hr_input_read(&input) == -1);
    fixture_stop(thread);
}

TEST(a_failed_read_or_write_moves_nothing) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_handle slice = push_text(thread, "abcdef");
    hr_handle out = hr_push(thread, HR_NULL);
    hr_input input = hr_slice_input(slice);
    int64_t value;
    OK(hr_input_set_position(&input, 2));
    FAILS(hr_input_set_position(&input, 7), HR_OUT_OF_BOUNDS);
    FAILS(hr_input_read_long(&input, &value), HR_OUT_OF_BOUNDS);
    FAILS(hr_input_read_bytes(thread, &input, &value, 5), HR_OUT_OF_BOUNDS);
    FAILS(hr_input_read_slice(thread, &input, 1, slice), HR_BAD_ARGUMENT);
    ck_assert_uint_eq(hr_input_skip(&input, SIZE_MAX), 4);

    hr_output output = hr_slice_output(thread, slice);
    hr_output_append_byte(hr_output_append_int(hr_output_append_int(&output, 0x31313131), 0), 0);
    REQUIRE(slice_says(slice, "1111ef") && hr_output_writable_bytes(&output) == 2);
    FAILS(hr_output_slice(&output, out), HR_OUT_OF_BOUNDS);
    FAILS(hr_output_reset(&output, 5), HR_BAD_ARGUMENT);
    OK(hr_output_reset(&output, 1));
    OK(hr_output_slice(&output, out));
    REQUIRE(slice_says(out, "1") && hr_output_is_writable(&output));
    output.grows = true;
    FAILS(hr_output_write_zero(&output, SIZE_MAX), HR_BAD_ARGUMENT);
    fixture_stop(thread);
}

TEST(one_different_byte_anywhere_decides_equality_and_order) {
    hr_thread *thread = fixture_start((hr_options){0});
    fill_model();
    for (size_t length = 1; length <= 170; length++) {
        hr_handle slice = push_slice(thread, model, length);
        hr_handle greater = push_slice(thread, model, length);
        REQUIRE(hr_slice_equals(thread, slice, greater) &&
                !hr_slice_compare(thread, slice, greater));
        for (size_t i = 0; i < length; i++) {
            OK(hr_slice_set_byte(greater, i, -1));
            REQUIRE(!hr_slice_equals(thread, slice, greater));
            REQUIRE(hr_slice_compare(thread, slice, greater) < 0);
            REQUIRE(hr_slice_compare(thread, greater, slice) > 0);
            OK(hr_slice_set_byte(greater, i, (int8_t)model[i]));
        }
        /* The first difference decides, and a prefix comes first. */
        for (size_t i = 0; i + 1 < length; i++) {
            OK(hr_slice_set_byte(greater, i, -1));
            OK(hr_slice_set_byte(slice, length - 1, -1));
            REQUIRE(hr_slice_compare(thread, slice, greater) < 0);
            OK(hr_slice_set_byte(greater, i, (int8_t)model[i]));
        }
        REQUIRE(hr_slice_compare(thread, greater, push_slice(thread, model, length + 1)) < 0);
    }
    fixture_stop(thread);
}

TEST(the_vector_hash_agrees_with_the_library_at_every_remainder) {
    hr_thread *thread = fixture_start((hr_options){0});
    fill_model();
    for (size_t rest = 0; rest <= 260; rest++) {
        const size_t lengths[] = {rest, 900 + rest, CHUNK - 130 + rest};
        for (size_t i = 0; i < COUNT_OF(lengths); i++) {
            hr_handle slice = push_slice(thread, model, lengths[i]);
            REQUIRE(hr_slice_xxhash64(thread, slice, rest) == XXH64(model, lengths[i], rest));
            hr_pop(thread, slice);
        }
    }
    fixture_stop(thread);
}
