/* Hides the sampler's signal from the program. It is reserved in the way that the C library
 * reserves its own: no set holds it, and its action cannot be changed. And it is held back during
 * each call that it would cut short, or that may wait for long.
 *
 * The wrappers take their symbols from `asm` labels, so the C library's declarations do not apply
 * to them. All these functions take at most seven arguments, each as wide as a register. */
#include "sampler_ticks.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#define HELD_CALLS(X)                                                                              \
    X(sleep) X(usleep) X(nanosleep) X(clock_nanosleep) X(thrd_sleep) X(pause)                      \
    X(poll) X(__poll_chk) X(select) X(epoll_wait) X(aio_suspend)                                   \
    X(sigwait) X(sigwaitinfo) X(sigtimedwait)                                                      \
    X(sem_wait) X(sem_timedwait) X(sem_clockwait) X(semop) X(semtimedop) X(msgsnd) X(msgrcv)       \
    X(mq_send) X(mq_timedsend) X(mq_receive) X(mq_timedreceive) X(eventfd_read)                    \
    X(read) X(__read_chk) X(readv) X(pread) X(pread64) X(write) X(writev) X(getrandom)             \
    X(sendfile) X(sendfile64) X(splice) X(vmsplice) X(tee) X(copy_file_range)                      \
    X(recv) X(__recv_chk) X(recvfrom) X(__recvfrom_chk) X(recvmsg) X(recvmmsg)                     \
    X(send) X(sendto) X(sendmsg) X(sendmmsg) X(accept) X(accept4) X(connect)                       \
    X(wait) X(waitpid) X(waitid) X(wait3) X(wait4) X(system) X(pclose)                             \
    X(flock) X(lockf) X(lockf64) X(fcntl) X(fcntl64) X(ioctl) X(tcdrain) X(syscall)                \
    X(pthread_join) X(pthread_barrier_wait)                                                        \
    X(pthread_cond_wait) X(pthread_cond_timedwait) X(pthread_cond_clockwait)

/* These wait under a mask of their own, which is the argument with that index. */
#define MASKED_CALLS(X)                                                                            \
    X(sigsuspend, 0) X(ppoll, 3) X(__ppoll_chk, 3) X(pselect, 5) X(epoll_pwait, 4)                 \
    X(epoll_pwait2, 4)

#define OTHER_CALLS(X)                                                                             \
    X(sigfillset) X(sigaddset) X(sigaction) X(signal) X(__sysv_signal) X(pthread_create)
// clang-format on

#define CALLS(X) HELD_CALLS(X) MASKED_CALLS(X) OTHER_CALLS(X)
#define ROW(name, ...) ROW_##name,
#define NAME(name, ...) #name,
enum { CALLS(ROW) ROW_COUNT };
static const char *const names[] = {CALLS(NAME)};
static void *functions[ROW_COUNT];

/* Before glibc 2.36, dlsym gives the oldest version of a function. */
static void *next_function(int row) {
    if (!functions[row]) {
        bool is_versioned = row == ROW_pthread_cond_wait || row == ROW_pthread_cond_timedwait;
        functions[row] = (is_versioned ? dlvsym(RTLD_NEXT, names[row], "GLIBC_2.3.2") : NULL)
                             ?: dlsym(RTLD_NEXT, names[row]);
    }
    return functions[row];
}
#define NEXT(name) ((__typeof__(name) *)next_function(ROW_##name))

/* The program's signal handlers may call them, and dlsym is not safe there. This comes before
 * the first tick. */
__attribute__((constructor(101))) static void find_functions(void) {
    for (int row = 0; row < ROW_COUNT; row++) {
        next_function(row);
    }
    dlerror();
}

/* ---- Calls ---- */

typedef void *word;
typedef word any_function(word, word, word, word, word, word, word);
enum { NO_MASK = -1 };

static word call_held(int row, word *words, int mask_index) {
    sigset_t mask;
    if (hr_tick_signal && mask_index != NO_MASK && words[mask_index]) {
        /* The kernel reads only so much, and a program may have no more. */
        sigemptyset(&mask);
        words[mask_index] = memcpy(&mask, words[mask_index], NSIG / 8);
        NEXT(sigaddset)(&mask, hr_tick_signal);
    }
    any_function *function = next_function(row);
    bool is_held = hr_ticks_hold();
    word result = function(words[0], words[1], words[2], words[3], words[4], words[5], words[6]);
    if (is_held) {
        hr_ticks_release();
    }
    return result;
}

