#include "sampler_ticks.h"

#include "sampler.h"
#include "timed_loop.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_SECOND = 1000000000 };

/* Threads draw their periods, so that they keep step neither with each other nor with a loop. */
enum { LEAST_PERIOD_NS = 170000, PERIOD_RANGE_NS = 60000 };

/* Each so many threads add one period to that of the next. */
enum { THREADS_OF_A_PERIOD = 8 };

/* A thread that waits is left alone for this part of the time that it has waited so far. */
enum { WAIT_DIVISOR = 32 };

/* With 0, it lowers SIGRTMAX and returns the signal that the program has thereby lost. */
int __libc_allocate_rtsig(int is_lowest); // NOLINT(bugprone-reserved-identifier)

int hr_tick_signal;
static sigset_t only_tick, faults;
static hr_sampled_time *shared;
static bool has_loop;
static pthread_key_t ending;
static _Atomic unsigned thread_count;

static _Thread_local struct {
    timer_t timer;
    clockid_t cpu_clock;
    uint64_t period_ns;
    uint64_t sampled_ns, sampled_cpu_ns; /* when its last tick was due; its CPU time after that */
    long sampled_waits;                  /* by then */
    uint64_t waited_ns;                  /* since it last worked */
    jmp_buf retreat;                     /* from a stack that cannot be walked */
    volatile bool is_timing, is_paused, is_releasing, is_due, is_walking;
} self __attribute__((tls_model("initial-exec")));

static uint64_t read_ns(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static long count_waits(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static uint64_t last_tick_ns(uint64_t now_ns) {
    return now_ns - (now_ns - self.sampled_ns) % self.period_ns;
}

/* One tick at a time: a slow machine still gets on with the program. */
static void await_tick(void) {
    self.sampled_cpu_ns = read_ns(self.cpu_clock);
    self.sampled_waits = count_waits();
    uint64_t due_ns =
        last_tick_ns(read_ns(CLOCK_MONOTONIC) + self.waited_ns / WAIT_DIVISOR) + self.period_ns;
    const struct itimerspec once = {
        .it_value = {(time_t)(due_ns / NS_PER_SECOND), (long)(due_ns % NS_PER_SECOND)}};
    timer_settime(self.timer, TIMER_ABSTIME, &once, NULL);
}

/* The part of the time since this thread's last tick that no other has been charged with. */
static uint64_t claim(uint64_t tick_ns) {
    uint64_t from_ns = shared->charged_until_ns;
    while (from_ns < tick_ns &&
           !atomic_compare_exchange_weak(&shared->charged_until_ns, &from_ns, tick_ns)) {
    }
    from_ns = from_ns > self.sampled_ns ? from_ns : self.sampled_ns;
    return from_ns < tick_ns ? tick_ns - from_ns : 0;
}

static bool are_others_idle(void) {
    uint64_t until_ns = shared->charged_until_ns;
    return until_ns == self.sampled_ns || until_ns + self.period_ns < self.sampled_ns;
}

/* While an exception lands, the stack is not what the unwinder's tables say, and a walk may fault.
 * The table's first stack, which has no frames, then takes the sample. */
static hr_stack *walk_stack(void) {
    sigset_t before;
    hr_stack *volatile stack = shared->table.stacks;
    pthread_sigmask(SIG_UNBLOCK, &faults, &before);
    if (!_setjmp(self.retreat)) {
        self.is_walking = true;
        stack = hr_stack_here(&shared->table);
    }
    self.is_walking = false;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return stack;
}

void hr_ticks_abandon_walk(void) {
    if (self.is_walking) {
        _longjmp(self.retreat, 1);
    }
}

static void take_sample(bool ends_a_call) {
    int their_errno = errno;
    uint64_t tick_ns = last_tick_ns(read_ns(CLOCK_MONOTONIC));
    uint64_t own_ns = tick_ns - self.sampled_ns;
    uint64_t cpu_ns = read_ns(self.cpu_clock) - self.sampled_cpu_ns;
    bool has_waited = count_waits() != self.sampled_waits;
    bool waits = has_waited && !ends_a_call && cpu_ns < own_ns / 4;
    uint64_t charged_ns = !waits ? claim(tick_ns) : are_others_idle() ? own_ns : 0;
    if (self.is_timing && shared->timing_threads > 1) {
        charged_ns = own_ns;
    }
    /* Where a thread was when it lost its CPU is chance, and would count as many samples. */
    uint64_t worked_ns = (cpu_ns / self.period_ns + 1) * self.period_ns;
    if (!has_waited && charged_ns > worked_ns) {
        shared->delayed_ns += charged_ns - worked_ns;
        charged_ns = worked_ns;
    }
    if ((!has_loop || (shared->timing_threads && !self.is_paused)) && (charged_ns || waits)) {
        walk_stack()->sums[charged_ns ? HR_CHARGED_NS : HR_WAITED_NS] += charged_ns ?: own_ns;
    }
    self.waited_ns = waits ? self.waited_ns + own_ns : 0;
    self.sampled_ns = tick_ns;
    await_tick();
    errno = their_errno;
}

static void on_tick(int signal) {
    (void)signal;
    if (self.is_releasing) {
        self.is_due = true;
    } else if (self.period_ns) {
        take_sample(false);
    }
}

bool hr_ticks_hold(void) {
    sigset_t before;
    return self.period_ns && pthread_sigmask(SIG_BLOCK, &only_tick, &before) == 0 &&
           !sigismember(&before, hr_tick_signal);
}

void hr_ticks_release(void) {
    self.is_releasing = true;
    pthread_sigmask(SIG_UNBLOCK, &only_tick, NULL);
    self.is_releasing = false;
    if (self.is_due) {
        self.is_due = false;
        take_sample(true);
    }
}

static void stop_ticks(void *unused) {
    (void)unused;
    self.period_ns = 0;
    timer_delete(self.timer);
    thread_count--;
}

void hr_ticks_start(void) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = hr_tick_signal};
    event._sigev_un._tid = gettid();
    self.period_ns = self.waited_ns = 0;
    if (timer_create(CLOCK_MONOTONIC, &event, &self.timer) == 0) {
        uint64_t now_ns = read_ns(CLOCK_MONOTONIC);
        uint64_t random = now_ns * 0x9e3779b97f4a7c15;
        self.period_ns = (LEAST_PERIOD_NS + (random >> 48) % PERIOD_RANGE_NS) *
                         (1 + thread_count++ / THREADS_OF_A_PERIOD);
        self.sampled_ns = now_ns - (random >> 16) % self.period_ns;
        pthread_getcpuclockid(pthread_self(), &self.cpu_clock);
        pthread_setspecific(ending, &ending);
        pthread_sigmask(SIG_UNBLOCK, &only_tick, NULL);
        await_tick();
    }
}

