#include "gc/collect.h"

#include "gc/verify.h"
#include "heap/heap.h"
#include "heap/roots.h"
#include "heap/watch.h"

/* Under stress, one collection in this many moves the old objects too. */
enum { STRESS_COMPACTION_PERIOD = 61 };

void hr_collection_begin(hr_mutator *self) {
    hr_world_stop(&self->member, HR_PAUSE_COLLECTION, false);
    hr_heap.collections++;
    hr_watches_trim(); /* now, when what is free has not been needed since the latest collection */
}

/* The live size has just been found. A full collection is also asked to return spare memory. */
static void fit_tables(bool full) {
    size_t spare = hr_heap.live / HR_LIVE_BYTES_PER_SPARE_ITEM / hr_world_thread_count();
    HR_EACH_MUTATOR(mutator) {
        hr_stack_trim(&mutator->log, spare);
        hr_stack_trim(&mutator->to_scan, spare);
        hr_stack_trim(&mutator->to_mark, spare);
        hr_handles_trim(mutator, full);
    }
    hr_stack_trim(&hr_heap.orphan_log, spare);
    hr_watches_note_live();
    if (full) {
        hr_watches_trim();
    }
}

hr_collection hr_collection_run(hr_mutator *self, hr_collection kind) {
    HR_EACH_MUTATOR(mutator) {
        hr_buffer_retire(mutator);
    }
    if (hr_heap.options.verify) {
        hr_verify_heap("before a collection", NULL);
    }
    uint64_t old_collections = hr_heap.old_collections;
    hr_collection done = hr_heap.collector->collect(self, kind);
    if (hr_heap.old_collections != old_collections) {
        fit_tables(kind != HR_COLLECT_YOUNG);
    }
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
