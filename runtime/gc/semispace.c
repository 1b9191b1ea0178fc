/* `semispace`: allocates in one half of the heap, and copies what lives to the other. */
#include "gc/bump.h"
#include "gc/evacuate.h"
#include "heap/watch.h"

static hr_bump halves[2];
static _Atomic unsigned current;
static size_t target;

static size_t half_capacity(void) {
    return hr_round_down(hr_heap.limit / 2, HR_GRANULE);
}

/* With room for what the copying threads' buffers waste, so that a copy cannot fail. */
static size_t half_range(void) {
    return hr_round_up(half_capacity() + half_capacity() / 16 + hr_heap.copy_reserve, HR_HUGE_PAGE);
}

static size_t reservation(void) {
    return 2 * half_range();
}

static void start(void) {
    size_t floor = HR_MIN(hr_heap.options.min_heap / 2, half_capacity());
    for (size_t i = 0; i < 2; i++) {
        halves[i].start = hr_memory_range().start + i * half_range();
        halves[i].used = 0;
        hr_space_prepare((hr_region){halves[i].start, half_range()}, floor);
    }
    current = 0;
    target = hr_bump_target(0, floor, half_capacity());
}

static hr_region take(hr_mutator *self, size_t least, bool forced) {
    (void)self;
    return hr_bump_take(&halves[current], least, HR_BUFFER_BYTES,
                        forced ? half_capacity() : target);
}

static hr_region take_for_copy(hr_mutator *worker, size_t least, size_t most) {
    (void)worker;
    return hr_bump_take(&halves[current], least, most, half_range());
}

static void protect(const hr_bump *half, bool accessible) {
    if (hr_heap.options.stress != 0) {
        hr_memory_protect((hr_region){half->start, half_range()}, accessible);
    }
}

static hr_collection collect(hr_mutator *self, hr_collection kind) {
    hr_bump *from = &halves[current];
    current = 1 - current;
    protect(&halves[current], true);
    size_t live = hr_evacuate(self, (hr_region){from->start, from->used}, take_for_copy, false);
    hr_watches_sweep_all(hr_evacuated_survivor);
    hr_copy_buffers_retire();
    hr_heap_found_live(live);
    from->used = 0;
    protect(from, false);

    target = hr_bump_target(live, hr_heap.options.min_heap / 2, half_capacity());
    size_t kept = kind == HR_COLLECT_YOUNG ? HR_MIN(2 * target, half_capacity()) : target;
    for (size_t i = 0; i < 2; i++) {
        size_t in_use = HR_MAX(kept, (size_t)halves[i].used);
        hr_memory_release((hr_region){halves[i].start + in_use, half_range() - in_use});
    }
    return HR_COLLECT_COMPACT;
}

static size_t used(void) {
    return halves[current].used;
}

static bool holds(hr_region object) {
    return hr_bump_holds(&halves[current], object);
}

const hr_collector hr_semispace = {
    .reservation = reservation,
    .start = start,
    .stop = hr_evacuation_stop,
    .take = take,
    .collect = collect,
    .used = used,
    .holds = holds,
};
