#include "support/fixture.h"
#include "support/reference.h"

#include "heaprig/cleaner.h"
#include "heaprig/direct.h"

typedef struct {
    hr_thread *thread;
    hr_ref *first_handle;
    char result[256];
} replay;

static void begin_case(replay *self, const reference_table *table) {
    const char *flags = reference_text(table, "flags");
    self->thread =
        fixture_start((hr_options){.disable_explicit_gc = strstr(flags, "+DisableExplicitGC")});
    hr_direct_set_limit((size_t)reference_number(table, "limit"));
    hr_direct_configure(
        (hr_direct_options){.page_aligned = strstr(flags, "PageAlignDirectMemory=true")});
    self->first_handle = hr_scope_open(self->thread).top;
}

static void say(replay *self, hr_status status, const char *prefix, size_t number) {
    if (status != HR_OK) {
        snprintf(self->result, sizeof self->result, "!%s %s",
                 status == HR_OUT_OF_DIRECT_MEMORY ? "oom"
                 : status == HR_BAD_ARGUMENT       ? "argument"
                                                   : "other",
                 hr_last_error());
    } else if (prefix) {
        snprintf(self->result, sizeof self->result, "%s%zu", prefix, number);
    }
}

static void keep_if_made(replay *self, hr_status status, hr_handle made) {
    say(self, status, "#", (size_t)(made.slot - self->first_handle));
    if (status != HR_OK) {
        hr_pop(self->thread, made);
    }
}

static void act_on_buffer(replay *self, const reference_table *table, hr_handle buffer) {
    if (reference_is(table, "op", "drop")) {
        hr_set(buffer, HR_NULL);
        return;
    }
    char *address = hr_direct_address(hr_get(buffer));
    size_t capacity = hr_direct_capacity(hr_get(buffer));
    if (reference_is(table, "op", "slice")) {
        hr_handle made = hr_push(self->thread, HR_NULL);
        keep_if_made(self, hr_direct_slice(self->thread, buffer, 0, capacity, made), made);
    } else if (reference_is(table, "op", "clean")) {
        say(self, hr_direct_clean(hr_get(buffer)), NULL, 0);
    } else if (reference_is(table, "op", "fill")) {
        memset(address, 1, capacity);
    } else if (reference_is(table, "op", "page_offset")) {
        say(self, HR_OK, "", (uintptr_t)address % 4096);
    } else {
        REQUIRE(reference_is(table, "op", "nonzero"));
        size_t count = 0;
        for (size_t i = 0; i < capacity; i++) {
            count += address[i] != 0;
        }
        say(self, HR_OK, "", count);
    }
}

static void act(replay *self, const reference_table *table) {
    strcpy(self->result, "ok");
    if (reference_is(table, "op", "gc")) {
        hr_collect(self->thread, HR_COLLECT_EXPLICIT);
        hr_cleaner_drain(self->thread);
    } else if (reference_is(table, "op", "alloc")) {
        hr_handle made = hr_push(self->thread, HR_NULL);
        keep_if_made(self, hr_direct_allocate(self->thread, reference_number(table, "arg"), made),
                     made);
    } else {
        act_on_buffer(self, table,
                      (hr_handle){self->first_handle + reference_number(table, "arg")});
    }
}

TEST(direct_buffers_behave_as_the_jdks_do) {
    reference_table *table = reference_open("direct-buffers.tsv");
    replay self = {0};
    char name[128] = "";
    while (reference_next(table)) {
        if (!reference_is(table, "case", name)) {
            snprintf(name, sizeof name, "%s", reference_text(table, "case"));
            if (self.thread) {
                fixture_stop(self.thread);
            }
            begin_case(&self, table);
        }
        uint64_t collections = hr_heap_read_stats().collections;
        act(&self, table);
        hr_direct_stats stats = hr_direct_read_stats();
        reference_expect(table, "result", self.result);
        reference_expect_number(table, "count", (long long)stats.count);
        reference_expect_number(table, "used", (long long)stats.used);
        reference_expect_number(table, "capacity", (long long)stats.capacity);
        reference_expect_number(table, "gcs",
                                (long long)(hr_heap_read_stats().collections - collections));
    }
    reference_close(table);
    fixture_stop(self.thread);
}
