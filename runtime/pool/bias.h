/* Counting without atomic instructions, for as long as a thread keeps its buffers to itself.
 *
 * A thread stamps its cells with its token, and counts those with plain stores, marking itself as
 * `counting` meanwhile. The first other thread that counts any of them revokes the token, in the
 * way that direct/fence.h describes. Whoever then finds that token on a cell clears it, and all
 * count that buffer with compare-and-swap. A token is never used twice. */
#ifndef HR_POOL_BIAS_H
#define HR_POOL_BIAS_H

#include "pool/cache.h"

/* Gives a token to a thread that has none: at the first call, and later after a number of calls
 * that doubles each time, so a thread that keeps lending seldom costs another a revocation. */
void hr_bias_renew(hr_cache *cache);

/* As hr_pool_cell_swap, but revokes a bias that is in the way. The caller reads the state again
 * after a failure. `thread` may be NULL. */
bool hr_bias_swap(hr_thread *thread, hr_buffer_cell *cell, uint64_t state, uint64_t next);

#endif
