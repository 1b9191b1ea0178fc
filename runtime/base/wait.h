/* Ways to wait that are safe inside the poll's signal handler. */
#ifndef HR_BASE_WAIT_H
#define HR_BASE_WAIT_H

#include "heaprig/events.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define HR_CACHE_ALIGNED _Alignas(64)

HR_INLINE void hr_relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#else
    __asm__ volatile("isb");
#endif
}

/* Sleeps while `*word` is `seen`, for at most `timeout` unless that is NULL. May return early. */
HR_INLINE void hr_futex_wait(_Atomic uint32_t *word, uint32_t seen,
                             const struct timespec *timeout) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, timeout, NULL, 0);
}

HR_INLINE void hr_futex_wake(_Atomic uint32_t *word, uint32_t count) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

/* Bounds a busy wait: `while (!ready() && hr_spin(&spinner, budget_ns)) {}`. Start from {0}. */
typedef struct {
    uint64_t since_ns;
    uint32_t rounds;
} hr_spinner;

HR_INLINE bool hr_spin(hr_spinner *spinner, uint64_t budget_ns) {
    hr_relax();
    if (++spinner->rounds % 16 != 0) {
        return true;
    }
    uint64_t now_ns = hr_now_ns();
    if (spinner->since_ns == 0) {
        spinner->since_ns = now_ns;
    }
    return now_ns - spinner->since_ns < budget_ns;
}

/* A counter that threads can wait on. Both fields are sequentially consistent: either the waker
 * sees the sleeper, or the sleeper sees the new value. */
typedef struct {
    HR_CACHE_ALIGNED _Atomic uint32_t value;
    _Atomic uint32_t sleepers;
} hr_beacon;

/* Follows a change of the value. */
HR_INLINE void hr_beacon_wake(hr_beacon *beacon, uint32_t count) {
    if (beacon->sleepers != 0) {
        hr_futex_wake(&beacon->value, count);
    }
}

/* Spins, then sleeps once. Returns whether the value is no longer `seen`. */
HR_INLINE bool hr_beacon_await(hr_beacon *beacon, uint32_t seen, uint64_t spin_ns,
                               const struct timespec *timeout) {
    hr_spinner spinner = {0};
    while (beacon->value == seen) {
        if (spin_ns == 0 || !hr_spin(&spinner, spin_ns)) {
            beacon->sleepers++;
            hr_futex_wait(&beacon->value, seen, timeout);
            beacon->sleepers--;
            break;
        }
    }
    return beacon->value != seen;
}

/* One round of a wait for a thread that needs only an instant, if it is on a CPU. */
HR_INLINE void hr_back_off(uint32_t *rounds) {
    if (++*rounds < 128) {
        hr_relax();
    } else {
        sched_yield();
    }
}

typedef struct {
    _Atomic bool held;
} hr_spin_lock;

HR_INLINE void hr_spin_acquire(hr_spin_lock *lock) {
    uint32_t rounds = 0;
    while (atomic_exchange_explicit(&lock->held, true, memory_order_acquire)) {
        hr_back_off(&rounds);
    }
}

HR_INLINE void hr_spin_release(hr_spin_lock *lock) {
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif
