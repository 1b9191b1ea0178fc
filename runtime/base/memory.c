#include "base/memory.h"

#include "base/wait.h"

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#define PLACEMENT_STEP (256 * HR_MIB)
#define NARROW_END ((size_t)1 << 35)
#define WIDE_END ((size_t)1 << 42) /* a work item has this many bits for an address */
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

static hr_region range;
static _Atomic bool *granules; /* whether each is committed */
static _Atomic size_t committed;
static _Atomic size_t committed_peak;

/* Address space that is mapped only so that the program cannot take it. */
static hr_spin_lock spare_lock;
static hr_region spare;

static size_t room_under(unsigned resource, const char *key_of_use) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return SIZE_MAX;
    }
    size_t used = 0;
    FILE *status = fopen("/proc/self/status", "re");
    if (status) {
        for (char line[256]; used == 0 && fgets(line, sizeof line, status);) {
            if (strncmp(line, key_of_use, strlen(key_of_use)) == 0) {
                used = strtoull(line + strlen(key_of_use), NULL, 10) * HR_KIB;
            }
        }
        fclose(status);
    }
    return hr_less(limit.rlim_cur, used);
}

size_t hr_memory_room(void) {
    size_t address_room = room_under(RLIMIT_AS, "VmSize:");
    size_t data_room = room_under(RLIMIT_DATA, "VmData:");
    return HR_MIN(address_room, data_room);
}

void hr_memory_limit_arenas(size_t bytes) {
    enum { ARENA_BYTES = 64 << 20, USUAL_ARENAS_FOR_A_CPU = 8 };
    size_t arenas = 1 + bytes / ARENA_BYTES;
    if (arenas < INT_MAX && (long)arenas < USUAL_ARENAS_FOR_A_CPU * sysconf(_SC_NPROCESSORS_ONLN) &&
        !getenv("MALLOC_ARENA_MAX")) {
        mallopt(M_ARENA_MAX, (int)arenas);
    }
}

/* The line marks and a compaction's maps take a sixteenth, and the rest is for stacks. */
static size_t spare_wanted(void) {
    return range.size / 8 + HR_MIB;
}

static bool set_spare_aside(void) {
    if (hr_memory_room() != SIZE_MAX) {
        spare.start = hr_table_map(spare_wanted());
        spare.size = spare.start ? spare_wanted() : 0;
        return spare.start != NULL;
    }
    return true;
}

void hr_memory_restock(void) {
    hr_spin_acquire(&spare_lock);
    size_t more = spare.size != 0 ? spare_wanted() - spare.size : 0;
    for (; more >= HR_GRANULE; more /= 2) {
        size_t size = HR_MIN(spare.size + hr_round_down(more, HR_GRANULE), spare_wanted());
        char *moved = mremap(spare.start, spare.size, size, MREMAP_MAYMOVE);
        spare = moved == MAP_FAILED ? spare : (hr_region){moved, size};
    }
    hr_spin_release(&spare_lock);
}

/* Never the last of it, which hr_memory_restock needs. */
static void *take_spare(size_t size) {
    size = hr_round_up(size, (size_t)getpagesize());
    hr_spin_acquire(&spare_lock);
    char *taken = size < spare.size ? spare.start + (spare.size -= size) : NULL;
    hr_spin_release(&spare_lock);
    return taken;
}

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
        if (range.start && !set_spare_aside()) {
            munmap(range.start, size);
            return false;
        }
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
    hr_table_unmap(spare.start, spare.size);
    range = spare = (hr_region){0};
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
        hr_raise(&committed_peak, atomic_fetch_add(&committed, added) + added);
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
    if (!table && !(table = take_spare(size))) {
        hr_abort("the system refused %zu bytes for the collector's tables", size);
    }
    return table;
}

/* The upper part, so that successive tables adjoin and the kernel keeps them as one mapping. */
void *hr_table_map_aligned(size_t size) {
    char *wider = hr_table_map(2 * size);
    if (!wider) {
        return NULL;
    }
    size_t below = hr_round_down((uintptr_t)wider + size, size) - (uintptr_t)wider;
    munmap(wider, below);
    if (below != size) {
        munmap(wider + below + size, size - below);
    }
    return wider + below;
}

void hr_table_discard(hr_region region) {
    uintptr_t start = hr_round_up((uintptr_t)region.start, (size_t)getpagesize());
    uintptr_t end = hr_round_down((uintptr_t)region.start + region.size, (size_t)getpagesize());
    if (start < end) {
        madvise((void *)start, end - start, MADV_DONTNEED);
    }
}

void hr_table_unmap(void *table, size_t size) {
    if (table) {
        munmap(table, size);
    }
}
