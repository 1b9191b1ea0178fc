#ifndef HR_POOL_COUNT_H
#define HR_POOL_COUNT_H

#include "heaprig/pool.h"

HR_MUST_CHECK static inline hr_status hr_buffer_check_live(hr_buffer_id id) {
    return id.cell && hr_buffer_count_in(id, hr_pool_cell_state(id.cell)) > 0
               ? HR_OK
               : HR_FAIL(HR_BAD_REFERENCE_COUNT, "refCnt: 0 (the buffer has been freed)");
}

/* Records the use if the leak detector wants it, and returns the buffer's state. */
static inline uint64_t hr_buffer_note_use(hr_buffer_id id, const char *action, hr_site site) {
    uint64_t state = id.cell ? hr_pool_cell_state(id.cell) : 0;
    if (state & HR_CELL_RECORDED) {
        hr_buffer_record_use(id, action, site);
    }
    return state;
}

#endif
