#include "spread.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static cpu_set_t allowed;
static atomic_bool is_taken[CPU_SETSIZE];
static atomic_uint pass;
static _Thread_local unsigned own_pass __attribute__((tls_model("initial-exec")));

/* It keeps the CPU that it is on, if it can, and lets in any thread that waits there. */
static void take_cpu(void) {
    size_t own = (size_t)sched_getcpu();
    for (size_t step = 0; step < CPU_SETSIZE; step++) {
        size_t cpu = (own + step) % CPU_SETSIZE;
        if (CPU_ISSET(cpu, &allowed) && !atomic_exchange(&is_taken[cpu], true)) {
            cpu_set_t one;
            CPU_ZERO(&one);
            CPU_SET(cpu, &one);
            sched_setaffinity(0, sizeof one, &one);
            sched_yield();
            return;
        }
    }
}

/* Only the first thread outlives a pass. */
void hr_spread_threads(hr_loop_event event) {
    static atomic_bool first_was_moved;
    cpu_set_t own;
    if (event == HR_LOOP_BEGINS) {
        for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
            atomic_store_explicit(&is_taken[cpu], false, memory_order_relaxed);
        }
        pass++;
    } else if (event == HR_LOOP_RESUMES && own_pass != pass) {
        own_pass = pass;
        if (sched_getaffinity(0, sizeof own, &own) == 0 && CPU_EQUAL(&own, &allowed)) {
            if (gettid() == getpid()) {
                first_was_moved = true;
            }
            take_cpu();
        }
    } else if (event == HR_LOOP_ENDS && atomic_exchange(&first_was_moved, false)) {
        sched_setaffinity(getpid(), sizeof allowed, &allowed);
    }
}

__attribute__((constructor)) static void find_allowed(void) {
    sched_getaffinity(0, sizeof allowed, &allowed);
}
