#include <heaprig/bench_runtime.h>
#include <heaprig/safepoint.h>

enum { WORDS = 1024 };

/* Additions of loaded words keep the load units busy, which is where a poll costs. The same
 * barrier to the compiler stands in both loops, so that only the poll differs. */
HR_INLINE uint64_t add_words(hr_thread *thread, const uint64_t *words, uint64_t laps, bool polled) {
    uint64_t sum = 0;
    for (uint64_t lap = 0; lap < laps; lap++) {
#pragma GCC unroll 8
        for (size_t i = 0; i < WORDS; i++) {
            sum += words[i];
            hr_bench_keep(sum);
            if (polled) {
                hr_poll(thread);
            }
        }
    }
    return sum;
}

static void set_up(hr_bench *bench) {
    uint64_t *words = bench->state = hr_bench_allocate(bench, WORDS * sizeof *words);
    for (size_t i = 0; i < WORDS; i++) {
        words[i] = 1;
    }
}

static void run(hr_bench *bench, uint64_t operations) {
    uint64_t sum = hr_bench_parameter(bench, "loop") == 0
                       ? add_words(bench->thread, bench->state, operations / WORDS, true)
                       : add_words(bench->thread, bench->state, operations / WORDS, false);
    if (sum != operations) {
        hr_bench_fail("the loop skipped some of its additions");
    }
}

HR_BENCHMARK(.name = "safepoint/poll", HR_ON_RUNTIME, .strategies = "generational",
             .ignored_axes = "heap layout",
             .description = "What a poll costs the tightest of loops while nothing stops it",
             .operation = "load and add one word, and poll", .set_up = set_up, .run = run,
             .granule = WORDS,
             .parameters = {
                 {"loop", "Whether the loop polls", HR_BENCH_CHOICE, "polled", "polled unpolled"}})
