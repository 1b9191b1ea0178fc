#include "support/fixture.h"

#include "heaprig/cleaner.h"
#include "heaprig/pool.h"

#include <unistd.h>

static _Atomic size_t leak_count;
static hr_leak first_leak;

static void count_leak(void *data, const hr_leak *leak) {
    (void)data;
    if (leak_count++ == 0) {
        first_leak = *leak;
    }
}

static hr_thread *start(hr_leak_level level, uint32_t interval) {
    hr_thread *thread = fixture_start((hr_options){0});
    OK(hr_leak_configure((hr_leak_options){level, interval, count_leak, NULL}));
    return thread;
}

static size_t leaks_after_collecting(hr_thread *thread) {
    hr_collect(thread, HR_COLLECT_FULL);
    hr_cleaner_drain(thread);
    return leak_count;
}

static hr_handle box(hr_thread *thread, hr_buffer buffer) {
    hr_ref made;
    OK(hr_buffer_box(thread, buffer, &made));
    return hr_push(thread, made);
}

static hr_buffer allocate_and_drop_box(hr_thread *thread) {
    hr_buffer buffer;
    OK(hr_pool_allocate(thread, 16, &buffer));
    hr_pop(thread, box(thread, buffer));
    return buffer;
}

TEST_EACH(each_level_reports_its_share_of_the_leaks, HR_LEAK_LEVEL_COUNT) {
    enum { LEAKS = 128 * 200 };
    static const size_t least[] = {0, 120, 120, LEAKS};
    static const size_t most[] = {0, 300, 300, LEAKS};
    hr_thread *thread = start((hr_leak_level)_i, 128);
    for (size_t i = 0; i < LEAKS; i++) {
        allocate_and_drop_box(thread);
        OK(hr_buffer_release(thread, allocate_and_drop_box(thread), NULL));
    }
    size_t found = leaks_after_collecting(thread);
    ck_assert_uint_ge(found, least[_i]);
    ck_assert_uint_le(found, most[_i]);
    fixture_stop(thread);
    ck_assert_uint_eq(leak_count, found);
}

TEST_EACH(a_report_names_the_allocation_and_from_advanced_on_the_last_uses, 3) {
    hr_leak_level level = (hr_leak_level)(HR_LEAK_SIMPLE + _i);
    hr_thread *thread = start(level, 1);
    hr_buffer buffer;
    hr_site allocated = (OK(hr_pool_allocate(thread, 16, &buffer)), HR_HERE);
    hr_pop(thread, box(thread, buffer));
    for (size_t i = 0; i < 3; i++) {
        OK(hr_buffer_set_byte(buffer, 0, 1));
    }
    OK(hr_buffer_retain(thread, buffer));
    OK(hr_buffer_release(thread, buffer, NULL));
    hr_site touched = (hr_buffer_touch(buffer, "queued"), HR_HERE);
    ck_assert_uint_eq(leaks_after_collecting(thread), 1);
    ck_assert_str_eq(first_leak.allocated, allocated);
    ck_assert_uint_eq(first_leak.record_count, level == HR_LEAK_SIMPLE ? 0 : HR_LEAK_RECORDS);
    if (level != HR_LEAK_SIMPLE) {
        static const char *const actions[] = {"queued", "release", "retain", "set"};
        for (size_t i = 0; i < COUNT_OF(actions); i++) {
            ck_assert_str_eq(first_leak.records[i].action, actions[i]);
        }
        ck_assert_str_eq(first_leak.records[0].site, touched);
        ck_assert_uint_eq(first_leak.records_dropped, 2);
    }
    fixture_stop(thread);
}

TEST_EACH(a_buffer_has_not_leaked_while_any_of_its_boxes_lives, HR_LAYOUT_COUNT) {
    hr_thread *thread = fixture_start((hr_options){.layout.mode = (hr_layout_mode)_i});
    OK(hr_leak_configure((hr_leak_options){HR_LEAK_PARANOID, 1, count_leak, NULL}));
    hr_buffer buffer;
    hr_buffer view;
    OK(hr_unpooled_allocate(thread, 16, &buffer));
    OK(hr_buffer_slice(buffer, 4, 8, &view));
    hr_handle kept = box(thread, view);
    hr_pop(thread, box(thread, buffer));
    ck_assert_uint_eq(leaks_after_collecting(thread), 0);
    hr_buffer unboxed = hr_buffer_unbox(hr_pop(thread, kept));
    ck_assert_mem_eq(&unboxed, &view, sizeof view);
    ck_assert_uint_eq(leaks_after_collecting(thread), 1);
    fixture_stop(thread);
}

TEST_EACH(a_view_or_composite_answers_for_the_reference_that_it_holds, 4) {
    bool released = _i / 2;
    hr_thread *thread = start(HR_LEAK_PARANOID, 1);
    hr_buffer buffer = allocate_and_drop_box(thread);
    hr_buffer holder;
    if (_i % 2 == 0) {
        OK(hr_buffer_composite(thread, &buffer, 1, &holder));
    } else {
        OK(hr_buffer_retained_duplicate(thread, buffer, &holder));
        OK(hr_buffer_release(thread, buffer, NULL));
    }
    hr_handle kept = box(thread, holder);
    ck_assert_uint_eq(leaks_after_collecting(thread), 0);
    if (released) {
        OK(hr_buffer_release(thread, holder, NULL));
    }
    hr_pop(thread, kept);
    ck_assert_uint_eq(leaks_after_collecting(thread), released ? 0 : 1);
    fixture_stop(thread);
}

TEST(leaks_that_were_never_boxed_are_printed_at_the_stop_once_for_each_place) {
    hr_thread *thread = fixture_start((hr_options){0});
    OK(hr_leak_configure((hr_leak_options){.level = HR_LEAK_PARANOID, .sampling_interval = 1}));
    for (size_t i = 0; i < 3; i++) {
        hr_buffer buffer;
        OK((hr_unpooled_allocate)(thread, 16, &buffer, "a.c:1"));
        (hr_buffer_touch)(buffer, "queued", "b.c:2");
    }
    int ends[2];
    int original = dup(STDERR_FILENO);
    REQUIRE(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    fixture_stop(thread);
    char text[512] = "";
    REQUIRE(dup2(original, STDERR_FILENO) >= 0 && close(ends[1]) == 0);
    REQUIRE(read(ends[0], text, sizeof text - 1) >= 0);
    ck_assert_str_eq(text, "LEAK: the buffer allocated at a.c:1 was never released\n"
                           "  last use: queued at b.c:2\n");
    ck_assert_uint_eq(hr_native_read(HR_NATIVE_POOL).bytes, 0);
}

TEST(bad_options_are_refused_and_change_nothing) {
    hr_thread *thread = start(HR_LEAK_ADVANCED, 7);
    ck_assert_int_eq(hr_leak_configure((hr_leak_options){.level = HR_LEAK_SIMPLE}),
                     HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_leak_configure((hr_leak_options){HR_LEAK_LEVEL_COUNT, 1, NULL, NULL}),
                     HR_BAD_ARGUMENT);
    ck_assert_uint_eq(hr_leak_read_options().sampling_interval, 7);
    fixture_stop(thread);
}
