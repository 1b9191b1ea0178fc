/* Counting without atomic instructions, for as long as a thread keeps its buffers to itself.
 *
 * A thread stamps each buffer that it allocates with its token, and counts those with plain stores.
 * The first other thread that counts any of them revokes the token for good, and from then on all
 * of that thread's buffers are counted with compare-and-swap:
 *
 *     owner                            other thread
 *     counting = 1                     token = revoked
 *     if (token matches) store count   membarrier()
 *     counting = 0                     wait until counting is 0
 *
 * After the membarrier, either the owner sees the revoked token, or its `counting` shows. */
#ifndef HR_POOL_BIAS_H
#define HR_POOL_BIAS_H

#include "pool/cache.h"

/* HR_BIAS_REVOKED where the kernel has no membarrier. A token is never used twice. */
uint64_t hr_bias_new_token(void);

/* As hr_cell_swap, but revokes a bias that is in the way. The caller reads the state again after
 * a failure. `thread` may be NULL. */
bool hr_bias_swap(hr_thread *thread, hr_buffer_cell *cell, uint64_t state, uint64_t next);

#endif
