/* The write barrier's slow path. */
#include "gc/mark.h"
#include "heap/heap.h"

/* A thread that stores and never allocates never collects, so past this its log drops repeats. */
enum { REPEATS_DROPPED_FROM = 64 * HR_LOG_LIMIT };

static __attribute__((noinline)) void make_room(hr_mutator *self) {
    if (self->log.count >= REPEATS_DROPPED_FROM) {
        hr_stack_make_unique(&self->log);
    }
    hr_stack_reserve(&self->log, self->log.count + 1);
}

void hr_barrier_slow(hr_thread *thread, void *slot, hr_ref value) {
    if ((uintptr_t)value.address < hr_active.young_start && hr_is_marked(value.address)) {
        return;
    }
    hr_mutator *self = hr_mutator_of(thread);
    if (HR_UNLIKELY(self->log.count == self->log.capacity)) {
        make_room(self);
    }
    self->log.items[self->log.count++] = (uintptr_t)slot;
    if (HR_UNLIKELY(self->log.count % HR_LOG_LIMIT == 0)) {
        hr_buffer_retire(self); /* so that its next allocation asks the collector */
    }
}
