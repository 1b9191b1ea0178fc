// Slowdowns that a count of instructions cannot see, each small enough to pass for moved code. SLOW
// turns them on. The function at fault has its benchmark's name.
#include <benchmark/benchmark.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <vector>

#define APART __attribute__((noinline))

// Keeps a constant from the optimizer, so that both builds have the same instructions.
template <typename number> static number hidden(number value) {
    __asm__ volatile("" : "+r"(value));
    return value;
}

// One cycle a step, wherever it lies.
APART static void ballast(unsigned steps) {
    for (uint64_t value = 1; steps > 0; steps -= 4) {
        value = hidden(hidden(hidden(hidden(value * 3) * 3) * 3) * 3);
    }
}

APART static void stride(const std::vector<uint32_t> &data) {
    static uint32_t at;
    for (int i = 0; i < 250; i++) {
        at = (at + data[at] + hidden(SLOW ? 1040U : 1U)) % (1 << 20);
    }
}

static void run_stride(benchmark::State &state) {
    static const std::vector<uint32_t> data(1 << 20);
    while (state.KeepRunning()) {
        ballast(16000);
        stride(data);
    }
}
BENCHMARK(run_stride)->Name("stride");

APART static void division() {
    uint32_t value = hidden(UINT32_MAX);
    for (int i = 0; i < 200; i++) {
        value = ~(SLOW ? value / hidden(8U) : value >> hidden(3U));
    }
    hidden(value);
}

APART static void nap() {
    const timespec length = {0, hidden(SLOW ? 400000 : 100000)};
    nanosleep(&length, nullptr);
}

APART static void system_call() {
    syscall(hidden(SLOW ? SYS_access : SYS_getppid), "/usr/lib/.", 0);
}

APART static void table() {
    static const uint32_t strides[] = {SLOW ? 0 : 1, 0};
    static volatile uint32_t cells[256];
    uint32_t step = hidden(strides)[0];
    for (uint32_t i = 0; i < 256; i++) {
        cells[i * step] = cells[i * step] * 77777 + 1;
    }
}

template <void function(), unsigned steps> static void after_ballast(benchmark::State &state) {
    while (state.KeepRunning()) {
        ballast(steps);
        function();
    }
}
BENCHMARK(after_ballast<division, 12000>)->Name("division");
BENCHMARK(after_ballast<nap, 6000000>)->Name("nap");
BENCHMARK(after_ballast<system_call, 6000>)->Name("system_call");
BENCHMARK(after_ballast<table, 6000>)->Name("table");

APART static void lock(size_t thread) {
    alignas(128) static pthread_mutex_t mutexes[8] = {};
    pthread_mutex_t *mutex = &mutexes[hidden(SLOW ? 0U : 4U) * thread];
    pthread_mutex_lock(mutex);
    ballast(1200);
    pthread_mutex_unlock(mutex);
}

APART static void false_sharing(size_t thread) {
    alignas(128) static std::atomic<uint64_t> counts[32];
    for (int i = 0; i < 16; i++) {
        counts[hidden(SLOW ? 1U : 16U) * thread]++;
        ballast(100);
    }
}

template <void function(size_t)> static void on_each_thread(benchmark::State &state) {
    while (state.KeepRunning()) {
        ballast(2000);
        function(static_cast<size_t>(state.thread_index()));
    }
}
BENCHMARK(on_each_thread<lock>)->Name("lock")->Threads(2);
BENCHMARK(on_each_thread<false_sharing>)->Name("false_sharing")->Threads(2);
