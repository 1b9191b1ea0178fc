/* A thread that has each part, once a second, give up the spare memory that it did not need in that
 * time. It starts only when a part holds more than a few megabytes. */
#ifndef HR_DIRECT_TRIMMER_H
#define HR_DIRECT_TRIMMER_H

#include "heaprig/thread.h"

typedef void hr_trim_idle(void);

void hr_trimmer_notice_growth(hr_part_id part, size_t held_bytes, hr_trim_idle *trim_idle);
void hr_trimmer_stop(void);

#endif
