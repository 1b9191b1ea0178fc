/* An array of buffers, in the form that a program under each strategy would keep it. */
#ifndef SUITES_BUFFERS_SHELF_H
#define SUITES_BUFFERS_SHELF_H

#include "strategies.h"

typedef struct {
    hr_buffer *counted;
    hr_handle objects; /* global, so that two threads can share the shelf */
    char **blocks;
    size_t *block_bytes; /* if FREE_NEEDS_SIZE */
    size_t slots;
} shelf;

static inline shelf shelf_create(hr_bench *bench, size_t slots) {
    buffer_kind kind = kind_of(bench);
    shelf made = {.slots = slots};
    if (is_counted(kind)) {
        made.counted = hr_bench_allocate(bench, slots * sizeof *made.counted);
    } else if (kind == HR_BLOCK) {
        made.blocks = new_state(bench, slots * sizeof *made.blocks);
        if (FREE_NEEDS_SIZE) {
            made.block_bytes = hr_bench_allocate(bench, slots * sizeof *made.block_bytes);
        }
    } else {
        hr_ref array;
        hr_bench_check(hr_allocate_array(bench->thread, HR_REF, slots, &array));
        hr_bench_check(hr_global_create(array, &made.objects));
    }
    return made;
}

/* Takes over the buffer that the thread got last. */
HR_INLINE void shelf_put(buffer_kind kind, hr_thread *thread, const shelf *self, size_t slot,
                         any_buffer buffer) {
    if (is_counted(kind)) {
        self->counted[slot] = buffer.counted;
    } else if (kind == HR_BLOCK) {
        self->blocks[slot] = buffer.block;
        if (FREE_NEEDS_SIZE) {
            self->block_bytes[slot] = buffer.block_bytes;
        }
    } else {
        hr_bench_check(
            hr_array_store(thread, hr_get(self->objects), slot, hr_pop(thread, buffer.owner)));
    }
}

/* Gives up the buffer in a slot that has one. */
HR_INLINE void shelf_give_up(buffer_kind kind, hr_thread *thread, const shelf *self, size_t slot) {
    any_buffer buffer = {0};
    if (is_counted(kind)) {
        buffer.counted = self->counted[slot];
    } else if (kind == HR_BLOCK) {
        buffer.block = self->blocks[slot];
        buffer.block_bytes = FREE_NEEDS_SIZE ? self->block_bytes[slot] : 0;
        if (!MUST_FREE) {
            self->blocks[slot] = NULL;
        }
    } else {
        buffer.owner = hr_push(thread, HR_NULL);
        hr_bench_check(hr_array_load(hr_get(self->objects), slot, buffer.owner.slot));
        hr_bench_check(hr_array_store(thread, hr_get(self->objects), slot, HR_NULL));
    }
    give_up_buffer(kind, thread, buffer);
}

/* Gets a buffer, writes to each of its pages, and puts it in a slot. May collect. */
HR_INLINE void shelf_stock(buffer_kind kind, hr_thread *thread, const shelf *self, size_t slot,
                           size_t size) {
    shelf_put(kind, thread, self, slot, get_touched_buffer(kind, thread, size));
}

/* Gives up the buffers in the first `full_slots`. */
static inline void shelf_destroy(hr_bench *bench, const shelf *self, size_t full_slots) {
    buffer_kind kind = kind_of(bench);
    for (size_t slot = 0; slot < full_slots; slot++) {
        shelf_give_up(kind, bench->thread, self, slot);
    }
    if (is_object(kind)) {
        hr_global_destroy(self->objects);
    }
}

#endif
