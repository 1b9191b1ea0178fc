#include <heaprig/bench_runtime.h>
#include <heaprig/safepoint.h>
#include <heaprig/slice.h>

enum { SLICE_BYTES = 64 * 1024, INTS = SLICE_BYTES / sizeof(int32_t) };

static void set_up(hr_bench *bench) {
    hr_handle *slice = bench->state = hr_bench_allocate(bench, sizeof *slice);
    *slice = hr_push(bench->thread, HR_NULL);
    hr_bench_check(hr_slice_allocate(bench->thread, SLICE_BYTES, *slice));
    for (size_t i = 0; i < INTS; i++) {
        hr_bench_check(hr_slice_set_int(*slice, i * sizeof(int32_t), (int32_t)i));
    }
}

static void run(hr_bench *bench, uint64_t operations) {
    hr_handle slice = *(hr_handle *)bench->state;
    for (uint64_t lap = 0; lap < operations / INTS; lap++) {
        hr_span span = hr_slice_span(slice);
        uint32_t sum = 0;
        for (size_t index = 0; hr_span_fits(span, index, sizeof sum); index += sizeof sum) {
            int32_t value;
            hr_bench_check(hr_span_get_int(span, index, &value));
            sum += (uint32_t)value;
        }
        if (sum != INTS * (INTS - 1) / 2) {
            hr_bench_fail("the slice's ints add up to %u", sum);
        }
        hr_poll(bench->thread);
    }
}

HR_BENCHMARK(.name = "slice/scan", HR_ON_RUNTIME, .strategies = "generational",
             .ignored_axes = "heap", .description = "Checked reads of a 64 KiB Slice, in order",
             .operation = "one checked getInt", .set_up = set_up, .run = run, .granule = INTS)
