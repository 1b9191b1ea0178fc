// A Google Benchmark executable whose allocations are known. $EXTRA adds one to `steady`.
#include <benchmark/benchmark.h>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <new>
#include <thread>
#include <vector>

template <typename Block> static Block *kept(Block *block) {
    benchmark::DoNotOptimize(block);
    return block;
}

__attribute__((noinline)) void take_small() {
    delete[] kept(new char[24]);
}

__attribute__((noinline)) void take_large() {
    delete[] kept(new char[1000]);
}

static void steady(benchmark::State &state) {
    std::vector<char> set_up(1 << 20);
    bool has_extra = std::getenv("EXTRA") != nullptr;
    for (auto _ : state) {
        for (int i = 0; i < 100; i++) {
            take_small();
        }
        if (has_extra) {
            take_large();
        }
    }
    benchmark::DoNotOptimize(set_up.data());
}
BENCHMARK(steady);
BENCHMARK(steady)->Name("threaded")->Threads(2);

static void idle(benchmark::State &state) {
    for (auto _ : state) {
        benchmark::ClobberMemory();
    }
}
BENCHMARK(idle);

static void pausing(benchmark::State &state) {
    for (auto _ : state) {
        state.PauseTiming();
        take_large();
        take_large();
        state.ResumeTiming();
        take_small();
    }
}
BENCHMARK(pausing)->UseRealTime();

static void growing(benchmark::State &state) {
    std::vector<char> bytes;
    for (auto _ : state) {
        bytes.push_back(0);
    }
}
BENCHMARK(growing);

static void delegating(benchmark::State &state) {
    for (auto _ : state) {
        int *block = nullptr;
        std::thread([&block] { block = kept(new int[100000]); }).join();
        delete[] block;
    }
}
BENCHMARK(delegating)->UseRealTime();

struct alignas(64) line {
    char bytes[64];
};

// 17 allocations of 1,497 bytes, of which 1,000 are the most that live at once.
static void every_way(benchmark::State &state) {
    for (auto _ : state) {
        void *aligned = nullptr;
        std::free(posix_memalign(&aligned, 64, 10) == 0 ? kept(aligned) : nullptr);
        std::free(kept(std::aligned_alloc(32, 32)));
        std::free(kept(memalign(128, 7)));
        std::free(kept(valloc(5)));
        std::free(kept(std::calloc(3, 4)));
        std::free(kept(std::realloc(kept(std::malloc(255)), 1000)));
        std::free(kept(reallocarray(nullptr, 2, 3)));
        std::free(kept(strdup(kept("text"))));
        std::free(kept(strndup(kept("text"), 2)));
        delete kept(new long);
        delete kept(new (std::nothrow) int);
        delete[] kept(new char[0]);
        delete[] kept(new (std::nothrow) char[9]);
        delete kept(new line);
        delete[] kept(new line[1]);
        operator delete(kept(operator new(13, std::align_val_t(64))), std::align_val_t(64));
    }
}
BENCHMARK(every_way);

BENCHMARK_MAIN();
