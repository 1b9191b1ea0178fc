#include "recorder.h"

#include "../timed_loop.h"
#include "block_sizes.h"
#include "call_sites.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RARE __attribute__((noinline, cold))

enum { UNWOUND_IN_PROCESS = 256, UNWOUND_IN_LOOP = 32768 };

/* Fenced calls come in bursts, so that the processor has learnt their path. */
enum { FIRST_BURST = 512, BURST = 16, MEAN_GAP_BITS = 9 };

/* A thread reads its CPU clock this often, so that a longer call can tell how much of it ran. */
enum { CHECK_NS = 500000 };

/* A thread that is not the benchmark's own counts while any of those is timed. */
typedef enum { FOLLOWS, IS_TIMED, IS_PAUSED } role;

/* A fork's child finds it zeroed: it is a new process, and the blocks that it inherits stay its
 * parent's. */
typedef struct {
    uint64_t number;
    block_sizes sizes;
} process_state;

static hr_ledger *ledger; /* NULL if this process is not metered */
static process_state *process;
static pid_t first_id;
static uint64_t long_ticks, check_ticks;

_Thread_local hr_caller hr_this_caller;

static _Thread_local struct {
    hr_account *account;
    uint64_t process;
    bool is_forked;
    role role;
    uint32_t calls_left; /* of the burst, or of the gap */
    uint64_t random;
    uint64_t checked_ticks, checked_cpu_ns;
} thread __attribute__((tls_model("initial-exec")));

static void start_burst(uint32_t calls) {
    hr_this_caller.is_fenced = true;
    thread.calls_left = calls;
}

/* ---- Joining ---- */

