#include "pool/pages.h"

#include "base/memory.h"
#include "direct/limit.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_PAGES = HR_POOL_CHUNK_BYTES / HR_POOL_PAGE_BYTES, WORDS = CHUNK_PAGES / 64 };

/* SPARE is a subset of FREE. */
typedef enum { FREE, SPARE, SET_COUNT } set_id;

typedef struct {
    uint64_t words[WORDS];
} page_set;

typedef struct {
    char *memory; /* NULL while all its pages are clean */
    page_set sets[SET_COUNT];
} chunk;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    chunk *chunks;
    uint32_t chunk_count;
    size_t committed_pages;
    size_t spare_pages;
    size_t fewest_spare_pages; /* since hr_pages_return_idle */
    /* No chunk before this one has a run of the size class, so growth does not search them all. */
    uint32_t search_from[SET_COUNT][HR_POOL_CLASSES];
} all;

/* The first page from `from` on that is, or is not, in the set; CHUNK_PAGES if there is none. */
static size_t next_page(const page_set *set, size_t from, bool member) {
    for (size_t page = from; page < CHUNK_PAGES; page = (page | 63) + 1) {
        uint64_t word = (member ? set->words[page / 64] : ~set->words[page / 64]) >> page % 64;
        if (word != 0) {
            return page + (size_t)__builtin_ctzll(word);
        }
    }
    return CHUNK_PAGES;
}

/* Returns how many of the pages it changed. */
static size_t mark(page_set *set, size_t first, size_t count, bool member) {
    size_t changed = 0;
    for (size_t page = first, end = first + count; page < end; page = (page | 63) + 1) {
        uint64_t *word = &set->words[page / 64];
        uint64_t mask = (end - page < 64 ? ((uint64_t)1 << (end - page)) - 1 : ~(uint64_t)0)
                        << page % 64;
        changed += (size_t)__builtin_popcountll(mask & (member ? ~*word : *word));
        *word = member ? *word | mask : *word & ~mask;
    }
    return changed;
}

/* First fit, so that use gathers in the early chunks and the late ones fall idle. */
static bool find(set_id id, size_t count, hr_page_run *out) {
    uint32_t *index = &all.search_from[id][hr_pool_bin_index(count * HR_POOL_PAGE_BYTES)];
    for (; *index < all.chunk_count; ++*index) {
        const chunk *each = &all.chunks[*index];
        size_t first = next_page(&each->sets[id], 0, true);
        while (first + count <= CHUNK_PAGES) {
            size_t end = next_page(&each->sets[id], first, false);
            if (end - first >= count) {
                *out = (hr_page_run){NULL, *index, (uint16_t)first, (uint16_t)count};
                return true;
            }
            first = next_page(&each->sets[id], end, true);
        }
    }
    return false;
}

static void lose_spare(size_t count) {
    all.spare_pages -= count;
    all.fewest_spare_pages = HR_MIN(all.fewest_spare_pages, all.spare_pages);
}

static void claim(hr_page_run *run) {
    chunk *owner = &all.chunks[run->chunk];
    run->memory = owner->memory + (size_t)run->first * HR_POOL_PAGE_BYTES;
    mark(&owner->sets[FREE], run->first, run->count, false);
    lose_spare(mark(&owner->sets[SPARE], run->first, run->count, false));
}

static bool commit(hr_page_run run) {
    page_set spare = all.chunks[run.chunk].sets[SPARE];
    size_t clean = mark(&spare, run.first, run.count, true);
    if (!hr_limit_try_reserve_pages(clean * HR_POOL_PAGE_BYTES)) {
        return false;
    }
    hr_native_add(HR_NATIVE_POOL, clean * HR_POOL_PAGE_BYTES);
    all.committed_pages += clean;
    return true;
}

static void uncommit(size_t count) {
    all.committed_pages -= count;
    hr_native_subtract(HR_NATIVE_POOL, count * HR_POOL_PAGE_BYTES);
    hr_limit_unreserve(count * HR_POOL_PAGE_BYTES);
}

