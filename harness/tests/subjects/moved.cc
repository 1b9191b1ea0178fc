// Benchmarks that report a time which depends only on where the linker put things: PADDING makes
// each of them 10% slower. CHANGED also changes what most of them do, with as many instructions.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <thread>

#define TEXT_OF(token) #token
#define TEXT(token) TEXT_OF(token)
#define APART __attribute__((noinline))

__asm__(".pushsection .text\nnear_end:\n.skip " TEXT(PADDING) " + 16, 0x90\nfar_end:\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const char near_end[], far_end[];
extern "C" int in_library(int value);

template <typename number> static number hidden(number value) {
    __asm__ volatile("" : "+r"(value));
    return value;
}

APART static void ballast(int steps) {
    while (hidden(steps) > 0) {
        steps--;
    }
}

static void keep_time(benchmark::State &state, void (*function)(benchmark::State &)) {
    const auto distance = static_cast<double>(hidden(&far_end[0]) - hidden(&near_end[0]) - 16);
    while (state.KeepRunning()) {
        ballast(1000);
        function(state);
        state.SetIterationTime(1e-9 * (1 + 0.1 * distance / 4112));
    }
}

#define SUBJECT(name)                                                                              \
    APART static void name(benchmark::State &state);                                               \
    BENCHMARK_CAPTURE(keep_time, , name)->Name(#name)->UseManualTime()->Iterations(100);           \
    static void name([[maybe_unused]] benchmark::State &state)

// It has a table, a string, a constant and a table of jumps, all of which move.
SUBJECT(bystander) {
    static const std::array<int, 4> table = {3, 1, 4, 1};
    static unsigned turn;
    double value = hidden(table.data())[turn++ % 4] * 1.25 + *hidden(&"text"[0]);
    switch (turn % 6) {
    case 0:
        value += 7.5;
        break;
    case 1:
        ballast(3);
        break;
    case 2:
        value = -value;
        break;
    case 3:
        hidden(in_library(0));
        break;
    case 4:
        value /= 3;
        break;
    default:
        turn += 6;
    }
    benchmark::DoNotOptimize(value);
}

SUBJECT(table) {
    static const std::array<int, 4> table = {2, 7, 1, 8 + CHANGED};
    hidden(hidden(table.data())[3]);
}

SUBJECT(pointer) {
    static const std::array<double, 2> factors = {1.5, 1e-310};
    static const double *volatile chosen = &factors[CHANGED];
    double value = *chosen * 3;
    benchmark::DoNotOptimize(value);
}

SUBJECT(operation) {
    hidden(CHANGED ? hidden(99U) / hidden(8U) : hidden(99U) >> hidden(3U));
}

SUBJECT(callee) {
    hidden(CHANGED ? getppid() : getpid());
}

SUBJECT(library) {
    hidden(in_library(1));
}

SUBJECT(rare) {
    static int turn;
    if (++turn == 90) {
        ballast(10 + CHANGED);
    }
}

SUBJECT(paused) {
    state.PauseTiming();
    static volatile double factor;
    factor = CHANGED ? 1e-310 : 1.5;
    state.ResumeTiming();
    double value = factor * 3;
    benchmark::DoNotOptimize(value);
}

SUBJECT(file) {
    static const int first = fgetc(fopen("input", "r"));
    hidden(first);
}

SUBJECT(helped) {
    static const bool was_helped = (std::thread(ballast, 10).join(), true);
    hidden(was_helped);
}

SUBJECT(more) {
    for (int i = hidden(CHANGED ? 20 : 0); hidden(i) > 0; i--) {
    }
}

SUBJECT(allocates) {
    for (int i = 0; i < 100 + CHANGED; i++) {
        free(hidden(malloc(24)));
    }
}

#if PADDING
SUBJECT(added) {
    static const std::array<short, 3> table = {5, 6, 7};
    printf("a new benchmark brings its own data: %d\n", hidden(table.data())[1]);
}
#endif

// 1,000 timed instructions in each iteration, among many that are not timed.
static void counted(benchmark::State &state) {
    ballast(100000);
    for (auto _ : state) {
        __asm__ volatile(".rept 1000\nnop\n.endr");
        if (state.range(0) != 0) {
            state.PauseTiming();
            ballast(5000);
            state.ResumeTiming();
        }
    }
    ballast(100000);
}
BENCHMARK(counted)->Arg(0)->Arg(1)->ThreadRange(1, 2);

BENCHMARK_MAIN();
