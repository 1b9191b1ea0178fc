#include "direct/stash.h"

#include <stdatomic.h>
#include <stdint.h>

enum { STASHES = 1024, SLOT_BITS = 3, SLOTS = 1 << SLOT_BITS, MAX_CAPACITY = 1 << 16 };

/* A slot is 0, or a block's capacity less one above its 48-bit address. Only the owner fills it. */
enum { ADDRESS_BITS = 48 };

typedef struct {
    _Alignas(64) _Atomic uint64_t slots[SLOTS];
} stash;

static stash stashes[STASHES];
static _Atomic bool taken[STASHES];
static _Atomic size_t ever_taken;
static _Thread_local stash *own __attribute__((tls_model("initial-exec")));

static void *memory_of(uint64_t entry) {
    return (void *)(uintptr_t)(entry & (((uint64_t)1 << ADDRESS_BITS) - 1));
}

static size_t capacity_of(uint64_t entry) {
    return (size_t)(entry >> ADDRESS_BITS) + 1;
}

static _Atomic uint64_t *own_slot(size_t capacity) {
    if (!own || capacity - 1 >= MAX_CAPACITY) {
        return NULL;
    }
    return &own->slots[(uint32_t)capacity * 0x9e3779b1U >> (32 - SLOT_BITS)];
}

static void empty_slot(_Atomic uint64_t *slot, hr_stash_discard *discard) {
    if (atomic_load_explicit(slot, memory_order_relaxed) != 0) {
        uint64_t entry = atomic_exchange(slot, 0);
        if (entry != 0) {
            discard(memory_of(entry), capacity_of(entry));
        }
    }
}

static void empty(stash *self, hr_stash_discard *discard) {
    for (size_t i = 0; i < SLOTS; i++) {
        empty_slot(&self->slots[i], discard);
    }
}

void hr_stash_open(void) {
    for (size_t i = 0; i < STASHES && !own; i++) {
        if (!atomic_load(&taken[i]) && !atomic_exchange(&taken[i], true)) {
            size_t seen = atomic_load(&ever_taken);
            while (seen <= i && !atomic_compare_exchange_weak(&ever_taken, &seen, i + 1)) {
            }
            own = &stashes[i];
        }
    }
}

void hr_stash_close(hr_stash_discard *discard) {
    if (own) {
        empty(own, discard);
        atomic_store(&taken[own - stashes], false);
        own = NULL;
    }
}

bool hr_stash_put(void *memory, size_t capacity, hr_stash_discard *discard) {
    _Atomic uint64_t *slot = own_slot(capacity);
    if (!slot || (uintptr_t)memory >> ADDRESS_BITS != 0) {
        return false;
    }
    empty_slot(slot, discard);
    uint64_t entry = (uint64_t)(capacity - 1) << ADDRESS_BITS | (uintptr_t)memory;
    atomic_store_explicit(slot, entry, memory_order_release);
    return true;
}

void *hr_stash_take(size_t capacity) {
    _Atomic uint64_t *slot = own_slot(capacity);
    uint64_t entry = slot ? atomic_load_explicit(slot, memory_order_relaxed) : 0;
    if (entry == 0 || capacity_of(entry) != capacity) {
        return NULL;
    }
    return memory_of(atomic_exchange_explicit(slot, 0, memory_order_relaxed));
}

void hr_stash_empty_all(hr_stash_discard *discard) {
    size_t count = atomic_load(&ever_taken);
    for (size_t i = 0; i < count; i++) {
        empty(&stashes[i], discard);
    }
}

hr_stash_totals hr_stash_read_totals(void) {
    hr_stash_totals totals = {0, 0};
    size_t count = atomic_load(&ever_taken);
    for (size_t i = 0; i < count; i++) {
        for (size_t slot = 0; slot < SLOTS; slot++) {
            uint64_t entry = atomic_load_explicit(&stashes[i].slots[slot], memory_order_relaxed);
            totals.count += entry != 0;
            totals.bytes += entry != 0 ? capacity_of(entry) : 0;
        }
    }
    return totals;
}
