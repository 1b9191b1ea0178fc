/* What the allocation meter's preloaded library counts, in memory that all of a sample's processes
 * share with the harness. Nothing is left to write at the end, so it does not matter how a process
 * ends or which files it closes. */
#ifndef HR_PROCESS_HELPERS_LEDGER_H
#define HR_PROCESS_HELPERS_LEDGER_H

#include "../stacks.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

/* It holds the ledger's path. */
#define HR_LEDGER_VARIABLE "HEAPRIG_ALLOCATIONS"

enum {
    HR_MOST_ACCOUNTS = 8192,
    HR_MOST_LONG_CALLS = 1 << 20,
    HR_MOST_PROGRAMS = 256,
    HR_SIZE_CLASSES = 65,
    HR_STEPS_IN_DOUBLING = 32,
    HR_DURATION_CLASSES = 60 * HR_STEPS_IN_DOUBLING,
    HR_QUICK_TICKS = 512,
    HR_LONG_CALL_NS = 10000,
    HR_OWN_PAGE_BYTES = 4096,
    HR_LINE_BYTES = 128,
};

/* Of the calls that count. Each is timed, but a quick one hides behind the readings of the clock
 * unless those are fenced, which is costly. So a random part of the calls are fenced, and the
 * quick ones among them stand for all that are quick. */
typedef struct {
    uint64_t bytes;
    uint64_t quick_calls; /* of fewer than HR_QUICK_TICKS */
    uint64_t slow_ticks;  /* of the others, less what the longest spent off the CPU */
    uint64_t longest_ticks;
    uint64_t sizes[HR_SIZE_CLASSES]; /* class n has the allocations of up to 2^n bytes */
    uint64_t durations[HR_DURATION_CLASSES];
} hr_tally;

/* One thread writes to it. The tally goes on with the next thread that gets it. */
typedef struct {
    /* It is robust and always held, so the kernel marks it when the thread ends in any way. */
    _Alignas(HR_LINE_BYTES) pthread_mutex_t life;
    uint64_t process;   /* its number in the sample, which is new after exec; 0 once it has ended */
    bool is_first;      /* of its process */
    int64_t live_bytes; /* what it has allocated, less what it has freed */
    int64_t own_pages;  /* that the meter has touched in the process */
    hr_tally tally;
} hr_account;

typedef struct {
    uint64_t start_ticks, ticks;
    uint32_t account;
} hr_long_call;

typedef struct {
    /* The harness sets these. */
    bool with_profile, has_loop;
    double ticks_in_ns;

    _Atomic int timing;         /* threads in the timed loop; 1 where the whole process counts */
    _Atomic unsigned processes; /* that are not known to have ended */

    /* The live bytes are the sum of these. A thread that is alone in the sample adds to the first
     * with no atomic instruction, which would make it wait for all of its cache misses. */
    _Alignas(HR_LINE_BYTES) _Atomic int64_t lone_bytes;
    _Atomic int64_t shared_bytes;
    _Alignas(HR_LINE_BYTES) _Atomic int64_t peak_bytes;
    _Atomic int64_t own_pages, own_faults;
    _Atomic uint64_t unknown_frees; /* of blocks that nobody was seen to allocate */
    _Atomic uint32_t long_call_count;
    _Atomic bool is_full; /* the meter itself found no room */

    struct {
        uint64_t start_ticks, end_ticks;
        int64_t live_bytes; /* at its start */
        int64_t faults;
    } pass; /* the last of the timed loop */

    pthread_mutex_t lock; /* guards what follows, and each account's `process` */
    uint64_t last_process;
    _Atomic uint32_t account_count;
    uint32_t program_count;
    char own_malloc[PATH_MAX]; /* a program whose malloc does not come to the meter */
    char programs[HR_MOST_PROGRAMS][PATH_MAX];

    hr_account accounts[HR_MOST_ACCOUNTS];
    hr_long_call long_calls[HR_MOST_LONG_CALLS];
    hr_stack_table stacks; /* its sums are allocations and bytes */
} hr_ledger;

/* Makes zeroed memory an empty ledger. */
void hr_ledger_open(hr_ledger *ledger);

/* An account for the calling thread, or NULL if all are taken. A `process` of 0 is given the next
 * number. */
hr_account *hr_ledger_join(hr_ledger *ledger, uint64_t *process);

/* Notes a program that has loaded the meter. */
void hr_ledger_add_program(hr_ledger *ledger, const char *path, bool has_own_malloc);

/* Takes what the processes that have ended had not freed out of the live bytes. */
void hr_ledger_sweep(hr_ledger *ledger);

/* What they would then be. It takes no lock, so no process can hold the harness up. */
int64_t hr_ledger_live_bytes(const hr_ledger *ledger);

/* The cheapest clock that all CPUs share. */
static inline uint64_t hr_ticks(void) {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
#endif
}

/* The same, once all earlier instructions are done. */
static inline uint64_t hr_fenced_ticks(void) {
#if defined(__x86_64__)
    __builtin_ia32_lfence();
#endif
    return hr_ticks();
}

static inline unsigned hr_size_class(uint64_t bytes) {
    return bytes > 1 ? 64 - (unsigned)__builtin_clzll(bytes - 1) : 0;
}

static inline unsigned hr_duration_class(uint64_t ticks) {
    unsigned shift = (unsigned)(__builtin_clzll(HR_STEPS_IN_DOUBLING) -
                                __builtin_clzll(ticks | HR_STEPS_IN_DOUBLING));
    return shift * HR_STEPS_IN_DOUBLING + (unsigned)(ticks >> shift);
}

static inline uint64_t hr_duration_middle(unsigned step) {
    unsigned shift = step < HR_STEPS_IN_DOUBLING ? 0 : step / HR_STEPS_IN_DOUBLING - 1;
    return ((uint64_t)(step - shift * HR_STEPS_IN_DOUBLING) << shift) + (UINT64_C(1) << shift) / 2;
}

#endif
