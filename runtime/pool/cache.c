#include "pool/cache.h"

#include "base/numbers.h"
#include "direct/limit.h"
#include "pool/bias.h"
#include "pool/central.h"
#include "pool/leak.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BIN_CELLS = 128, BUDGET_BYTES = 8 << 20, LIMIT_SHARE = 8, SWEEP_ALLOCATIONS = 1 << 16 };

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static hr_cache *caches;

/* Where a bin points until it first has room. */
static hr_buffer_cell *no_slots[1];

static size_t room_of(const hr_pool_bin *bin) {
    return (size_t)(bin->end - bin->bottom);
}

/* Keeps the cells that came last, which are the likeliest to be in the processor's cache. */
static void keep_at_most(hr_pool_bin *bin, size_t index, size_t kept) {
    size_t count = (size_t)(bin->top - bin->bottom);
    if (count > kept) {
        hr_central_give(index, bin->bottom, count - kept);
        memmove(bin->bottom, bin->top - kept, kept * sizeof *bin->top);
        bin->top = bin->bottom + kept;
    }
}

static void set_room(hr_cache *cache, size_t index, size_t room) {
    hr_pool_bin *bin = &cache->head.bins[index];
    keep_at_most(bin, index, room);
    cache->room_bytes -= room_of(bin) * hr_bin_bytes(index);
    cache->room_bytes += room * hr_bin_bytes(index);
    bin->end = bin->bottom + room;
}

static void grow_after_miss(hr_cache *cache, size_t index) {
    hr_pool_bin *bin = &cache->head.bins[index];
    bin->last_miss = cache->sweeps;
    size_t room = room_of(bin);
    size_t added = room > 0 ? room : 1;
    size_t budget = HR_MIN(hr_limit_bytes() / LIMIT_SHARE, (size_t)BUDGET_BYTES);
    size_t added_bytes = added * hr_bin_bytes(index);
    if (room == BIN_CELLS || cache->room_bytes + added_bytes > budget ||
        room * hr_bin_bytes(index) + added_bytes > budget / 2) {
        return;
    }
    if (bin->bottom == no_slots) {
        hr_buffer_cell **slots = aligned_alloc(64, BIN_CELLS * sizeof *slots);
        if (!slots) {
            return;
        }
        bin->top = bin->bottom = bin->end = slots;
    }
    set_room(cache, index, room + added);
}

/* On x86 compilers emit a prefetch for reading unless they are told the exact processor. */
static void prefetch_for_writing(const void *address) {
#if defined(__x86_64__)
    __asm__ volatile("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

static hr_status refill(hr_cache *cache, size_t index, hr_buffer_cell **out) {
    hr_pool_bin *bin = &cache->head.bins[index];
    grow_after_miss(cache, index);
    size_t most = room_of(bin) / 2;
    hr_buffer_cell **cells = most > 0 ? bin->bottom : out;
    size_t count;
    HR_TRY(hr_central_take(index, cells, HR_MAX(most, (size_t)1), &count));
    cache->refilled_since_sweep += count;
    /* Another thread may have written these last. */
    for (size_t i = count; i-- > 0;) {
        prefetch_for_writing(cells[i]);
    }
    for (size_t i = count; i-- > 0;) {
        hr_pool_cell_stamp(&cache->head, cells[i]);
    }
    bin->top = bin->bottom + count - 1;
    *out = cells[count - 1];
    return HR_OK;
}

hr_status hr_cache_take(hr_cache *cache, size_t index, hr_pool_cell **out) {
    hr_pool_bin *bin = &cache->head.bins[index];
    hr_buffer_cell *cell;
    if (bin->top != bin->bottom) {
        cell = *--bin->top;
    } else {
        HR_TRY(refill(cache, index, &cell));
    }
    *out = hr_pool_cell_of(cell);
    return HR_OK;
}

void hr_cache_give(hr_cache *cache, hr_pool_cell *cell) {
    hr_buffer_cell *head = &cell->head;
    hr_pool_bin *bin = cache ? &cache->head.bins[cell->bin] : NULL;
    if (bin && bin->top == bin->end) {
        grow_after_miss(cache, cell->bin);
        keep_at_most(bin, cell->bin, room_of(bin) / 2);
    }
    if (bin && bin->top != bin->end) {
        hr_pool_cell_stamp(&cache->head, head);
        *bin->top++ = head;
    } else {
        hr_central_give(cell->bin, &head, 1);
    }
}

void hr_cache_age(hr_cache *cache, size_t allocations) {
    cache->allocations_since_sweep += allocations;
    if (cache->allocations_since_sweep < SWEEP_ALLOCATIONS) {
        return;
    }
    for (size_t index = 0; index < HR_BIN_COUNT; index++) {
        const hr_pool_bin *bin = &cache->head.bins[index];
        if (bin->last_miss != cache->sweeps) {
            set_room(cache, index, room_of(bin) / 2);
        }
    }
    /* A thread whose buffers do not come back to it is still handing them on. */
    if (cache->refilled_since_sweep < SWEEP_ALLOCATIONS / 8) {
        hr_bias_renew(cache);
    }
    cache->allocations_since_sweep = cache->refilled_since_sweep = 0;
    cache->sweeps++;
}

void hr_cache_empty(hr_cache *cache, void *list) {
    hr_pool_cell **first = list;
    for (size_t index = 0; index < HR_BIN_COUNT; index++) {
        for (hr_pool_bin *bin = &cache->head.bins[index]; bin->top != bin->bottom;) {
            hr_pool_cell *cell = hr_pool_cell_of(*--bin->top);
            cell->next = *first;
            *first = cell;
        }
        set_room(cache, index, 0);
    }
}

hr_status hr_cache_attach(hr_thread *thread) {
    hr_cache *cache = aligned_alloc(_Alignof(hr_cache), sizeof *cache);
    if (!cache) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "no memory for a thread's buffer cache");
    }
    *cache = (hr_cache){0};
    hr_bias_renew(cache);
    for (size_t index = 0; index < HR_BIN_COUNT; index++) {
        cache->head.bins[index] = (hr_pool_bin){no_slots, no_slots, no_slots, 0};
    }
    hr_leak_attach(cache);
    thread->parts[HR_PART_POOL] = cache;
    pthread_mutex_lock(&list_lock);
    cache->next = caches;
    caches = cache;
    pthread_mutex_unlock(&list_lock);
    return HR_OK;
}

void hr_cache_detach(hr_thread *thread) {
    hr_cache *cache = hr_cache_of(thread);
    hr_pool_cell *cells = NULL;
    hr_cache_empty(cache, &cells);
    hr_central_give_list(cells);
    pthread_mutex_lock(&list_lock);
    hr_cache **link = &caches;
    while (*link != cache) {
        link = &(*link)->next;
    }
    *link = cache->next;
    pthread_mutex_unlock(&list_lock);
    for (size_t index = 0; index < HR_BIN_COUNT; index++) {
        if (cache->head.bins[index].bottom != no_slots) {
            free(cache->head.bins[index].bottom);
        }
    }
    free(cache);
    thread->parts[HR_PART_POOL] = NULL;
}

void hr_caches_visit(void (*visit)(hr_cache *cache, void *data), void *data) {
    pthread_mutex_lock(&list_lock);
    for (hr_cache *cache = caches; cache; cache = cache->next) {
        visit(cache, data);
    }
    pthread_mutex_unlock(&list_lock);
}
