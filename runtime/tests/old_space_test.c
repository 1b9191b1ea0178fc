/* The old space of `generational`: pretenuring, and minor markings. */
#include "fixture.h"
#include "heaprig/cleaner.h"

#define LARGE (512 * KIB) /* such an array starts in the old space */
#define BALLAST (40 * MIB)

/* Leaves room to grow by BALLAST before the next whole marking. Returns a tenured array. */
static hr_handle settle(hr_thread *thread, size_t length) {
    hr_push(thread, fixture_array(thread, HR_BYTE, BALLAST));
    hr_handle array = hr_push(thread, fixture_array(thread, HR_REF, length));
    hr_collect(thread, HR_COLLECT_FULL);
    return array;
}

static hr_thread *start(void) {
    return fixture_start((hr_options){.ergonomics.max_heap = 256 * MIB, .verify = true});
}

static void make_old_garbage(hr_thread *thread, size_t bytes) {
    for (size_t made = 0; made < bytes; made += LARGE) {
        fixture_array(thread, HR_BYTE, LARGE);
        hr_collect(thread, HR_COLLECT_YOUNG);
    }
}

static size_t length_at(hr_handle array, size_t index) {
    hr_ref element;
    OK(hr_array_load(hr_get(array), index, &element));
    return hr_array_length(element);
}

TEST(objects_that_die_soon_after_they_grow_old_are_freed_without_a_whole_marking) {
    hr_thread *thread = start();
    settle(thread, 1);
    hr_weak weak;
    OK(hr_weak_create(thread, fixture_array(thread, HR_BYTE, LARGE), &weak));
    uint64_t whole_markings = hr_heap_read_stats().old_collections;
    make_old_garbage(thread, 3 * BALLAST);
    ck_assert_uint_eq(hr_heap_read_stats().old_collections, whole_markings);
    ck_assert_uint_lt(hr_heap_read_stats().committed_peak, BALLAST * 3 / 2);
    ck_assert(hr_is_null(hr_weak_get(weak)));
    fixture_stop(thread);
}

/* The larger counts are more than is worth remembering, as slots and as stores. */
static const struct { size_t slots, laps; } writes[] = {{1, 1}, {10000, 1}, {1, 100000}};

TEST_EACH(what_only_a_tenured_object_holds_survives, sizeof writes / sizeof *writes) {
    hr_thread *thread = start();
    size_t slots = writes[_i].slots;
    hr_handle array = settle(thread, slots + 2);
    for (size_t i = 0; i < slots * writes[_i].laps; i++) {
        hr_ref value = writes[_i].laps == 1 ? fixture_array(thread, HR_INT, 1) : hr_get(array);
        OK(hr_array_store(thread, hr_get(array), i % slots, value));
    }
    hr_ref young = fixture_array(thread, HR_INT, 7);
    OK(hr_array_store(thread, hr_get(array), slots, young));
    hr_ref recent = fixture_array(thread, HR_BYTE, LARGE + 1);
    OK(hr_array_store(thread, hr_get(array), slots + 1, recent));
    make_old_garbage(thread, 2 * BALLAST);
    ck_assert_uint_eq(length_at(array, slots), 7);
    ck_assert_uint_eq(length_at(array, slots + 1), LARGE + 1);
    fixture_stop(thread);
}

/* All of the list survives, so its nodes are pretenured, and probing nurseries come in between. */
TEST_EACH(a_list_that_constructors_build_survives_pretenuring_and_marking, 2) {
    enum { NODES = 200000 };
    hr_options options = {.ergonomics.max_heap = 256 * MIB, .verify = true};
    options.layout.mode = _i ? HR_LAYOUT_NOCOOPS : HR_LAYOUT_DEFAULT;
    options.pause_target_ns = 1000000;
    hr_thread *thread = fixture_start(options);
    const hr_type *type = fixture_type(
        "ref,long,long,long,long,long,long,long,long,long,long,long,long,long,long,long");
    const size_t next = hr_field_offset(type, 0);
    hr_ref list = HR_NULL;
    for (size_t i = 0; i < NODES; i++) {
        hr_ref node;
        OK(hr_allocate_keeping(thread, type, &list, 1, &node));
        hr_initialize_ref(thread, node, next, list);
        list = node;
    }
    size_t length = 0;
    size_t pretenured = 0;
    for (; !hr_is_null(list); list = hr_load_ref(list, next)) {
        length++;
        pretenured += hr_object_age(list) == 0;
    }
    ck_assert_uint_eq(length, NODES);
    ck_assert_uint_gt(pretenured, 0);
    ck_assert_uint_gt(hr_heap_read_stats().old_collections, 0);
    fixture_stop(thread);
}

/* In the smallest heap, an object of a few thousand fields is a large one. */
TEST(a_constructor_keeps_the_barrier_in_an_object_that_starts_old) {
    enum { LONGS = 4200 };
    static char spec[sizeof "ref" + LONGS * sizeof ",long"] = "ref";
    for (size_t i = 0; i < LONGS; i++) {
        memcpy(spec + strlen(spec), ",long", sizeof ",long");
    }
    hr_thread *thread = fixture_start((hr_options){.ergonomics.max_heap = MIB, .verify = true});
    const hr_type *type = fixture_type(spec);
    hr_ref young = fixture_array(thread, HR_INT, 9);
    hr_ref object;
    OK(hr_allocate_keeping(thread, type, &young, 1, &object));
    hr_initialize_ref(thread, object, hr_field_offset(type, 0), young);
    hr_handle held = hr_push(thread, object);
    hr_collect(thread, HR_COLLECT_YOUNG);
    ck_assert(hr_same(hr_get(held), object));
    ck_assert_uint_eq(hr_array_length(hr_load_ref(object, hr_field_offset(type, 0))), 9);
    fixture_stop(thread);
}
