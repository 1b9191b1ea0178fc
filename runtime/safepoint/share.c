#include "safepoint/share.h"

#include "safepoint/world.h"

enum { TASK_OPEN = 1, ONE_HELPER = 2 };

static hr_beacon helpers; /* TASK_OPEN, and ONE_HELPER for each thread in the task */
static void (*shared_task)(hr_thread *worker);

bool hr_share_has_helpers(void) {
    return hr_world_running_threads() > 1 && hr_world_cpus() > 1;
}

void hr_share(hr_member *self, void (*task)(hr_thread *worker)) {
    if (!hr_share_has_helpers()) {
        task(&self->thread);
        return;
    }
    shared_task = task;
    helpers.value = TASK_OPEN;
    hr_world_news.value++;
    task(&self->thread);
    helpers.value -= TASK_OPEN;
    for (uint32_t seen = helpers.value; seen != 0; seen = helpers.value) {
        hr_beacon_await(&helpers, seen, hr_world_spin_ns(), NULL);
    }
}

void hr_share_wake_helpers(void) {
    uint32_t working = helpers.value / ONE_HELPER + 1;
    if (working < hr_world_cpus()) {
        hr_beacon_wake(&hr_world_news, hr_world_cpus() - working);
    }
}

void hr_share_help(hr_member *self) {
    uint32_t seen = helpers.value;
    while ((seen & TASK_OPEN) && seen / ONE_HELPER + 1 < hr_world_cpus()) {
        if (atomic_compare_exchange_weak(&helpers.value, &seen, seen + ONE_HELPER)) {
            shared_task(&self->thread);
            helpers.value -= ONE_HELPER;
            hr_beacon_wake(&helpers, 1);
            return;
        }
    }
}
