#include "heap/roots.h"

/* Global handles come in blocks, of which all but the first are mapped only while needed. */
enum { BLOCK_SLOTS = 6400, MAX_BLOCKS = 2622 };

typedef struct {
    hr_ref slots[BLOCK_SLOTS];
    uint16_t vacant[BLOCK_SLOTS]; /* slots below `top`, which hold null */
    size_t vacant_count;
    size_t top;
    size_t index; /* in `blocks` */
} block;

_Static_assert(sizeof(block) <= HR_GRANULE, "a block is found from a slot's address");

/* No safepoint comes while the lock is held, so a collection reads the slots without it. */
static hr_spin_lock lock;
static block *blocks[MAX_BLOCKS + 1]; /* the last is always NULL */
static size_t block_end;
static size_t first_with_room; /* none before it has any */
static block *spare;           /* so that a handle that comes and goes costs no system call */

static bool is_full(const block *self) {
    return self && self->top == BLOCK_SLOTS && self->vacant_count == 0;
}

static __attribute__((noinline)) block *find_room(void) {
    while (first_with_room < MAX_BLOCKS && is_full(blocks[first_with_room])) {
        first_with_room++;
    }
    if (first_with_room == MAX_BLOCKS || blocks[first_with_room]) {
        return blocks[first_with_room];
    }
    block *added = spare ? spare : hr_table_map_aligned(HR_GRANULE);
    if (added) {
        spare = NULL;
        added->top = added->vacant_count = 0;
        added->index = first_with_room;
        block_end = HR_MAX(block_end, first_with_room + 1);
    }
    return blocks[first_with_room] = added;
}

static hr_ref *take_slot(void) {
    block *self = blocks[first_with_room];
    if ((!self || self->vacant_count == 0) && !(self = find_room())) {
        return NULL;
    }
    return &self->slots[self->vacant_count != 0 ? self->vacant[--self->vacant_count] : self->top++];
}

hr_status hr_global_create(hr_ref ref, hr_handle *out) {
    hr_spin_acquire(&lock);
    hr_ref *slot = take_slot();
    hr_spin_release(&lock);
    if (!slot) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "no room for another global handle (at most %d)",
                       MAX_BLOCKS * BLOCK_SLOTS);
    }
    *slot = ref;
    out->slot = slot;
    return HR_OK;
}

void hr_global_destroy(hr_handle handle) {
    hr_set(handle, HR_NULL);
    block *self = (block *)hr_round_down((uintptr_t)handle.slot, HR_GRANULE);
    hr_spin_acquire(&lock);
    self->vacant[self->vacant_count++] = (uint16_t)(handle.slot - self->slots);
    first_with_room = HR_MIN(first_with_room, self->index);
    if (self->index != 0 && self->vacant_count == self->top) {
        blocks[self->index] = NULL;
        hr_table_unmap(spare, HR_GRANULE);
        spare = self;
    }
    hr_spin_release(&lock);
}

void hr_globals_stop(void) {
    for (; block_end != 0; blocks[block_end] = NULL) {
        hr_table_unmap(blocks[--block_end], HR_GRANULE);
    }
    hr_table_unmap(spare, HR_GRANULE);
    spare = NULL;
    first_with_room = 0;
}

void hr_handles_trim(hr_mutator *mutator, bool surely) {
    enum { SPARE_HANDLES = 16384 };
    size_t unused = (size_t)(mutator->member.handles_end - mutator->thread.handles_top);
    if (unused > 2 * (size_t)SPARE_HANDLES) {
        hr_ref *first = mutator->thread.handles_top + SPARE_HANDLES;
        if (surely || !hr_is_null(first[SPARE_HANDLES])) {
            hr_table_discard((hr_region){(char *)first, (unused - SPARE_HANDLES) * sizeof *first});
        }
    }
}

void hr_visit_thread_roots(hr_mutator *mutator, hr_root_visitor *visit, void *data) {
    visit(mutator->member.handles, (size_t)(mutator->thread.handles_top - mutator->member.handles),
          data);
}

void hr_visit_global_roots(hr_root_visitor *visit, void *data) {
    for (size_t i = 0; i < block_end; i++) {
        if (blocks[i]) {
            visit(blocks[i]->slots, blocks[i]->top, data);
        }
    }
}

void hr_visit_roots(hr_root_visitor *visit, void *data) {
    hr_visit_global_roots(visit, data);
    HR_EACH_MUTATOR(mutator) {
        hr_visit_thread_roots(mutator, visit, data);
    }
}
