/* The first thread allocates small blocks side by side and deals them out. Each thread then keeps
 * replacing its own and writing to them. A malloc that lets a thread reuse what it frees keeps the
 * threads on one another's cache lines for ever. */
#include "stamped.h"

enum { HELD = 8, WRITES = 32, LINE_BYTES = 64 };

/* The gap keeps the hands themselves off each other's lines. */
typedef struct {
    _Alignas(2 * LINE_BYTES) uint64_t *blocks[HELD];
} hand;

static hand *hands;

static void set_up(hr_bench *bench) {
    if (bench->index == 0) {
        hands = hr_bench_allocate(bench, bench->threads * sizeof *hands);
        for (size_t i = 0; i < HELD; i++) {
            for (unsigned thread = 0; thread < bench->threads; thread++) {
                hands[thread].blocks[i] = new_stamped(SMALLEST_BLOCK, thread);
            }
        }
    }
}

static void run(hr_bench *bench, uint64_t operations) {
    uint64_t **blocks = hands[bench->index].blocks;
    for (uint64_t i = 0; i < operations; i++) {
        free_stamped(blocks[i % HELD], bench->index);
        blocks[i % HELD] = new_stamped(SMALLEST_BLOCK, bench->index);
        for (uint64_t write = 0; write < WRITES; write++) {
            blocks[write % HELD][1] = write;
            hr_bench_keep(blocks);
        }
    }
}

static bool shares_line(const hr_bench *bench, const uint64_t *block) {
    for (unsigned thread = 0; thread < bench->threads; thread++) {
        for (size_t i = 0; thread != bench->index && i < HELD; i++) {
            if ((uintptr_t)hands[thread].blocks[i] / LINE_BYTES == (uintptr_t)block / LINE_BYTES) {
                return true;
            }
        }
    }
    return false;
}

static void tear_down(hr_bench *bench) {
    uint64_t **blocks = hands[bench->index].blocks;
    unsigned sharing = 0;
    for (size_t i = 0; i < HELD; i++) {
        sharing += shares_line(bench, blocks[i]);
    }
    hr_bench_count(bench, "falsely_shared", (double)sharing / HELD / bench->threads);
    hr_bench_barrier(bench);
    for (size_t i = 0; i < HELD; i++) {
        free_stamped(blocks[i], bench->index);
    }
}

HR_BENCHMARK(.name = "mallocs/false-sharing",
             .description = "Threads that write to small blocks, which began as neighbours",
             .operation = "replace one of 8 blocks of 16 bytes, and write to each 4 times",
             .set_up = set_up, .run = run, .tear_down = tear_down, .granule = HELD,
             .metrics = {{"falsely_shared", "Blocks that end on a cache line with another thread's",
                          "fraction", .title = "Blocks on a shared cache line"}})
