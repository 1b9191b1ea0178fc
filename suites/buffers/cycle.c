#include "strategies.h"

#include <heaprig/safepoint.h>

HR_INLINE void cycle(buffer_kind kind, hr_thread *thread, size_t size, uint64_t operations) {
    for (uint64_t i = 0; i < operations; i++) {
        any_buffer buffer = get_buffer(kind, thread, size);
        char *bytes = buffer_bytes(kind, buffer);
        bytes[0] = (char)i;
        hr_bench_keep(bytes);
        give_up_buffer(kind, thread, buffer);
        if (kind != MALLOCED) {
            hr_poll(thread);
        }
    }
}

static void run(hr_bench *bench, uint64_t operations) {
    buffer_kind kind = kind_of(bench);
    size_t size = hr_bench_parameter(bench, "size");
    WITH_CONSTANT_KIND(kind, cycle, bench->thread, size, operations);
}

#define CYCLE                                                                                      \
    .name = "buffers/cycle", .description = "A buffer that one thread gets and gives up at once",  \
    .operation = "get a buffer, write one byte and give it up", .run = run,                        \
    .parameters = {                                                                                \
        {"size", "Bytes in a buffer", HR_BENCH_BYTES, "4096", .minimum = 1, .maximum = 1 << 30}}

HR_BENCHMARK(CYCLE, HR_ON_RUNTIME, .strategies = HR_BUFFER_STRATEGIES,
             .ignored_axes = "layout poll", .direct_limit = 256 << 20)
HR_BENCHMARK(CYCLE, .strategies = HR_MALLOC_STRATEGIES)
