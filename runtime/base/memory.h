/* The heap's address range, and every system call that manages memory for it. */
#ifndef HR_BASE_MEMORY_H
#define HR_BASE_MEMORY_H

#include "base/numbers.h"

#define HR_KIB ((size_t)1024)
#define HR_MIB (1024 * HR_KIB)

/* Memory is counted, protected and returned in granules, which are whole pages everywhere. */
#define HR_GRANULE (64 * HR_KIB)
#define HR_HUGE_PAGE (2 * HR_MIB)

typedef struct {
    char *start;
    size_t size;
} hr_region;

/* What ulimit -v and ulimit -d still allow the process to map, or SIZE_MAX. */
size_t hr_memory_room(void);

/* Keeps glibc's malloc from reserving more than `bytes` for the arenas of threads, unless the
 * environment has chosen their number. */
void hr_memory_limit_arenas(size_t bytes);

/* Reserves the heap's range, low enough for compressed references if `narrow`. Where the room is
 * limited, it also sets some aside for the tables that a collection cannot do without. */
bool hr_memory_reserve(size_t size, bool narrow);
/* Makes up for what those tables have taken, as far as there is room. */
void hr_memory_restock(void);
void hr_memory_unreserve(void);
hr_region hr_memory_range(void);

/* Counts the granules that the region touches as committed. Any thread may call it. */
void hr_memory_commit(hr_region region);

/* Commits a region that holds nothing yet, and faults it in. */
void hr_memory_touch(hr_region region);

/* Returns the whole granules within the region to the system. Nobody may be allocating from it. */
void hr_memory_release(hr_region region);

size_t hr_memory_committed(void);
size_t hr_memory_committed_peak(void);

void hr_memory_prefer_huge_pages(hr_region region);
void hr_memory_avoid_huge_pages(hr_region region);
void hr_memory_protect(hr_region region, bool accessible);

/* Fills a region with bytes that are neither a mark word nor a reference. */
void hr_memory_poison(hr_region region);

/* Zeroed memory beside the heap, which costs nothing until it is touched. NULL if refused. */
void *hr_table_map(size_t size);
__attribute__((returns_nonnull)) void *hr_table_map_or_abort(size_t size);
/* `size` is a power of two, and the address a multiple of it. */
void *hr_table_map_aligned(size_t size);
/* Returns the whole pages within the region to the system. They then read as zeroes. */
void hr_table_discard(hr_region region);
void hr_table_unmap(void *table, size_t size);

#endif
