/* Freed direct blocks that wait for a request of the same shape. They stay in the ledger, so
 * reusing one needs neither malloc nor a shared counter.
 *
 * Each attached thread has a stash with a batch for each of a few shapes, and all other threads
 * share one. A full batch joins the queue of batch.h, as a large block does at once. */
#ifndef HR_DIRECT_STASH_H
#define HR_DIRECT_STASH_H

#include <stdbool.h>
#include <stddef.h>

void hr_stash_open(void);
void hr_stash_close(void);

/* Keeps or frees the block. A Cleaner action. */
void hr_stash_put(void *base, size_t shape);

typedef struct {
    void *base; /* NULL if there is none */
    bool zeroed;
} hr_stashed;

/* From the caller's stash, if that needs no lock. */
hr_stashed hr_stash_take(size_t shape);

/* From the caller's stash or else from the queue. It may zero the rest of the batch too. */
hr_stashed hr_stash_restock(size_t shape);

void hr_stash_empty_all(void);

typedef struct {
    size_t count;
    size_t bytes;
} hr_stash_totals;

/* With what is queued. Takes no lock. */
hr_stash_totals hr_stash_read_totals(void);

#endif
