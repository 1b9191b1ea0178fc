#include "pool/central.h"

#include "base/numbers.h"
#include "direct/limit.h"
#include "direct/trimmer.h"
#include "pool/pages.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { DEPOT_CELLS = 512, DEPOT_BYTES = 16 << 20, SMALL_DEPOTS_BYTES = 1 << 20 };

/* Every class may have a span that is nearly empty, so one takes at most this part of the limit. */
enum { SPANS_IN_LIMIT = 128 };

typedef struct hr_pool_span {
    struct hr_pool_span *next;
    struct hr_pool_span **link; /* the pointer to this span in its list */
    hr_pool_cell *free_cells;
    uint32_t blocks, used;
    hr_page_run pages; /* with a count of 0, a single block from malloc */
} span;

/* Everything is under `lock`, which is taken before those of the pages and the cells. */
typedef struct {
    _Alignas(64) pthread_mutex_t lock;
    _Atomic size_t stored;   /* also read without the lock */
    size_t fewest_stored;    /* since trim_idle */
    _Atomic size_t stranded; /* the free blocks in its spans; also read without the lock */
    span *partial;
    span *full;
    hr_buffer_cell **depot;
} central;

static central centrals[HR_BIN_COUNT] = {[0 ... HR_BIN_COUNT - 1].lock =
                                             PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

static size_t stored_in(const central *self) {
    return atomic_load_explicit(&self->stored, memory_order_relaxed);
}

static void set_stored(central *self, size_t count) {
    atomic_store_explicit(&self->stored, count, memory_order_relaxed);
    self->fewest_stored = HR_MIN(self->fewest_stored, count);
}

static void add_stranded(central *self, size_t blocks) {
    blocks += atomic_load_explicit(&self->stranded, memory_order_relaxed);
    atomic_store_explicit(&self->stranded, blocks, memory_order_relaxed);
}

size_t hr_central_stranded_bytes(void) {
    size_t bytes = 0;
    for (size_t bin = 0; bin < HR_POOL_CLASSES; bin++) {
        bytes +=
            atomic_load_explicit(&centrals[bin].stranded, memory_order_relaxed) * hr_bin_bytes(bin);
    }
    return bytes;
}

static void give_memory(const central *self, hr_page_run pages) {
    if (pages.count != 0) {
        hr_pages_give(pages);
    } else {
        hr_loose_bytes_give(pages.memory, hr_bin_bytes((size_t)(self - centrals)));
    }
}

static void link_span(span **list, span *added) {
    added->next = *list;
    added->link = list;
    if (*list) {
        (*list)->link = &added->next;
    }
    *list = added;
}

static void unlink_span(const span *removed) {
    *removed->link = removed->next;
    if (removed->next) {
        removed->next->link = removed->link;
    }
}

static __attribute__((noinline)) void dissolve(central *self, span *owner) {
    add_stranded(self, -(size_t)owner->blocks);
    unlink_span(owner);
    hr_pool_cells_give(owner->free_cells);
    give_memory(self, owner->pages);
    free(owner);
}

/* The caller has counted it as stranded. */
HR_INLINE void return_to_span(central *self, hr_pool_cell *cell) {
    if (cell->kind == HR_CELL_BARE) {
        cell->next = NULL;
        hr_pool_cells_give(cell);
        return;
    }
    span *owner = cell->span;
    if (!owner->free_cells) {
        unlink_span(owner);
        link_span(&self->partial, owner);
    }
    cell->next = owner->free_cells;
    owner->free_cells = cell;
    if (--owner->used == 0) {
        dissolve(self, owner);
    }
}

static size_t take_from_spans(central *self, hr_buffer_cell **cells, size_t most) {
    size_t count = 0;
    while (count < most && self->partial) {
        span *owner = self->partial;
        cells[count++] = &owner->free_cells->head;
        owner->free_cells = owner->free_cells->next;
        owner->used++;
        if (!owner->free_cells) {
            unlink_span(owner);
            link_span(&self->full, owner);
        }
    }
    add_stranded(self, -count);
    return count;
}

static size_t take_from_depot(central *self, hr_buffer_cell **cells, size_t most) {
    size_t count = HR_MIN(stored_in(self), most);
    set_stored(self, stored_in(self) - count);
    memcpy(cells, self->depot + stored_in(self), count * sizeof *cells);
    return count;
}

static void empty_depots(bool only_idle) {
    for (central *self = centrals; self < centrals + HR_BIN_COUNT; self++) {
        pthread_mutex_lock(&self->lock);
        size_t count = only_idle ? self->fewest_stored : stored_in(self);
        add_stranded(self, count);
        for (size_t i = 0; i < count; i++) {
            set_stored(self, stored_in(self) - 1);
            return_to_span(self, hr_pool_cell_of(self->depot[stored_in(self)]));
        }
        if (only_idle) {
            self->fewest_stored = stored_in(self);
        }
        pthread_mutex_unlock(&self->lock);
    }
}

void hr_central_empty_depots(void) {
    empty_depots(false);
}

static void trim_idle(void) {
    empty_depots(true);
    hr_pages_return_idle();
}

/* The pool does not grow while much of it lies in the depots of other sizes. */
static hr_status take_pages(size_t count, hr_page_run *out) {
    if (hr_pages_take_spare(count, out)) {
        return HR_OK;
    }
    size_t depot_bytes = 0;
    for (size_t bin = 0; bin < HR_POOL_CLASSES; bin++) {
        depot_bytes += stored_in(&centrals[bin]) * hr_bin_bytes(bin);
    }
    size_t pool_bytes = hr_native_read(HR_NATIVE_POOL).bytes;
    if (depot_bytes > SMALL_DEPOTS_BYTES && depot_bytes > pool_bytes / 8) {
        hr_central_empty_depots();
        if (hr_pages_take_spare(count, out)) {
            return HR_OK;
        }
    }
    hr_trimmer_notice_growth(HR_PART_POOL, pool_bytes + count * HR_POOL_PAGE_BYTES, trim_idle);
    return hr_pages_take(count, out);
}

static hr_status out_of_records(void) {
    return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "the system refused memory for the pool's records");
}

