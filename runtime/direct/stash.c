#include "direct/stash.h"

#include "direct/ledger.h"
#include "direct/trimmer.h"
#include "safepoint/wait.h"

#include <stdlib.h>

enum { STASHES = 1024, BATCH_BITS = 3, BATCHES = 1 << BATCH_BITS };
enum { BATCH_BLOCKS = 32, BATCH_BYTES = 256 << 10 };

typedef struct batch {
    struct batch *next;
    size_t capacity;
    size_t count;
    void *blocks[BATCH_BLOCKS];
} batch;

/* Written under the lock, and read without it. */
typedef struct {
    _Alignas(64) hr_spin_lock lock;
    _Atomic size_t count;
    _Atomic size_t bytes;
} tally;

typedef struct {
    tally held; /* in the batches */
    /* 0, or one more block, packed, which needs no lock. Only the stash's own thread fills it. */
    _Atomic uint64_t front;
    batch batches[BATCHES];
} stash;

static hr_stash_discard *discard;

/* The first is the shared one. */
static stash stashes[STASHES];
static _Atomic bool taken[STASHES];
static _Atomic size_t ever_taken = 1;
static _Thread_local size_t own __attribute__((tls_model("initial-exec")));

/* First in, first out: the Cleaner frees the youngest buffers first, and those are still cached. */
static tally queued;
static batch *first_queued;
static batch *last_queued;
static _Atomic bool queue_was_used;

/* A block's capacity above its address, of which the low four bits are zero. */
enum { PACKED_ADDRESS_BITS = 44 };

static uint64_t pack(const void *memory, size_t capacity) {
    return (uint64_t)capacity << PACKED_ADDRESS_BITS | (uintptr_t)memory / 16;
}

static void *memory_in(uint64_t packed) {
    return (void *)(uintptr_t)(packed % ((uint64_t)1 << PACKED_ADDRESS_BITS) * 16);
}

static size_t capacity_in(uint64_t packed) {
    return (size_t)(packed >> PACKED_ADDRESS_BITS);
}

static uint64_t front_of(const stash *self) {
    return atomic_load_explicit(&self->front, memory_order_relaxed);
}

static void add_to(tally *self, size_t count, size_t capacity) {
    atomic_store_explicit(&self->count, hr_ledger_read(&self->count) + count, memory_order_relaxed);
    atomic_store_explicit(&self->bytes, hr_ledger_read(&self->bytes) + count * capacity,
                          memory_order_relaxed);
}

static void take_from(tally *self, size_t count, size_t capacity) {
    add_to(self, -count, capacity);
}

static void discard_batch(const batch *blocks) {
    for (size_t i = 0; i < blocks->count; i++) {
        discard(blocks->blocks[i], blocks->capacity);
    }
}

static batch *dequeue(void) {
    if (hr_ledger_read(&queued.count) == 0) {
        return NULL;
    }
    hr_spin_acquire(&queued.lock);
    batch *first = first_queued;
    if (first) {
        first_queued = first->next;
        take_from(&queued, first->count, first->capacity);
    }
    hr_spin_release(&queued.lock);
    return first;
}

static void empty_queue(void) {
    for (batch *first; (first = dequeue()); free(first)) {
        discard_batch(first);
    }
}

static void empty_idle_queue(void) {
    if (!atomic_exchange(&queue_was_used, false)) {
        empty_queue();
    }
}

static void enqueue(const batch *full) {
    batch *added = malloc(sizeof *added);
    if (!added) {
        discard_batch(full);
        return;
    }
    *added = *full;
    added->next = NULL;
    hr_spin_acquire(&queued.lock);
    *(first_queued ? &last_queued->next : &first_queued) = added;
    last_queued = added;
    add_to(&queued, added->count, added->capacity);
    hr_spin_release(&queued.lock);
    hr_trimmer_notice_growth(HR_PART_DIRECT, hr_stash_queued_bytes(), empty_idle_queue);
}

static batch *batch_for(stash *self, size_t capacity) {
    return &self->batches[(uint32_t)capacity * 0x9e3779b1U >> (32 - BATCH_BITS)];
}

/* Needs the stash's lock. */
static void clear(stash *self, batch *blocks, void (*dispose)(const batch *)) {
    take_from(&self->held, blocks->count, blocks->capacity);
    dispose(blocks);
    blocks->count = 0;
}

static void empty(stash *self) {
    uint64_t front = atomic_exchange(&self->front, 0);
    if (front != 0) {
        discard(memory_in(front), capacity_in(front));
    }
    hr_spin_acquire(&self->held.lock);
    for (size_t i = 0; i < BATCHES; i++) {
        clear(self, &self->batches[i], discard_batch);
    }
    hr_spin_release(&self->held.lock);
}

