/* The native memory behind a direct buffer, with the JDK's accounting. */
#ifndef HR_DIRECT_BLOCK_H
#define HR_DIRECT_BLOCK_H

#include "heaprig/thread.h"

typedef struct {
    char *address;
    void *base;   /* from malloc */
    size_t shape; /* the capacity; if the block is padded to a page, plus more than a stash keeps */
} hr_direct_block;

void hr_direct_block_start(void);
void hr_direct_block_stop(void);

/* Zeroed. May collect. hr_stash_put(base, shape) gives it up. */
HR_MUST_CHECK hr_status hr_direct_block_allocate(hr_thread *thread, size_t capacity,
                                                 hr_direct_block *out);

/* Returns a block to malloc, and its bytes to the limit. */
void hr_direct_block_free(void *base, size_t shape);

#endif
