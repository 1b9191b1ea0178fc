/* Each of the sample's threads starts one brief thread after another. A brief thread has to fill
 * its caches from nothing, and leaves blocks behind for a much later one to free. */
#include "stamped.h"

#include <errno.h>
#include <pthread.h>

enum { BLOCKS = 1024, BEQUEATHED = 128, GENERATIONS = 32, LARGEST = 512 };

typedef struct {
    uint64_t *estates[GENERATIONS][BEQUEATHED];
    uint64_t random;
    unsigned generation;
} lineage;

static void *live(void *argument) {
    lineage *self = argument;
    uint64_t **estate = self->estates[self->generation++ % GENERATIONS];
    uint64_t *blocks[BLOCKS];
    for (size_t i = 0; i < BLOCKS; i++) {
        blocks[i] = new_stamped(random_size(&self->random, LARGEST), i);
    }
    for (size_t i = 0; i < BLOCKS; i++) {
        uint64_t *dead = blocks[i];
        if (i % (BLOCKS / BEQUEATHED) == 0) {
            uint64_t **bequest = &estate[i / (BLOCKS / BEQUEATHED)];
            dead = *bequest;
            *bequest = blocks[i];
        }
        free_stamped(dead, i);
    }
    return NULL;
}

/* Not hr_bench_spawn, which keeps a record of each thread on the heap that is being measured. */
static void run(hr_bench *bench, uint64_t operations) {
    for (uint64_t i = 0; i < operations; i++) {
        pthread_t brief;
        errno = pthread_create(&brief, NULL, live, bench->state);
        if (errno) {
            hr_bench_fail("cannot start a thread: %m");
        }
        pthread_join(brief, NULL);
    }
}

static void set_up(hr_bench *bench) {
    lineage *self = bench->state = hr_bench_allocate(bench, sizeof *self);
    self->random = random_seed(bench->index);
    run(bench, GENERATIONS);
}

static void tear_down(hr_bench *bench) {
    lineage *self = bench->state;
    for (size_t generation = 0; generation < GENERATIONS; generation++) {
        for (size_t i = 0; i < BEQUEATHED; i++) {
            free_stamped(self->estates[generation][i], i * (BLOCKS / BEQUEATHED));
        }
    }
}

HR_BENCHMARK(.name = "mallocs/thread-churn", .description = "Threads that come and go",
             .operation = "run a thread that allocates 1,024 blocks, of which 128 outlive it",
             .set_up = set_up, .run = run, .tear_down = tear_down)
