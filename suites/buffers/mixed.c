/* Seven of eight buffers replace one of a few, and so die young. The rest replace one of many. */
#include "random.h"
#include "shelf.h"

enum { BRIEF_SLOTS = 32, SLOTS = 2048, SMALLEST = 64, DOUBLINGS = 10, LAP = 256 };

typedef struct {
    shelf slots;
    uint64_t random;
} mixed;

/* From 64 bytes to 64 KiB, with as many in each doubling. */
static size_t random_size(uint64_t *random) {
    uint32_t least = (uint32_t)SMALLEST << random_below(random, DOUBLINGS);
    return least + random_below(random, least);
}

static void set_up(hr_bench *bench) {
    mixed *self = bench->state = hr_bench_allocate(bench, sizeof *self);
    *self = (mixed){shelf_create(bench, SLOTS), random_seed(bench->index)};
    buffer_kind kind = kind_of(bench);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        shelf_stock(kind, bench->thread, &self->slots, slot, random_size(&self->random));
    }
}

HR_INLINE void replace(buffer_kind kind, hr_thread *thread, mixed *self, uint64_t laps) {
    const shelf slots = self->slots;
    uint64_t random = self->random;
    for (; laps > 0; laps--) {
        for (unsigned i = 0; i < LAP; i++) {
            size_t slot = random_below(&random, i % 8 == 0 ? SLOTS : BRIEF_SLOTS);
            shelf_give_up(kind, thread, &slots, slot);
            shelf_stock(kind, thread, &slots, slot, random_size(&random));
        }
        poll_if_attached(kind, thread);
    }
    self->random = random;
}

static void run(hr_bench *bench, uint64_t operations) {
    buffer_kind kind = kind_of(bench);
    WITH_CONSTANT_KIND(kind, replace, bench->thread, bench->state, operations / LAP);
}

static void tear_down(hr_bench *bench) {
    shelf_destroy(bench, &((mixed *)bench->state)->slots, SLOTS);
}

HR_BENCHMARK(.name = "buffers/mixed", BUFFERS_HOST,
             .description = "Buffers of 64 bytes to 64 KiB, most brief and some long-lived",
             .operation = "give up a buffer, get another, and write to each of its pages",
             .set_up = set_up, .run = run, .tear_down = tear_down, .granule = LAP,
             .direct_limit = 1 << 30)
