#include "gc/barrier.h"

#include "gc/mark.h"
#include "heap/heap.h"

/* Slow stores that a thread spends on one minor marking: about a pause's worth of time. */
enum { REMEMBERING_STORES = 1 << 16 };

/* A thread that stores and never allocates never collects, so a log drops repeats past its
 * share of the first length, or past the second. */
enum { LONG_LOGS = 64 * HR_LOG_LIMIT, SHORTEST_LONG_LOG = 2 * HR_LOG_LIMIT };

static void set_log_floor(uintptr_t floor) {
    __atomic_store_n(&hr_active.log_floor, floor, __ATOMIC_RELAXED);
}

void hr_barrier_set(hr_barrier_mode mode) {
    set_log_floor(mode == HR_BARRIER_YOUNG ? hr_active.young_start : 1);
    hr_active.new_log_floor = mode == HR_BARRIER_MARKING ? 1 : hr_active.young_start;
    HR_EACH_MUTATOR(mutator) {
        mutator->remembering_stores = 0;
    }
}

bool hr_barrier_remembers(void) {
    return hr_log_floor() < hr_active.new_log_floor;
}

static bool needs_log(hr_mutator *self, const char *slot, char *old_value) {
    if (hr_lines.marking) {
        return !hr_is_marked(old_value);
    }
    if (++self->remembering_stores == REMEMBERING_STORES) {
        set_log_floor(hr_active.young_start);
    }
    return hr_line_mark_at(slot) != HR_RECENT && hr_line_mark_at(old_value) == HR_RECENT;
}

static __attribute__((noinline)) void log_at_a_limit(hr_mutator *self, void *slot) {
    size_t share = LONG_LOGS / hr_world_thread_count();
    hr_stack_reserve_unique(&self->log, 1, HR_MAX(share, (size_t)SHORTEST_LONG_LOG));
    hr_stack_push(&self->log, (uintptr_t)slot);
    if (self->log.count % HR_LOG_LIMIT == 0) {
        hr_buffer_retire(self); /* so that its next allocation asks the collector */
    }
}

/* Short, and with no stack frame: it often runs between two cache misses that should overlap. */
void hr_barrier_slow(hr_thread *thread, void *slot, hr_ref value) {
    hr_mutator *self = hr_mutator_of(thread);
    if ((uintptr_t)value.address < hr_active.young_start && !needs_log(self, slot, value.address)) {
        return;
    }
    size_t count = self->log.count;
    if (HR_UNLIKELY(count == self->log.capacity || (count + 1) % HR_LOG_LIMIT == 0)) {
        log_at_a_limit(self, slot);
        return;
    }
    self->log.items[count] = (uintptr_t)slot;
    self->log.count = count + 1;
}

void hr_barrier_disown(hr_mutator *mutator) {
    hr_stack_drop_repeats(&mutator->log);
    hr_stack_reserve_unique(&hr_heap.orphan_log, mutator->log.count, SHORTEST_LONG_LOG);
    hr_stack_move(&mutator->log, &hr_heap.orphan_log, mutator->log.count);
    hr_stack_free(&mutator->log);
}
