#include "gc/bump.h"

#define LEAST_TARGET (8 * HR_MIB)

hr_region hr_bump_take(hr_bump *space, size_t least, size_t most, size_t capacity) {
    least = hr_round_up(least, hr_active.alignment);
    size_t used = atomic_load_explicit(&space->used, memory_order_relaxed);
    size_t size;
    do {
        if (used + least > capacity) {
            return (hr_region){0};
        }
        size = HR_MAX(least, HR_MIN(most, capacity - used));
    } while (!atomic_compare_exchange_weak_explicit(&space->used, &used, used + size,
                                                    memory_order_relaxed, memory_order_relaxed));
    hr_region region = {space->start + used, size};
    hr_memory_commit(region);
    return region;
}

bool hr_bump_holds(const hr_bump *space, hr_region object) {
    return (uintptr_t)object.start >= (uintptr_t)space->start &&
           (uintptr_t)object.start + object.size <= (uintptr_t)space->start + space->used;
}

size_t hr_bump_target(size_t live, size_t floor, size_t capacity) {
    size_t target = HR_MAX(HR_MAX(3 * live, floor), LEAST_TARGET);
    return HR_MIN(hr_round_up(target, HR_GRANULE), capacity);
}

void hr_space_prepare(hr_region space, size_t floor) {
    if (space.size > HR_HUGE_PAGE) {
        size_t small = floor == 0 ? HR_HUGE_PAGE : 0;
        hr_memory_prefer_huge_pages((hr_region){space.start + small, space.size - small});
    }
    if (hr_heap.options.pretouch) {
        hr_memory_touch((hr_region){space.start, HR_MIN(floor, space.size)});
    }
}
