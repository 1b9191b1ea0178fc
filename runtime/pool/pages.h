/* Runs of pages in 4 MiB chunks of address space. A page is clean, in use, or spare: freed, but not
 * returned to the system. All but clean pages count as pool bytes and against the direct limit, so
 * a chunk with one buffer in it costs that buffer's pages and no more. */
#ifndef HR_POOL_PAGES_H
#define HR_POOL_PAGES_H

#include "direct/limit.h"
#include "heaprig/pool.h"

#include <stdlib.h>

typedef struct {
    char *memory;
    uint32_t chunk;
    uint16_t first;
    uint16_t count;
} hr_page_run;

/* `count` pages make the size of a size class. */
bool hr_pages_take_spare(size_t count, hr_page_run *out);
/* Does not back off: HR_OUT_OF_DIRECT_MEMORY comes at once, and without a message. */
HR_MUST_CHECK hr_status hr_pages_take(size_t count, hr_page_run *out);
void hr_pages_give(hr_page_run run);

/* Returns to the system all spare pages, or as many as were not needed since the previous call. */
void hr_pages_return_spare(void);
void hr_pages_return_idle(void);

/* Pool bytes that come from malloc instead. Fails as hr_pages_take does. */
HR_MUST_CHECK HR_INLINE hr_status hr_loose_bytes_take(size_t bytes, char **out) {
    if (!hr_limit_try_reserve(bytes)) {
        return HR_OUT_OF_DIRECT_MEMORY;
    }
    if (!(*out = malloc(bytes > 0 ? bytes : 1))) {
        hr_limit_unreserve(bytes);
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "Unable to allocate %zu bytes", bytes);
    }
    hr_native_add(HR_NATIVE_POOL, bytes);
    return HR_OK;
}

HR_INLINE void hr_loose_bytes_give(char *memory, size_t bytes) {
    free(memory);
    hr_native_subtract(HR_NATIVE_POOL, bytes);
    hr_limit_unreserve(bytes);
}

void hr_pages_stop(void);

#endif
