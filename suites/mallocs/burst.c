/* Each thread allocates 32 MiB of small blocks and frees them. The threads then go on at a trickle,
 * since most mallocs return memory only from within a call, and the resident memory is read. */
#include "stamped.h"

enum {
    BLOCKS = 65536,
    LARGEST = 1008,
    SURVIVOR_GAP = 1024,
    TRICKLE = 64,
    UNCACHED_BYTES = 512 << 10,
    MILLISECOND_NS = 1000000
};

typedef struct {
    uint64_t *blocks[BLOCKS];
    uint64_t random;
} burst;

static void set_up(hr_bench *bench) {
    burst *self = bench->state = hr_bench_allocate(bench, sizeof *self);
    self->random = random_seed(bench->index);
}

/* No thread frees until all have allocated, so the peak does not depend on the scheduler. */
static void run(hr_bench *bench, uint64_t operations) {
    burst *self = bench->state;
    bool has_survivors = hr_bench_parameter(bench, "survivors") != 0;
    for (uint64_t round = 0; round < operations / BLOCKS; round++) {
        for (size_t i = 0; i < BLOCKS; i++) {
            free_stamped(self->blocks[i], i);
            self->blocks[i] = new_stamped(random_size(&self->random, LARGEST), i);
        }
        hr_bench_barrier(bench);
        for (size_t i = 0; i < BLOCKS; i++) {
            if (!has_survivors || (i + 1) % SURVIVOR_GAP != 0) {
                free_stamped(self->blocks[i], i);
                self->blocks[i] = NULL;
            }
        }
    }
}

/* One block of each batch is too large for a thread's cache, whose fast path looks at no clock. */
static void trickle(hr_bench *bench, uint64_t *random) {
    uint64_t now_ns = hr_bench_now_ns();
    uint64_t end_ns = now_ns + hr_bench_parameter(bench, "calm_ms") * MILLISECOND_NS;
    for (; now_ns < end_ns; now_ns = hr_bench_now_ns()) {
        uint64_t *blocks[TRICKLE];
        for (size_t i = 0; i < TRICKLE; i++) {
            blocks[i] = new_stamped(i == 0 ? UNCACHED_BYTES : random_size(random, LARGEST), i);
        }
        for (size_t i = 0; i < TRICKLE; i++) {
            free_stamped(blocks[i], i);
        }
        hr_bench_sleep_until(bench, now_ns + MILLISECOND_NS);
    }
}

static void tear_down(hr_bench *bench) {
    burst *self = bench->state;
    trickle(bench, &self->random);
    hr_bench_barrier(bench);
    if (bench->index == 0) {
        hr_bench_count(bench, "rss_after_burst", (double)hr_bench_resident_bytes());
    }
    hr_bench_barrier(bench);
    for (size_t i = 0; i < BLOCKS; i++) {
        free_stamped(self->blocks[i], i);
    }
}

HR_BENCHMARK(.name = "mallocs/burst",
             .description = "A burst of 32 MiB on each thread, and what stays resident after it",
             .operation = "allocate a block of 16 to 1,008 bytes in new memory, and free it later",
             .set_up = set_up, .run = run, .tear_down = tear_down, .granule = BLOCKS,
             .operations = BLOCKS,
             .parameters = {{"survivors", "Whether one block in 1,024 outlives the burst",
                             HR_BENCH_CHOICE, "none", "none few"},
                            {"calm_ms", "Milliseconds of light work after the burst",
                             HR_BENCH_COUNT, "500", .maximum = 3600000}},
             .metrics = {{"rss_after_burst", "Resident memory at the end of the calm", "bytes",
                          .title = "Resident memory after the burst"}})
