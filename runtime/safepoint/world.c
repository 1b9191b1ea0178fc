#include "safepoint/world.h"

#include "base/memory.h"
#include "heaprig/safepoint.h"
#include "safepoint/handler.h"
#include "safepoint/share.h"

#include <execinfo.h>
#include <pthread.h>

/* Waking a sleeper costs more than a usual pause lasts, so a thread with a CPU of its own spins
 * through one. Spinning would waste a quota, and on a shared CPU it holds up the thread that it
 * waits for. sched_yield is no help there: the requester then has to wait out whole slices. */
enum { SPIN_FREELY_NS = 400000, SPIN_FOR_ARRIVALS_NS = 15000, SPIN_BRIEFLY_NS = 3000 };
enum { DEFAULT_SLOW_STOP_NS = 1000000000 };

_Alignas(HR_POLL_PAGE_BYTES) char hr_poll_page[HR_POLL_PAGE_BYTES];

static const char readable[sizeof(uint32_t)];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static hr_world_settings settings;

/* Set at the start, or under the lock. */
static struct {
    hr_member *threads;
    _Atomic size_t thread_count;
    char *guard_page;
    const char *idle_poll_address;
    uint64_t lock_wanted_ns;
    hr_member *requester;
    void (*operation)(void *data); /* NULL unless any thread may do the stop's work */
    void *operation_data;
    hr_stop_event event;
} world;

/* What a thread reads as it parks. One that was native may read a later stop's values. */
static HR_CACHE_ALIGNED struct {
    _Atomic uint64_t requested_ns;
    _Atomic uint64_t spin_ns;
    _Atomic int cpu;
    _Atomic hr_pause_kind kind;
    bool capture_stacks;
} request;

/* The threads that have yet to arrive; below zero until the requester has counted them. Whoever
 * brings it to zero knows that the world is stopped, and sees what all the others wrote. */
static HR_CACHE_ALIGNED _Atomic int32_t awaited;
static _Atomic(hr_member *) last_arrival;

hr_beacon hr_world_news;
static hr_beacon all_arrived; /* to the requester */

static void protect_global_page(bool accessible) {
    hr_memory_protect((hr_region){hr_poll_page, sizeof hr_poll_page}, accessible);
}

hr_status hr_world_start(hr_world_settings wanted) {
    world.guard_page = hr_table_map(HR_GRANULE);
    if (!world.guard_page) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "the system refused memory for the polling page");
    }
    hr_memory_protect((hr_region){world.guard_page, HR_GRANULE}, false);
    settings = wanted;
    world.idle_poll_address = settings.stress ? world.guard_page : readable;
    if (hr_active.poll == HR_POLL_GLOBAL_PAGE) {
        protect_global_page(!settings.stress);
    }
    hr_handler_install();
    return HR_OK;
}

void hr_world_end(void) {
    hr_handler_remove();
    protect_global_page(true);
    hr_table_unmap(world.guard_page, HR_GRANULE);
}

bool hr_world_is_poll_address(const void *address) {
    return address == world.guard_page || address == hr_poll_page;
}

hr_member *hr_world_threads(void) {
    return world.threads;
}

void hr_world_add(hr_member *member) {
    member->thread.poll_address = world.idle_poll_address;
    member->thread.state = settings.stress ? HR_STATE_STRESS : 0;
    member->next = world.threads;
    world.threads = member;
    world.thread_count++;
}

void hr_world_remove(hr_member *member) {
    hr_member **link = &world.threads;
    while (*link != member) {
        link = &(*link)->next;
    }
    *link = member->next;
    world.thread_count--;
}

size_t hr_world_thread_count(void) {
    return world.thread_count;
}

uint32_t hr_world_cpus(void) {
    return settings.cpus;
}

void hr_record_pause(hr_thread *thread, hr_pause_kind kind, uint64_t start_ns) {
    const hr_event_callbacks *events = &settings.options->events;
    if (events->pause) {
        events->pause(events->data, thread, kind, start_ns, hr_now_ns());
    }
}

/* ---- Done by whichever thread has the stopped world ---- */

static bool stop_protects_global_page(void) {
    return hr_active.poll == HR_POLL_GLOBAL_PAGE && world.event.threads_awaited != 0 &&
           !settings.stress;
}

static void note_stopped(void) {
    world.event.stopped_ns = hr_now_ns();
    if (world.event.threads_awaited != 0) {
        world.event.last_thread = atomic_load_explicit(&last_arrival, memory_order_relaxed)->name;
    }
}

