/* A service whose heap is large and calm, and whose requests each use a large buffer. A direct
 * buffer's object is too small to bring on a collection, so dead buffers pile up to the limit. */
#include "strategies.h"

#include <heaprig/runtime.h>

enum { REQUESTS = 2000, PERIOD_NS = 500000, LIVE_OBJECTS = 1 << 20 };

static void set_up(hr_bench *bench) {
    hr_thread *thread = bench->thread;
    const hr_type *entry;
    hr_bench_check(hr_type_define("Entry", "ref,long", &entry));
    hr_handle list = hr_push(thread, HR_NULL);
    for (size_t i = 0; i < LIVE_OBJECTS / bench->threads; i++) {
        hr_ref added;
        hr_bench_check(hr_allocate(thread, entry, &added));
        hr_store_ref(thread, added, hr_field_offset(entry, 0), hr_get(list));
        hr_set(list, added);
    }
    hr_collect(thread, HR_COLLECT_FULL);
}

HR_INLINE void serve(buffer_kind kind, hr_bench *bench, size_t size, uint64_t requests) {
    uint64_t due_ns = hr_bench_now_ns();
    for (uint64_t i = 0; i < requests; i++, due_ns += PERIOD_NS) {
        hr_bench_sleep_until(bench, due_ns);
        uint64_t start_ns = hr_bench_now_ns();
        any_buffer buffer = get_touched_buffer(kind, bench->thread, size);
        give_up_buffer(kind, bench->thread, buffer);
        uint64_t end_ns = hr_bench_now_ns();
        hr_bench_add_time(bench, end_ns - start_ns);
        hr_bench_record_request(bench, end_ns - due_ns);
    }
}

static void run(hr_bench *bench, uint64_t operations) {
    size_t size = hr_bench_parameter(bench, "size");
    buffer_kind kind = kind_of(bench);
    WITH_CONSTANT_KIND(kind, serve, bench, size, operations);
}

HR_BENCHMARK(.name = "buffers/cleaner-lag", RUNTIME_BUFFERS(HR_BUFFER_STRATEGIES),
             .description = "2,000 requests a second that each use a buffer, beside a calm heap",
             .operation = "get a buffer, write to each of its pages, give it up", .set_up = set_up,
             .run = run,
             .parameters = {BUFFER_SIZE_AXIS("262144", 1 << 30),
                            {.name = "explicit_gc",
                             .description =
                                 "Whether reaching the direct limit may ask for a collection",
                             .type = HR_BENCH_CHOICE,
                             .default_value = "enabled",
                             .choices = "enabled disabled"}},
             .operations = REQUESTS, .direct_limit = 128 << 20)
