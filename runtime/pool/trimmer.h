/* A thread that returns to the system the shared memory that the pool has not needed for a second.
 * A pool that stays small never starts it. */
#ifndef HR_POOL_TRIMMER_H
#define HR_POOL_TRIMMER_H

#include <stddef.h>

void hr_trimmer_notice_growth(size_t pool_bytes);
void hr_trimmer_stop(void);

#endif
