/* The suite that docs/suites.md shows. */
#include <heaprig/bench.h>
#include <stdlib.h>

static void run(hr_bench *bench, uint64_t operations) {
    size_t size = hr_bench_parameter(bench, "size");
    uint64_t moves = 0;
    for (uint64_t i = 0; i < operations; i++) {
        void *block = malloc(size);
        uintptr_t before = (uintptr_t)block;
        hr_bench_keep(before);
        void *grown = realloc(block, 2 * size);
        if (!grown) {
            hr_bench_out_of_memory("no room for %zu bytes", 2 * size);
        }
        moves += (uintptr_t)grown != before;
        free(grown);
    }
    hr_bench_count(bench, "moved", (double)moves);
}

HR_BENCHMARK(.name = "mine/grow", .operation = "malloc, double and free one block", .run = run,
             .parameters = {{"size", "Bytes before it grows", HR_BENCH_BYTES, "256", .minimum = 1}},
             .metrics = {{"moved", "Blocks that realloc moved", "fraction", .per_operation = true}})
