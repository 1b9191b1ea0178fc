#include "base/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

#define PLACEMENT_STEP (256 * HR_MIB)
#define NARROW_END ((size_t)1 << 35)
#define WIDE_END ((size_t)1 << 42) /* a work item has this many bits for an address */
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

static hr_region range;
static _Atomic bool *granules; /* whether each is committed */
static _Atomic size_t committed;
static _Atomic size_t committed_peak;

static char *map_at(uintptr_t address, size_t size) {
    char *start =
        mmap((void *)address, size, PROT_READ | PROT_WRITE, ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (start != MAP_FAILED && (uintptr_t)start != address) {
        munmap(start, size);
    }
    return (uintptr_t)start == address ? start : NULL;
}

bool hr_memory_reserve(size_t size, bool narrow) {
    size = hr_round_up(size, HR_HUGE_PAGE);
    size_t end = narrow ? NARROW_END : WIDE_END;
    for (uintptr_t at = PLACEMENT_STEP; at < NARROW_END && at + size <= end; at += PLACEMENT_STEP) {
        range = (hr_region){map_at(at, size), size};
        if (range.start) {
            granules = hr_table_map_or_abort(size / HR_GRANULE);
            committed = committed_peak = 0;
            return true;
        }
    }
    return false;
}

void hr_memory_unreserve(void) {
    munmap(range.start, range.size);
    hr_table_unmap((void *)granules, range.size / HR_GRANULE);
    range = (hr_region){0};
    committed = 0;
}

hr_region hr_memory_range(void) {
    return range;
}

void hr_memory_commit(hr_region region) {
    size_t offset = (size_t)(region.start - range.start);
    size_t added = 0;
    for (size_t i = offset / HR_GRANULE; i * HR_GRANULE < offset + region.size; i++) {
        if (!atomic_load_explicit(&granules[i], memory_order_relaxed) &&
            !atomic_exchange_explicit(&granules[i], true, memory_order_relaxed)) {
            added += HR_GRANULE;
        }
    }
    if (added != 0) {
        size_t total = atomic_fetch_add(&committed, added) + added;
        size_t peak = committed_peak;
        while (peak < total && !atomic_compare_exchange_weak(&committed_peak, &peak, total)) {
        }
    }
}

void hr_memory_touch(hr_region region) {
    hr_memory_commit(region);
    for (size_t offset = 0; offset < region.size; offset += 4 * HR_KIB) {
        *(volatile char *)(region.start + offset) = 0;
    }
}

void hr_memory_release(hr_region region) {
    size_t offset = (size_t)(region.start - range.start);
    size_t first = hr_round_up(offset, HR_GRANULE) / HR_GRANULE;
    size_t end = (offset + region.size) / HR_GRANULE;
    size_t removed = 0;
    for (size_t i = first; i < end; i++) {
        if (atomic_load_explicit(&granules[i], memory_order_relaxed)) {
            atomic_store_explicit(&granules[i], false, memory_order_relaxed);
            removed += HR_GRANULE;
        }
    }
    if (removed != 0) {
        madvise(range.start + first * HR_GRANULE, (end - first) * HR_GRANULE, MADV_DONTNEED);
        committed -= removed;
    }
}

size_t hr_memory_committed(void) {
    return committed;
}

size_t hr_memory_committed_peak(void) {
    return committed_peak;
}

void hr_memory_prefer_huge_pages(hr_region region) {
    madvise(region.start, region.size, MADV_HUGEPAGE);
}

void hr_memory_avoid_huge_pages(hr_region region) {
    madvise(region.start, region.size, MADV_NOHUGEPAGE);
}

void hr_memory_protect(hr_region region, bool accessible) {
    if (mprotect(region.start, region.size, accessible ? PROT_READ | PROT_WRITE : PROT_NONE) != 0) {
        hr_abort("cannot change the protection of %zu bytes: %s", region.size, strerror(errno));
    }
}

void hr_memory_poison(hr_region region) {
    memset(region.start, 0xfe, region.size);
}

void *hr_table_map(size_t size) {
    void *table = mmap(NULL, size, PROT_READ | PROT_WRITE, ANONYMOUS, -1, 0);
    return table == MAP_FAILED ? NULL : table;
}

void *hr_table_map_or_abort(size_t size) {
    void *table = hr_table_map(size);
    if (!table) {
        hr_abort("the system refused %zu bytes for the collector's tables", size);
    }
    return table;
}

void hr_table_unmap(void *table, size_t size) {
    if (table) {
        munmap(table, size);
    }
}
