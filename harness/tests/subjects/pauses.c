/* A suite that never pauses, unless $PAUSES is set: then it stops for 5 ms in each sample. */
#include <heaprig/bench_runtime.h>
#include <heaprig/safepoint.h>
#include <stdlib.h>
#include <unistd.h>

static void stall(void *data) {
    (void)data;
    usleep(5000);
}

static void run(hr_bench *bench, uint64_t operations) {
    (void)operations;
    hr_bench_add_time(bench, 1000);
    if (getenv("PAUSES")) {
        hr_safepoint_run(bench->thread, stall, NULL);
    }
}

HR_BENCHMARK(.name = "calm", HR_ON_RUNTIME, .run = run, .operations = 1)
