#ifndef HR_POOL_BOX_H
#define HR_POOL_BOX_H

#include "heaprig/status.h"

HR_MUST_CHECK hr_status hr_box_start(void);

#endif