/* Threads that sleep are still to be woken. */
static void release_threads(void) {
    if (stop_protects_global_page()) {
        protect_global_page(true);
    }
    world.event.resumed_ns = hr_now_ns();
    for (hr_member *other = world.threads; other; other = other->next) {
        if (other != world.requester) {
            atomic_store_explicit(&other->thread.poll_address, world.idle_poll_address,
                                  memory_order_relaxed);
            other->thread.state &= ~(uint32_t)(HR_STATE_STOP | HR_STATE_PARKED);
        }
    }
    hr_world_news.value++;
}

static void operate(void) {
    note_stopped();
    world.operation(world.operation_data);
    release_threads();
}

/* ---- The stopped thread's side ---- */

/* A thread that would only wait for the requester to get a CPU does the operation itself. */
static void arrive(hr_member *self, bool parks) {
    atomic_store_explicit(&last_arrival, self, memory_order_relaxed);
    if (atomic_fetch_sub(&awaited, 1) != 1) {
        return;
    }
    if (parks && world.operation) {
        operate();
        hr_beacon_wake(&hr_world_news, INT_MAX);
    }
    all_arrived.value++;
    hr_beacon_wake(&all_arrived, 1);
}

static void await_resume(hr_member *self, hr_pause_kind kind, uint64_t start_ns) {
    for (uint32_t seen = hr_world_news.value; self->thread.state & HR_STATE_PARKED;
         seen = hr_world_news.value) {
        hr_share_help(self);
        bool shares_cpu = sched_getcpu() == request.cpu;
        hr_beacon_await(&hr_world_news, seen, shares_cpu ? 0 : hr_world_spin_ns(), NULL);
    }
    hr_record_pause(&self->thread, kind, start_ns);
}

void hr_world_yield(hr_member *self) {
    if ((self->thread.state & (HR_STATE_STOP | HR_STATE_NATIVE)) != HR_STATE_STOP) {
        return;
    }
    hr_pause_kind kind = request.kind;
    uint64_t start_ns = request.requested_ns;
    if (request.capture_stacks) {
        self->frame_count = backtrace(self->frames, HR_MAX_FRAMES);
    }
    self->thread.state |= HR_STATE_PARKED;
    arrive(self, true);
    await_resume(self, kind, start_ns);
}

static void stress_point(hr_thread *thread) {
    if (HR_UNLIKELY(settings.stress)) {
        settings.stress(thread);
    }
}

void hr_safepoint_reached(hr_thread *thread) {
    if (thread->state & HR_STATE_NATIVE) {
        hr_abort("thread \"%s\" polled in native state", hr_member_of(thread)->name);
    }
    hr_world_yield(hr_member_of(thread));
    stress_point(thread);
}

void hr_native_enter(hr_thread *thread) {
    uint32_t before = atomic_fetch_add(&thread->state, HR_STATE_NATIVE);
    if (before & HR_STATE_NATIVE) {
        hr_abort("thread \"%s\" entered native state twice", hr_member_of(thread)->name);
    }
    if (before & HR_STATE_STOP) {
        arrive(hr_member_of(thread), false);
    }
}

static void leave_native(hr_member *self) {
    uint32_t seen = atomic_load_explicit(&self->thread.state, memory_order_relaxed);
    if (!(seen & HR_STATE_NATIVE)) {
        hr_abort("thread \"%s\" left native state without entering it", self->name);
    }
    while (!atomic_compare_exchange_weak(&self->thread.state, &seen,
                                         (seen - HR_STATE_NATIVE) |
                                             (seen & HR_STATE_STOP ? HR_STATE_PARKED : 0U))) {
    }
    if (seen & HR_STATE_STOP) {
        await_resume(self, request.kind, hr_now_ns());
    }
}

void hr_native_leave(hr_thread *thread) {
    leave_native(hr_member_of(thread));
    stress_point(thread);
}

/* ---- The requester's side ---- */

void hr_world_lock(hr_member *self) {
    uint64_t wanted_ns = 0;
    if (pthread_mutex_trylock(&lock) != 0) {
        wanted_ns = hr_now_ns();
        if (self) {
            hr_native_enter(&self->thread);
        }
        pthread_mutex_lock(&lock);
        if (self) {
            leave_native(self);
        }
    }
    world.lock_wanted_ns = wanted_ns;
}

void hr_world_unlock(void) {
    pthread_mutex_unlock(&lock);
}

bool hr_world_try_lock(hr_member *self) {
    hr_spinner spinner = {0};
    do {
        if (self->thread.state & HR_STATE_STOP) {
            hr_world_yield(self);
            return false;
        }
        if (pthread_mutex_trylock(&lock) == 0) {
            world.lock_wanted_ns = 0;
            return true;
        }
    } while (hr_spin(&spinner, SPIN_BRIEFLY_NS));
    hr_world_lock(self);
    hr_world_unlock();
    hr_record_pause(&self->thread, HR_PAUSE_COLLECTION, spinner.since_ns);
    return false;
}

