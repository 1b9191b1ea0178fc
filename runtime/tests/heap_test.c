#include "fixture.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOVING_COLLECTORS = 3 };

static hr_thread *start(int collector, size_t heap) {
    return fixture_start((hr_options){.collector = collector, .ergonomics.max_heap = heap});
}

/* Prepends nodes to the list until it has `most` more or the heap is full. */
static size_t grow_list(hr_thread *thread, const hr_type *type, hr_handle list, size_t most) {
    size_t count = 0;
    for (hr_ref node; count < most && hr_allocate(thread, type, &node) == HR_OK; count++) {
        hr_store_ref(thread, node, hr_field_offset(type, 0), hr_get(list));
        hr_set(list, node);
    }
    return count;
}

static size_t list_length(const hr_type *type, hr_ref node) {
    size_t length = 0;
    for (; !hr_is_null(node); node = hr_load_ref(node, hr_field_offset(type, 0))) {
        length++;
    }
    return length;
}

static bool is_zero_from(hr_ref object, size_t offset) {
    while (offset < hr_object_size(object) && object.address[offset] == 0) {
        offset++;
    }
    return offset == hr_object_size(object);
}

TEST_EACH(reused_memory_comes_back_zeroed_and_aligned, MOVING_COLLECTORS *HR_LAYOUT_COUNT) {
    hr_options options = {.collector = _i % MOVING_COLLECTORS, .ergonomics.max_heap = 4 * MIB};
    options.layout.mode = _i / MOVING_COLLECTORS;
    hr_thread *thread = fixture_start(options);
    size_t base = hr_array_type(HR_BYTE)->array.base_offset;
    uint64_t random = fixture_seed(0);
    for (int i = 0; i < 10000; i++) {
        size_t length = fixture_random(&random, i % 100 == 0 ? 300 * KIB : 100);
        hr_ref array = fixture_array(thread, HR_BYTE, length);
        REQUIRE((uintptr_t)array.address % hr_layout_geometry(options.layout.mode)->alignment == 0);
        REQUIRE(hr_array_length(array) == length && is_zero_from(array, base));
        memset(array.address + base, 0xff, length);
    }
    ck_assert_uint_gt(hr_heap_read_stats().collections, 1);
    fixture_stop(thread);
}

TEST_EACH(a_full_heap_reports_out_of_memory_and_then_works_again, MOVING_COLLECTORS) {
    hr_thread *thread = start(_i, 8 * MIB);
    const hr_type *type = fixture_type("ref,long,long");
    hr_handle list = hr_push(thread, HR_NULL);
    for (int round = 0; round < 3; round++) {
        size_t count = grow_list(thread, type, list, SIZE_MAX);
        ck_assert_ptr_nonnull(strstr(hr_last_error(), "out of heap space"));
        ck_assert_uint_ge(count * type->size, _i == HR_SEMISPACE ? 39 * MIB / 10 : 68 * MIB / 10);
        ck_assert_uint_le(hr_heap_read_stats().committed_peak, 8 * MIB + 128 * KIB);
        ck_assert_uint_eq(list_length(type, hr_get(list)), count);
        hr_set(list, HR_NULL);
    }
    fixture_stop(thread);
}

TEST(epsilon_fills_its_heap_and_never_collects) {
    hr_thread *thread = start(HR_EPSILON, 2 * MIB);
    const hr_type *type = fixture_type("int,long,long");
    size_t count = 0;
    for (hr_ref object; hr_allocate(thread, type, &object) == HR_OK;) {
        count++;
    }
    hr_collect(thread, HR_COLLECT_FULL);
    ck_assert_uint_eq(hr_thread_allocated(thread), count * 32);
    ck_assert_uint_gt(count * 32, 2 * MIB - 8 * KIB);
    ck_assert_uint_eq(hr_heap_read_stats().collections, 0);
    fixture_stop(thread);
}

TEST_EACH(allocated_counts_every_byte_across_collections, MOVING_COLLECTORS) {
    hr_thread *thread = start(_i, 4 * MIB);
    size_t expected = 0;
    for (size_t i = 0; i < 3000; i++) {
        expected += hr_object_size(fixture_array(thread, HR_INT, i % 500 == 0 ? 100000 : i));
    }
    ck_assert_uint_eq(hr_thread_allocated(thread), expected);
    fixture_stop(thread);
}

