/* Writing a benchmark. Link `heaprig::bench`, which supplies main():
 *
 *     static void run(hr_bench *bench, uint64_t operations) {
 *         size_t size = hr_bench_parameter(bench, "size");
 *         for (uint64_t i = 0; i < operations; i++) {
 *             void *block = malloc(size);
 *             hr_bench_keep(block);
 *             free(block);
 *         }
 *     }
 *
 *     HR_BENCHMARK(.name = "mine/malloc", .operation = "one malloc and free", .run = run,
 *                  .parameters = {{"size", "Bytes in a block", HR_BENCH_BYTES, "256"}})
 *
 * Every thread of a sample calls `set_up`, then `run` to warm up, then `run` again to be measured,
 * then `tear_down`. All threads finish one step before any starts the next. Each sample is a fresh
 * process, so static variables are a fine place for what the threads share. */
#ifndef HEAPRIG_BENCH_H
#define HEAPRIG_BENCH_H

#include <heaprig/descriptors.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One thread of a sample. */
typedef struct hr_bench {
    void *state;              /* yours, from `set_up` to `tear_down` */
    struct hr_thread *thread; /* the attached thread if the benchmark is on our runtime */
    const char *strategy;
    unsigned index;   /* from 0 */
    unsigned threads; /* the value of the `threads` axis */
} hr_bench;

enum { HR_BENCH_MOST_PARAMETERS = 8, HR_BENCH_MOST_METRICS = 8 };

typedef struct hr_benchmark {
    const char *name;
    const char *description;
    const char *operation; /* what one operation is */

    void (*set_up)(hr_bench *bench);
    void (*run)(hr_bench *bench, uint64_t operations);
    void (*tear_down)(hr_bench *bench);

    hr_bench_axis parameters[HR_BENCH_MOST_PARAMETERS];
    hr_bench_metric metrics[HR_BENCH_MOST_METRICS];

    /* What the benchmark runs on (heaprig/bench_host.h); by default, malloc. Several definitions
     * may share a name if they differ in strategies or variant. */
    const struct hr_bench_host *host;
    const char *strategies;   /* the first is the default; NULL for the host's */
    const char *ignored_axes; /* those of the host that make no difference here */
    unsigned variant;         /* which build of the code this is, in the host's numbering */

    /* The bytes that all threads together keep alive, for `heap: 3x`. */
    uint64_t (*live_bytes)(const hr_bench *bench);
    /* Default limits, which are otherwise left to the runtime's ergonomics. */
    uint64_t heap_per_thread;
    double heap_multiple; /* of `live_bytes` */
    uint64_t direct_limit;

    uint64_t granule;    /* `operations` is always a multiple of this */
    uint64_t minimum_ns; /* the shortest sample that shows what the benchmark is about */
    uint64_t operations; /* if set, a sample is just so many, with no calibration or warm-up */
    bool single_driver;  /* only one thread calls the steps, and it spawns what it needs */
} hr_benchmark;

void hr_bench_register(const hr_benchmark *benchmark);

#define HR_BENCH_PASTE_(left, right) left##right
#define HR_BENCH_PASTE(left, right) HR_BENCH_PASTE_(left, right)

/* Defines a benchmark from members of hr_benchmark. `name` and `run` are required.
 *
 * It also starts the file's code on a page, so that a change to another file cannot move it within
 * its pages. That alone can change a tight loop's time by several percent. */
// clang-format off
#define HR_BENCHMARK(...)                                                                          \
    __asm__(".pushsection .text\n.p2align 12\n.popsection");                                       \
    __attribute__((constructor)) static void HR_BENCH_PASTE(hr_register_, __COUNTER__)(void) {     \
        _Pragma("GCC diagnostic push")                                                             \
        _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")                         \
        static const hr_benchmark benchmark = {__VA_ARGS__};                                       \
        _Pragma("GCC diagnostic pop")                                                              \
        hr_bench_register(&benchmark);                                                             \
    }
// clang-format on

/* Makes the compiler produce `value`, an integer or a pointer, and every store before it. */
#define hr_bench_keep(value) __asm__ volatile("" : : "r"(value) : "memory")

/* Look parameters up outside the loop. For a choice, hr_bench_parameter gives its position. */
uint64_t hr_bench_parameter(const hr_bench *bench, const char *name);
const char *hr_bench_choice(const hr_bench *bench, const char *name);

/* Adds to one of the benchmark's own metrics. Threads add up, in every step but the warm-up. */
void hr_bench_count(hr_bench *bench, const char *metric, double amount);

/* End the sample, from any thread, as `failed`, `skipped` or `oom`. */
__attribute__((noreturn, format(printf, 1, 2))) void hr_bench_fail(const char *format, ...);
__attribute__((noreturn, format(printf, 1, 2))) void hr_bench_skip(const char *format, ...);
__attribute__((noreturn, format(printf, 1, 2))) void hr_bench_out_of_memory(const char *format,
                                                                            ...);

/* Zeroed memory on cache lines of its own, for `state`. It is freed after `tear_down`. */
void *hr_bench_allocate(hr_bench *bench, size_t bytes);

/* The process's resident memory at this moment. It allocates nothing. */
uint64_t hr_bench_resident_bytes(void);

/* Work on a schedule. A request's latency runs from when it was due, not from when it began. */
uint64_t hr_bench_now_ns(void);
void hr_bench_sleep_until(hr_bench *bench, uint64_t due_ns);
void hr_bench_record_request(hr_bench *bench, uint64_t latency_ns);

/* If `run` also waits, it adds up its operations' own time here, and `time` is taken from that. */
void hr_bench_add_time(hr_bench *bench, uint64_t elapsed_ns);

/* Waits for all the threads that run the steps. On our runtime, this may collect, as may
 * hr_bench_sleep_until and hr_bench_join. */
void hr_bench_barrier(hr_bench *bench);

/* Runs `body` on a further thread, attached like the caller, with its `index` and the given
 * `state`. Join it by the end of `tear_down`. Its operations do not count; its CPU time does. */
hr_bench *hr_bench_spawn(hr_bench *bench, void (*body)(hr_bench *helper), void *state);
void hr_bench_join(hr_bench *bench, hr_bench *helper);

#ifdef __cplusplus
}
#endif

#endif
