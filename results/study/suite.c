/* The workloads as a heaprig suite, and one benchmark each for pauses and footprint. */
#include "workloads.h"

#include <heaprig/bench_runtime.h>
#include <heaprig/object.h>
#include <string.h>

static unsigned chosen;

static void choose(hr_bench *bench) {
    (void)bench;
    while (strcmp(hr_study_name(chosen), hr_bench_definition()->name) != 0) {
        chosen++;
    }
}

static void operate(hr_bench *bench, uint64_t operations) {
    (void)bench;
    for (uint64_t i = 0; i < operations; i++) {
        hr_study_operate(chosen);
    }
}

__attribute__((constructor)) static void register_workloads(void) {
    static hr_benchmark benchmarks[STUDY_WORKLOADS];
    for (unsigned i = 0; i < STUDY_WORKLOADS; i++) {
        benchmarks[i] = (hr_benchmark){.name = hr_study_name(i), .set_up = choose, .run = operate};
        hr_bench_register(&benchmarks[i]);
    }
}

/* The bloated build touches a tenth more memory. */
static void hold_memory(hr_bench *bench) {
    size_t bytes = (size_t)(hr_study_bloated ? 22 : 20) << 20;
    bench->state = memset(hr_bench_allocate(bench, bytes), 1, bytes);
}

HR_BENCHMARK(.name = "footprint", .set_up = hold_memory, .run = operate)

/* The bloated build keeps half as many more young objects alive, for each pause to copy. */
static void churn(hr_bench *bench, uint64_t operations) {
    uint32_t survivors = hr_study_bloated ? 6000 : 4000;
    hr_ref made;
    hr_bench_check(hr_allocate_array(bench->thread, HR_REF, survivors, &made));
    hr_handle ring = hr_push(bench->thread, made);
    for (uint64_t i = 0; i < operations; i++) {
        hr_bench_check(hr_allocate_array(bench->thread, HR_BYTE, 16, &made));
        hr_bench_check(hr_array_store(bench->thread, hr_get(ring), i % survivors, made));
    }
    hr_pop(bench->thread, ring);
}

HR_BENCHMARK(.name = "pauses", HR_ON_RUNTIME, .run = churn)