#define WRAP_MASKED(name, mask_index)                                                              \
    any_function wrap_##name __asm__(#name);                                                       \
    word wrap_##name(word a, word b, word c, word d, word e, word f, word g) {                     \
        return call_held(ROW_##name, (word[]){a, b, c, d, e, f, g}, mask_index);                   \
    }
#define WRAP(name) WRAP_MASKED(name, NO_MASK)
HELD_CALLS(WRAP)
MASKED_CALLS(WRAP_MASKED)

/* ---- Faults ---- */

static struct sigaction their_actions[2];

static struct sigaction *their_action(int number) {
    return number == SIGSEGV || number == SIGBUS ? &their_actions[number == SIGBUS] : NULL;
}

static void on_fault(int number, siginfo_t *cause, void *context) {
    hr_ticks_abandon_walk();
    const struct sigaction *theirs = their_action(number);
    if (theirs->sa_handler == SIG_DFL) {
        NEXT(sigaction)(number, theirs, NULL);
        raise(number);
    } else {
        theirs->sa_sigaction(number, cause, context);
    }
}

/* Puts on_fault before whatever is the action now. An ignored signal stays so, for `exec`. */
static void watch_fault(int number) {
    struct sigaction action;
    NEXT(sigaction)(number, NULL, &action);
    if (action.sa_sigaction != on_fault && action.sa_handler != SIG_IGN) {
        *their_action(number) = action;
        action.sa_sigaction = on_fault;
        action.sa_flags |= SA_SIGINFO;
        NEXT(sigaction)(number, &action, NULL);
    }
}

void hr_watch_faults(sigset_t *faults) {
    watch_fault(SIGSEGV);
    watch_fault(SIGBUS);
    sigaddset(faults, SIGSEGV);
    sigaddset(faults, SIGBUS);
}

/* After the program has set or read an action. `earlier` may be NULL. */
static void hide_watch(int number, struct sigaction *earlier) {
    if (hr_tick_signal && their_action(number)) {
        if (earlier && earlier->sa_sigaction == on_fault) {
            *earlier = *their_action(number);
        }
        watch_fault(number);
    }
}

/* ---- The signal ---- */

#define DECLARE(name) __typeof__(name) wrap_##name __asm__(#name);
OTHER_CALLS(DECLARE)

static bool is_refused(int number) {
    if (hr_tick_signal && number == hr_tick_signal) {
        errno = EINVAL;
        return true;
    }
    return false;
}

int wrap_sigfillset(sigset_t *set) {
    return NEXT(sigfillset)(set) ?: hr_tick_signal ? sigdelset(set, hr_tick_signal) : 0;
}

int wrap_sigaddset(sigset_t *set, int number) {
    return is_refused(number) ? -1 : NEXT(sigaddset)(set, number);
}

/* A handler's own stack may be too small for a tick on top of it. */
int wrap_sigaction(int number, const struct sigaction *action, struct sigaction *earlier) {
    struct sigaction guarded;
    if (hr_tick_signal && action && (action->sa_flags & SA_ONSTACK)) {
        guarded = *action;
        NEXT(sigaddset)(&guarded.sa_mask, hr_tick_signal);
        action = &guarded;
    }
    int failure = is_refused(number) ? -1 : NEXT(sigaction)(number, action, earlier);
    hide_watch(number, earlier);
    return failure;
}

static sighandler_t set_handler(__typeof__(signal) *set, int number, sighandler_t handler) {
    struct sigaction earlier = {.sa_handler = is_refused(number) ? SIG_ERR : set(number, handler)};
    hide_watch(number, &earlier);
    return earlier.sa_handler;
}

sighandler_t wrap_signal(int number, sighandler_t handler) {
    return set_handler(NEXT(signal), number, handler);
}

sighandler_t wrap___sysv_signal(int number, sighandler_t handler) {
    return set_handler(NEXT(__sysv_signal), number, handler);
}

/* ---- Threads ---- */

typedef struct {
    void *(*run)(void *);
    void *argument;
} thread_start;

static void *start_thread(void *given) {
    thread_start start = *(thread_start *)given;
    free(given);
    hr_ticks_start();
    return start.run(start.argument);
}

int wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                        void *argument) {
    thread_start *start = hr_tick_signal ? malloc(sizeof *start) : NULL;
    if (!start) {
        return NEXT(pthread_create)(thread, attributes, run, argument);
    }
    *start = (thread_start){run, argument};
    int failure = NEXT(pthread_create)(thread, attributes, start_thread, start);
    if (failure) {
        free(start);
    }
    return failure;
}
