/* A host is the memory manager that benchmarks run on: it starts it, attaches threads to it and
 * tells the meters what it does. Every function member is optional. */
#ifndef HEAPRIG_BENCH_HOST_H
#define HEAPRIG_BENCH_HOST_H

#include <heaprig/bench.h>
#include <heaprig/ergonomics.h>

#define HR_MALLOC_STRATEGIES "glibc jemalloc tcmalloc mimalloc"

/* The variant of code that is built only once. */
enum { HR_ANY_VARIANT };

/* The rank of a strategy that a user adds to a shipped workload, which makes it the default. */
enum { HR_GUEST_RANK = -1 };

/* A gauge that the host leaves alone is not reported. */
#define HR_UNMEASURED UINT64_MAX

typedef struct hr_bench_gauges {
    uint64_t heap_used;
    uint64_t heap_committed;
    uint64_t direct;
    uint64_t pool;
} hr_bench_gauges;

/* Counted from the start of the process; the meters take differences. */
typedef struct hr_bench_totals {
    uint64_t allocated;
    uint64_t collections; /* left alone by a manager that never collects */
    uint64_t capacity;    /* set only by one that can allocate no more than this, ever */
    /* Set only by one that has an old space: its completed cycles, and the bytes put into it. */
    uint64_t old_collections;
    uint64_t tenured;
} hr_bench_totals;

typedef struct hr_bench_host {
    const char *strategies;
    const char *description;   /* of those strategies */
    const hr_bench_axis *axes; /* ends with a nameless one */
    /* Among a benchmark's definitions the lowest rank has the default strategy. A definition with
     * no `run` takes all but its host and strategies from that one. */
    int rank;
    bool has_one_thread; /* a cell with more is skipped */
    bool is_audited;     /* of a second build, which is never measured; see hr_audit_allocate */
    uint64_t warm_up_ns; /* what a sample usually spends on starting and warming up the host */

    /* Why `strategy` can't run here, and the cure; or NULL. */
    const char *(*unavailable)(const char *strategy);
    /* Replaces this process with a JVM that answers `request`, a NULL-ended list of arguments. */
    void (*launch_jvm)(const hr_bench *bench, char *const *request);

    void (*start)(const hr_bench *bench);
    /* The build of the benchmark's code that fits what was started. */
    unsigned (*variant)(void);
    void (*stop)(void);
    void (*attach)(hr_bench *bench);
    void (*detach)(hr_bench *bench);
    /* Bracket every wait of an attached thread. */
    void (*block)(hr_bench *bench);
    void (*unblock)(hr_bench *bench);

    /* Called from a thread that is not attached, at any time; it must not wait for a pause. */
    void (*read_gauges)(hr_bench_gauges *gauges);
    /* Puts exact high-water marks in place of the gauges' highest readings. */
    void (*read_peaks)(hr_bench_gauges *peaks);
    /* These two are called on an attached thread while the other workers wait. */
    void (*read_totals)(hr_bench *bench, hr_bench_totals *totals);
    uint64_t (*measure_live_bytes)(hr_bench *bench);
} hr_bench_host;

/* The benchmark that this process runs. */
const hr_benchmark *hr_bench_definition(void);

/* Whether the cell has a value for `axis`, given or by default. */
bool hr_bench_has(const char *axis);

/* The axes that decide the processor count, and the count under this cgroup and affinity. */
hr_ergonomics_options hr_bench_processor_options(void);
unsigned hr_bench_processors(void);

/* The `heap` axis in bytes, or else the benchmark's default, or else 0. Likewise `direct_limit`,
 * whose default yields to a lower limit that the cgroup implies. */
uint64_t hr_bench_heap_bytes(const hr_bench *bench);
uint64_t hr_bench_direct_limit(const hr_bench *bench);

/* Notes a setting that took effect, for the sample's record. Call it from `start`. */
void hr_bench_note_effective(const char *name, uint64_t value);

/* The calling thread's number among the sample's threads, or -1 if it is none of them. */
int hr_bench_current_thread(void);
/* How many numbers have been given out. */
unsigned hr_bench_thread_count(void);

/* Neither takes a lock. Times are hr_bench_now_ns's, and `kind` is a string constant. */
void hr_bench_record_pause(unsigned thread, const char *kind, uint64_t start_ns, uint64_t end_ns);
void hr_bench_record_time_to_safepoint(uint64_t elapsed_ns);

/* A strategy's functions. A collector has `allocate_roots`, and any other has `free`. */
typedef struct hr_block_source {
    void *(*allocate)(size_t bytes);
    void *(*allocate_zeroed)(size_t bytes);
    void *(*allocate_roots)(size_t bytes);
    void (*free)(void *block, size_t bytes);
} hr_block_source;

/* An audited build calls the strategy through these. They fail the cell if a block is misaligned,
 * overlaps one in use, is not zeroed, or is overwritten. `bytes` is not 0. */
void *hr_audit_allocate(const hr_block_source *source, size_t bytes, bool zeroed);
void hr_audit_free(const hr_block_source *source, void *block, size_t bytes);

#endif
