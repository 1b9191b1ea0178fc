/* A memory fence that one thread runs on behalf of all. A thread that touches its own data often
 * then needs only a signal fence, and the rare visitor pays:
 *
 *     owner                         visitor
 *     busy = 1                      keep out = 1
 *     signal fence                  hr_fence_await(&busy)
 *     if (!keep out) touch data     touch data
 *     busy = 0
 *
 * Either the owner sees that it must keep out, or the visitor sees that it is busy. */
#ifndef HR_DIRECT_FENCE_H
#define HR_DIRECT_FENCE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* False where the kernel has no membarrier. */
bool hr_fence_is_available(void);

/* Runs the fence, and returns once `busy` is 0. */
void hr_fence_await(const _Atomic uint32_t *busy);

#endif
