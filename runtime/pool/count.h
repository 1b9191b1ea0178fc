#ifndef HR_POOL_COUNT_H
#define HR_POOL_COUNT_H

#include "heaprig/pool.h"

HR_MUST_CHECK hr_status hr_buffer_check_live(hr_buffer buffer);

/* The same, and records the use if the leak detector wants it. */
HR_MUST_CHECK hr_status hr_buffer_use(hr_buffer buffer, const char *action, hr_site site);

#endif
