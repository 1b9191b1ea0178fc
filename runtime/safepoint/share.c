#include "safepoint/share.h"

#include "heap/heap.h"
#include "safepoint/world.h"

enum { TASK_OPEN = 1, ONE_HELPER = 2 };

static hr_beacon helpers; /* TASK_OPEN, and ONE_HELPER for each thread in the task */
static void (*shared_task)(hr_mutator *worker);

bool hr_share_has_helpers(void) {
    return hr_world_running_threads() > 1 && hr_heap.cpus > 1;
}

void hr_share(hr_mutator *self, void (*task)(hr_mutator *worker)) {
    if (!hr_share_has_helpers()) {
        task(self);
        return;
    }
    shared_task = task;
    helpers.value = TASK_OPEN;
    hr_world_news.value++;
    task(self);
    helpers.value -= TASK_OPEN;
    for (uint32_t seen = helpers.value; seen != 0; seen = helpers.value) {
        hr_beacon_await(&helpers, seen, hr_world_spin_ns(), NULL);
    }
}

void hr_share_wake_helpers(void) {
    uint32_t working = helpers.value / ONE_HELPER + 1;
    if (working < hr_heap.cpus) {
        hr_beacon_wake(&hr_world_news, hr_heap.cpus - working);
    }
}

void hr_share_help(hr_mutator *self) {
    uint32_t seen = helpers.value;
    while ((seen & TASK_OPEN) && seen / ONE_HELPER + 1 < hr_heap.cpus) {
        if (atomic_compare_exchange_weak(&helpers.value, &seen, seen + ONE_HELPER)) {
            shared_task(self);
            helpers.value -= ONE_HELPER;
            hr_beacon_wake(&helpers, 1);
            return;
        }
    }
}
