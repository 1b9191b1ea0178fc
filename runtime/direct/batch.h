/* Batches of freed direct blocks, and the queue that carries them from the Cleaner to the threads
 * that allocate. It is first in, first out: the Cleaner frees the youngest buffers first, and those
 * are still in the processor's cache. What it does not need for a second goes back to malloc. */
#ifndef HR_DIRECT_BATCH_H
#define HR_DIRECT_BATCH_H

#include "direct/ledger.h"

#include <stdbool.h>

enum { HR_BATCH_BLOCKS = 32 };

typedef struct {
    size_t shape;
    size_t count;
    size_t zeroed; /* so many of the first blocks are all zeroes */
    void *blocks[HR_BATCH_BLOCKS];
} hr_batch;

/* Gives the blocks to hr_direct_block_free. */
void hr_batch_discard(const hr_batch *batch);

/* Queues a copy. */
void hr_batch_enqueue(const hr_batch *batch);

/* Takes the first batch of this shape, if it comes soon. Batches of other shapes before it are
 * discarded until they make up for one block, so direct memory does not grow while some is queued.
 */
bool hr_batch_dequeue(size_t shape, hr_batch *out);

void hr_batch_empty_queue(void);

/* What the queue holds. */
extern hr_tally hr_batch_queued;

#endif
