#include "heaprig/native_memory.h"
#include "heaprig/safepoint.h"
#include "heaprig/unsafe.h"
#include "support/moving.h"

#include <math.h>
#include <stdlib.h>

/* The fields are in the order of hr_kind. */
static const char every_kind[] = "boolean,byte,char,short,int,float,long,double,ref";

#define CHECK_FIELD(name, kind, first, second)                                                     \
    do {                                                                                           \
        size_t offset = hr_field_offset(type, kind);                                               \
        REQUIRE(hr_unsafe_get_##name(hr_get(object), offset) == 0);                                \
        hr_unsafe_put_##name(hr_get(object), offset, first);                                       \
        hr_poll(thread);                                                                           \
        hr_ref moved = hr_get(object);                                                             \
        REQUIRE(hr_unsafe_get_##name##_volatile(moved, offset) == (first));                        \
        REQUIRE(!hr_unsafe_compare_and_swap_##name(moved, offset, second, second));                \
        REQUIRE(hr_unsafe_compare_and_swap_##name(moved, offset, first, second));                  \
        REQUIRE(hr_unsafe_get_and_set_##name(moved, offset, first) == (second));                   \
        hr_unsafe_put_##name##_ordered(moved, offset, second);                                     \
        REQUIRE(hr_unsafe_get_##name(moved, offset) == (second));                                  \
        hr_unsafe_put_##name##_volatile(moved, offset, first);                                     \
        REQUIRE(hr_unsafe_get_##name(moved, offset) == (first));                                   \
    } while (0)

TEST_EACH(every_field_keeps_its_value_through_moves_and_spares_the_others, MOVING_SETUPS) {
    hr_thread *thread = moving_start(_i, 1);
    const hr_type *type = fixture_type(every_kind);
    hr_handle object = hr_push(thread, fixture_object(thread, type));
    CHECK_FIELD(boolean, HR_BOOLEAN, true, false);
    CHECK_FIELD(byte, HR_BYTE, -1, 5);
    CHECK_FIELD(char, HR_CHAR, 0xFFFF, 5);
    CHECK_FIELD(short, HR_SHORT, -1, 5);
    CHECK_FIELD(int, HR_INT, -1, INT32_MIN);
    CHECK_FIELD(float, HR_FLOAT, -0.1F, 5.5F);
    CHECK_FIELD(long, HR_LONG, -1, INT64_MIN);
    CHECK_FIELD(double, HR_DOUBLE, -0.1, 5.5);
    REQUIRE(hr_is_null(hr_unsafe_get_ref(hr_get(object), hr_field_offset(type, HR_REF))));
    REQUIRE(hr_unsafe_get_boolean(hr_get(object), hr_field_offset(type, HR_BOOLEAN)));
    fixture_stop(thread);
}

TEST(plain_access_takes_any_alignment_by_address_or_with_a_null_base) {
    uint8_t bytes[16] = {0};
    hr_unsafe_put_long_at(bytes + 3, 0x0807060504030201);
    ck_assert_mem_eq(bytes, "\0\0\0\1\2\3\4\5\6\7\10\0", 12);
    ck_assert_int_eq(hr_unsafe_get_int(HR_NULL, (uintptr_t)bytes + 5), 0x06050403);
    hr_unsafe_put_double(HR_NULL, (uintptr_t)bytes + 1, 2.5);
    ck_assert_double_eq(hr_unsafe_get_double_at(bytes + 1), 2.5);
    ck_assert_int_eq(hr_unsafe_get_boolean_at(bytes + 9), 1);
}

TEST(floating_point_values_swap_by_their_bits) {
    double value = NAN;
    ck_assert(hr_unsafe_compare_and_swap_double(HR_NULL, (uintptr_t)&value, NAN, 0.0));
    ck_assert(!hr_unsafe_compare_and_swap_double(HR_NULL, (uintptr_t)&value, -0.0, 1.0));
}

enum { PUT, PUT_VOLATILE, GET_AND_SET, COMPARE_AND_SWAP, WRITE_COUNT };

TEST_EACH(every_reference_write_keeps_a_young_object_that_only_an_old_one_holds, MOVING_SETUPS) {
    hr_thread *thread = moving_start(_i, 0);
    hr_handle old = hr_push(thread, fixture_array(thread, HR_REF, WRITE_COUNT));
    for (int age = 0; age <= HR_MAX_AGE; age++) {
        hr_collect(thread, HR_COLLECT_FULL);
    }
    for (size_t write = 0; write < WRITE_COUNT; write++) {
        size_t offset = hr_unsafe_element_offset(HR_REF, write);
        hr_ref young = fixture_array(thread, HR_INT, 100 + write);
        if (write == PUT) {
            hr_unsafe_put_ref(thread, hr_get(old), offset, young);
        } else if (write == PUT_VOLATILE) {
            hr_unsafe_put_ref_volatile(thread, hr_get(old), offset, young);
        } else if (write == GET_AND_SET) {
            REQUIRE(hr_is_null(hr_unsafe_get_and_set_ref(thread, hr_get(old), offset, young)));
        } else {
            REQUIRE(!hr_unsafe_compare_and_swap_ref(thread, hr_get(old), offset, young, young));
            REQUIRE(hr_unsafe_compare_and_swap_ref(thread, hr_get(old), offset, HR_NULL, young));
        }
        hr_collect(thread, HR_COLLECT_YOUNG);
        hr_ref kept = hr_unsafe_get_ref_volatile(hr_get(old), offset);
        REQUIRE(hr_type_of(kept) == hr_array_type(HR_INT) && hr_array_length(kept) == 100 + write);
    }
    fixture_stop(thread);
}

enum { THREADS = 4, PUSHES = 500 };

typedef struct {
    const hr_type *type; /* "ref,long,int": a node, and also the head */
    hr_handle head;
} shared_stack;

static void push_nodes(hr_thread *thread, size_t index, void *data) {
    const shared_stack *stack = data;
    size_t next = hr_field_offset(stack->type, 0);
    for (int i = 0; i < PUSHES; i++) {
        hr_ref node = fixture_object(thread, stack->type);
        hr_ref head = hr_get(stack->head);
        hr_ref top;
        do {
            top = hr_unsafe_get_ref_volatile(head, next);
            hr_unsafe_put_ref(thread, node, next, top);
        } while (!hr_unsafe_compare_and_swap_ref(thread, head, next, top, node));
        hr_unsafe_get_and_add_long(head, hr_field_offset(stack->type, 1), (int64_t)index);
        hr_unsafe_get_and_add_int(head, hr_field_offset(stack->type, 2), 1);
    }
}

TEST_EACH(threads_lose_no_atomic_update_while_the_object_moves, MOVING_SETUPS) {
    hr_thread *thread = moving_start(_i, 101);
    shared_stack stack = {.type = fixture_type("ref,long,int")};
    OK(hr_global_create(fixture_object(thread, stack.type), &stack.head));
    fixture_threads(thread, THREADS, push_nodes, &stack);
    hr_ref head = hr_get(stack.head);
    int nodes = -1;
    for (hr_ref node = head; !hr_is_null(node); nodes++) {
        node = hr_unsafe_get_ref(node, hr_field_offset(stack.type, 0));
    }
    ck_assert_int_eq(nodes, THREADS * PUSHES);
    ck_assert_int_eq(hr_unsafe_get_long(head, hr_field_offset(stack.type, 1)), 6 * PUSHES);
    ck_assert_int_eq(hr_unsafe_get_int(head, hr_field_offset(stack.type, 2)), THREADS * PUSHES);
    hr_global_destroy(stack.head);
    fixture_stop(thread);
}

TEST(native_memory_keeps_its_bytes_when_resized_and_is_counted_exactly) {
    void *block;
    OK(hr_unsafe_allocate_memory(0, &block));
    ck_assert_ptr_null(block);
    OK(hr_unsafe_allocate_memory(10, &block));
    ck_assert_uint_eq((uintptr_t)block % 16, 0);
    hr_unsafe_put_long_at(block, 42);
    OK(hr_unsafe_reallocate_memory(MIB, &block));
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_UNSAFE).bytes, MIB);
    ck_assert_int_eq(hr_unsafe_reallocate_memory(SIZE_MAX - 3, &block), HR_OUT_OF_NATIVE_MEMORY);
    OK(hr_unsafe_reallocate_memory(8, &block));
    ck_assert_int_eq(hr_unsafe_get_long_at(block), 42);
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_UNSAFE).bytes, 8);
    hr_unsafe_free_memory(block);
    hr_unsafe_free_memory(NULL);
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_UNSAFE).bytes, 0);
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_UNSAFE).peak_bytes, MIB);
}

