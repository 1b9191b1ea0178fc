#include "strategies.h"

enum { LAP = 256 };

HR_INLINE void cycle(buffer_kind kind, hr_thread *thread, size_t size, uint64_t laps) {
    for (; laps > 0; laps--) {
        for (unsigned i = 0; i < LAP; i++) {
            /* Unknown to the compiler each time, so finding its size class is part of the work. */
            __asm__ volatile("" : "+r"(size));
            any_buffer buffer = get_buffer(kind, thread, size);
            put_byte(kind, buffer, 0, (uint8_t)i);
            give_up_buffer(kind, thread, buffer);
        }
        poll_if_attached(kind, thread);
    }
}

static void run(hr_bench *bench, uint64_t operations) {
    size_t size = hr_bench_parameter(bench, "size");
    buffer_kind kind = kind_of(bench);
    WITH_CONSTANT_KIND(kind, cycle, bench->thread, size, operations / LAP);
}

HR_BENCHMARK(.name = "buffers/cycle", BUFFERS_HOST,
             .description = "One buffer after another, on one thread",
             .operation = "get a buffer, write one byte, give it up", .run = run,
             .parameters = {BUFFER_SIZE_AXIS("4096", 1 << 30)}, .granule = LAP,
             .direct_limit = 128 << 20)