TEST_EACH(a_request_beyond_the_heap_fails_at_once, HR_COLLECTOR_COUNT) {
    hr_thread *thread = start(_i, 4 * MIB);
    hr_ref array;
    ck_assert_int_eq(hr_allocate_array(thread, HR_LONG, MIB, &array), HR_OUT_OF_MEMORY);
    ck_assert_int_eq(hr_allocate_array(thread, HR_BYTE, ((size_t)1 << 32) + 1, &array),
                     HR_OUT_OF_MEMORY);
    ck_assert_ptr_nonnull(strstr(hr_last_error(), "exceeds VM limit"));
    ck_assert_uint_eq(hr_heap_read_stats().collections, 0);
    fixture_stop(thread);
}

TEST_EACH(the_nth_allocation_alone_fails, 6) {
    hr_thread *thread = start(HR_GENERATIONAL, 0);
    const hr_type *type = fixture_type("ref");
    hr_handle list = hr_push(thread, fixture_object(thread, type));
    hr_fail_allocation(thread, 1 + (uint32_t)_i);
    ck_assert_uint_eq(grow_list(thread, type, list, 100), (size_t)_i);
    ck_assert_uint_eq(grow_list(thread, type, list, 100), 100);
    ck_assert_uint_eq(list_length(type, hr_get(list)), 101 + (size_t)_i);
    fixture_stop(thread);
}

TEST_EACH(a_list_a_million_deep_survives, MOVING_COLLECTORS) {
    hr_thread *thread = start(_i, 0);
    const hr_type *type = fixture_type("ref");
    hr_handle list = hr_push(thread, HR_NULL);
    ck_assert_uint_eq(grow_list(thread, type, list, 1000000), 1000000);
    hr_collect(thread, HR_COLLECT_FULL);
    ck_assert_uint_eq(hr_heap_read_stats().live, 16000000);
    hr_collect(thread, HR_COLLECT_COMPACT);
    ck_assert_uint_eq(list_length(type, hr_get(list)), 1000000);
    fixture_stop(thread);
}

/* Whichever edge a trace follows first, the other ones pile up on its stack. */
TEST_EACH(a_comb_with_half_a_million_teeth_survives, 2 * MOVING_COLLECTORS) {
    enum { TEETH = 500000 };
    hr_thread *thread = start(_i / 2, 0);
    const hr_type *type = fixture_type("ref,ref");
    size_t spine = hr_field_offset(type, (uint32_t)_i % 2);
    size_t side = hr_field_offset(type, 1 - (uint32_t)_i % 2);
    hr_handle comb = hr_push(thread, HR_NULL);
    for (size_t i = 0; i < TEETH; i++) {
        hr_ref tooth = fixture_object(thread, type);
        hr_ref node;
        OK(hr_allocate_keeping(thread, type, &tooth, 1, &node));
        hr_store_ref(thread, node, side, tooth);
        hr_store_ref(thread, node, spine, hr_get(comb));
        hr_set(comb, node);
    }
    hr_collect(thread, HR_COLLECT_FULL);
    ck_assert_uint_eq(hr_heap_read_stats().live, 2 * TEETH * (size_t)type->size);
    hr_collect(thread, HR_COLLECT_COMPACT);
    ck_assert_uint_eq(hr_heap_read_stats().live, 2 * TEETH * (size_t)type->size);
    fixture_stop(thread);
}

TEST_EACH(an_array_a_million_wide_survives, MOVING_COLLECTORS) {
    enum { WIDTH = 1000000 };
    hr_thread *thread = start(_i, 0);
    const hr_type *type = fixture_type("ref");
    hr_handle array = hr_push(thread, fixture_array(thread, HR_REF, WIDTH));
    for (size_t i = 0; i < WIDTH; i++) {
        hr_ref node = fixture_object(thread, type);
        hr_store_ref(thread, node, hr_field_offset(type, 0), hr_get(array));
        OK(hr_array_store(thread, hr_get(array), i, node));
    }
    hr_collect(thread, HR_COLLECT_FULL);
    ck_assert_uint_eq(hr_heap_read_stats().live, 16 + WIDTH * (4 + 16));
    hr_collect(thread, HR_COLLECT_COMPACT);
    for (size_t i = 0; i < WIDTH; i++) {
        hr_ref node;
        OK(hr_array_load(hr_get(array), i, &node));
        REQUIRE(hr_same(hr_load_ref(node, hr_field_offset(type, 0)), hr_get(array)));
    }
    fixture_stop(thread);
}

