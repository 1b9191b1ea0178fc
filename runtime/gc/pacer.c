#include "gc/pacer.h"

#include "base/clock.h"
#include "gc/barrier.h"
#include "gc/mark.h"
#include "gc/nursery.h"
#include "heap/heap.h"
#include "heap/watch.h"

enum {
    DEFAULT_PAUSE_TARGET_NS = 150000,
    REST_NS = 70000, /* pauses that come much closer than this feel like one */
    MOST_CROWDING = 16,
    LONGEST_PRETENURE_STREAK = 64,
    LONGEST_PRETENURE_NS = 50000000, /* or a heap that has calmed down would never end it */
};

#define SMALLEST_STRIPE (256 * HR_KIB)
#define LEAST_GROWTH (4 * HR_MIB)
#define SMALL_GROWTH (32 * HR_MIB)
#define LEAST_MINOR_INTERVAL (8 * HR_MIB)
#define LEAST_OVERRUN (64 * HR_MIB)
#define TIDYING_INTERVAL (256 * HR_KIB)

/* A position is a value of hr_lines.taken: time, as the old space experiences it. */
static struct {
    size_t budget;
    uint64_t rested_ns;
    size_t stripe_bytes;
    size_t pretenure_streak; /* in nurseries */
    size_t pretenure_until;  /* a position */
    uint64_t pretenure_until_ns;

    size_t trigger; /* the occupancy at which the next marking begins */
    size_t kept;
    size_t pause_position;

    size_t start_position; /* of the marking that is running */
    size_t start_occupied;
    size_t end_position; /* of the latest marking */
    size_t minor_bytes;  /* a running average of what minor markings mark */
} pacer;

/* Threads that outnumber the CPUs wait whole scheduler slices anyway, and a stop must switch each
 * of them in and out. So pauses are this many times longer, and rarer. */
static uint64_t crowding(void) {
    size_t queueing = hr_less(hr_world_running_threads(), hr_world_cpus());
    return HR_MIN(1 + 4 * queueing / hr_world_cpus(), (size_t)MOST_CROWDING);
}

static uint64_t pause_target_ns(void) {
    uint64_t asked_ns = hr_heap.options.pause_target_ns;
    return asked_ns != 0 ? asked_ns : DEFAULT_PAUSE_TARGET_NS * crowding();
}

/* What the old space may reach while it is marked. The rest is for the pause that comes next. */
static size_t ceiling(void) {
    return hr_less(pacer.budget, HR_MIN(hr_nursery_capacity(), pacer.budget / 32));
}

/* The heap grows by the live size, or by twice that while it is small, but leaves marking a third
 * of the room that there is. */
static void set_trigger(size_t survived, size_t floor) {
    size_t live = hr_heap.live;
    size_t growth = HR_MAX(live, HR_MIN(2 * live, SMALL_GROWTH * hr_nursery_stripes()));
    growth = HR_MAX(growth, LEAST_GROWTH);
    size_t wanted = HR_MAX(survived + growth, hr_lines.occupied + growth / 2);
    pacer.trigger = HR_MIN(HR_MAX(wanted, HR_MAX(floor, hr_heap.options.min_heap)),
                           survived + hr_less(ceiling(), survived) / 3 * 2);
}

void hr_pacer_start(size_t budget) {
    memset(&pacer, 0, sizeof pacer);
    pacer.budget = budget;
    pacer.stripe_bytes = 2 * SMALLEST_STRIPE;
    set_trigger(0, 0);
    pacer.pause_position = pacer.trigger;
}

size_t hr_pacer_stripe_bytes(void) {
    return pacer.stripe_bytes;
}

bool hr_pacer_rested(void) {
    return hr_now_ns() >= pacer.rested_ns;
}

bool hr_pacer_old_work_is_due(size_t bytes) {
    return hr_lines.taken + bytes >= pacer.pause_position;
}

/* The coarse clock is cheap enough to read for every hole. */
bool hr_pacer_pretenures(void) {
    return hr_lines.taken < pacer.pretenure_until &&
           hr_clock_ns(CLOCK_MONOTONIC_COARSE) < pacer.pretenure_until_ns;
}

void hr_pacer_evacuated(size_t nursery_bytes, size_t survived_bytes, uint64_t took_ns) {
    size_t stripe_used = nursery_bytes / hr_nursery_stripes();
    if (2 * stripe_used < HR_MIN(pacer.stripe_bytes, hr_nursery_stripe_capacity())) {
        return; /* too little to judge by */
    }
    /* Half the target is left for marking. */
    size_t fitting = stripe_used * (pause_target_ns() / 2) / HR_MAX(took_ns, UINT64_C(1));
    fitting = HR_MIN(HR_MAX(fitting, pacer.stripe_bytes / 8), 2 * pacer.stripe_bytes);
    pacer.stripe_bytes = hr_round_up(
        HR_MIN(HR_MAX(fitting, SMALLEST_STRIPE), hr_nursery_stripe_capacity()), HR_GRANULE);

    if (2 * survived_bytes > nursery_bytes) {
        pacer.pretenure_streak =
            HR_MIN(2 * pacer.pretenure_streak + 2, (size_t)LONGEST_PRETENURE_STREAK);
    } else {
        pacer.pretenure_streak /= 4;
    }
    pacer.pretenure_until = hr_lines.taken + pacer.pretenure_streak * nursery_bytes;
    pacer.pretenure_until_ns = hr_clock_ns(CLOCK_MONOTONIC_COARSE) + LONGEST_PRETENURE_NS;
}

