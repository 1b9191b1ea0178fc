#ifndef HR_POOL_SIZE_CLASS_H
#define HR_POOL_SIZE_CLASS_H

#include "heaprig/pool.h"

void hr_size_classes_start(void);

/* 0 for a bin without memory. */
static inline size_t hr_bin_bytes(size_t bin) {
    if (bin >= HR_POOL_CLASSES) {
        return 0;
    }
    return bin < 4 ? 16 * (bin + 1) : (5 + bin % 4) << (bin / 4 + 3);
}

#endif
