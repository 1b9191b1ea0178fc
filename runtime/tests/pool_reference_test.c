#include "support/fixture.h"
#include "support/reference.h"

#include "heaprig/pool.h"

#include <ctype.h>

enum { MAX_HANDLES = 256, BUFFER_BYTES = 16 };

typedef struct {
    hr_thread *thread;
    hr_buffer buffers[MAX_HANDLES];
    size_t count;
    char result[32];
} replay;

static void ignore_leak(void *data, const hr_leak *leak) {
    (void)data, (void)leak;
}

static hr_status make(replay *self, const reference_table *table, hr_buffer target,
                      hr_buffer *out) {
    if (reference_is(table, "op", "alloc")) {
        HR_TRY(hr_pool_allocate(self->thread, BUFFER_BYTES, out));
        return hr_buffer_set_bytes(*out, 0, (char[BUFFER_BYTES]){0}, BUFFER_BYTES);
    }
    if (reference_is(table, "op", "slice")) {
        return hr_buffer_slice(target, 0, target.length, out);
    }
    if (reference_is(table, "op", "duplicate")) {
        return hr_buffer_duplicate(target, out);
    }
    if (reference_is(table, "op", "retainedSlice")) {
        return hr_buffer_retained_slice(self->thread, target, 0, target.length, out);
    }
    if (reference_is(table, "op", "retainedDuplicate")) {
        return hr_buffer_retained_duplicate(self->thread, target, out);
    }
    if (reference_is(table, "op", "copy")) {
        return hr_buffer_copy(self->thread, target, out);
    }
    REQUIRE(reference_is(table, "op", "composite"));
    hr_buffer parts[] = {target, self->buffers[reference_number(table, "arg")]};
    return hr_buffer_composite(self->thread, parts, COUNT_OF(parts), out);
}

static hr_status act(replay *self, const reference_table *table) {
    hr_buffer target = reference_is(table, "target", "-")
                           ? (hr_buffer){0}
                           : self->buffers[reference_number(table, "target")];
    bool bare = reference_is(table, "arg", "-");
    long long argument = bare ? 0 : reference_number(table, "arg");
    strcpy(self->result, "ok");
    if (reference_is(table, "op", "retain")) {
        return bare ? hr_buffer_retain(self->thread, target)
                    : hr_buffer_retain_by(self->thread, target, argument);
    }
    if (reference_is(table, "op", "set")) {
        return hr_buffer_set_byte(target, 0, (uint8_t)argument);
    }
    if (reference_is(table, "op", "release")) {
        bool freed;
        HR_TRY(bare ? hr_buffer_release(self->thread, target, &freed)
                    : hr_buffer_release_by(self->thread, target, argument, &freed));
        strcpy(self->result, freed ? "true" : "false");
    } else if (reference_is(table, "op", "get")) {
        uint8_t value;
        HR_TRY(hr_buffer_get_byte(target, 0, &value));
        snprintf(self->result, sizeof self->result, "%d", (int8_t)value);
    } else {
        REQUIRE(self->count < MAX_HANDLES);
        HR_TRY(make(self, table, target, &self->buffers[self->count]));
        snprintf(self->result, sizeof self->result, "#%zu", self->count++);
    }
    return HR_OK;
}

static void expect_counts(const replay *self, reference_table *table) {
    char counts[MAX_HANDLES * 12] = ",-";
    char *end = counts;
    for (size_t i = 0; i < self->count; i++) {
        end += sprintf(end, ",%u", hr_buffer_count(self->buffers[i]));
    }
    reference_expect(table, "counts", counts + 1);
}

TEST_EACH(counts_follow_nettys_at_every_leak_level, HR_LEAK_LEVEL_COUNT) {
    replay self = {.thread = fixture_start((hr_options){0})};
    OK(hr_leak_configure((hr_leak_options){(hr_leak_level)_i, 3, ignore_leak, NULL}));
    reference_table *table = reference_open("refcount.tsv");
    char name[64] = "";
    while (reference_next(table)) {
        if (!reference_is(table, "case", name)) {
            snprintf(name, sizeof name, "%s", reference_text(table, "case"));
            self.count = 0;
        }
        hr_status status = act(&self, table);
        reference_expect(table, "result",
                         status == HR_OK                    ? self.result
                         : status == HR_BAD_REFERENCE_COUNT ? "!refcount"
                         : status == HR_BAD_ARGUMENT        ? "!argument"
                                                            : hr_last_error());
        expect_counts(&self, table);
    }
    reference_close(table);
    fixture_stop(self.thread);
}

TEST(allocations_fall_in_nettys_size_classes) {
    static const char *const kinds[] = {"small", "normal", "huge"};
    hr_thread *thread = fixture_start((hr_options){.ergonomics.direct_limit = 4096 * MIB});
    reference_table *table = reference_open("size-classes.tsv");
    while (reference_next(table)) {
        hr_buffer buffer;
        hr_size_class found;
        OK(hr_pool_allocate(thread, (size_t)reference_number(table, "request"), &buffer));
        OK(hr_buffer_size_class(buffer, &found));
        reference_expect_number(table, "class_index", found.index);
        reference_expect_number(table, "reserved", (long long)found.reserved_bytes);
        reference_expect(table, "kind", kinds[found.kind]);
        OK(hr_buffer_release(thread, buffer, NULL));
    }
    reference_close(table);
    fixture_stop(thread);
}

TEST_EACH(leak_detection_starts_with_nettys_defaults, 2) {
    const char *column = _i == 0 ? "netty_4.2.7" : "netty_4.1.48";
    hr_thread *thread = fixture_start((hr_options){0});
    hr_leak_options options = hr_leak_read_options();
    char level[16];
    snprintf(level, sizeof level, "%s", hr_leak_level_name(options.level));
    for (char *letter = level; *letter; letter++) {
        *letter = (char)toupper(*letter);
    }
    reference_table *table = reference_open("pool-defaults.tsv");
    while (reference_next(table)) {
        if (reference_is(table, "setting", "leak_level")) {
            reference_expect(table, column, level);
        } else if (reference_is(table, "setting", "leak_sampling_interval")) {
            reference_expect_number(table, column, options.sampling_interval);
        } else if (reference_is(table, "setting", "leak_target_records")) {
            reference_expect_number(table, column, HR_LEAK_RECORDS);
        }
    }
    reference_close(table);
    fixture_stop(thread);
}
