/* The counters behind native_memory.h and the direct limit. */
#ifndef HR_DIRECT_LEDGER_H
#define HR_DIRECT_LEDGER_H

#include "base/numbers.h"
#include "heaprig/native_memory.h"

#include <stdatomic.h>

typedef struct {
    _Atomic size_t bytes;
    _Atomic size_t peak_bytes;
} hr_ledger_gauge;

/* All that a direct allocation writes is in the first cache line. Stashed blocks count as held. */
typedef struct {
    _Alignas(64) _Atomic size_t reserved; /* against the limit: direct capacity and pool bytes */
    _Atomic size_t direct_count;
    _Atomic size_t direct_padding; /* bytes held beyond the capacities */
    hr_ledger_gauge held[HR_NATIVE_CATEGORY_COUNT];
} hr_ledger_totals;

extern hr_ledger_totals hr_ledger;

static inline size_t hr_ledger_read(const _Atomic size_t *counter) {
    return atomic_load_explicit(counter, memory_order_relaxed);
}

/* Blocks that one thread at a time counts, and any may read. */
typedef struct {
    _Atomic size_t count;
    _Atomic size_t bytes;
} hr_tally;

static inline void hr_tally_add(hr_tally *tally, size_t count, size_t bytes_each) {
    atomic_store_explicit(&tally->count, hr_ledger_read(&tally->count) + count,
                          memory_order_relaxed);
    atomic_store_explicit(&tally->bytes, hr_ledger_read(&tally->bytes) + count * bytes_each,
                          memory_order_relaxed);
}

static inline void hr_tally_subtract(hr_tally *tally, size_t count, size_t bytes_each) {
    hr_tally_add(tally, -count, bytes_each);
}

#endif
