/* Netty's size classes: steps of 16 bytes up to 128, then four classes to each doubling. */
#include "pool/size_class.h"

#include <string.h>

uint8_t hr_bin_table[HR_BIN_TABLE_ENTRIES];

uint32_t hr_bin_for(size_t length) {
    if (length > HR_POOL_CHUNK_BYTES) {
        return HR_BIN_UNPOOLED;
    }
    uint32_t last = length > 0 ? (uint32_t)length - 1 : 0;
    uint32_t step_shift = 29 - (uint32_t)__builtin_clz(last | 64);
    return 4 * (step_shift - 4) + (last >> step_shift);
}

void hr_size_classes_start(void) {
    size_t longest = (size_t)HR_BIN_TABLE_ENTRIES * HR_BIN_TABLE_STEP_BYTES;
    for (size_t bin = hr_bin_for(longest) + 1; bin-- > 0;) {
        memset(hr_bin_table, (int)bin, hr_bin_bytes(bin) / HR_BIN_TABLE_STEP_BYTES);
    }
}

hr_size_class hr_pool_size_class(size_t length) {
    uint32_t index = hr_bin_for(length);
    if (index == HR_BIN_UNPOOLED) {
        return (hr_size_class){index, length, HR_SIZE_HUGE};
    }
    size_t bytes = hr_bin_bytes(index);
    return (hr_size_class){index, bytes,
                           bytes < 4 * (size_t)HR_POOL_PAGE_BYTES ? HR_SIZE_SMALL : HR_SIZE_NORMAL};
}