TEST(a_fragmented_old_space_is_compacted_for_a_large_array) {
    enum { COUNT = 6000 };
    hr_thread *thread = start(HR_GENERATIONAL, 8 * MIB);
    hr_handle pins = hr_push(thread, fixture_array(thread, HR_REF, COUNT));
    for (size_t i = 0; i < COUNT; i++) {
        hr_ref block = fixture_array(thread, HR_BYTE, 1000);
        OK(hr_array_store(thread, hr_get(pins), i, block));
    }
    hr_collect(thread, HR_COLLECT_YOUNG);
    for (size_t i = 0; i < COUNT; i++) {
        if (i % 10 != 0) {
            OK(hr_array_store(thread, hr_get(pins), i, HR_NULL));
        }
    }
    uint64_t compactions = hr_heap_read_stats().compactions;
    ck_assert_uint_eq(hr_array_length(fixture_array(thread, HR_BYTE, 5 * MIB)), 5 * MIB);
    ck_assert_uint_eq(hr_heap_read_stats().compactions, compactions + 1);
    fixture_stop(thread);
}

TEST(a_large_array_stays_in_place) {
    hr_thread *thread = start(HR_GENERATIONAL, 0);
    fixture_array(thread, HR_BYTE, MIB);
    hr_handle array = hr_push(thread, fixture_array(thread, HR_BYTE, MIB));
    hr_ref before = hr_get(array);
    hr_collect(thread, HR_COLLECT_FULL);
    ck_assert(hr_same(hr_get(array), before));
    fixture_stop(thread);
}

static size_t resident_bytes(hr_ref first, size_t size) {
    size_t page = (size_t)getpagesize();
    unsigned char *pages = malloc(size / page);
    ck_assert_int_eq(mincore(first.address - (uintptr_t)first.address % page, size, pages), 0);
    size_t resident = 0;
    for (size_t i = 0; i < size / page; i++) {
        resident += (pages[i] & 1U) * page;
    }
    free(pages);
    return resident;
}

TEST_EACH(a_full_collection_returns_memory_to_the_system, MOVING_COLLECTORS) {
    hr_thread *thread = start(_i, 256 * MIB);
    hr_ref array = fixture_array(thread, HR_BYTE, 64 * MIB);
    ck_assert_uint_eq(resident_bytes(array, 64 * MIB), 64 * MIB);
    hr_collect(thread, HR_COLLECT_FULL);
    ck_assert_uint_le(resident_bytes(array, 64 * MIB), 8 * MIB);
    ck_assert_uint_le(hr_heap_read_stats().committed, 8 * MIB);
    ck_assert_uint_ge(hr_heap_read_stats().committed_peak, 64 * MIB);
    fixture_stop(thread);
}

TEST(memory_that_a_compaction_slides_into_counts_as_committed_again) {
    hr_thread *thread = start(HR_GENERATIONAL, 512 * MIB);
    hr_handle spacer = hr_push(thread, fixture_array(thread, HR_BYTE, 150 * MIB));
    hr_push(thread, fixture_array(thread, HR_BYTE, 30 * MIB));
    hr_set(spacer, HR_NULL);
    hr_collect(thread, HR_COLLECT_FULL);
    ck_assert_uint_lt(hr_heap_read_stats().committed, 130 * MIB);
    hr_push(thread, fixture_array(thread, HR_BYTE, 200 * MIB));
    hr_collect(thread, HR_COLLECT_COMPACT);
    ck_assert_uint_ge(hr_heap_read_stats().committed, 230 * MIB);
    fixture_stop(thread);
}

TEST_EACH(the_heap_follows_the_live_data_and_not_the_limit, MOVING_COLLECTORS) {
    hr_thread *thread = start(_i, 512 * MIB);
    const hr_type *type = fixture_type("ref,long,long");
    hr_handle list = hr_push(thread, HR_NULL);
    for (int round = 0; round < 100; round++) {
        hr_set(list, HR_NULL);
        grow_list(thread, type, list, 2 * MIB / type->size);
    }
    ck_assert_uint_lt(hr_heap_read_stats().committed_peak, 100 * MIB);
    fixture_stop(thread);
}

