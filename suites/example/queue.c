/* A benchmark of your own: what does one message through a queue cost? */
#include <heaprig/bench.h>
#include <stdlib.h>
#include <string.h>

enum { DEPTH = 64 };

static void run(hr_bench *bench, uint64_t operations) {
    size_t size = hr_bench_parameter(bench, "size");
    void *queue[DEPTH] = {0};
    for (uint64_t i = 0; i < operations; i++) {
        void *message = malloc(size);
        if (!message) {
            hr_bench_out_of_memory("no room for a message of %zu bytes", size);
        }
        memset(message, 1, size);
        hr_bench_keep(message);
        free(queue[i % DEPTH]);
        queue[i % DEPTH] = message;
    }
    for (size_t i = 0; i < DEPTH; i++) {
        free(queue[i]);
    }
}

HR_BENCHMARK(.name = "mine/queue", .operation = "fill one message and drop the oldest", .run = run,
             .parameters = {{"size", "Bytes in a message", HR_BENCH_BYTES, "256", .minimum = 1}})
