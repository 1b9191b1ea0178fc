/* The slow paths by which a buffer gets and gives up its memory, and the pool's life. */
#include "direct/limit.h"
#include "direct/trimmer.h"
#include "heaprig/safepoint.h"
#include "pool/box.h"
#include "pool/central.h"
#include "pool/leak.h"
#include "pool/pages.h"
#include "safepoint/part.h"

#include <stdlib.h>

typedef struct {
    hr_cache *cache;
    size_t bin;
    hr_pool_cell **out;
} block_request;

static hr_status attempt_block(void *data) {
    const block_request *request = data;
    return hr_cache_take(request->cache, request->bin, request->out);
}

static hr_status take_block(hr_thread *thread, size_t bin, hr_pool_cell **out) {
    block_request request = {hr_cache_of(thread), bin, out};
    return hr_limit_obtain(thread, hr_bin_bytes(bin), attempt_block, &request);
}

typedef struct {
    size_t length;
    char *memory;
} malloc_request;

HR_INLINE hr_status attempt_malloc(void *data) {
    malloc_request *request = data;
    return hr_loose_bytes_take(request->length, &request->memory);
}

static hr_status take_from_malloc(hr_thread *thread, size_t length, hr_pool_cell_kind kind,
                                  hr_pool_cell **out) {
    if (length > HR_MAX_BUFFER_BYTES) {
        return HR_FAIL(HR_BAD_ARGUMENT, "a buffer of %zu bytes is above the maximum of %d", length,
                       HR_MAX_BUFFER_BYTES);
    }
    malloc_request request = {.length = length};
    if (attempt_malloc(&request) != HR_OK) {
        HR_TRY(hr_limit_obtain(thread, length, attempt_malloc, &request));
    }
    hr_status status = hr_cache_take(hr_cache_of(thread), HR_BIN_BARE, out);
    if (status != HR_OK) {
        hr_loose_bytes_give(request.memory, length);
        return status;
    }
    hr_pool_cell *cell = *out;
    cell->head.memory = request.memory;
    cell->kind = kind;
    cell->bin = HR_BIN_UNPOOLED;
    cell->malloc_bytes = length;
    return HR_OK;
}

hr_buffer_cell *hr_pool_allocate_slow(hr_thread *thread, size_t length, bool pooled,
                                      hr_status *failure, hr_site site) {
    hr_cache *cache = hr_cache_of(thread);
    size_t bin = pooled ? hr_pool_bin_index(length) : HR_BIN_UNPOOLED;
    hr_pool_cell *cell;
    *failure =
        bin == HR_BIN_UNPOOLED
            ? take_from_malloc(thread, length, pooled ? HR_CELL_HUGE : HR_CELL_UNPOOLED, &cell)
            : take_block(thread, bin, &cell);
    if (*failure != HR_OK) {
        cache->head.countdown++; /* the next allocation gets its turn to be sampled */
        return NULL;
    }
    hr_leak_sample(cache, cell, site);
    return &cell->head;
}

/* Frees what the cell has from malloc. */
static void strip(hr_pool_cell *cell) {
    if (cell->kind == HR_CELL_BLOCK) {
        return;
    }
    if (cell->kind == HR_CELL_COMPOSITE) {
        free(cell->composite.parts);
    } else if (cell->bin == HR_BIN_UNPOOLED) {
        hr_loose_bytes_give(cell->head.memory, cell->malloc_bytes);
    }
    cell->kind = HR_CELL_BARE;
    cell->bin = HR_BIN_BARE;
}

/* A cell that has used up its generations counts no more, and passes its block to a new one. */
static hr_pool_cell *replace(hr_pool_cell *worn) {
    hr_pool_cell *heir = worn->kind == HR_CELL_BLOCK ? hr_pool_cells_take(1) : NULL;
    if (heir) {
        heir->head.memory = worn->head.memory;
        heir->kind = HR_CELL_BLOCK;
        heir->bin = worn->bin;
        heir->span = worn->span;
    }
    return heir;
}

void hr_pool_recycle(hr_thread *thread, hr_buffer_cell *head) {
    hr_pool_cell *cell = hr_pool_cell_of(head);
    strip(cell);
    if (hr_pool_cell_generation(cell) <= HR_LAST_GENERATION || (cell = replace(cell))) {
        hr_cache_give(thread ? hr_cache_of(thread) : NULL, cell);
    }
}

static void empty_caches(void *list) {
    hr_caches_visit(hr_cache_empty, list);
}

void hr_pool_trim(hr_thread *thread) {
    if (hr_native_read(HR_NATIVE_POOL).bytes == 0) {
        return;
    }
    hr_pool_cell *cached = NULL;
    hr_safepoint_run(thread, empty_caches, &cached);
    if (thread) {
        hr_native_enter(thread);
    }
    hr_central_give_list(cached);
    hr_central_empty_depots();
    hr_pages_return_spare();
    if (thread) {
        hr_native_leave(thread);
    }
}

static hr_status start(void) {
    hr_limit_start();
    hr_limit_set_reclaimer(HR_PART_POOL, hr_pool_trim);
    hr_limit_set_stranded(hr_central_stranded_bytes);
    hr_size_classes_start();
    hr_leak_start();
    return hr_box_start();
}

static void stop(void) {
    hr_trimmer_stop();
    hr_pool_cells_visit(hr_leak_finish);
    hr_pool_cells_visit(strip);
    hr_central_stop();
    hr_pages_stop();
    hr_pool_cells_stop();
}

__attribute__((constructor)) static void register_part(void) {
    static const hr_part part = {start, hr_cache_attach, hr_cache_detach, stop};
    hr_part_register(HR_PART_POOL, &part);
}
