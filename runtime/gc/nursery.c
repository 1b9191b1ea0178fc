#include "gc/nursery.h"

#include "gc/bump.h"

#define LARGEST_STRIPE (4 * HR_MIB)

/* Under stress the nursery moves through this many places, and all but one are protected. */
enum { MAX_STRIPES = 256, STRESS_PLACES = 16 };

static hr_bump stripes[MAX_STRIPES];
static _Atomic uint32_t stripe_count;
static size_t stripe_capacity;
static char *first_place;
static hr_region range;

static uint32_t most_stripes(void) {
    return HR_MIN(hr_world_cpus(), (uint32_t)MAX_STRIPES);
}

size_t hr_nursery_capacity(void) {
    return hr_round_down(HR_MIN(hr_heap.limit / 16, most_stripes() * LARGEST_STRIPE), HR_GRANULE);
}

size_t hr_nursery_reservation(void) {
    return hr_nursery_capacity() * (hr_heap.options.stress != 0 ? STRESS_PLACES : 1);
}

static void divide(uint32_t threads) {
    uint32_t most = (uint32_t)HR_MIN(range.size / HR_GRANULE, (size_t)most_stripes());
    uint32_t count = HR_MAX(HR_MIN(threads, most), 1U);
    stripe_capacity = hr_round_down(HR_MIN(range.size / count, LARGEST_STRIPE), HR_GRANULE);
    for (uint32_t i = 0; i < count; i++) {
        stripes[i].start = range.start + i * stripe_capacity;
        atomic_store_explicit(&stripes[i].used, 0, memory_order_relaxed);
    }
    stripe_count = count;
}

void hr_nursery_start(char *start) {
    first_place = start;
    range = (hr_region){start, hr_nursery_capacity()};
    hr_active.barrier = true;
    hr_active.young_start = (uintptr_t)start;
    hr_active.young_start_narrow = hr_ref_compress((hr_ref){start});
    if (hr_heap.options.pretouch) {
        hr_memory_touch(range);
    }
    divide(1);
}

size_t hr_nursery_stripe_capacity(void) {
    return stripe_capacity;
}

uint32_t hr_nursery_stripes(void) {
    return stripe_count;
}

hr_region hr_nursery_take(hr_mutator *self, size_t least, size_t most, size_t stripe_bytes) {
    uint32_t count = stripe_count;
    hr_region region = {0};
    for (uint32_t i = 0; i < count && !region.start; i++) {
        region = hr_bump_take(&stripes[(self->stripe + i) % count], least, most,
                              HR_MIN(stripe_bytes, stripe_capacity));
    }
    return region;
}

size_t hr_nursery_used(void) {
    size_t used = 0;
    for (uint32_t i = 0; i < stripe_count; i++) {
        used += atomic_load_explicit(&stripes[i].used, memory_order_relaxed);
    }
    return used;
}

hr_region hr_nursery_range(void) {
    return range;
}

bool hr_nursery_holds(hr_region object) {
    size_t stripe = ((uintptr_t)object.start - (uintptr_t)range.start) / stripe_capacity;
    return stripe < stripe_count && hr_bump_holds(&stripes[stripe], object);
}

static void move_on(void) {
    hr_memory_release(range);
    hr_memory_protect(range, false);
    range.start += range.size;
    if (range.start == first_place + hr_nursery_reservation()) {
        range.start = first_place;
    }
    hr_memory_protect(range, true);
}

void hr_nursery_reset(void) {
    if (hr_heap.options.stress != 0) {
        move_on();
    }
    uint32_t threads = 0;
    HR_EACH_MUTATOR(mutator) {
        if (mutator->refills != 0) {
            mutator->stripe = threads++;
            mutator->refills = 0;
        }
    }
    divide(threads);
}
