/* The write barrier, and the stress and verify modes that guard it. */
#include "fixture.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static hr_handle old_array(hr_thread *thread, size_t length) {
    hr_handle array = hr_push(thread, fixture_array(thread, HR_REF, length));
    hr_collect(thread, HR_COLLECT_YOUNG);
    return array;
}

/* Element `i` becomes a new array of length `i % 7`. */
static void fill(hr_thread *thread, hr_handle array) {
    for (size_t i = 0; i < hr_array_length(hr_get(array)); i++) {
        hr_ref element = fixture_array(thread, HR_BYTE, i % 7);
        OK(hr_array_store(thread, hr_get(array), i, element));
    }
}

static size_t length_at(hr_handle array, size_t index) {
    hr_ref element;
    OK(hr_array_load(hr_get(array), index, &element));
    return hr_array_length(element);
}

TEST_DIES(the_verifier_catches_a_store_that_skips_the_barrier, SIGABRT) {
    hr_thread *thread = fixture_start((hr_options){.verify = true});
    hr_handle array = old_array(thread, 1);
    uint32_t young = hr_ref_compress(fixture_array(thread, HR_INT, 1));
    memcpy(hr_get(array).address + hr_ref_element_offset(0), &young, sizeof young);
    hr_collect(thread, HR_COLLECT_YOUNG);
}

TEST_EACH(an_unrooted_reference_faults_under_stress, 2) {
    pid_t child = fork();
    if (child == 0) {
        signal(SIGSEGV, SIG_DFL);
        hr_thread *thread = fixture_start((hr_options){.collector = _i, .stress = 1});
        hr_ref stale = fixture_array(thread, HR_INT, 1);
        fixture_array(thread, HR_INT, 1);
        _exit(hr_array_length(stale) == 1 ? 0 : 1);
    }
    int status;
    waitpid(child, &status, 0);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

TEST_EACH(array_copy_keeps_young_objects_alive_in_an_old_array, HR_LAYOUT_COUNT) {
    hr_thread *thread = fixture_start((hr_options){.layout.mode = _i, .verify = true});
    hr_handle target = old_array(thread, 100);
    hr_handle source = hr_push(thread, fixture_array(thread, HR_REF, 100));
    fill(thread, source);
    OK(hr_array_copy(thread, source, 10, target, 0, 90));
    hr_pop(thread, source);
    hr_collect(thread, HR_COLLECT_YOUNG);
    for (size_t i = 0; i < 90; i++) {
        ck_assert_uint_eq(length_at(target, i), (i + 10) % 7);
    }
    fixture_stop(thread);
}

TEST_EACH(array_copy_handles_overlap_while_the_array_moves, 2) {
    enum { LENGTH = 40000 };
    hr_thread *thread = fixture_start((hr_options){.collector = HR_SEMISPACE, .stress = 1});
    hr_handle array = hr_push(thread, fixture_array(thread, HR_INT, LENGTH));
    size_t base = hr_array_type(HR_INT)->array.base_offset;
    static int32_t expected[LENGTH];
    for (int32_t i = 0; i < LENGTH; i++) {
        expected[i] = i;
    }
    memcpy(hr_get(array).address + base, expected, sizeof expected);
    size_t from = _i ? 0 : 3;
    size_t to = 3 - from;
    uint64_t collections = hr_heap_read_stats().collections;
    OK(hr_array_copy(thread, array, from, array, to, LENGTH - 3));
    memmove(expected + to, expected + from, (LENGTH - 3) * sizeof *expected);
    ck_assert_uint_gt(hr_heap_read_stats().collections, collections);
    ck_assert_mem_eq(hr_get(array).address + base, expected, sizeof expected);
    fixture_stop(thread);
}

TEST(array_access_checks_bounds_and_kinds) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_handle refs = hr_push(thread, fixture_array(thread, HR_REF, 4));
    hr_handle ints = hr_push(thread, fixture_array(thread, HR_INT, 4));
    hr_ref element;
    ck_assert_int_eq(hr_array_load(hr_get(refs), 4, &element), HR_OUT_OF_BOUNDS);
    ck_assert_int_eq(hr_array_store(thread, hr_get(refs), SIZE_MAX, HR_NULL), HR_OUT_OF_BOUNDS);
    ck_assert_str_eq(hr_last_error(), "Index -1 out of bounds for length 4");
    ck_assert_int_eq(hr_array_copy(thread, ints, 1, ints, 0, 4), HR_OUT_OF_BOUNDS);
    ck_assert_int_eq(hr_array_copy(thread, ints, 2, ints, 2, SIZE_MAX), HR_OUT_OF_BOUNDS);
    ck_assert_int_eq(hr_array_copy(thread, ints, 0, refs, 0, 1), HR_BAD_ARGUMENT);
    fixture_stop(thread);
}

