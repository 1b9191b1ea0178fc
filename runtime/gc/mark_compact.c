/* The two collectors with a single bump space: `mark-compact` slides the live objects together
 * when it is full, and `epsilon` does nothing. */
#include "gc/bump.h"
#include "gc/compact.h"

static hr_bump space;
static size_t target;

static size_t reservation(void) {
    return hr_heap.limit;
}

static void start(void) {
    space.start = hr_memory_range().start;
    space.used = 0;
    target = hr_bump_target(0, hr_heap.options.min_heap, hr_heap.limit);
    hr_space_prepare((hr_region){space.start, hr_heap.limit}, hr_heap.options.min_heap);
}

static hr_region take(hr_mutator *self, size_t least, bool forced) {
    (void)self;
    return hr_bump_take(&space, least, HR_BUFFER_BYTES,
                        forced || !hr_heap.collector->collect ? hr_heap.limit : target);
}

static hr_collection collect(hr_mutator *self, hr_collection kind) {
    (void)self;
    size_t live = hr_compact(space.used);
    space.used = live;
    target = hr_bump_target(live, hr_heap.options.min_heap, hr_heap.limit);
    size_t kept = kind == HR_COLLECT_YOUNG ? HR_MIN(2 * target, hr_heap.limit) : target;
    hr_memory_release((hr_region){space.start + kept, hr_heap.limit - kept});
    return HR_COLLECT_COMPACT;
}

static size_t used(void) {
    return space.used;
}

static bool holds(hr_region object) {
    return hr_bump_holds(&space, object);
}

const hr_collector hr_mark_compact = {
    .reservation = reservation,
    .start = start,
    .take = take,
    .collect = collect,
    .used = used,
    .holds = holds,
};

const hr_collector hr_epsilon = {
    .reservation = reservation,
    .start = start,
    .take = take,
    .used = used,
    .holds = holds,
};
