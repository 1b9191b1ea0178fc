#include "direct/stash.h"

#include "base/wait.h"
#include "direct/batch.h"
#include "direct/block.h"
#include "direct/fence.h"
#include "direct/zero.h"

enum { STASHES = 1024, BATCH_BITS = 3, BATCHES = 1 << BATCH_BITS };
enum { BATCH_BYTES = 256 << 10, LARGEST_KEPT_BYTES = 4 << 20 };

/* While it is `is_private` its thread enters as fence.h describes. Otherwise all take the lock. */
typedef struct {
    HR_CACHE_ALIGNED _Atomic uint32_t busy;
    _Atomic bool is_private;
    _Atomic bool taken;
    hr_spin_lock lock;
    hr_tally held;
    hr_batch batches[BATCHES];
} stash;

/* The first is the shared one. */
static stash stashes[STASHES];
static _Atomic size_t ever_taken = 1;
static _Thread_local stash *own __attribute__((tls_model("initial-exec"))) = stashes;

static void leave_privately(stash *self) {
    atomic_store_explicit(&self->busy, 0, memory_order_release);
}

static bool enter_privately(stash *self) {
    atomic_store_explicit(&self->busy, 1, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    if (HR_LIKELY(atomic_load_explicit(&self->is_private, memory_order_acquire))) {
        return true;
    }
    leave_privately(self);
    return false;
}

static hr_batch *batch_for(stash *self, size_t shape) {
    return &self->batches[(uint32_t)shape * 0x9e3779b1U >> (32 - BATCH_BITS)];
}

static bool has_room(const hr_batch *batch, size_t shape) {
    return batch->shape == shape && batch->count < HR_BATCH_BLOCKS &&
           (batch->count + 1) * shape <= BATCH_BYTES;
}

static bool has_block(const hr_batch *batch, size_t shape) {
    return batch->shape == shape && batch->count > 0;
}

static void push(stash *self, hr_batch *batch, void *base) {
    batch->blocks[batch->count++] = base;
    hr_tally_add(&self->held, 1, batch->shape);
}

static hr_stashed pop(stash *self, hr_batch *batch) {
    size_t left = --batch->count;
    hr_stashed block = {batch->blocks[left], left < batch->zeroed};
    if (block.zeroed) {
        batch->zeroed = left;
    }
    hr_tally_subtract(&self->held, 1, batch->shape);
    return block;
}

static void clear(stash *self, hr_batch *batch, void (*dispose)(const hr_batch *)) {
    hr_tally_subtract(&self->held, batch->count, batch->shape);
    dispose(batch);
    batch->count = batch->zeroed = 0;
}

static void empty(stash *self) {
    hr_spin_acquire(&self->lock);
    bool was_private = atomic_exchange(&self->is_private, false);
    if (was_private && self != own) {
        hr_fence_await(&self->busy);
    }
    for (size_t i = 0; i < BATCHES; i++) {
        clear(self, &self->batches[i], hr_batch_discard);
    }
    atomic_store(&self->is_private, was_private);
    hr_spin_release(&self->lock);
}

void hr_stash_open(void) {
    for (size_t i = 1; i < STASHES && own == stashes; i++) {
        if (!atomic_load(&stashes[i].taken) && !atomic_exchange(&stashes[i].taken, true)) {
            hr_raise(&ever_taken, i + 1);
            own = &stashes[i];
            hr_spin_acquire(&own->lock);
            atomic_store(&own->is_private, hr_fence_is_available());
            hr_spin_release(&own->lock);
        }
    }
}

void hr_stash_close(void) {
    empty(own);
    atomic_store(&own->taken, false);
    own = stashes;
}

__attribute__((noinline)) static void put_slowly(void *base, size_t shape) {
    if (shape == 0 || shape > LARGEST_KEPT_BYTES) {
        hr_direct_block_free(base, shape);
        return;
    }
    if (shape > BATCH_BYTES) {
        hr_batch_enqueue(&(hr_batch){.shape = shape, .count = 1, .blocks = {base}});
        return;
    }
    hr_batch *batch = batch_for(own, shape);
    hr_spin_acquire(&own->lock);
    if (!has_room(batch, shape)) {
        clear(own, batch, batch->shape == shape ? hr_batch_enqueue : hr_batch_discard);
        batch->shape = shape;
    }
    push(own, batch, base);
    hr_spin_release(&own->lock);
}

void hr_stash_put(void *base, size_t shape) {
    stash *self = own;
    hr_batch *batch = batch_for(self, shape);
    if (enter_privately(self)) {
        if (HR_LIKELY(shape != 0) && HR_LIKELY(has_room(batch, shape))) {
            push(self, batch, base);
            leave_privately(self);
            return;
        }
        leave_privately(self);
    }
    put_slowly(base, shape);
}

hr_stashed hr_stash_take(size_t shape) {
    stash *self = own;
    hr_batch *batch = batch_for(self, shape);
    hr_stashed block = {0};
    if (enter_privately(self)) {
        if (HR_LIKELY(has_block(batch, shape))) {
            block = pop(self, batch);
        }
        leave_privately(self);
    }
    return block;
}

static void zero_if_cold(hr_batch *batch) {
    void *const *dirty = batch->blocks + batch->zeroed;
    if (hr_zero_cold_blocks(dirty, batch->count - batch->zeroed, batch->shape)) {
        batch->zeroed = batch->count;
    }
}

hr_stashed hr_stash_restock(size_t shape) {
    hr_batch queued;
    if (shape > BATCH_BYTES) {
        return (hr_stashed){.base = hr_batch_dequeue(shape, &queued) ? queued.blocks[0] : NULL};
    }
    hr_batch *batch = batch_for(own, shape);
    hr_stashed block = {0};
    hr_spin_acquire(&own->lock);
    if (!has_block(batch, shape) && hr_batch_dequeue(shape, &queued)) {
        clear(own, batch, hr_batch_discard);
        *batch = queued;
        hr_tally_add(&own->held, batch->count, shape);
    }
    if (has_block(batch, shape)) {
        zero_if_cold(batch);
        block = pop(own, batch);
    }
    hr_spin_release(&own->lock);
    return block;
}

void hr_stash_empty_all(void) {
    size_t count = atomic_load(&ever_taken);
    for (size_t i = 0; i < count; i++) {
        if (hr_ledger_read(&stashes[i].held.count) != 0) {
            empty(&stashes[i]);
        }
    }
    hr_batch_empty_queue();
}

hr_stash_totals hr_stash_read_totals(void) {
    hr_stash_totals totals = {hr_ledger_read(&hr_batch_queued.count),
                              hr_ledger_read(&hr_batch_queued.bytes)};
    size_t count = atomic_load(&ever_taken);
    for (size_t i = 0; i < count; i++) {
        totals.count += hr_ledger_read(&stashes[i].held.count);
        totals.bytes += hr_ledger_read(&stashes[i].held.bytes);
    }
    return totals;
}