TEST(an_object_ages_with_each_copy_and_keeps_its_hash) {
    hr_thread *thread = start(HR_SEMISPACE, 0);
    hr_handle object = hr_push(thread, fixture_object(thread, fixture_type("-")));
    int32_t hash = hr_identity_hash(thread, hr_get(object));
    ck_assert_int_gt(hash, 0);
    for (unsigned copies = 0; copies < 20; copies++) {
        ck_assert_uint_eq(hr_object_age(hr_get(object)), copies < 15 ? copies : 15);
        hr_ref before = hr_get(object);
        hr_collect(thread, HR_COLLECT_YOUNG);
        ck_assert(!hr_same(hr_get(object), before));
        ck_assert_int_eq(hr_identity_hash(thread, hr_get(object)), hash);
    }
    ck_assert_int_ne(hr_identity_hash(thread, fixture_object(thread, fixture_type("-"))), hash);
    fixture_stop(thread);
}

TEST(explicit_collection_can_be_disabled) {
    hr_thread *thread = fixture_start((hr_options){.disable_explicit_gc = true});
    hr_collect(thread, HR_COLLECT_EXPLICIT);
    ck_assert_uint_eq(hr_heap_read_stats().collections, 0);
    hr_collect(thread, HR_COLLECT_FULL);
    ck_assert_uint_eq(hr_heap_read_stats().collections, 1);
    fixture_stop(thread);
}

TEST(the_histogram_counts_reachable_objects_by_type) {
    hr_thread *thread = start(HR_GENERATIONAL, 0);
    const hr_type *type = fixture_type("ref");
    grow_list(thread, type, hr_push(thread, HR_NULL), 10);
    hr_push(thread, fixture_array(thread, HR_SHORT, 1025));
    fixture_array(thread, HR_LONG, 5000);
    hr_histogram_row *rows;
    size_t count;
    OK(hr_heap_histogram(thread, &rows, &count));
    ck_assert_uint_eq(count, 2);
    ck_assert_str_eq(rows[0].type->name, "short[]");
    ck_assert_uint_eq(rows[0].bytes, 2072);
    ck_assert(rows[1].type == type && rows[1].instances == 10 && rows[1].bytes == 160);
    free(rows);
    fixture_stop(thread);
}

TEST(the_runtime_refuses_bad_options_and_can_start_again) {
    hr_thread *thread;
    ck_assert_int_eq(hr_thread_attach("early", &thread), HR_BAD_STATE);
    ck_assert_int_eq(hr_runtime_start(&(hr_options){.ergonomics.max_heap = 100}), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_runtime_start(&(hr_options){.ergonomics.max_heap = (size_t)40 << 30}),
                     HR_OUT_OF_NATIVE_MEMORY);
    ck_assert_ptr_nonnull(strstr(hr_last_error(), "nocoops"));
    for (int collector = 0; collector < HR_COLLECTOR_COUNT; collector++) {
        OK(hr_runtime_start(&(hr_options){.collector = collector}));
        ck_assert_int_eq(hr_runtime_start(NULL), HR_BAD_STATE);
        OK(hr_thread_attach("main", &thread));
        ck_assert_int_eq(hr_thread_attach("twice", &thread), HR_BAD_STATE);
        fixture_array(thread, HR_INT, 10);
        ck_assert_uint_le(hr_heap_read_stats().limit, hr_runtime_ergonomics()->max_heap);
        fixture_stop(thread);
    }
}

TEST_EACH(a_collector_is_found_by_name_and_does_what_its_traits_say, HR_COLLECTOR_COUNT) {
    ck_assert_int_eq(hr_collector_named(hr_collector_name(_i)), _i);
    ck_assert_int_eq(hr_collector_named("pooled"), HR_COLLECTOR_COUNT);
    hr_collector_traits traits = hr_collector_describe(_i);
    hr_thread *thread = start(_i, 0);
    hr_push(thread, fixture_array(thread, HR_INT, 10));
    hr_collect(thread, HR_COLLECT_YOUNG);
    hr_heap_stats heap = hr_heap_read_stats();
    ck_assert_uint_eq(heap.collections, traits.collects);
    ck_assert_uint_eq(heap.old_collections, traits.collects && !traits.has_old_space);
    ck_assert_int_eq(heap.tenured > 0, traits.has_old_space);
    fixture_stop(thread);
}

TEST_DIES(too_many_handles_abort, SIGABRT) {
    hr_thread *thread = start(HR_GENERATIONAL, 0);
    for (size_t i = 0; i <= HR_MAX_HANDLES; i++) {
        hr_reachability_fence(hr_push(thread, HR_NULL));
    }
}
