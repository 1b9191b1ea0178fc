/* Each thread replaces the blocks of a table, and then all move on to the next table. So with two
 * threads or more, every block is freed by another thread, however they are scheduled. */
#include "stamped.h"

enum { SLOTS = 32768, LARGEST = 256 };

typedef struct {
    uint64_t random;
    unsigned table;
} trader;

static uint64_t **blocks; /* a table for each thread */

static void run(hr_bench *bench, uint64_t operations) {
    trader *self = bench->state;
    uint64_t random = self->random;
    for (uint64_t round = 0; round < operations / SLOTS; round++) {
        size_t first = (size_t)self->table * SLOTS;
        for (size_t slot = first; slot < first + SLOTS; slot++) {
            free_stamped(blocks[slot], slot);
            blocks[slot] = new_stamped(random_size(&random, LARGEST), slot);
        }
        self->table = (self->table + 1) % bench->threads;
        hr_bench_barrier(bench);
    }
    self->random = random;
}

static void set_up(hr_bench *bench) {
    trader *self = bench->state = hr_bench_allocate(bench, sizeof *self);
    *self = (trader){random_seed(bench->index), bench->index};
    if (bench->index == 0) {
        blocks = hr_bench_allocate(bench, (size_t)bench->threads * SLOTS * sizeof *blocks);
    }
    hr_bench_barrier(bench);
    run(bench, SLOTS);
}

static void tear_down(hr_bench *bench) {
    size_t first = (size_t)bench->index * SLOTS;
    for (size_t slot = first; slot < first + SLOTS; slot++) {
        free_stamped(blocks[slot], slot);
    }
}

HR_BENCHMARK(.name = "mallocs/exchange", .description = "Threads that free each other's blocks",
             .operation = "free a block of another thread's, and allocate one of 16 to 256 bytes",
             .set_up = set_up, .run = run, .tear_down = tear_down, .granule = SLOTS)
