/* Zeroing direct blocks. */
#ifndef HR_DIRECT_ZERO_H
#define HR_DIRECT_ZERO_H

#include "heaprig/thread.h"

/* A large block is zeroed in native state, so that no stop waits for it. May collect. `reused` says
 * that it holds an earlier buffer's bytes, and is not fresh from malloc. */
void hr_zero_block(hr_thread *thread, char *address, size_t bytes, bool reused);

/* Zeroes these reused blocks of `bytes` each if that is cheaper now than one by one, and returns
 * whether it did. */
bool hr_zero_cold_blocks(void *const *blocks, size_t count, size_t bytes);

#endif
