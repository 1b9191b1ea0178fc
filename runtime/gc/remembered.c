#include "gc/remembered.h"

#include "gc/barrier.h"
#include "gc/lines.h"
#include "heap/heap.h"

static hr_stack slots;

void hr_remembered_begin(void) {
    slots.count = 0;
    hr_barrier_set(HR_BARRIER_REMEMBERING);
}

static void read_log(const hr_stack *log) {
    for (size_t i = 0; i < log->count && hr_barrier_remembers(); i++) {
        if (hr_line_mark_at((const char *)log->items[i]) == HR_RECENT) {
            continue;
        }
        hr_stack_push(&slots, log->items[i]);
        if (slots.count == HR_LOG_LIMIT) {
            hr_barrier_set(HR_BARRIER_YOUNG);
        }
    }
}

void hr_remembered_read_logs(void) {
    read_log(&hr_heap.orphan_log);
    HR_EACH_MUTATOR(mutator) {
        read_log(&mutator->log);
    }
}

void hr_remembered_replay(void) {
    hr_stack_move(&slots, &hr_heap.orphan_log, slots.count);
}

void hr_remembered_stop(void) {
    hr_barrier_set(HR_BARRIER_YOUNG);
    hr_stack_free(&slots);
}
