/* How a cell ended, or one trial of it. The names are those of the protocol and the store. */
#ifndef HR_DESCRIPTORS_STATUS_H
#define HR_DESCRIPTORS_STATUS_H

typedef enum {
    HR_CELL_OK,
    HR_CELL_OOM,
    HR_CELL_TIMEOUT,
    HR_CELL_FAILED,
    HR_CELL_SKIPPED
} hr_cell_status;

static const char *const hr_cell_status_names[] = {"ok", "oom", "timeout", "failed", "skipped", 0};

static inline const char *hr_cell_status_name(hr_cell_status status) {
    return hr_cell_status_names[status];
}

#endif
