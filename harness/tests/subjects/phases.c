/* A suite that spends far longer in setting up than in its one operation. */
#include <heaprig/bench.h>
#include <unistd.h>

static void set_up(hr_bench *bench) {
    hr_bench_keep(bench);
    hr_bench_keep(usleep(100000));
}

static void run(hr_bench *bench, uint64_t operations) {
    hr_bench_keep(bench);
    hr_bench_keep(usleep(20000 * (useconds_t)operations));
}

HR_BENCHMARK(.name = "phases", .set_up = set_up, .run = run, .operations = 1)
