#ifndef HR_DIRECT_RANGE_H
#define HR_DIRECT_RANGE_H

#include "heaprig/status.h"

#include <stddef.h>

HR_MUST_CHECK static inline hr_status hr_check_range(size_t offset, size_t length, size_t size) {
    return offset <= size && length <= size - offset
               ? HR_OK
               : HR_FAIL(HR_OUT_OF_BOUNDS, "%zu bytes at offset %zu lie outside a buffer of %zu",
                         length, offset, size);
}

#endif
