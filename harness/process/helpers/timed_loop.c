#include "timed_loop.h"

#include "spread.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { NS_PER_SECOND = 1000000000 };

static int (*next_clock)(clockid_t, struct timespec *);
static int (*next_broadcast)(pthread_cond_t *);
static bool is_watching, spreads;

static _Atomic(pthread_cond_t *) last_broadcast; /* since the last pass */
static _Atomic(pthread_cond_t *) barrier;        /* of the pass under way, or NULL */
static _Atomic(void *) timer;                    /* where the library reads the clock */
static atomic_flag beginning = ATOMIC_FLAG_INIT;
static _Thread_local bool is_timing __attribute__((tls_model("initial-exec")));

/* Where the search is steered, which takes a benchmark of one thread. */
static const char *passes; /* those to come */
static unsigned long long seeming_ns, pass_ns;
static bool may_be_last = true;

/* Before glibc 2.36, dlsym gives the oldest version of a function. */
__attribute__((constructor)) static void find_functions(void) {
    next_broadcast = dlvsym(RTLD_NEXT, "pthread_cond_broadcast", "GLIBC_2.3.2")
                         ?: dlsym(RTLD_NEXT, "pthread_cond_broadcast");
    next_clock = dlsym(RTLD_NEXT, "clock_gettime");
    is_watching = strcmp(getenv(HR_TIMED_LOOP_VARIABLE) ?: "", HR_LOOP_OF_LIBRARY) == 0;
    spreads = getenv(HR_SPREAD_VARIABLE);
    passes = getenv(HR_PASSES_VARIABLE);
}

bool hr_timed_loop_may_be_last(void) {
    return may_be_last;
}

/* A pass that was not foreseen takes as long as the last, which ends any search. */
static void take_pass(void) {
    char *end = NULL;
    pass_ns = *passes ? strtoull(passes, &end, 10) : pass_ns;
    may_be_last = end && *end == ';';
    passes = end && *end ? end + 1 : "";
}

/* A library that only spreads threads has none. */
#pragma weak hr_timed_loop

static void tell(hr_loop_event event) {
    if (spreads) {
        hr_spread_threads(event);
    }
    if (hr_timed_loop) {
        hr_timed_loop(event);
    }
}

static void set_timing(bool timing) {
    if (is_timing != timing) {
        is_timing = timing;
        tell(timing ? HR_LOOP_RESUMES : HR_LOOP_PAUSES);
    }
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int pthread_cond_broadcast(pthread_cond_t *condition) {
    if (!next_broadcast) {
        find_functions();
    }
    if (is_watching && condition == barrier) {
        set_timing(false);
        barrier = last_broadcast = NULL;
        tell(HR_LOOP_ENDS);
    } else if (is_watching && !barrier) {
        last_broadcast = condition;
    }
    return next_broadcast(condition);
}

/* A benchmark may read a CPU clock itself. The library does so in a few neighbouring places, since
 * a build with link-time optimization, as Debian's is, starts and stops its timer in two. */
static bool may_be_timer(const char *caller) {
    enum { NEAR_BYTES = 8192 };
    return !timer || labs(caller - (const char *)timer) < NEAR_BYTES;
}

/* The first thread past the barrier begins the pass, and the others wait until it has. */
static void begin_pass(void *caller) {
    while (atomic_flag_test_and_set(&beginning)) {
        sched_yield();
    }
    if (!barrier && last_broadcast && may_be_timer(caller)) {
        if (passes) {
            take_pass();
        }
        tell(HR_LOOP_BEGINS);
        timer = caller;
        barrier = last_broadcast;
    }
    atomic_flag_clear(&beginning);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *time) {
    if (!next_clock) {
        find_functions();
    }
    if (!is_watching || (clock != CLOCK_THREAD_CPUTIME_ID && clock != CLOCK_PROCESS_CPUTIME_ID)) {
        return next_clock(clock, time);
    }
    void *caller = __builtin_return_address(0);
    bool begins = !barrier;
    if (begins) {
        begin_pass(caller);
    }
    bool is_timer = barrier && may_be_timer(caller);
    bool resumes = is_timer && !is_timing;
    if (is_timer) {
        set_timing(false);
    }
    int result = next_clock(clock, time);
    if (is_timer && passes) {
        *time = (struct timespec){(time_t)(seeming_ns / NS_PER_SECOND),
                                  (long)(seeming_ns % NS_PER_SECOND)};
        seeming_ns += begins ? pass_ns : 0;
    }
    if (resumes) {
        set_timing(true);
    }
    return result;
}
