/* The size that was asked for each live block, by its address. It is kept beside the heap, so that
 * the allocator sees the program's own requests. No two live blocks share a byte of it, so threads
 * need no lock.
 *
 * A byte stands for 16 bytes of addresses. Blocks that start at an odd multiple of 8 have a plane
 * of their own, which most heaps never touch. The byte is 0 for no block, the size plus 1, or LARGE
 * if the size follows in the bytes that stand for the rest of the block. */
#ifndef HR_PROCESS_HELPERS_BLOCK_SIZES_H
#define HR_PROCESS_HELPERS_BLOCK_SIZES_H

#include "ledger.h"

#include <string.h>
#include <sys/mman.h>

enum {
    ADDRESS_BITS = 48,
    REGION_BITS = 28,
    PLANE_BYTES = 1 << (REGION_BITS - 4),
    PAGE_BYTES = HR_OWN_PAGE_BYTES,
    LARGE = UINT8_MAX,
};

typedef struct {
    uint8_t planes[2][PLANE_BYTES + PAGE_BYTES];
    bool is_touched[2 * (PLANE_BYTES / PAGE_BYTES + 1)];
} region;

typedef struct {
    _Atomic(region *) regions[1 << (ADDRESS_BITS - REGION_BITS)];
} block_sizes;

/* Zeroed memory, which a fork's child finds zeroed again. NULL if there is none. */
static inline void *map_unshared(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        return NULL;
    }
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return madvise(memory, bytes, MADV_WIPEONFORK) == 0 ? memory : NULL;
}

static inline _Atomic(region *) *region_of(block_sizes *sizes, const void *block) {
    return &sizes->regions[((uintptr_t)block >> REGION_BITS) % (1 << (ADDRESS_BITS - REGION_BITS))];
}

static inline uint8_t *byte_of(region *within, const void *block) {
    return &within->planes[(uintptr_t)block / 8 % 2][(uintptr_t)block / 16 % PLANE_BYTES];
}

__attribute__((noinline, cold)) static region *add_region(_Atomic(region *) *place) {
    region *added = map_unshared(sizeof *added);
    region *rivals = NULL;
    if (added && !atomic_compare_exchange_strong(place, &rivals, added)) {
        munmap(added, sizeof *added);
        return rivals;
    }
    return added;
}

/* Returns how many new pages that took, or -1 if there is no memory. */
static inline int remember_size(block_sizes *sizes, const void *block, size_t bytes) {
    _Atomic(region *) *place = region_of(sizes, block);
    region *within = atomic_load_explicit(place, memory_order_acquire) ?: add_region(place);
    if (!within) {
        return -1;
    }
    uint8_t *byte = byte_of(within, block);
    *byte = bytes < LARGE - 1 ? (uint8_t)(bytes + 1) : LARGE;
    if (bytes >= LARGE - 1) {
        memcpy(byte + 1, &bytes, sizeof bytes);
    }
    bool *is_touched = &within->is_touched[(size_t)(byte - within->planes[0]) / PAGE_BYTES];
    return *is_touched ? 0 : (*is_touched = true);
}

/* Returns the size, or -1 for a block that is not known. */
static inline int64_t forget_size(block_sizes *sizes, const void *block) {
    region *within = atomic_load_explicit(region_of(sizes, block), memory_order_acquire);
    if (!within) {
        return -1;
    }
    uint8_t *byte = byte_of(within, block);
    int64_t bytes = *byte - 1;
    if (*byte == LARGE) {
        memcpy(&bytes, byte + 1, sizeof bytes);
        memset(byte + 1, 0, sizeof bytes);
    }
    *byte = 0;
    return bytes;
}

#endif
