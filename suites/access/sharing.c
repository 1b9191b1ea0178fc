/* access/sharing: each thread counts in its own field of one object. */
#include <heaprig/bench_runtime.h>
#include <heaprig/safepoint.h>
#include <heaprig/unsafe.h>

enum { INCREMENTS_PER_POLL = 256, LINE_BYTES = 64 };

static hr_handle shared;

typedef struct {
    size_t offset;
    int64_t increments;
} counter;

/* One field more than there are threads. See first_field(). */
static const hr_type *define_counters(hr_bench *bench) {
    const char *field =
        strcmp(hr_bench_choice(bench, "fields"), "contended") == 0 ? ",long@" : ",long";
    char *spec = hr_bench_allocate(bench, (bench->threads + 1) * strlen(field) + 1);
    char *end = spec;
    for (unsigned i = 0; i <= bench->threads; i++) {
        end = stpcpy(end, field);
    }
    const hr_type *type;
    hr_bench_check(hr_type_define("Counters", spec + 1, &type));
    return type;
}

/* Skips a field that ends a line, or two threads could share nothing by luck. Nothing allocates
 * after this, so the object stays where it is. */
static uint32_t first_field(hr_ref object) {
    uintptr_t second = (uintptr_t)hr_unsafe_address(object, hr_field_offset(hr_type_of(object), 1));
    return second % LINE_BYTES == 0 ? 1 : 0;
}

static void set_up(hr_bench *bench) {
    counter *self = bench->state = hr_bench_allocate(bench, sizeof *self);
    if (bench->index == 0) {
        hr_ref object;
        hr_bench_check(hr_allocate(bench->thread, define_counters(bench), &object));
        hr_bench_check(hr_global_create(object, &shared));
    }
    hr_bench_barrier(bench);
    hr_ref object = hr_get(shared);
    self->offset = hr_field_offset(hr_type_of(object), first_field(object) + bench->index);
}

static void run(hr_bench *bench, uint64_t operations) {
    counter *self = bench->state;
    size_t offset = self->offset;
    for (uint64_t lap = 0; lap < operations / INCREMENTS_PER_POLL; lap++) {
        hr_ref object = hr_get(shared);
        for (int i = 0; i < INCREMENTS_PER_POLL; i++) {
            hr_unsafe_get_and_add_long(object, offset, 1);
        }
        hr_poll(bench->thread);
    }
    self->increments += (int64_t)operations;
}

static void tear_down(hr_bench *bench) {
    const counter *self = bench->state;
    if (hr_unsafe_get_long_volatile(hr_get(shared), self->offset) != self->increments) {
        hr_bench_fail("thread %u's counter missed an increment", bench->index);
    }
    hr_bench_barrier(bench);
    if (bench->index == 0) {
        hr_global_destroy(shared);
    }
}

HR_BENCHMARK(.name = "access/sharing", HR_ON_RUNTIME, .strategies = "generational",
             .ignored_axes = "heap layout poll",
             .description = "False sharing: each thread counts in its own field of one object",
             .operation = "one atomic increment", .set_up = set_up, .run = run,
             .tear_down = tear_down, .granule = INCREMENTS_PER_POLL,
             .parameters = {{"fields", "Whether the fields are side by side or @Contended",
                             HR_BENCH_CHOICE, "adjacent", "adjacent contended"}})