static void name_late_threads(uint64_t waited_ns) {
    const hr_event_callbacks *events = &settings.options->events;
    for (const hr_member *other = world.threads; other; other = other->next) {
        if ((other->thread.state & ~(uint32_t)HR_STATE_STRESS) != HR_STATE_STOP) {
            continue;
        }
        if (events->slow_stop) {
            events->slow_stop(events->data, other->name, waited_ns);
        } else {
            fprintf(stderr,
                    "heaprig: a stop has waited %.0f ms for thread \"%s\" (%d); it should poll, or "
                    "enter native state before it blocks\n",
                    (double)waited_ns / 1e6, other->name, (int)other->system_id);
        }
    }
}

static void await_arrivals(void) {
    uint32_t seen = all_arrived.value;
    int32_t count = (int32_t)world.event.threads_awaited;
    if (atomic_fetch_add(&awaited, count) == -count) {
        return;
    }
    uint64_t slow_ns = settings.options->slow_stop_ns;
    slow_ns = slow_ns ? slow_ns : DEFAULT_SLOW_STOP_NS;
    const struct timespec patience = {(time_t)(slow_ns / 1000000000), (long)(slow_ns % 1000000000)};
    uint64_t spin_ns = world.event.threads_awaited < settings.cpus
                           ? HR_MIN(hr_world_spin_ns(), (uint64_t)SPIN_FOR_ARRIVALS_NS)
                           : 0;
    for (bool named = false;
         !hr_beacon_await(&all_arrived, seen, spin_ns, named ? NULL : &patience);) {
        uint64_t waited_ns = hr_now_ns() - world.event.requested_ns;
        if (!named && waited_ns >= slow_ns) {
            name_late_threads(waited_ns);
            named = true;
        }
    }
}

static void request_stop(hr_member *self, hr_pause_kind kind, bool capture_stacks) {
    world.requester = self;
    world.event = (hr_stop_event){.kind = kind, .requested_ns = hr_now_ns()};
    atomic_store_explicit(&request.requested_ns, world.event.requested_ns, memory_order_relaxed);
    atomic_store_explicit(&request.kind, kind, memory_order_relaxed);
    atomic_store_explicit(&request.cpu, sched_getcpu(), memory_order_relaxed);
    request.capture_stacks = capture_stacks;
    for (hr_member *other = world.threads; other; other = other->next) {
        if (other != self &&
            !(atomic_fetch_add(&other->thread.state, HR_STATE_STOP) & HR_STATE_NATIVE)) {
            if (world.event.threads_awaited++ == 0 && hr_active.poll != HR_POLL_FLAG) {
                hr_handler_install(); /* the program may have replaced it */
            }
            atomic_store_explicit(&other->thread.poll_address, world.guard_page,
                                  memory_order_relaxed);
        }
    }
    bool crowded = world.event.threads_awaited > settings.cpus;
    uint64_t spin_ns = settings.under_quota ? SPIN_BRIEFLY_NS : SPIN_FREELY_NS;
    atomic_store_explicit(&request.spin_ns, crowded ? 0 : spin_ns, memory_order_relaxed);
    if (stop_protects_global_page()) {
        protect_global_page(false);
    }
    if (world.event.threads_awaited != 0) {
        await_arrivals();
    }
}

static void end_stop(hr_member *self) {
    const hr_event_callbacks *events = &settings.options->events;
    if (events->stop) {
        events->stop(events->data, &world.event);
    }
    hr_pause_kind kind = world.event.kind;
    uint64_t start_ns = world.lock_wanted_ns ? world.lock_wanted_ns : world.event.requested_ns;
    hr_world_unlock();
    hr_beacon_wake(&hr_world_news,
                   INT_MAX); /* last, since a thread that it wakes may take this CPU */
    if (self) {
        hr_record_pause(&self->thread, kind, start_ns);
    }
}

void hr_world_stop(hr_member *self, hr_pause_kind kind, bool capture_stacks) {
    request_stop(self, kind, capture_stacks);
    note_stopped();
}

void hr_world_resume(hr_member *self) {
    release_threads();
    end_stop(self);
}

void hr_world_operate(hr_member *self, void (*operation)(void *data), void *data) {
    world.operation = operation;
    world.operation_data = data;
    request_stop(self, HR_PAUSE_OPERATION, false);
    if (world.event.resumed_ns == 0) {
        operate();
    }
    world.operation = NULL;
    end_stop(self);
}

uint32_t hr_world_running_threads(void) {
    return world.event.threads_awaited + 1;
}

uint64_t hr_world_spin_ns(void) {
    return atomic_load_explicit(&request.spin_ns, memory_order_relaxed);
}