void hr_stash_start(hr_stash_discard *function) {
    discard = function;
}

void hr_stash_open(void) {
    for (size_t i = 1; i < STASHES && own == 0; i++) {
        if (!atomic_load(&taken[i]) && !atomic_exchange(&taken[i], true)) {
            size_t seen = atomic_load(&ever_taken);
            while (seen <= i && !atomic_compare_exchange_weak(&ever_taken, &seen, i + 1)) {
            }
            own = i;
        }
    }
}

void hr_stash_close(void) {
    empty(&stashes[own]);
    atomic_store(&taken[own], false);
    own = 0;
}

__attribute__((noinline)) static void put_in_batch(void *memory, size_t capacity) {
    if (capacity == 0 || capacity > BATCH_BYTES) {
        discard(memory, capacity);
        return;
    }
    stash *self = &stashes[own];
    batch *blocks = batch_for(self, capacity);
    hr_spin_acquire(&self->held.lock);
    if (blocks->capacity != capacity) {
        clear(self, blocks, discard_batch);
        blocks->capacity = capacity;
    } else if (blocks->count == BATCH_BLOCKS || (blocks->count + 1) * capacity > BATCH_BYTES) {
        clear(self, blocks, enqueue);
    }
    blocks->blocks[blocks->count++] = memory;
    add_to(&self->held, 1, capacity);
    hr_spin_release(&self->held.lock);
}

void hr_stash_put(void *memory, size_t capacity) {
    stash *self = &stashes[own];
    uint64_t front = front_of(self);
    uint64_t packed = pack(memory, capacity);
    if (own == 0 || capacity - 1 >= BATCH_BYTES || memory_in(packed) != memory ||
        capacity_in(front) == capacity) {
        put_in_batch(memory, capacity);
    } else if (front == 0) {
        atomic_store_explicit(&self->front, packed, memory_order_release);
    } else if ((front = atomic_exchange(&self->front, packed)) != 0) {
        put_in_batch(memory_in(front), capacity_in(front));
    }
}

__attribute__((noinline)) static void *take_from_batch(size_t capacity) {
    stash *self = &stashes[own];
    batch *blocks = batch_for(self, capacity);
    void *memory = NULL;
    hr_spin_acquire(&self->held.lock);
    if (blocks->capacity == capacity && blocks->count > 0) {
        memory = blocks->blocks[--blocks->count];
        take_from(&self->held, 1, capacity);
    }
    hr_spin_release(&self->held.lock);
    return memory;
}

void *hr_stash_take(size_t capacity) {
    stash *self = &stashes[own];
    if (capacity_in(front_of(self)) != capacity) {
        return take_from_batch(capacity);
    }
    return memory_in(atomic_exchange_explicit(&self->front, 0, memory_order_relaxed));
}

void *hr_stash_take_queued(size_t capacity) {
    size_t discarded = 0;
    batch *first;
    while ((first = dequeue()) && first->capacity != capacity) {
        discarded += first->count * first->capacity;
        discard_batch(first);
        free(first);
        if (discarded >= capacity) {
            return NULL;
        }
    }
    if (!first) {
        return NULL;
    }
    atomic_store_explicit(&queue_was_used, true, memory_order_relaxed);
    void *memory = first->blocks[--first->count];
    stash *self = &stashes[own];
    batch *blocks = batch_for(self, capacity);
    hr_spin_acquire(&self->held.lock);
    clear(self, blocks, discard_batch);
    *blocks = *first;
    add_to(&self->held, blocks->count, capacity);
    hr_spin_release(&self->held.lock);
    free(first);
    return memory;
}

void hr_stash_empty_all(void) {
    size_t count = atomic_load(&ever_taken);
    for (size_t i = 0; i < count; i++) {
        empty(&stashes[i]);
    }
    empty_queue();
}

size_t hr_stash_queued_bytes(void) {
    return hr_ledger_read(&queued.bytes);
}

hr_stash_totals hr_stash_read_totals(void) {
    hr_stash_totals totals = {hr_ledger_read(&queued.count), hr_stash_queued_bytes()};
    size_t count = atomic_load(&ever_taken);
    for (size_t i = 0; i < count; i++) {
        uint64_t front = front_of(&stashes[i]);
        totals.count += hr_ledger_read(&stashes[i].held.count) + (front != 0);
        totals.bytes += hr_ledger_read(&stashes[i].held.bytes) + capacity_in(front);
    }
    return totals;
}
