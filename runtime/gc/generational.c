/* `generational`: a copying nursery over a mark-region old space. Every pause empties the nursery
 * into the old space, and then advances the old space's cycle by a little:
 *
 *     idle --(the trigger)--> marking --> sweeping --> returning memory --> idle
 *
 * On the way to the trigger, minor cycles free the objects that died soon after they grew old.
 * Large objects start in the old space. When it has no room even after a whole cycle, it is
 * compacted. Promotion cannot fail, since address space is reserved past the old space's budget;
 * a promotion that reaches into it is followed by a compaction. */
#include "gc/barrier.h"
#include "gc/bump.h"
#include "gc/compact.h"
#include "gc/evacuate.h"
#include "gc/mark.h"
#include "gc/nursery.h"
#include "gc/pacer.h"
#include "gc/remembered.h"
#include "heap/watch.h"

#define LARGE_OBJECT (256 * HR_KIB)
#define SWEPT_IN_A_PAUSE (16 * HR_MIB)
#define RETURNED_IN_A_PAUSE HR_HUGE_PAGE

enum { LARGEST_BUFFER_MULTIPLE = 8 };

static struct {
    size_t budget;
    enum { IDLE, MARKING, SWEEPING, RETURNING } phase;
    size_t kept;
    bool overfull; /* the live objects alone exceed the budget */
} old;

/* Beside the nursery, the limit holds a promotion of all of it. */
static size_t old_budget(void) {
    return hr_heap.limit - 2 * hr_nursery_capacity();
}

static size_t old_range(void) {
    return hr_round_up(old_budget() + 4 * hr_nursery_capacity() + hr_heap.copy_reserve,
                       HR_HUGE_PAGE);
}

static size_t reservation(void) {
    return old_range() + hr_nursery_reservation() + HR_GRANULE;
}

static void start(void) {
    char *base = hr_memory_range().start;
    memset(&old, 0, sizeof old);
    old.budget = old_budget();
    hr_space_prepare((hr_region){base, old_range()}, HR_MIN(hr_heap.options.min_heap, old.budget));
    hr_lines_start(old_range());
    hr_nursery_start(base + old_range());
    hr_barrier_set(HR_BARRIER_YOUNG);
    hr_pacer_start(old.budget);
}

static void stop(void) {
    hr_marking_abandon();
    hr_evacuation_stop();
    hr_lines_stop();
}

/* Marking gets its turn only when a buffer runs out. Otherwise a busy thread's buffers grow. */
static size_t buffer_bytes(const hr_mutator *self) {
    if (old.phase == MARKING) {
        return HR_BUFFER_BYTES / 8;
    }
    return HR_BUFFER_BYTES * HR_MIN(1 + self->refills, (size_t)LARGEST_BUFFER_MULTIPLE);
}

static hr_region take(hr_mutator *self, size_t least, bool forced) {
    bool large = least > HR_MIN(LARGE_OBJECT, hr_nursery_stripe_capacity() / 4);
    bool work_is_due =
        self->log.count >= HR_LOG_LIMIT || hr_pacer_old_work_is_due(large ? least : 0);
    if (old.overfull || (!forced && work_is_due && hr_pacer_rested())) {
        return (hr_region){0};
    }
    if (large) {
        return hr_lines_take(&self->holes, least, least, old.budget);
    }
    size_t most = buffer_bytes(self);
    hr_region region = {0};
    if (hr_pacer_pretenures()) {
        region = hr_lines_take(&self->holes, least, most, old.budget);
    }
    if (!region.start) {
        region = hr_nursery_take(self, least, most, hr_pacer_stripe_bytes());
    }
    if (!region.start && (forced || !hr_pacer_rested())) {
        region = hr_nursery_take(self, least, most, SIZE_MAX);
    }
    return region;
}

static hr_region take_for_copy(hr_mutator *worker, size_t least, size_t most) {
    hr_region region = hr_lines_take(&worker->holes, least, most, old.budget);
    if (!region.start) {
        __atomic_store_n(&old.overfull, true, __ATOMIC_RELAXED);
        region = hr_lines_take(&worker->holes, least, most, old_range());
    }
    return region;
}