TEST(stores_without_allocation_lose_no_slot) {
    hr_thread *thread = fixture_start((hr_options){.verify = true});
    hr_handle array = old_array(thread, 1000);
    hr_ref young = fixture_array(thread, HR_BYTE, 5);
    OK(hr_array_store(thread, hr_get(array), 0, young));
    for (size_t i = 0; i < 1000000; i++) {
        OK(hr_array_store(thread, hr_get(array), 1 + i % 999, HR_NULL));
        OK(hr_array_store(thread, hr_get(array), 1 + i % 999, young));
    }
    hr_collect(thread, HR_COLLECT_YOUNG);
    for (size_t i = 0; i < 1000; i++) {
        REQUIRE(length_at(array, i) == 5);
    }
    fixture_stop(thread);
}

static void store_and_leave(hr_thread *thread, size_t index, void *array) {
    (void)index;
    fill(thread, *(hr_handle *)array);
}

TEST(a_thread_that_detaches_leaves_its_log_behind) {
    hr_thread *thread = fixture_start((hr_options){.verify = true});
    hr_handle array;
    OK(hr_global_create(hr_get(old_array(thread, 50)), &array));
    fixture_threads(thread, 1, store_and_leave, &array);
    hr_collect(thread, HR_COLLECT_YOUNG);
    ck_assert_uint_eq(length_at(array, 48), 6);
    fixture_stop(thread);
}

TEST_EACH(references_that_an_allocation_keeps_follow_their_objects, 2) {
    hr_thread *thread = fixture_start((hr_options){.collector = _i, .stress = 1, .verify = true});
    const hr_type *pair = fixture_type("ref,ref");
    hr_ref kept[] = {HR_NULL, fixture_array(thread, HR_INT, 7)};
    hr_ref before = kept[1];
    hr_scope scope = hr_scope_open(thread);
    hr_ref object;
    OK(hr_allocate_keeping(thread, pair, kept, 2, &object));
    ck_assert(hr_is_null(kept[0]) && !hr_same(kept[1], before));
    ck_assert_uint_eq(hr_array_length(kept[1]), 7);
    ck_assert_ptr_eq(hr_scope_open(thread).top, scope.top);
    fixture_stop(thread);
}

TEST_EACH(a_large_array_of_references_is_all_null_though_it_moved_while_zeroed, 3) {
    enum { LENGTH = 100000 };
    hr_thread *thread = fixture_start((hr_options){.collector = _i, .stress = 1, .verify = true});
    for (int round = 0; round < 12; round++) {
        hr_ref array = fixture_array(thread, HR_REF, LENGTH);
        REQUIRE(hr_type_of(array) == hr_array_type(HR_REF));
        for (size_t i = 0; i < LENGTH; i++) {
            REQUIRE(hr_is_null(hr_load_ref(array, hr_ref_element_offset(i))));
        }
        memset(array.address + hr_ref_element_offset(0), 0xff, LENGTH * hr_ref_bytes());
    }
    ck_assert_uint_gt(hr_heap_read_stats().compactions + (_i == HR_SEMISPACE), 0);
    fixture_stop(thread);
}

TEST_EACH(an_opened_array_checks_its_index_and_keeps_the_barrier, HR_LAYOUT_COUNT) {
    hr_thread *thread = fixture_start((hr_options){.layout.mode = _i, .verify = true});
    hr_handle array = old_array(thread, 3);
    hr_elements elements = hr_elements_open(array);
    ck_assert_int_eq(hr_elements_store(thread, elements, 3, HR_NULL), HR_OUT_OF_BOUNDS);
    OK(hr_elements_store(thread, elements, 2, fixture_array(thread, HR_INT, 9)));
    hr_collect(thread, HR_COLLECT_YOUNG);
    hr_ref element;
    ck_assert_int_eq(hr_elements_load(elements, 3, &element), HR_OUT_OF_BOUNDS);
    OK(hr_elements_load(elements, 2, &element));
    ck_assert_uint_eq(hr_array_length(element), 9);
    fixture_stop(thread);
}