TEST_EACH(long_copies_overlap_either_way_and_poll_between_chunks, MOVING_SETUPS) {
    enum { BYTES = 3 * HR_POLL_CHUNK_BYTES + 100, RANGE = BYTES - 50 };
    hr_thread *thread = moving_start(_i, 1);
    size_t start = hr_unsafe_array_base_offset(HR_BYTE);
    static uint8_t model[BYTES];
    uint64_t seed = fixture_seed((uint64_t)_i);
    for (size_t i = 0; i < BYTES; i++) {
        model[i] = (uint8_t)fixture_random(&seed, 256);
    }
    hr_handle array = hr_push(thread, fixture_array(thread, HR_BYTE, BYTES));
    uint64_t collections = hr_heap_read_stats().collections;
    OK(hr_unsafe_copy_memory(thread, HR_NO_BASE, (uintptr_t)model, array, start, BYTES));
    ck_assert_uint_ge(hr_heap_read_stats().collections, collections + 3);

    OK(hr_unsafe_copy_memory(thread, array, start + 1, array, start + 30, RANGE));
    memmove(model + 30, model + 1, RANGE);
    OK(hr_unsafe_copy_memory(thread, array, start + 50, array, start + 7, RANGE));
    memmove(model + 7, model + 50, RANGE);
    OK(hr_unsafe_set_memory(thread, array, start + 9, BYTES / 2, 0xAB));
    memset(model + 9, 0xAB, BYTES / 2);
    REQUIRE(memcmp(hr_unsafe_address(hr_get(array), start), model, BYTES) == 0);
    fixture_stop(thread);
}

TEST(bytes_cannot_be_copied_over_references) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_handle refs = hr_push(thread, fixture_array(thread, HR_REF, 4));
    hr_handle object = hr_push(thread, fixture_object(thread, fixture_type("ref,long")));
    hr_handle bytes = hr_push(thread, fixture_array(thread, HR_BYTE, 16));
    ck_assert_int_eq(hr_unsafe_set_memory(thread, refs, 16, 4, 1), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_unsafe_copy_memory(thread, bytes, 16, object, 12, 4), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_unsafe_copy_memory(thread, refs, 16, bytes, 16, 4), HR_BAD_ARGUMENT);
    fixture_stop(thread);
}