/* A span is the fewest pages that its blocks fill exactly; or one block, where the limit has no
 * room for those pages. */
static hr_status make_span(size_t bin, span **out) {
    size_t block_bytes = hr_bin_bytes(bin);
    size_t blocks =
        HR_POOL_PAGE_BYTES / HR_MIN(block_bytes & -block_bytes, (size_t)HR_POOL_PAGE_BYTES);
    size_t span_bytes = blocks * block_bytes;
    hr_page_run pages;
    if ((blocks > 1 && span_bytes > hr_limit_bytes() / SPANS_IN_LIMIT) ||
        take_pages(span_bytes / HR_POOL_PAGE_BYTES, &pages) != HR_OK) {
        blocks = 1;
        pages = (hr_page_run){0};
        HR_TRY(hr_loose_bytes_take(block_bytes, &pages.memory));
    }
    span *made = malloc(sizeof *made);
    hr_pool_cell *cells = made ? hr_pool_cells_take(blocks) : NULL;
    if (!cells) {
        free(made);
        give_memory(&centrals[bin], pages);
        return out_of_records();
    }
    *made = (span){.free_cells = cells, .blocks = (uint32_t)blocks, .pages = pages};
    char *memory = pages.memory;
    for (hr_pool_cell *cell = cells; cell; cell = cell->next, memory += block_bytes) {
        cell->head.memory = memory;
        cell->kind = HR_CELL_BLOCK;
        cell->bin = (uint32_t)bin;
        cell->span = made;
    }
    *out = made;
    return HR_OK;
}

static hr_status take_bare(hr_buffer_cell **cells, size_t most, size_t *count) {
    for (hr_pool_cell *cell = hr_pool_cells_take(most); cell; cell = cell->next) {
        cells[(*count)++] = &cell->head;
    }
    return *count > 0 ? HR_OK : out_of_records();
}

hr_status hr_central_take(size_t bin, hr_buffer_cell **cells, size_t most, size_t *count) {
    central *self = &centrals[bin];
    /* The room of the free blocks in spans may have been lent to others. */
    size_t affordable = hr_limit_is_overdrawn() ? hr_limit_has_room(hr_bin_bytes(bin)) : most;
    pthread_mutex_lock(&self->lock);
    *count = stored_in(self) > 0 ? take_from_depot(self, cells, most)
                                 : take_from_spans(self, cells, affordable);
    pthread_mutex_unlock(&self->lock);
    if (*count > 0) {
        return HR_OK;
    }
    if (bin == HR_BIN_BARE) {
        return take_bare(cells, most, count);
    }
    span *made;
    HR_TRY(make_span(bin, &made));
    pthread_mutex_lock(&self->lock);
    link_span(&self->partial, made);
    add_stranded(self, made->blocks);
    *count = take_from_spans(self, cells, most);
    pthread_mutex_unlock(&self->lock);
    return HR_OK;
}

void hr_central_give(size_t bin, hr_buffer_cell *const *cells, size_t count) {
    central *self = &centrals[bin];
    size_t room = bin == HR_BIN_BARE ? DEPOT_CELLS
                                     : HR_MIN((size_t)DEPOT_CELLS, DEPOT_BYTES / hr_bin_bytes(bin));
    size_t kept = 0;
    pthread_mutex_lock(&self->lock);
    if (self->depot || (self->depot = malloc(room * sizeof *cells))) {
        kept = HR_MIN(count, room - stored_in(self));
        memcpy(self->depot + stored_in(self), cells, kept * sizeof *cells);
        set_stored(self, stored_in(self) + kept);
    }
    add_stranded(self, count - kept);
    for (size_t i = kept; i < count; i++) {
        return_to_span(self, hr_pool_cell_of(cells[i]));
    }
    pthread_mutex_unlock(&self->lock);
}

void hr_central_give_list(hr_pool_cell *list) {
    while (list) {
        hr_pool_cell *cell = list;
        list = cell->next;
        hr_central_give(cell->bin, &(hr_buffer_cell *){&cell->head}, 1);
    }
}

static void free_spans(const central *self, span **list) {
    while (*list) {
        span *next = (*list)->next;
        give_memory(self, (*list)->pages);
        free(*list);
        *list = next;
    }
}

void hr_central_stop(void) {
    for (central *self = centrals; self < centrals + HR_BIN_COUNT; self++) {
        free_spans(self, &self->partial);
        free_spans(self, &self->full);
        free(self->depot);
        self->depot = NULL;
        set_stored(self, 0);
        self->stranded = 0;
    }
}