static void empty_nursery(hr_mutator *self) {
    uint64_t start_ns = hr_now_ns();
    hr_remembered_read_logs();
    size_t survived = hr_evacuate(self, hr_nursery_range(), take_for_copy, old.phase == MARKING);
    hr_watches_sweep_young(hr_evacuated_survivor);
    hr_pacer_evacuated(hr_nursery_used(), survived, hr_now_ns() - start_ns);
    hr_nursery_reset();
}

static void begin_marking(bool minor) {
    hr_marking_begin(minor);
    hr_pacer_marking_began();
    old.phase = MARKING;
}

static void mark(hr_mutator *self, hr_slice_plan plan) {
    if (!hr_marking_step(self, plan.deadline_ns, plan.least_bytes)) {
        return;
    }
    old.phase = SWEEPING;
    if (!hr_lines_marking_is_minor()) {
        hr_heap_found_live(hr_marked_bytes());
    }
    hr_pacer_marking_ended();
}

/* With `to_the_end` it goes on until the cycle is over. The nursery has just been emptied. */
static void advance(hr_mutator *self, uint64_t pause_start_ns, bool to_the_end) {
    if (old.phase == MARKING) {
        mark(self, to_the_end ? (hr_slice_plan){.deadline_ns = UINT64_MAX}
                              : hr_pacer_plan_slice(pause_start_ns));
    }
    if (old.phase == SWEEPING && hr_lines_sweep(to_the_end ? SIZE_MAX : SWEPT_IN_A_PAUSE)) {
        old.kept = hr_lines_marking_is_minor() ? old.kept : hr_pacer_swept(to_the_end);
        old.phase = RETURNING;
    }
    if (old.phase == RETURNING &&
        hr_lines_release(old.kept, to_the_end ? SIZE_MAX : RETURNED_IN_A_PAUSE)) {
        old.phase = IDLE;
    }
}

/* A running marking keeps what has died since it began, and a young collection keeps what dead old
 * objects refer to. So both come first, and a new marking then starts from the roots alone. */
static void collect_fully(hr_mutator *self) {
    empty_nursery(self);
    if (old.phase == MARKING) {
        mark(self, (hr_slice_plan){.deadline_ns = UINT64_MAX});
    }
    hr_lines_sweep(SIZE_MAX);
    begin_marking(false);
    empty_nursery(self);
    advance(self, 0, true);
}

/* The nursery has just been emptied. */
static void compact(void) {
    hr_marking_abandon();
    hr_copy_buffers_retire();
    size_t live = hr_compact(hr_lines_extent());
    hr_lines_reset(live);
    hr_lines_release(hr_pacer_compacted(), SIZE_MAX);
    old.phase = IDLE;
    old.overfull = live > old.budget;
}

static hr_collection collect(hr_mutator *self, hr_collection kind) {
    uint64_t start_ns = hr_now_ns();
    if (kind == HR_COLLECT_FULL) {
        collect_fully(self);
    } else {
        bool may_begin = kind == HR_COLLECT_YOUNG && (old.phase == IDLE || old.phase == RETURNING);
        hr_marking_need need = may_begin ? hr_pacer_marking_need() : HR_NO_MARKING;
        if (need != HR_NO_MARKING) {
            begin_marking(need == HR_MINOR_MARKING);
        }
        empty_nursery(self);
    }
    if (kind == HR_COLLECT_COMPACT || old.overfull) {
        compact();
        kind = HR_COLLECT_COMPACT;
    } else if (kind == HR_COLLECT_YOUNG) {
        advance(self, start_ns, false);
    }
    hr_pacer_pause_ended(old.phase == SWEEPING);
    return kind;
}

static size_t used(void) {
    return hr_lines.occupied + hr_nursery_used();
}

static uint64_t tenured(void) {
    return hr_lines.taken;
}

static bool holds(hr_region object) {
    return hr_nursery_holds(object) || hr_lines_hold(object);
}

const hr_collector hr_generational = {
    .reservation = reservation,
    .start = start,
    .stop = stop,
    .take = take,
    .collect = collect,
    .requested = hr_pacer_stop_pretenuring,
    .used = used,
    .tenured = tenured,
    .holds = holds,
};
