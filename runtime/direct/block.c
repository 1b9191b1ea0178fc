#include "direct/block.h"

#include "direct/channel.h"
#include "direct/ledger.h"
#include "direct/limit.h"
#include "direct/stash.h"
#include "direct/trimmer.h"
#include "direct/zero.h"
#include "heaprig/cleaner.h"
#include "heaprig/direct.h"

#include <stdlib.h>
#include <unistd.h>

#define PAGE_ALIGNED ((size_t)1 << 32)

/* More than one, so that the queue shrinks however many threads allocate. */
enum { CLEANERS_TO_HELP = 32 };

static bool page_aligned;
static size_t page_bytes;

static size_t capacity_of(size_t shape) {
    return shape & ~PAGE_ALIGNED;
}

static size_t size_of(size_t shape) {
    size_t size = capacity_of(shape) + (shape & PAGE_ALIGNED ? page_bytes : 0);
    return size > 0 ? size : 1;
}

void hr_direct_block_free(void *base, size_t shape) {
    size_t capacity = capacity_of(shape);
    size_t size = size_of(shape);
    free(base);
    if (size != capacity) {
        atomic_fetch_sub(&hr_ledger.direct_padding, size - capacity);
    }
    atomic_fetch_sub(&hr_ledger.direct_count, 1);
    hr_native_subtract(HR_NATIVE_DIRECT, size);
    hr_limit_unreserve(capacity);
}

static hr_status take_from_malloc(hr_direct_block *block) {
    size_t capacity = capacity_of(block->shape);
    size_t size = size_of(block->shape);
    if (!hr_limit_try_reserve(capacity)) {
        return HR_OUT_OF_DIRECT_MEMORY;
    }
    if (!(block->base = malloc(size))) {
        hr_limit_unreserve(capacity);
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "Unable to allocate %zu bytes", size);
    }
    if (size != capacity) {
        atomic_fetch_add(&hr_ledger.direct_padding, size - capacity);
    }
    atomic_fetch_add(&hr_ledger.direct_count, 1);
    hr_native_add(HR_NATIVE_DIRECT, size);
    return HR_OK;
}

typedef struct {
    hr_direct_block *block;
    hr_stashed stashed;
} request;

static hr_status attempt(void *data) {
    request *self = data;
    if (hr_limit_is_closed()) {
        return HR_OUT_OF_DIRECT_MEMORY;
    }
    self->stashed = hr_stash_restock(self->block->shape);
    return (self->block->base = self->stashed.base) ? HR_OK : take_from_malloc(self->block);
}

__attribute__((noinline)) static hr_status allocate_slowly(hr_thread *thread, size_t capacity,
                                                           hr_direct_block *out) {
    out->shape = capacity | (page_aligned ? PAGE_ALIGNED : 0);
    hr_cleaner_help(thread, CLEANERS_TO_HELP);
    hr_limit_pace(thread);
    request wanted = {.block = out};
    HR_TRY(hr_limit_obtain(thread, size_of(out->shape), attempt, &wanted));
    hr_limit_note_use();
    size_t gap = page_aligned ? -(uintptr_t)out->base & (page_bytes - 1) : 0;
    out->address = (char *)out->base + gap;
    if (!wanted.stashed.zeroed) {
        hr_zero_block(thread, out->address, capacity, wanted.stashed.base != NULL);
    }
    return HR_OK;
}

hr_status hr_direct_block_allocate(hr_thread *thread, size_t capacity, hr_direct_block *out) {
    hr_stashed stashed = page_aligned ? (hr_stashed){0} : hr_stash_take(capacity);
    if (HR_UNLIKELY(!stashed.base)) {
        return allocate_slowly(thread, capacity, out);
    }
    hr_limit_note_use();
    *out = (hr_direct_block){stashed.base, stashed.base, capacity};
    if (!stashed.zeroed) {
        hr_zero_block(thread, stashed.base, capacity, true);
    }
    return HR_OK;
}

static void empty_stashes(hr_thread *thread) {
    (void)thread;
    hr_channel_release_idle();
    hr_stash_empty_all();
}

void hr_direct_block_start(void) {
    page_aligned = false;
    page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    hr_limit_start();
    hr_limit_set_reclaimer(HR_PART_DIRECT, empty_stashes);
}

void hr_direct_block_stop(void) {
    hr_trimmer_stop();
    hr_stash_empty_all();
}

void hr_direct_configure(hr_direct_options options) {
    page_aligned = options.page_aligned;
    hr_limit_set_paced(options.paced);
}

hr_direct_stats hr_direct_read_stats(void) {
    size_t used = hr_native_read(HR_NATIVE_DIRECT).bytes;
    size_t count = hr_ledger_read(&hr_ledger.direct_count);
    return (hr_direct_stats){.count = hr_less(count, hr_stash_read_totals().count),
                             .used = used,
                             .capacity = hr_less(used, hr_ledger_read(&hr_ledger.direct_padding)),
                             .limit = hr_limit_bytes()};
}