/* The first call comes before the process has a second thread. */
static void open_ledger(void) {
    first_id = getpid();
    int file = open(getenv(HR_LEDGER_VARIABLE) ?: "", O_RDWR | O_CLOEXEC);
    if (file < 0) {
        return;
    }
    hr_ledger *mapped = mmap(NULL, sizeof *mapped, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (mapped != MAP_FAILED) {
        process = map_unshared(sizeof *process);
        mapped->is_full |= !process;
        long_ticks = (uint64_t)(HR_LONG_CALL_NS * mapped->ticks_in_ns);
        check_ticks = (uint64_t)(CHECK_NS * mapped->ticks_in_ns);
        ledger = process ? mapped : NULL;
    }
}

RARE static bool join(void) {
    int saved_errno = errno;
    hr_this_caller.is_inside = true;
    if (!first_id && environ) {
        open_ledger();
    }
    thread.account = ledger && !ledger->is_full ? hr_ledger_join(ledger, &process->number) : NULL;
    if (thread.account) {
        thread.process = process->number;
        thread.is_forked = getpid() != first_id;
        thread.role = FOLLOWS;
        thread.checked_ticks = 0;
        start_burst(BURST);
        hr_sites_unwind_next(thread.process == 1 ? UNWOUND_IN_PROCESS : 0);
    } else if (ledger) {
        ledger->is_full = true;
    }
    hr_this_caller.is_inside = false;
    errno = saved_errno;
    return thread.account != NULL;
}

bool hr_enter(void) {
    if (hr_this_caller.is_inside) {
        hr_this_caller.has_nested = true;
        return false;
    }
    hr_this_caller.is_inside = (thread.account && thread.process == process->number) || join();
    return hr_this_caller.is_inside;
}

/* An executable's own malloc comes before any preloaded one. It may still pass its calls on. */
__attribute__((constructor)) static void report_program(void) {
    if (hr_enter()) {
        void *(*allocate)(size_t) = dlsym(RTLD_DEFAULT, "malloc");
        void (*release)(void *) = dlsym(RTLD_DEFAULT, "free");
        hr_this_caller.has_nested = false;
        release(allocate(1));
        bool has_own_malloc = !hr_this_caller.has_nested;
        char path[PATH_MAX] = "";
        bool is_named = readlink("/proc/self/exe", path, sizeof path - 1) > 0;
        hr_ledger_add_program(ledger, is_named ? path : "a program", has_own_malloc);
        hr_this_caller.is_inside = false;
    }
}

/* ---- Live bytes ---- */

static inline bool is_alone(void) {
    return __libc_single_threaded && ledger->processes == 1;
}

static inline int64_t add_live(int64_t bytes) {
    thread.account->live_bytes += bytes;
    if (!is_alone()) {
        return atomic_fetch_add(&ledger->shared_bytes, bytes) + bytes + ledger->lone_bytes;
    }
    int64_t lone_bytes = ledger->lone_bytes + bytes;
    atomic_store_explicit(&ledger->lone_bytes, lone_bytes, memory_order_relaxed);
    return lone_bytes + ledger->shared_bytes;
}

static inline void raise_peak(int64_t live_bytes) {
    if (is_alone()) {
        atomic_store_explicit(&ledger->peak_bytes, live_bytes, memory_order_relaxed);
        return;
    }
    unsigned processes = ledger->processes;
    if (processes > 1) {
        hr_ledger_sweep(ledger);
    }
    if (processes != ledger->processes) {
        live_bytes = ledger->lone_bytes + ledger->shared_bytes;
    }
    int64_t peak = ledger->peak_bytes;
    while (live_bytes > peak &&
           !atomic_compare_exchange_weak(&ledger->peak_bytes, &peak, live_bytes)) {
    }
}

RARE static void note_own_pages(int pages) {
    ledger->is_full |= pages < 0;
    thread.account->own_pages += pages;
    ledger->own_pages += pages;
    ledger->own_faults += pages;
}

static inline int64_t remember(const void *block, size_t bytes) {
    int pages = remember_size(&process->sizes, block, bytes);
    if (pages) {
        note_own_pages(pages);
    }
    return add_live((int64_t)bytes);
}

void hr_recall(const void *block, size_t bytes) {
    remember(block, bytes);
}

int64_t hr_forget(const void *block) {
    int64_t bytes = forget_size(&process->sizes, block);
    if (bytes >= 0) {
        add_live(-bytes);
    } else if (!thread.is_forked) {
        ledger->unknown_frees++;
    }
    return bytes;
}

bool hr_may_forget_later(const void *block) {
    region *within = *region_of(&process->sizes, block);
    if (within) {
        __builtin_prefetch(byte_of(within, block), 1);
    }
    return __libc_single_threaded;
}

/* ---- Calls ---- */

/* It goes past clock_gettime, where timed_loop.c would take it for a benchmark's timer. */
static uint64_t thread_cpu_ns(void) {
    struct timespec now = {0};
    syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

RARE static void check_cpu_clock(void) {
    thread.checked_cpu_ns = thread_cpu_ns();
    thread.checked_ticks = hr_ticks();
}

/* The part of a call that was on the CPU. It is at most what the thread has run since its check. */
static uint64_t ticks_run(uint64_t ticks) {
    if (ticks < check_ticks || !thread.checked_ticks) {
        return ticks;
    }
    double ran = (double)(thread_cpu_ns() - thread.checked_cpu_ns) * ledger->ticks_in_ns;
    return ran < (double)ticks ? (uint64_t)ran : ticks;
}

RARE static void note_slow_call(hr_tally *tally, uint64_t start_ticks, uint64_t ticks) {
    uint32_t row = ticks >= long_ticks ? ledger->long_call_count++ : HR_MOST_LONG_CALLS;
    if (row < HR_MOST_LONG_CALLS) {
        ledger->long_calls[row] =
            (hr_long_call){start_ticks, ticks, (uint32_t)(thread.account - ledger->accounts)};
    }
    tally->durations[hr_duration_class(ticks)]++;
    tally->slow_ticks += ticks_run(ticks);
    tally->longest_ticks = ticks > tally->longest_ticks ? ticks : tally->longest_ticks;
}

RARE static void turn_fences(void) {
    if (hr_this_caller.is_fenced) {
        hr_this_caller.is_fenced = false;
        thread.calls_left = 1 + hr_random_gap(&thread.random, MEAN_GAP_BITS);
    } else {
        start_burst(BURST);
    }
}

static inline void count_call(hr_tally *tally, uint64_t start_ticks, uint64_t end_ticks) {
    int64_t ticks = (int64_t)(end_ticks - start_ticks); /* CPUs may disagree by a little */
    if (ticks >= HR_QUICK_TICKS) {
        note_slow_call(tally, start_ticks, (uint64_t)ticks);
    } else {
        tally->quick_calls++;
        if (hr_this_caller.is_fenced && ticks >= 0) {
            tally->durations[hr_duration_class((uint64_t)ticks)]++;
        }
    }
    if (--thread.calls_left == 0) {
        turn_fences();
    }
    if (end_ticks - thread.checked_ticks > check_ticks) {
        check_cpu_clock();
    }
}

static inline void count_allocation(hr_tally *tally, size_t bytes, const void *caller) {
    tally->bytes += bytes;
    tally->sizes[hr_size_class(bytes)]++;
    if (ledger->with_profile) {
        hr_sites_charge(&ledger->stacks, caller, bytes, is_alone());
    }
}

void hr_leave(uint64_t start_ticks, uint64_t end_ticks, const void *block, size_t bytes,
              const void *caller) {
    hr_tally *tally = &thread.account->tally;
    bool counts = thread.role == FOLLOWS ? ledger->timing > 0 : thread.role == IS_TIMED;
    if (counts) {
        count_call(tally, start_ticks, end_ticks);
    }
    if (block) {
        if (hr_this_caller.operator_new.caller) {
            caller = hr_this_caller.operator_new.caller;
            size_t asked = hr_this_caller.operator_new.bytes;
            bytes = bytes - asked <= hr_this_caller.operator_new.most_padding ? asked : bytes;
            hr_this_caller.operator_new.caller = NULL;
        }
        int64_t live_bytes = remember(block, bytes);
        if (counts) {
            count_allocation(tally, bytes, caller);
        }
        if (counts && live_bytes > ledger->peak_bytes) {
            raise_peak(live_bytes);
        }
    }
    hr_this_caller.is_inside = false;
}

/* ---- The timed loop ---- */

static int64_t programs_faults(void) {
    int64_t faults = -ledger->own_faults;
    for (int whose = RUSAGE_CHILDREN; whose <= RUSAGE_SELF; whose++) {
        struct rusage usage = {0};
        getrusage(whose, &usage);
        faults += usage.ru_minflt + usage.ru_majflt;
    }
    return faults;
}

static void begin_pass(void) {
    for (uint32_t i = 0; i < ledger->account_count; i++) {
        ledger->accounts[i].tally = (hr_tally){0};
    }
    if (ledger->with_profile) {
        hr_stacks_reset(&ledger->stacks);
    }
    hr_ledger_sweep(ledger);
    ledger->long_calls[0] = (hr_long_call){0}; /* so that its page faults now */
    ledger->long_call_count = 0;
    ledger->peak_bytes = ledger->pass.live_bytes = hr_ledger_live_bytes(ledger);
    ledger->pass.faults = -programs_faults();
    ledger->pass.end_ticks = 0;
    ledger->pass.start_ticks = hr_ticks();
}

void hr_timed_loop(hr_loop_event event) {
    if (!hr_enter()) {
        return;
    }
    static _Thread_local uint64_t known_pass __attribute__((tls_model("initial-exec")));
    if (!ledger->has_loop) {
        /* A command may be a suite, and then all of it counts. */
    } else if (event == HR_LOOP_BEGINS) {
        begin_pass();
    } else if (event == HR_LOOP_ENDS) {
        ledger->pass.end_ticks = hr_ticks();
        ledger->pass.faults += programs_faults();
    } else {
        thread.role = event == HR_LOOP_RESUMES ? IS_TIMED : IS_PAUSED;
        ledger->timing += event == HR_LOOP_RESUMES ? 1 : -1;
        if (known_pass != ledger->pass.start_ticks) {
            known_pass = ledger->pass.start_ticks;
            hr_sites_unwind_next(hr_timed_loop_may_be_last() ? UNWOUND_IN_LOOP : 0);
            start_burst(FIRST_BURST);
        }
    }
    hr_this_caller.is_inside = false;
}
