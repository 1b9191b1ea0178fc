#include "peers/hotspot.h"
#include "strategies.h"

enum { LAP = 256, BUFFER_BYTES = 256 };

static void retain_and_release(hr_bench *bench, uint64_t operations) {
    hr_thread *thread = bench->thread;
    const hr_buffer buffer = *(hr_buffer *)bench->state;
    for (uint64_t laps = operations / LAP; laps > 0; laps--) {
        for (unsigned i = 0; i < LAP; i++) {
            hr_bench_check(hr_buffer_retain(thread, buffer));
            hr_bench_keep(0);
            hr_bench_check(hr_buffer_release(thread, buffer, NULL));
            hr_bench_keep(0);
        }
        hr_poll(thread);
    }
}

static void borrow(hr_bench *helper) {
    retain_and_release(helper, LAP);
}

static void set_up(hr_bench *bench) {
    hr_buffer *buffer = bench->state = hr_bench_allocate(bench, sizeof *buffer);
    hr_bench_check(hr_pool_allocate(bench->thread, BUFFER_BYTES, buffer));
    if (strcmp(hr_bench_choice(bench, "sharing"), "lent") == 0) {
        hr_bench_join(bench, hr_bench_spawn(bench, borrow, buffer));
    }
}

static void tear_down(hr_bench *bench) {
    bool freed;
    hr_bench_check(hr_buffer_release(bench->thread, *(hr_buffer *)bench->state, &freed));
    if (!freed) {
        hr_bench_fail("the buffer's count did not come back to 1");
    }
}

HR_BENCHMARK(.name = "buffers/retain", RUNTIME_BUFFERS("pooled"),
             .description = "Counting references to a buffer, with no contention",
             .operation = "one retain and one release", .set_up = set_up, .run = retain_and_release,
             .tear_down = tear_down, .granule = LAP,
             .parameters = {{.name = "sharing",
                             .description = "Whether another thread has ever counted the buffer",
                             .type = HR_BENCH_CHOICE,
                             .default_value = "private",
                             .choices = "private lent"}})
HR_JAVA_TWIN("buffers/retain", "netty")
