/* access/alignment: what a long costs by where it lies in a cache line. */
#include <heaprig/bench_runtime.h>
#include <heaprig/safepoint.h>
#include <heaprig/unsafe.h>

/* 8 KiB, so that every access hits the first-level cache. No long crosses a page. */
enum { LINE_BYTES = 64, STRIDE_BYTES = 2 * LINE_BYTES, LONGS = 64 };

/* In the order of the axis's choices. */
static const size_t offsets[] = {0, 1, LINE_BYTES - 4};

typedef struct {
    void *block;
    char *first;
    int64_t laps;
} counters;

static void set_up(hr_bench *bench) {
    counters *self = bench->state = hr_bench_allocate(bench, sizeof *self);
    size_t bytes = (LONGS + 1) * STRIDE_BYTES;
    hr_bench_check(hr_unsafe_allocate_memory(bytes, &self->block));
    hr_bench_check(
        hr_unsafe_set_memory(bench->thread, HR_NO_BASE, (uintptr_t)self->block, bytes, 0));
    self->first = (char *)self->block + -(uintptr_t)self->block % STRIDE_BYTES +
                  offsets[hr_bench_parameter(bench, "alignment")];
}

static void run(hr_bench *bench, uint64_t operations) {
    counters *self = bench->state;
    char *first = self->first;
    for (uint64_t lap = 0; lap < operations / LONGS; lap++) {
#pragma GCC unroll 8
        for (size_t i = 0; i < LONGS; i++) {
            char *address = first + i * STRIDE_BYTES;
            hr_unsafe_put_long_at(address, hr_unsafe_get_long_at(address) + 1);
        }
        hr_poll(bench->thread);
    }
    self->laps += (int64_t)(operations / LONGS);
}

static void tear_down(hr_bench *bench) {
    counters *self = bench->state;
    for (size_t i = 0; i < LONGS; i++) {
        if (hr_unsafe_get_long_at(self->first + i * STRIDE_BYTES) != self->laps) {
            hr_bench_fail("counter %zu missed an increment", i);
        }
    }
    hr_unsafe_free_memory(self->block);
}

HR_BENCHMARK(.name = "access/alignment", HR_ON_RUNTIME, .strategies = "generational",
             .ignored_axes = "heap layout poll",
             .description = "Longs that are aligned, misaligned, or split between two cache lines",
             .operation = "one Unsafe getLong and putLong", .set_up = set_up, .run = run,
             .tear_down = tear_down, .granule = LONGS,
             .parameters = {{"alignment", "Where a long lies in its 64-byte line", HR_BENCH_CHOICE,
                             "aligned", "aligned misaligned line-split"}})
