#include "threads.h"

#include "cell.h"
#include "system.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

/* Two lines, because some processors fetch lines in pairs. */
enum { SEPARATION_BYTES = 128 };

typedef struct block {
    _Alignas(SEPARATION_BYTES) struct block *next;
} block;

typedef struct bench_thread {
    _Alignas(SEPARATION_BYTES) hr_bench bench;
    void (*body)(hr_bench *bench);
    pthread_t handle;
    unsigned number;
} bench_thread;

static pthread_barrier_t barrier;
static unsigned worker_count;
static atomic_uint numbers_given, attached, most_attached, lined_up;
static _Atomic(block *) blocks;
static _Thread_local int current_number = -1;

static void call(void (*step)(hr_bench *bench), hr_bench *bench) {
    if (step) {
        step(bench);
    }
}

static const hr_bench_host *host(void) {
    return hr_bench_definition()->host;
}

void *hr_bench_allocate(hr_bench *bench, size_t bytes) {
    (void)bench;
    size_t count = bytes / sizeof(block) + 2;
    block *added =
        bytes < SIZE_MAX / 2 ? aligned_alloc(SEPARATION_BYTES, count * sizeof(block)) : NULL;
    if (!added) {
        hr_bench_out_of_memory("no memory for %zu bytes of the benchmark's state", bytes);
    }
    memset(added, 0, count * sizeof(block));
    added->next = atomic_exchange(&blocks, added);
    return added + 1;
}

static void *run_attached(void *argument) {
    bench_thread *thread = argument;
    current_number = (int)thread->number;
    /* The default slack of 50 us would be counted in every scheduled request's latency. */
    prctl(PR_SET_TIMERSLACK, 1UL);
    unsigned now_attached = ++attached;
    unsigned most = most_attached;
    while (most < now_attached &&
           !atomic_compare_exchange_weak(&most_attached, &most, now_attached)) {
    }
    call(host()->attach, &thread->bench);
    thread->body(&thread->bench);
    call(host()->detach, &thread->bench);
    attached--;
    current_number = -1;
    return NULL;
}

static bench_thread *new_thread(unsigned index, void (*body)(hr_bench *bench), void *state) {
    bench_thread *thread = hr_bench_allocate(NULL, sizeof *thread);
    *thread = (bench_thread){.bench = *hr_cell_bench(), .body = body, .number = numbers_given++};
    thread->bench.index = index;
    thread->bench.state = state;
    return thread;
}

static void start_thread(bench_thread *thread) {
    errno = pthread_create(&thread->handle, NULL, run_attached, thread);
    if (errno) {
        hr_bench_fail("cannot start thread %u: %m", thread->number);
    }
}

void hr_threads_run(unsigned count, void (*body)(hr_bench *bench)) {
    worker_count = count;
    pthread_barrier_init(&barrier, NULL, count);
    bench_thread **workers = hr_bench_allocate(NULL, count * sizeof *workers);
    for (unsigned i = 0; i < count; i++) {
        workers[i] = new_thread(i, body, NULL);
    }
    for (unsigned i = 1; i < count; i++) {
        start_thread(workers[i]);
    }
    run_attached(workers[0]);
    for (unsigned i = 1; i < count; i++) {
        pthread_join(workers[i]->handle, NULL);
    }
    pthread_barrier_destroy(&barrier);
    for (block *next, *each = atomic_exchange(&blocks, NULL); each; each = next) {
        next = each->next;
        free(each);
    }
}

hr_bench *hr_bench_spawn(hr_bench *bench, void (*body)(hr_bench *helper), void *state) {
    call(host()->block, bench);
    bench_thread *helper = new_thread(bench->index, body, state);
    start_thread(helper);
    call(host()->unblock, bench);
    return &helper->bench;
}

void hr_bench_join(hr_bench *bench, hr_bench *helper) {
    call(host()->block, bench);
    pthread_join(((bench_thread *)helper)->handle, NULL);
    call(host()->unblock, bench);
}

void hr_bench_barrier(hr_bench *bench) {
    call(host()->block, bench);
    pthread_barrier_wait(&barrier);
    call(host()->unblock, bench);
}

void hr_threads_line_up(hr_bench *bench) {
    call(host()->block, bench);
    for (lined_up++; lined_up < worker_count;) {
        sched_yield();
    }
    call(host()->unblock, bench);
}

void hr_bench_sleep_until(hr_bench *bench, uint64_t due_ns) {
    if (hr_bench_now_ns() >= due_ns) {
        return;
    }
    struct timespec due = hr_timespec_of(due_ns);
    call(host()->block, bench);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) == EINTR) {
    }
    call(host()->unblock, bench);
}

int hr_bench_current_thread(void) {
    return current_number;
}

unsigned hr_bench_thread_count(void) {
    return numbers_given;
}

unsigned hr_threads_most_attached(void) {
    return most_attached;
}
