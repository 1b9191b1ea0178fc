/* access/checks: what each layer of checking adds to the same reads of one pooled buffer. */
#include <heaprig/bench_runtime.h>
#include <heaprig/pool.h>
#include <heaprig/safepoint.h>
#include <heaprig/slice.h>

enum { BUFFER_BYTES = 16 * 1024, READS = 2048 };

/* In the order of the axis's choices. */
typedef enum { UNSAFE, SPAN, SLICE, BUFFER } accessor;

typedef struct {
    hr_buffer buffer;
    char *address;
    hr_handle slice;
    uint32_t sum;
    uint32_t indexes[READS];
} reader;

static void set_up(hr_bench *bench) {
    reader *self = bench->state = hr_bench_allocate(bench, sizeof *self);
    hr_bench_check(hr_pool_allocate(bench->thread, BUFFER_BYTES, &self->buffer));
    hr_bench_check(hr_buffer_address(self->buffer, &self->address));
    self->slice = hr_push(bench->thread, HR_NULL);
    hr_bench_check(
        hr_slice_wrap_memory(bench->thread, self->address, BUFFER_BYTES, HR_NO_BASE, self->slice));
    for (size_t i = 0; i < BUFFER_BYTES; i++) {
        hr_bench_check(hr_buffer_set_byte(self->buffer, i, (uint8_t)i));
    }
    /* Scattered, so that no compiler can prove the checks and drop them. */
    for (uint32_t i = 0; i < READS; i++) {
        self->indexes[i] = i * 7919 % BUFFER_BYTES;
        self->sum += (uint8_t)self->indexes[i];
    }
}

HR_INLINE uint32_t sum_through(accessor way, const reader *self) {
    hr_span span = hr_slice_span(self->slice);
    uint32_t sum = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < READS; i++) {
        size_t index = self->indexes[i];
        uint8_t value;
        if (way == UNSAFE) {
            value = (uint8_t)hr_unsafe_get_byte_at(self->address + index);
        } else if (way == SPAN) {
            hr_bench_check(hr_span_get_unsigned_byte(span, index, &value));
        } else if (way == SLICE) {
            hr_bench_check(hr_slice_get_unsigned_byte(self->slice, index, &value));
        } else {
            hr_bench_check(hr_buffer_get_byte(self->buffer, index, &value));
        }
        sum += value;
    }
    return sum;
}

static void run(hr_bench *bench, uint64_t operations) {
    const reader *self = bench->state;
    accessor way = (accessor)hr_bench_parameter(bench, "accessor");
    for (uint64_t lap = 0; lap < operations / READS; lap++) {
        uint32_t sum = way == UNSAFE  ? sum_through(UNSAFE, self)
                       : way == SPAN  ? sum_through(SPAN, self)
                       : way == SLICE ? sum_through(SLICE, self)
                                      : sum_through(BUFFER, self);
        if (sum != self->sum) {
            hr_bench_fail("the bytes that were read add up to %u, not %u", sum, self->sum);
        }
        hr_poll(bench->thread);
    }
}

static void tear_down(hr_bench *bench) {
    const reader *self = bench->state;
    hr_bench_check(hr_buffer_release(bench->thread, self->buffer, NULL));
}

HR_BENCHMARK(.name = "access/checks", HR_ON_RUNTIME, .strategies = "generational",
             .ignored_axes = "heap layout poll",
             .description =
                 "Scattered reads through Unsafe, a Slice and a reference-counted buffer",
             .operation = "one read of a byte", .set_up = set_up, .run = run,
             .tear_down = tear_down, .granule = READS,
             .parameters = {{"accessor", "What the reads go through", HR_BENCH_CHOICE, "slice",
                             "unsafe span slice buffer"}})
