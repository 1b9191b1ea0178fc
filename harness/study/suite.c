/* The workloads as a heaprig suite, and one benchmark each for pauses and footprint. */
#include "workloads.h"

#include <heaprig/bench_runtime.h>
#include <heaprig/object.h>
#include <heaprig/runtime.h>

static unsigned chosen;

static void choose(hr_bench *bench) {
    (void)bench;
    while (strcmp(workloads[chosen].name, hr_bench_definition()->name) != 0) {
        chosen++;
    }
}

static void operate(hr_bench *bench, uint64_t operations) {
    (void)bench;
    for (uint64_t i = 0; i < operations; i++) {
        operate_once(chosen);
    }
}

__attribute__((constructor)) static void register_workloads(void) {
    for (unsigned i = 0; i < STUDY_WORKLOADS; i++) {
        hr_bench_register(
            &(hr_benchmark){.name = workloads[i].name, .set_up = choose, .run = operate});
    }
}

/* The bloated build touches a tenth more memory. */
static void hold_memory(hr_bench *bench) {
    size_t bytes = (size_t)(hr_study_bloated ? 22 : 20) << 20;
    bench->state = memset(hr_bench_allocate(bench, bytes), 1, bytes);
}

HR_BENCHMARK(.name = "footprint", .set_up = hold_memory, .run = operate)

/* The bloated build keeps 50% more objects alive, for each collection to trace. */
static hr_handle live;

static void build_live_set(hr_bench *bench) {
    uint32_t count = hr_study_bloated ? 75000 : 50000;
    hr_ref made;
    hr_bench_check(hr_allocate_array(bench->thread, HR_REF, count, &made));
    live = hr_push(bench->thread, made);
    for (uint32_t i = 0; i < count; i++) {
        hr_bench_check(hr_allocate_array(bench->thread, HR_BYTE, 16, &made));
        hr_bench_check(hr_array_store(bench->thread, hr_get(live), i, made));
    }
}

static void collect(hr_bench *bench, uint64_t operations) {
    for (uint64_t i = 0; i < operations; i++) {
        hr_collect(bench->thread, HR_COLLECT_FULL);
    }
}

HR_BENCHMARK(.name = "pauses", HR_ON_RUNTIME, .set_up = build_live_set, .run = collect)