static void start_in_child(void) {
    thread_count = 0;
    self.is_timing = self.is_paused = false;
    hr_ticks_start();
}

void hr_timed_loop(hr_loop_event event) {
    if (!shared || !has_loop) {
        return;
    }
    if (event == HR_LOOP_BEGINS) {
        hr_stacks_reset(&shared->table);
        shared->charged_until_ns = read_ns(CLOCK_MONOTONIC);
    } else if (event == HR_LOOP_ENDS) {
        shared->passes++;
    } else {
        self.is_timing = event == HR_LOOP_RESUMES;
        self.is_paused = !self.is_timing;
        shared->timing_threads += self.is_timing ? 1 : UINT32_MAX;
    }
}

__attribute__((constructor)) static void start_process(void) {
    int their_errno = errno;
    int file = open(getenv(HR_SAMPLER_VARIABLE) ?: "", O_RDWR | O_CLOEXEC);
    void *memory = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (memory != MAP_FAILED && pthread_key_create(&ending, stop_ticks) == 0) {
        shared = memory;
        shared->processes++;
        has_loop = getenv(HR_TIMED_LOOP_VARIABLE) != NULL;
        int signal = __libc_allocate_rtsig(0);
        struct sigaction action = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
        sigfillset(&action.sa_mask);
        sigaction(signal, &action, NULL);
        sigaddset(&only_tick, signal);
        hr_tick_signal = signal;
        hr_watch_faults(&faults);
        walk_stack(); /* the unwinder sets itself up outside a handler */
        pthread_atfork(NULL, NULL, start_in_child);
        hr_ticks_start();
    }
    errno = their_errno;
}
