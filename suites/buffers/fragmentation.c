/* Bursts of 16 MiB, each of another size of buffer. One buffer in 64 outlives its burst by several
 * rounds, and pins whatever it was cut from. A thread needs 22 MiB at most. */
#include "shelf.h"

enum {
    BURST_BYTES = 16 << 20,
    SMALLEST = 512,
    LARGEST = 32768,
    SIZE_FACTOR = 4,
    ROUND = BURST_BYTES / 512 + BURST_BYTES / 2048 + BURST_BYTES / 8192 + BURST_BYTES / 32768,
    SURVIVOR_GAP = 64,
    SURVIVORS = 6 * ROUND / SURVIVOR_GAP,
};

typedef struct {
    shelf burst;
    shelf survivors;
    uint64_t survived;
} fragmentation;

static void set_up(hr_bench *bench) {
    fragmentation *self = bench->state = hr_bench_allocate(bench, sizeof *self);
    self->burst = shelf_create(bench, BURST_BYTES / SMALLEST);
    self->survivors = shelf_create(bench, SURVIVORS);
}

HR_INLINE void burst(buffer_kind kind, hr_thread *thread, fragmentation *self, size_t size) {
    size_t brief = 0;
    for (size_t i = 0; i < BURST_BYTES / size; i++) {
        if (i % SURVIVOR_GAP != 0) {
            shelf_stock(kind, thread, &self->burst, brief++, size);
            continue;
        }
        size_t slot = self->survived % SURVIVORS;
        if (self->survived++ >= SURVIVORS) {
            shelf_give_up(kind, thread, &self->survivors, slot);
        }
        shelf_stock(kind, thread, &self->survivors, slot, size);
        poll_if_attached(kind, thread);
    }
    for (size_t slot = 0; slot < brief; slot++) {
        shelf_give_up(kind, thread, &self->burst, slot);
        poll_if_attached(kind, thread);
    }
}

HR_INLINE void rounds(buffer_kind kind, hr_bench *bench, uint64_t count) {
    for (; count > 0; count--) {
        for (size_t size = SMALLEST; size <= LARGEST; size *= SIZE_FACTOR) {
            burst(kind, bench->thread, bench->state, size);
        }
    }
}

static void run(hr_bench *bench, uint64_t operations) {
    buffer_kind kind = kind_of(bench);
    WITH_CONSTANT_KIND(kind, rounds, bench, operations / ROUND);
}

static void tear_down(hr_bench *bench) {
    const fragmentation *self = bench->state;
    shelf_destroy(bench, &self->burst, 0);
    shelf_destroy(bench, &self->survivors, self->survived < SURVIVORS ? self->survived : SURVIVORS);
}

/* A sample is long enough for the survivors to be replaced. */
HR_BENCHMARK(.name = "buffers/fragmentation", BUFFERS_HOST,
             .description = "Bursts of changing size, of which a few buffers live on",
             .operation = "get a buffer, write to each of its pages, and give it up later",
             .set_up = set_up, .run = run, .tear_down = tear_down, .granule = 8 * ROUND,
             .direct_limit = 1 << 30)
