#include "direct/batch.h"

#include "base/wait.h"
#include "direct/block.h"
#include "direct/trimmer.h"

#include <stdlib.h>

typedef struct entry {
    struct entry *next;
    hr_batch batch;
} entry;

HR_CACHE_ALIGNED hr_tally hr_batch_queued;

static hr_spin_lock lock;
static entry *first;
static entry *last;
static size_t fewest_bytes; /* since trim_idle */

void hr_batch_discard(const hr_batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        hr_direct_block_free(batch->blocks[i], batch->shape);
    }
}

static bool take_first(hr_batch *out) {
    if (hr_ledger_read(&hr_batch_queued.count) == 0) {
        return false;
    }
    hr_spin_acquire(&lock);
    entry *taken = first;
    if (taken) {
        first = taken->next;
        hr_tally_subtract(&hr_batch_queued, taken->batch.count, taken->batch.shape);
        fewest_bytes = HR_MIN(fewest_bytes, hr_ledger_read(&hr_batch_queued.bytes));
    }
    hr_spin_release(&lock);
    if (!taken) {
        return false;
    }
    *out = taken->batch;
    free(taken);
    return true;
}

static void discard_at_least(size_t bytes) {
    hr_batch batch;
    for (size_t done = 0; done < bytes && take_first(&batch); done += batch.count * batch.shape) {
        hr_batch_discard(&batch);
    }
}

void hr_batch_empty_queue(void) {
    discard_at_least(SIZE_MAX);
}

static void trim_idle(void) {
    hr_spin_acquire(&lock);
    size_t idle_bytes = fewest_bytes;
    hr_spin_release(&lock);
    discard_at_least(idle_bytes);
    hr_spin_acquire(&lock);
    fewest_bytes = hr_ledger_read(&hr_batch_queued.bytes);
    hr_spin_release(&lock);
}

void hr_batch_enqueue(const hr_batch *batch) {
    entry *added = malloc(sizeof *added);
    if (!added) {
        hr_batch_discard(batch);
        return;
    }
    *added = (entry){.batch = *batch};
    hr_spin_acquire(&lock);
    *(first ? &last->next : &first) = added;
    last = added;
    hr_tally_add(&hr_batch_queued, batch->count, batch->shape);
    hr_spin_release(&lock);
    hr_trimmer_notice_growth(HR_PART_DIRECT, hr_ledger_read(&hr_batch_queued.bytes), trim_idle);
}

bool hr_batch_dequeue(size_t shape, hr_batch *out) {
    for (size_t done = 0; done < shape && take_first(out); done += out->count * out->shape) {
        if (out->shape == shape) {
            return true;
        }
        hr_batch_discard(out);
    }
    return false;
}
