#include "call_sites.h"

#include <errno.h>
#include <stdatomic.h>

/* Recursion makes depths without end, so past MOST_DEEP_SITES a new site is its address alone. */
enum { SLOT_BITS = 13, SLOTS = 1 << SLOT_BITS, MOST_DEEP_SITES = SLOTS / 2, MOST_PROBES = 32 };
enum { MEAN_GAP_BITS = 10 };

typedef struct {
    _Atomic uint64_t key;
    _Atomic(hr_stack *) stack;
} site;

static site sites[SLOTS];
static _Atomic unsigned site_count;

static _Thread_local struct {
    uint32_t to_unwind, to_skip;
    uint64_t random;
} thread __attribute__((tls_model("initial-exec")));

void hr_sites_unwind_next(uint32_t count) {
    thread.to_unwind = count;
}

/* The key's slot, or else an empty one, or else another key's. */
static site *slot_of(uint64_t key) {
    size_t home = key * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS);
    for (size_t i = 0; i < MOST_PROBES; i++) {
        site *slot = &sites[(home + i) % SLOTS];
        uint64_t found = slot->key;
        if (found == key || !found) {
            return slot;
        }
    }
    return &sites[home];
}

static bool is_due(void) {
    if (thread.to_unwind) {
        thread.to_unwind--;
        return true;
    }
    if (thread.to_skip--) {
        return false;
    }
    thread.to_skip = hr_random_gap(&thread.random, MEAN_GAP_BITS);
    return true;
}

void hr_sites_charge(hr_stack_table *table, const void *caller, size_t bytes, bool is_alone) {
    /* A thread's variables lie at the top of its stack, so threads agree on a depth. */
    uint64_t depth = (uintptr_t)&thread - (uintptr_t)__builtin_frame_address(0);
    uint64_t key = (uintptr_t)caller ^ depth << 36;
    site *slot = slot_of(key);
    if (slot->key != key && site_count >= MOST_DEEP_SITES) {
        slot = slot_of(key = (uintptr_t)caller);
    }
    hr_stack *stack = slot->key == key ? slot->stack : NULL;
    if (is_due() || !stack) {
        int saved_errno = errno;
        site_count += !stack;
        slot->stack = stack = hr_stack_here(table);
        slot->key = key;
        errno = saved_errno;
    }
    if (is_alone) {
        atomic_store_explicit(&stack->sums[0], stack->sums[0] + 1, memory_order_relaxed);
        atomic_store_explicit(&stack->sums[1], stack->sums[1] + bytes, memory_order_relaxed);
    } else {
        stack->sums[0]++;
        stack->sums[1] += bytes;
    }
}
