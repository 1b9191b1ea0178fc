#ifndef HR_DIRECT_CHANNEL_H
#define HR_DIRECT_CHANNEL_H

#include "heaprig/thread.h"

/* Frees the direct buffer through which the thread copied arrays. */
void hr_channel_detach(hr_thread *thread);

#endif
