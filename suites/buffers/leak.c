/* Buffers travel in heap objects, as ByteBufs do, and now and then one is dropped unreleased. */
#include "strategies.h"

#include <heaprig/cleaner.h>
#include <heaprig/runtime.h>

enum { BUFFERS = 2000000, FORGET_EVERY = 100, BUFFER_BYTES = 256 };

static _Atomic uint64_t forgotten;
static _Atomic uint64_t reported;

static void count_report(void *data, const hr_leak *leak) {
    (void)data, (void)leak;
    reported++;
}

static void set_up(hr_bench *bench) {
    if (bench->index == 0) {
        hr_leak_options options = hr_leak_read_options();
        options.report = count_report;
        hr_bench_check(hr_leak_configure(options));
    }
}

static void handle_message(hr_thread *thread, bool forget) {
    hr_buffer buffer;
    hr_ref message;
    hr_bench_check(hr_pool_allocate(thread, BUFFER_BYTES, &buffer));
    hr_bench_check(hr_buffer_box(thread, buffer, &message));
    hr_buffer received = hr_buffer_unbox(message);
    hr_bench_check(hr_buffer_set_byte(received, 0, 1));
    if (forget) {
        forgotten++;
    } else {
        hr_bench_check(hr_buffer_release(thread, received, NULL));
    }
}

static void run(hr_bench *bench, uint64_t operations) {
    for (uint64_t i = 0; i < operations; i++) {
        handle_message(bench->thread, i % FORGET_EVERY == 0);
    }
    hr_bench_barrier(bench);
    if (bench->index == 0) {
        hr_collect(bench->thread, HR_COLLECT_FULL);
        hr_cleaner_drain(bench->thread);
        hr_bench_count(bench, "leaks_caught",
                       (double)atomic_exchange(&reported, 0) /
                           (double)atomic_exchange(&forgotten, 0));
    }
}

HR_BENCHMARK(.name = "buffers/leak", RUNTIME_BUFFERS("pooled"),
             .description = "One release in a hundred is forgotten",
             .operation = "get a buffer, box it, write one byte, and release it or forget to",
             .set_up = set_up, .run = run, .operations = BUFFERS,
             .metrics = {{.name = "leaks_caught",
                          .description = "The share of forgotten buffers that were reported",
                          .unit = "fraction",
                          .better = HR_BENCH_HIGHER_IS_BETTER}})
