#ifndef HR_DIRECT_CHANNEL_H
#define HR_DIRECT_CHANNEL_H

#include "heaprig/thread.h"

/* Frees the direct buffer through which the thread copied arrays. */
void hr_channel_detach(hr_thread *thread);

/* Gives up the buffers that threads keep between transfers. */
void hr_channel_release_idle(void);

#endif
