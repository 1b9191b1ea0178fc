#ifndef HR_DIRECT_ZERO_H
#define HR_DIRECT_ZERO_H

#include "heaprig/thread.h"

/* Zeroes native memory, a large block in native state so that no stop waits for it. May collect. */
void hr_direct_zero(hr_thread *thread, char *address, size_t bytes);

#endif