static bool add_chunk(void) {
    chunk *chunks = reallocarray(all.chunks, all.chunk_count + 1, sizeof *chunks);
    if (!chunks) {
        return false;
    }
    all.chunks = chunks;
    chunk *added = &chunks[all.chunk_count++];
    *added = (chunk){0};
    mark(&added->sets[FREE], 0, CHUNK_PAGES, true);
    return true;
}

static bool map(chunk *self) {
    if (!self->memory && (self->memory = hr_table_map(HR_POOL_CHUNK_BYTES))) {
        /* A huge page would make clean pages resident. */
        hr_memory_avoid_huge_pages((hr_region){self->memory, HR_POOL_CHUNK_BYTES});
    }
    return self->memory != NULL;
}

static size_t return_from_chunk(chunk *owner, size_t most) {
    page_set *spare = &owner->sets[SPARE];
    size_t returned = 0;
    size_t first;
    while (returned < most && (first = next_page(spare, 0, true)) < CHUNK_PAGES) {
        size_t count = next_page(spare, first, false) - first;
        count = HR_MIN(count, most - returned);
        hr_table_discard(
            (hr_region){owner->memory + first * HR_POOL_PAGE_BYTES, count * HR_POOL_PAGE_BYTES});
        returned += mark(spare, first, count, false);
    }
    if (next_page(spare, 0, true) == CHUNK_PAGES &&
        next_page(&owner->sets[FREE], 0, false) == CHUNK_PAGES) {
        hr_table_unmap(owner->memory, HR_POOL_CHUNK_BYTES);
        owner->memory = NULL;
    }
    lose_spare(returned);
    uncommit(returned);
    return returned;
}

/* Called with the lock, which it lets others have between chunks. */
static void return_pages(size_t count) {
    for (size_t index = all.chunk_count; index-- > 0 && count > 0;) {
        count -= return_from_chunk(&all.chunks[index], count);
        pthread_mutex_unlock(&lock);
        pthread_mutex_lock(&lock);
    }
}

bool hr_pages_take_spare(size_t count, hr_page_run *out) {
    pthread_mutex_lock(&lock);
    bool found = find(SPARE, count, out);
    if (found) {
        claim(out);
    }
    pthread_mutex_unlock(&lock);
    return found;
}

static hr_status take(size_t count, hr_page_run *out) {
    bool found = find(FREE, count, out) || (add_chunk() && find(FREE, count, out));
    if (!found || !map(&all.chunks[out->chunk])) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "the system refused the pool another chunk");
    }
    if (!commit(*out)) {
        return HR_OUT_OF_DIRECT_MEMORY;
    }
    claim(out);
    return HR_OK;
}

hr_status hr_pages_take(size_t count, hr_page_run *out) {
    pthread_mutex_lock(&lock);
    hr_status status = take(count, out);
    pthread_mutex_unlock(&lock);
    return status;
}

void hr_pages_give(hr_page_run run) {
    pthread_mutex_lock(&lock);
    for (set_id id = 0; id < SET_COUNT; id++) {
        mark(&all.chunks[run.chunk].sets[id], run.first, run.count, true);
        for (size_t bin = 0; bin < HR_POOL_CLASSES; bin++) {
            all.search_from[id][bin] = HR_MIN(all.search_from[id][bin], run.chunk);
        }
    }
    all.spare_pages += run.count;
    pthread_mutex_unlock(&lock);
}

void hr_pages_return_spare(void) {
    pthread_mutex_lock(&lock);
    return_pages(all.spare_pages);
    pthread_mutex_unlock(&lock);
}

void hr_pages_return_idle(void) {
    pthread_mutex_lock(&lock);
    return_pages(all.fewest_spare_pages);
    all.fewest_spare_pages = all.spare_pages;
    pthread_mutex_unlock(&lock);
}

void hr_pages_stop(void) {
    for (size_t index = 0; index < all.chunk_count; index++) {
        hr_table_unmap(all.chunks[index].memory, HR_POOL_CHUNK_BYTES);
    }
    uncommit(all.committed_pages);
    free(all.chunks);
    memset(&all, 0, sizeof all);
}
