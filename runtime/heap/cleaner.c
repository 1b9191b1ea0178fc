/* Running the actions of dead objects, on the Cleaner thread and on threads that help it. */
#include "base/service.h"
#include "heap/watch.h"

#include <string.h>

enum { BATCH = 64, PATIENCE_MS = 250 };

/* No safepoint comes while the lock is held, so a collection may take it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work_arrived = PTHREAD_COND_INITIALIZER;
static pthread_cond_t all_finished = PTHREAD_COND_INITIALIZER;
static hr_stack pending;
static size_t running_batches;
static uint64_t idle_moments; /* how often running_batches has fallen to zero */
static bool stopping;
static pthread_t cleaner;

/* Written under the lock, and read without it to skip it. */
static _Atomic size_t pending_count;
static _Atomic bool started;

/* Needs the lock, and drops it while the actions run. Returns how many it took. */
static size_t run_batch(size_t most) {
    uintptr_t batch[BATCH];
    size_t count = HR_MIN(HR_MIN(most, pending.count), (size_t)BATCH);
    pending.count -= count;
    memcpy(batch, pending.items + pending.count, count * sizeof *batch);
    atomic_store_explicit(&pending_count, pending.count, memory_order_relaxed);
    running_batches++;
    pthread_mutex_unlock(&lock);

    for (size_t i = 0; i < count; i++) {
        hr_watch_fire((hr_watch *)batch[i]);
    }
    hr_watches_free(batch, count);

    pthread_mutex_lock(&lock);
    if (--running_batches == 0) {
        idle_moments++;
        pthread_cond_broadcast(&all_finished);
    }
    return count;
}

static size_t run_pending(size_t most) {
    size_t taken = 0;
    while (taken < most && pending.count != 0) {
        taken += run_batch(most - taken);
    }
    return taken;
}

static void *serve(void *unused) {
    pthread_setname_np(pthread_self(), "hr-cleaner");
    pthread_mutex_lock(&lock);
    for (run_pending(SIZE_MAX); !stopping; run_pending(SIZE_MAX)) {
        pthread_cond_wait(&work_arrived, &lock);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

static hr_status start_thread(void) {
    pthread_mutex_lock(&lock);
    int error = started ? 0 : hr_service_start(&cleaner, serve);
    started = error == 0;
    pthread_mutex_unlock(&lock);
    return error == 0 ? HR_OK
                      : HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "cannot start the Cleaner thread: %s",
                                strerror(error));
}

hr_status hr_cleaner_register(hr_thread *thread, hr_ref object, hr_clean_action *action, void *data,
                              size_t word, hr_cleanable *out) {
    if (!action) {
        return HR_FAIL(HR_BAD_ARGUMENT, "a Cleaner's action is null");
    }
    if (!started) {
        HR_TRY(start_thread());
    }
    return hr_watch_create(hr_mutator_of(thread), object, action, data, word, out);
}

void hr_cleaner_submit(hr_stack *dead) {
    pthread_mutex_lock(&lock);
    hr_stack_move(dead, &pending, dead->count);
    pending_count = pending.count;
    pthread_mutex_unlock(&lock);
}

void hr_cleaner_wake(void) {
    if (pending_count != 0) {
        pthread_cond_signal(&work_arrived);
    }
}

void hr_cleaner_trim(size_t spare) {
    pthread_mutex_lock(&lock);
    hr_stack_trim(&pending, spare);
    pthread_mutex_unlock(&lock);
}

size_t hr_cleaner_backlog(void) {
    return atomic_load_explicit(&pending_count, memory_order_relaxed);
}

/* It neither runs the actions nor waits for ever, since one may need a lock that the caller holds.
 */
void hr_cleaner_catch_up(hr_thread *thread) {
    uint64_t start_ns = hr_now_ns();
    hr_native_enter(thread);
    for (size_t seen = pending_count, idle_ms = 0;
         seen > HR_SMALL_BACKLOG && idle_ms < PATIENCE_MS;) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        size_t now = pending_count;
        idle_ms = now == seen ? idle_ms + 1 : 0;
        seen = now;
    }
    hr_native_leave(thread);
    hr_record_pause(thread, HR_PAUSE_COLLECTION, start_ns);
}

size_t hr_cleaner_help(hr_thread *thread, size_t most) {
    if (atomic_load_explicit(&pending_count, memory_order_relaxed) == 0) {
        return 0;
    }
    hr_native_enter(thread);
    pthread_mutex_lock(&lock);
    size_t taken = run_pending(most);
    pthread_mutex_unlock(&lock);
    hr_native_leave(thread);
    return taken;
}

bool hr_cleaner_drain(hr_thread *thread) {
    hr_native_enter(thread);
    pthread_mutex_lock(&lock);
    bool any = run_pending(SIZE_MAX) != 0 || running_batches != 0;
    for (uint64_t seen = idle_moments; running_batches != 0 && idle_moments == seen;) {
        pthread_cond_wait(&all_finished, &lock);
    }
    pthread_mutex_unlock(&lock);
    hr_native_leave(thread);
    return any;
}

void hr_cleaner_stop(void) {
    if (!started) {
        return;
    }
    pthread_mutex_lock(&lock);
    stopping = true;
    pthread_cond_signal(&work_arrived);
    pthread_mutex_unlock(&lock);
    pthread_join(cleaner, NULL);
    hr_stack_free(&pending);
    started = stopping = false;
}
