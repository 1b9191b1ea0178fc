#include "gc/collect.h"

#include "gc/verify.h"
#include "heap/heap.h"
#include "heap/watch.h"

/* Under stress, one collection in this many moves the old objects too. */
enum { STRESS_COMPACTION_PERIOD = 61 };

void hr_collection_begin(hr_mutator *self) {
    hr_world_stop(&self->member, HR_PAUSE_COLLECTION, false);
    hr_heap.collections++;
}

hr_collection hr_collection_run(hr_mutator *self, hr_collection kind) {
    HR_EACH_MUTATOR(mutator) {
        hr_buffer_retire(mutator);
    }
    if (hr_heap.options.verify) {
        hr_verify_heap("before a collection", NULL);
    }
    hr_collection done = hr_heap.collector->collect(self, kind);
    if (hr_heap.options.verify) {
        hr_verify_heap("after a collection", NULL);
    }
    return done;
}

void hr_collection_end(hr_mutator *self) {
    hr_memory_restock();
    hr_world_resume(&self->member);
    hr_cleaner_wake();
}

void hr_collect(hr_thread *thread, hr_collection kind) {
    if (!hr_heap.collector->collect ||
        (kind == HR_COLLECT_EXPLICIT && hr_heap.options.disable_explicit_gc)) {
        return;
    }
    hr_mutator *self = hr_mutator_of(thread);
    hr_world_lock(&self->member);
    hr_collection_begin(self);
    hr_collection_run(self, kind == HR_COLLECT_EXPLICIT ? HR_COLLECT_FULL : kind);
    if (hr_heap.collector->requested) {
        hr_heap.collector->requested();
    }
    hr_collection_end(self);
}

void hr_stress_point(hr_thread *thread) {
    hr_mutator *self = hr_mutator_of(thread);
    if (--self->until_stress == 0) {
        self->until_stress = hr_heap.options.stress;
        bool compact = (hr_heap.collections + 1) % STRESS_COMPACTION_PERIOD == 0;
        hr_collect(thread, compact ? HR_COLLECT_COMPACT : HR_COLLECT_YOUNG);
    }
}
