#include "audit.h"

#include "cell.h"
#include "system.h"
#include "trial.h"

#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

/* Checking a large block can take a thousand times what allocating it does. */
enum { LONGEST_AUDIT_SECONDS = 3 };
enum { WORD_BYTES = 8, WORDS_IN_MASK = 64, ADDRESS_BITS = 48, REGION_BITS = 30 };
enum {
    REGIONS = 1 << (ADDRESS_BITS - REGION_BITS),
    MASKS_IN_REGION = (1 << REGION_BITS) / WORD_BYTES / WORDS_IN_MASK,
};
/* The period is prime, so that a workload which alternates sizes has each of them probed. */
enum { PROBE_PERIOD = 1021, WITNESSES = 3, SMALL_BYTES = 4096 };

#define FAULT(format, ...) hr_bench_fail("%s " format, hr_cell_bench()->strategy, __VA_ARGS__)

/* A bit for each word of a block that is in use. Neither level is on a heap or among the globals,
 * where the strategy would come upon it. */
typedef _Atomic uint64_t mask;
static _Atomic(mask *) *regions;

static mask *mask_of(uint64_t word) {
    uint64_t index = word / WORDS_IN_MASK;
    _Atomic(mask *) *slot = &regions[index / MASKS_IN_REGION % REGIONS];
    mask *region = *slot;
    if (!region) {
        mask *added = hr_map_zeroed(MASKS_IN_REGION * sizeof *added);
        if (atomic_compare_exchange_strong(slot, &region, added)) {
            region = added;
        } else {
            munmap(added, MASKS_IN_REGION * sizeof *added);
        }
    }
    return &region[index % MASKS_IN_REGION];
}

/* Flips the block's bits, and tells whether all of them were as expected. */
static bool flip(const void *block, size_t bytes, bool expect_used) {
    uint64_t word = (uintptr_t)block / WORD_BYTES;
    for (uint64_t left = (bytes + WORD_BYTES - 1) / WORD_BYTES, count; left > 0; left -= count) {
        uint64_t first = word % WORDS_IN_MASK;
        count = left < WORDS_IN_MASK - first ? left : WORDS_IN_MASK - first;
        uint64_t bits = UINT64_MAX >> (WORDS_IN_MASK - count) << first;
        if ((atomic_fetch_xor(mask_of(word), bits) & bits) != (expect_used ? bits : 0)) {
            return false;
        }
        word += count;
    }
    return true;
}

static bool is_all(const uint8_t *block, size_t bytes, uint8_t value) {
    return block[0] == value && memcmp(block, block + 1, bytes - 1) == 0;
}

static void *take(const hr_block_source *source, size_t bytes, bool zeroed) {
    void *block = (zeroed ? source->allocate_zeroed : source->allocate)(bytes);
    if ((uintptr_t)block % WORD_BYTES != 0) {
        FAULT("gave a block of %zu bytes that is not aligned to %d", bytes, WORD_BYTES);
    }
    if (block && !flip(block, bytes, false)) {
        FAULT("gave a block of %zu bytes that overlaps one in use", bytes);
    }
    if (block && zeroed && !is_all(block, bytes, 0)) {
        FAULT("gave a block of %zu bytes that should be zeroed, and is not", bytes);
    }
    return block;
}

static void give_up(const hr_block_source *source, void *block, size_t bytes) {
    if (block && !flip(block, bytes, true)) {
        FAULT("let a block be overwritten, so that it no longer has its %zu bytes", bytes);
    }
    if (block && source->free) {
        source->free(block, bytes);
    }
}

/* A block of the audit's own, with known bytes at both ends. A full strategy need not give one. */
typedef struct {
    uint8_t *block;
    size_t bytes, end_bytes;
    uint8_t value;
} witness;

static witness call_witness(const hr_block_source *source, size_t bytes, bool zeroed) {
    static _Thread_local unsigned serial;
    witness called = {take(source, bytes, zeroed), bytes, bytes < SMALL_BYTES ? bytes : SMALL_BYTES,
                      (uint8_t)(1 + serial++ % UINT8_MAX)};
    if (called.block) {
        memset(called.block, called.value, called.end_bytes);
        memset(called.block + bytes - called.end_bytes, called.value, called.end_bytes);
    }
    return called;
}

static void examine(const witness *self) {
    if (self->block &&
        !(is_all(self->block, self->end_bytes, self->value) &&
          is_all(self->block + self->bytes - self->end_bytes, self->end_bytes, self->value))) {
        FAULT("let a block of %zu bytes be overwritten while it was in use", self->bytes);
    }
}

static void dismiss(const hr_block_source *source, const witness *self) {
    examine(self);
    give_up(source, self->block, self->bytes);
}

/* Nothing tells when a workload's block dies under a collector, so only witnesses count as in use.
 * One of them lives to the end. */
static void watch_collector(const hr_block_source *source, size_t bytes) {
    static _Thread_local witness *elder;
    if (elder) {
        examine(elder);
    } else if (bytes <= SMALL_BYTES && (elder = source->allocate_roots(sizeof *elder))) {
        *elder = call_witness(source, bytes, false);
    }
}

/* Finds what the bits cannot: a strategy that writes into its blocks, or has room for just one. */
static void probe(const hr_block_source *source, size_t bytes) {
    witness witnesses[WITNESSES];
    for (size_t i = 0; i < WITNESSES; i++) {
        witnesses[i] = call_witness(source, bytes, false);
    }
    dismiss(source, &witnesses[1]);
    witnesses[1] = call_witness(source, bytes, bytes <= SMALL_BYTES);
    for (size_t i = 0; i < WITNESSES; i++) {
        dismiss(source, &witnesses[i]);
    }
    if (source->allocate_roots) {
        watch_collector(source, bytes);
    }
}

void *hr_audit_allocate(const hr_block_source *source, size_t bytes, bool zeroed) {
    static _Thread_local uint64_t calls;
    if (calls++ % PROBE_PERIOD == 0) {
        probe(source, bytes);
    }
    void *block = take(source, bytes, zeroed);
    if (!source->free) {
        give_up(source, block, bytes);
    }
    return block;
}

void hr_audit_free(const hr_block_source *source, void *block, size_t bytes) {
    if (source->free) {
        give_up(source, block, bytes);
    }
}

int hr_audit_run(uint64_t operations, hr_outcome *outcome) {
    outcome->status = HR_CELL_OK;
    if (!hr_cell_select_audited(true)) {
        return 0;
    }
    regions = regions ?: hr_map_zeroed(REGIONS * sizeof *regions);
    int fatal_signal = hr_trial_run_forked(operations, LONGEST_AUDIT_SECONDS, outcome);
    hr_cell_select_audited(false);
    if (fatal_signal != SIGALRM) {
        return fatal_signal;
    }
    outcome->status = HR_CELL_OK;
    return 0;
}
