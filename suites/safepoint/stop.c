#include <heaprig/bench_runtime.h>
#include <heaprig/safepoint.h>

enum { STOP_PERIOD_NS = 1000000, LEAST_STOPS = 100 };

typedef struct {
    atomic_bool finished;
    atomic_uint spinning;
    uint64_t straggler_steps;
    hr_bench *spinners[];
} crowd;

static void spin(hr_bench *bench, uint64_t steps_between_polls) {
    crowd *state = bench->state;
    hr_thread *thread = bench->thread;
    state->spinning++;
    for (uint64_t value = 1; !atomic_load_explicit(&state->finished, memory_order_relaxed);) {
        for (uint64_t step = 0; step < steps_between_polls; step++) {
            value = value * 6364136223846793005U + 1442695040888963407U;
            hr_bench_keep(value);
        }
        hr_poll(thread);
    }
}

static void spin_and_poll(hr_bench *bench) {
    spin(bench, 1);
}

static void straggle(hr_bench *bench) {
    spin(bench, ((crowd *)bench->state)->straggler_steps);
}

static void set_up(hr_bench *bench) {
    crowd *state = bench->state =
        hr_bench_allocate(bench, sizeof *state + bench->threads * sizeof *state->spinners);
    state->straggler_steps = hr_bench_has("steps") ? hr_bench_parameter(bench, "steps") : 0;
    for (unsigned i = 0; i < bench->threads; i++) {
        bool straggles = i == 0 && state->straggler_steps > 0;
        state->spinners[i] = hr_bench_spawn(bench, straggles ? straggle : spin_and_poll, state);
    }
    while (state->spinning < bench->threads) {
        hr_bench_sleep_until(bench, hr_bench_now_ns() + STOP_PERIOD_NS / 10);
    }
}

/* The period runs from the end of one stop, so that the spinners always get going again. */
static void run(hr_bench *bench, uint64_t operations) {
    uint64_t resumed_ns = hr_bench_now_ns();
    for (uint64_t i = 0; i < operations; i++) {
        hr_bench_sleep_until(bench, resumed_ns + STOP_PERIOD_NS);
        uint64_t start_ns = hr_bench_now_ns();
        hr_safepoint_run(bench->thread, NULL, NULL);
        resumed_ns = hr_bench_now_ns();
        hr_bench_add_time(bench, resumed_ns - start_ns);
    }
}

static void tear_down(hr_bench *bench) {
    crowd *state = bench->state;
    state->finished = true;
    for (unsigned i = 0; i < bench->threads; i++) {
        hr_bench_join(bench, state->spinners[i]);
    }
}

#define STOPS                                                                                      \
    HR_ON_RUNTIME, .strategies = "generational", .ignored_axes = "heap layout", .set_up = set_up,  \
                   .run = run, .tear_down = tear_down, .single_driver = true,                      \
                   .minimum_ns = LEAST_STOPS * STOP_PERIOD_NS,                                     \
                   .operation = "stop and resume all the spinning threads"

HR_BENCHMARK(.name = "safepoint/stop", STOPS,
             .description = "Threads that spin on arithmetic, stopped about 1,000 times a second")

HR_BENCHMARK(.name = "safepoint/straggler", STOPS,
             .description = "The same, but one thread runs a long loop that has no poll",
             .parameters = {{"steps", "Arithmetic steps between the straggler's polls",
                             HR_BENCH_COUNT, "1000000", .minimum = 1, .maximum = 100000000}})
