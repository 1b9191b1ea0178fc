#include "safepoint/part.h"

static hr_part parts[HR_PART_COUNT];

void hr_part_register(hr_part_id id, const hr_part *part) {
    parts[id] = *part;
}

static void stop_first(size_t count) {
    for (size_t id = 0; id < count; id++) {
        if (parts[id].stop) {
            parts[id].stop();
        }
    }
}

static void detach_first(size_t count, hr_thread *thread) {
    for (size_t id = 0; id < count; id++) {
        if (parts[id].detach) {
            parts[id].detach(thread);
        }
    }
}

hr_status hr_parts_start(void) {
    for (size_t id = 0; id < HR_PART_COUNT; id++) {
        hr_status status = parts[id].start ? parts[id].start() : HR_OK;
        if (status != HR_OK) {
            stop_first(id);
            return status;
        }
    }
    return HR_OK;
}

hr_status hr_parts_attach(hr_thread *thread) {
    for (size_t id = 0; id < HR_PART_COUNT; id++) {
        hr_status status = parts[id].attach ? parts[id].attach(thread) : HR_OK;
        if (status != HR_OK) {
            detach_first(id, thread);
            return status;
        }
    }
    return HR_OK;
}

void hr_parts_detach(hr_thread *thread) {
    detach_first(HR_PART_COUNT, thread);
}

void hr_parts_stop(void) {
    stop_first(HR_PART_COUNT);
}
