/* The few small direct blocks that each thread freed last. A block in a stash stays in the ledger,
 * so reusing it needs neither malloc nor a shared counter. Any thread may empty any stash. */
#ifndef HR_DIRECT_STASH_H
#define HR_DIRECT_STASH_H

#include <stdbool.h>
#include <stddef.h>

typedef void hr_stash_discard(void *memory, size_t capacity);

/* For the calling thread. One that has no stash never keeps a block. */
void hr_stash_open(void);
void hr_stash_close(hr_stash_discard *discard);
bool hr_stash_put(void *memory, size_t capacity, hr_stash_discard *discard);
void *hr_stash_take(size_t capacity);

void hr_stash_empty_all(hr_stash_discard *discard);

typedef struct {
    size_t count;
    size_t bytes;
} hr_stash_totals;

hr_stash_totals hr_stash_read_totals(void);

#endif
