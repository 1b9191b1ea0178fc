/* Freed direct blocks that wait for a request of the same capacity. They stay in the ledger, so
 * reusing one needs neither malloc nor a shared counter.
 *
 * Each attached thread has a stash with a batch for each of a few capacities, and all other threads
 * share one. A full batch joins a queue, which carries what the Cleaner frees to the threads that
 * allocate. A request that the queue's first batch does not fit discards that batch, so direct
 * memory does not grow while some is queued. */
#ifndef HR_DIRECT_STASH_H
#define HR_DIRECT_STASH_H

#include <stdbool.h>
#include <stddef.h>

typedef void hr_stash_discard(void *memory, size_t capacity);

void hr_stash_start(hr_stash_discard *function);
void hr_stash_open(void);
void hr_stash_close(void);

/* Keeps or discards the block. A Cleaner action. */
void hr_stash_put(void *memory, size_t capacity);

/* A block from the caller's stash, or from the queue; or NULL. */
void *hr_stash_take(size_t capacity);
void *hr_stash_take_queued(size_t capacity);

void hr_stash_empty_all(void);

typedef struct {
    size_t count;
    size_t bytes;
} hr_stash_totals;

/* Neither takes a lock. */
hr_stash_totals hr_stash_read_totals(void);
size_t hr_stash_queued_bytes(void);

#endif
