/* slice/scan and slice/random: checked reads of a slice whose ints count up from 0. */
#include <heaprig/bench_runtime.h>
#include <heaprig/safepoint.h>
#include <heaprig/slice.h>

enum { SLICE_BYTES = 64 * 1024, INTS = SLICE_BYTES / sizeof(int32_t), RANDOM_READS = 4096 };

/* The twin's JIT compiles for the processor that it runs on; this is the nearest thing in C.
 * ThreadSanitizer cannot run the resolver that it needs. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define FOR_THIS_PROCESSOR __attribute__((target_clones("avx2", "default")))
#else
#define FOR_THIS_PROCESSOR
#endif

typedef struct {
    hr_handle slice;
    uint32_t random_sum;
    uint32_t random_indexes[RANDOM_READS];
} reader;

static void set_up(hr_bench *bench) {
    reader *self = bench->state = hr_bench_allocate(bench, sizeof *self);
    bool direct = strcmp(hr_bench_choice(bench, "backing"), "direct") == 0;
    self->slice = hr_push(bench->thread, HR_NULL);
    hr_bench_check((direct ? hr_slice_allocate_direct
                           : hr_slice_allocate)(bench->thread, SLICE_BYTES, self->slice));
    for (size_t i = 0; i < INTS; i++) {
        hr_bench_check(hr_slice_set_int(self->slice, i * sizeof(int32_t), (int32_t)i));
    }
    uint32_t state = 1;
    for (size_t i = 0; i < RANDOM_READS; i++) {
        state = state * 1664525 + 1013904223;
        uint32_t element = (state >> 16) % INTS;
        self->random_indexes[i] = element * (uint32_t)sizeof(int32_t);
        self->random_sum += element;
    }
}

HR_INLINE uint32_t read_int(hr_span span, size_t index) {
    int32_t value;
    hr_bench_check(hr_span_get_int(span, index, &value));
    return (uint32_t)value;
}

static void check_sum(uint32_t sum, uint32_t expected) {
    if (sum != expected) {
        hr_bench_fail("the ints that were read add up to %u, not %u", sum, expected);
    }
}

FOR_THIS_PROCESSOR static uint32_t sum_in_order(hr_handle slice) {
    hr_span span = hr_slice_span(slice);
    uint32_t sum = 0;
    for (size_t index = 0; hr_span_fits(span, index, sizeof sum); index += sizeof sum) {
        sum += read_int(span, index);
    }
    return sum;
}

static void run_scan(hr_bench *bench, uint64_t operations) {
    const reader *self = bench->state;
    for (uint64_t lap = 0; lap < operations / INTS; lap++) {
        check_sum(sum_in_order(self->slice), INTS * (INTS - 1) / 2);
        hr_poll(bench->thread);
    }
}

static void run_random(hr_bench *bench, uint64_t operations) {
    const reader *self = bench->state;
    for (uint64_t lap = 0; lap < operations / RANDOM_READS; lap++) {
        hr_span span = hr_slice_span(self->slice);
        uint32_t sum = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < RANDOM_READS; i++) {
            sum += read_int(span, self->random_indexes[i]);
        }
        check_sum(sum, self->random_sum);
        hr_poll(bench->thread);
    }
}

#define READ_BENCHMARK(benchmark, order, function, reads)                                          \
    HR_BENCHMARK(.name = (benchmark), HR_ON_RUNTIME, .strategies = "generational",                 \
                 .ignored_axes = "heap poll",                                                      \
                 .description = "Checked reads of a 64 KiB Slice, " order,                         \
                 .operation = "one checked getInt", .set_up = set_up, .run = (function),           \
                 .granule = (reads),                                                               \
                 .parameters = {                                                                   \
                     {"backing", "Where the bytes are", HR_BENCH_CHOICE, "heap", "heap direct"}})

READ_BENCHMARK("slice/scan", "in order", run_scan, INTS)
READ_BENCHMARK("slice/random", "at random", run_random, RANDOM_READS)