void hr_pacer_stop_pretenuring(void) {
    pacer.pretenure_until = pacer.pretenure_streak = 0;
}

/* Short enough for the memory to stay in the cache, unless marking or sweeping would then cost too
 * much. Where much survives, the trigger comes first. */
static size_t minor_position(void) {
    size_t interval = HR_MAX(LEAST_MINOR_INTERVAL * hr_nursery_stripes(),
                             HR_MAX(6 * pacer.minor_bytes, hr_heap.live / 4));
    return hr_barrier_remembers() ? pacer.end_position + interval : SIZE_MAX;
}

/* Mixes both kinds, and leaves time between them for slots to be remembered. */
static hr_marking_need need_under_stress(void) {
    if (hr_heap.collections % 3 != 0) {
        return HR_NO_MARKING;
    }
    bool minor = hr_barrier_remembers() && hr_heap.collections % 4 != 0;
    return minor ? HR_MINOR_MARKING : HR_WHOLE_MARKING;
}

hr_marking_need hr_pacer_marking_need(void) {
    if (hr_heap.options.stress != 0) {
        return need_under_stress();
    }
    if (hr_lines.occupied >= pacer.trigger || hr_watches_crowd_old_space()) {
        return HR_WHOLE_MARKING;
    }
    return hr_lines.taken >= minor_position() ? HR_MINOR_MARKING : HR_NO_MARKING;
}

void hr_pacer_marking_began(void) {
    pacer.start_position = hr_lines.taken;
    pacer.start_occupied = hr_lines.occupied;
}

void hr_pacer_marking_ended(void) {
    pacer.end_position = hr_lines.taken;
    pacer.minor_bytes =
        (pacer.minor_bytes + (hr_lines_marking_is_minor() ? hr_marked_bytes() : 0)) / 2;
}

/* Pauses keep to their target until the heap has overrun by twice the live data, or nears its
 * limit. */
static size_t marking_ceiling(void) {
    return HR_MIN(ceiling(), pacer.start_occupied + HR_MAX(2 * hr_heap.live, LEAST_OVERRUN));
}

/* Always somewhat more than has been marked, unless that is all there can be. */
static size_t likely_live(void) {
    size_t marked = hr_marked_bytes();
    size_t known = HR_MAX(marked, (size_t)hr_heap.live);
    return HR_MAX(HR_MIN(pacer.start_occupied, HR_MAX(known + known / 4, LEAST_GROWTH)),
                  marked + 1);
}

/* A slice runs past its deadline only if marking has done less of its work than the old space has
 * used of its room. */
hr_slice_plan hr_pacer_plan_slice(uint64_t pause_start_ns) {
    if (hr_heap.options.stress != 0) {
        return (hr_slice_plan){0};
    }
    size_t room = hr_less(marking_ceiling(), pacer.start_occupied);
    size_t used = hr_lines.taken - pacer.start_position;
    if (used >= room) {
        return (hr_slice_plan){.deadline_ns = UINT64_MAX};
    }
    size_t owed = (size_t)((double)likely_live() * (double)used / (double)room);
    uint64_t soonest_ns = hr_now_ns() + pause_target_ns() / 3;
    return (hr_slice_plan){HR_MAX(pause_start_ns + pause_target_ns(), soonest_ns),
                           hr_less(owed, hr_marked_bytes())};
}

/* Memory that was needed a moment ago is given up slowly, and saves markings until then. */
static size_t resize(size_t survived, bool shrink) {
    set_trigger(survived, shrink ? 0 : pacer.trigger - pacer.trigger / 32);
    size_t needed = HR_MAX(pacer.trigger, HR_MIN(hr_heap.options.min_heap, pacer.budget));
    pacer.kept = shrink ? needed : HR_MAX(2 * needed, pacer.kept - pacer.kept / 4);
    return pacer.kept;
}

size_t hr_pacer_swept(bool shrink) {
    size_t survived = hr_less(hr_lines.occupied, hr_lines.taken - pacer.start_position);
    return resize(survived, shrink);
}

size_t hr_pacer_compacted(void) {
    hr_pacer_stop_pretenuring();
    return resize(hr_lines.occupied, true);
}

/* Marking aims to finish while the old space grows by half the live size, or of its room. */
static size_t marking_position(void) {
    size_t runway = HR_MIN(HR_MAX(hr_heap.live / 2, LEAST_GROWTH),
                           hr_less(marking_ceiling(), pacer.start_occupied) / 2);
    double progress = (double)hr_marked_bytes() / (double)likely_live();
    return pacer.start_position + (size_t)((double)runway * progress);
}

void hr_pacer_pause_ended(bool tidying) {
    if (hr_lines.marking) {
        pacer.pause_position = marking_position();
    } else if (tidying) {
        pacer.pause_position = hr_lines.taken + TIDYING_INTERVAL;
    } else {
        pacer.pause_position =
            HR_MIN(hr_lines.taken + hr_less(pacer.trigger, hr_lines.occupied), minor_position());
    }
    pacer.rested_ns = hr_now_ns() + REST_NS * crowding();
}
