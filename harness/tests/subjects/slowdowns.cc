// Benchmarks that $SLOW makes slower, most of them with no more instructions. The function at fault
// has the benchmark's name.
#include <benchmark/benchmark.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <stdexcept>
#include <string>

#define APART __attribute__((noinline))

static const bool slow = getenv("SLOW") != nullptr;

APART static void steady(unsigned rounds) {
    for (uint64_t value = 1; rounds > 0; rounds--) {
        value = value * 3 + 1;
        benchmark::DoNotOptimize(value);
    }
}

APART static void division() {
    uint64_t value = UINT64_MAX;
    uint64_t divisor = 8;
    benchmark::DoNotOptimize(divisor);
    for (int i = 0; i < 200; i++) {
        value = ~(slow ? value / divisor : value >> 3);
    }
    benchmark::DoNotOptimize(value);
}

APART static void denormals() {
    double value = slow ? 1e-310 : 1;
    for (int i = 0; i < 100; i++) {
        value = value * 0.999 * 1.001;
    }
    benchmark::DoNotOptimize(value);
}

APART static void nap() {
    if (slow) {
        usleep(20);
    }
}

APART static void system_call() {
    struct stat status = {};
    benchmark::DoNotOptimize(slow && stat("/", &status) == 0);
}

APART static void copy() {
    static const std::string text(slow ? 100000 : 10, 'x');
    std::string copied = text;
    benchmark::DoNotOptimize(copied);
}

APART static void exception() {
    try {
        if (slow) {
            throw std::runtime_error("slow");
        }
    } catch (const std::runtime_error &) {
        benchmark::ClobberMemory();
    }
}

template <void function()> void after_steady_work(benchmark::State &state) {
    for (auto _ : state) {
        steady(1000);
        function();
    }
}
BENCHMARK(after_steady_work<division>)->Name("division");
BENCHMARK(after_steady_work<denormals>)->Name("denormals");
BENCHMARK(after_steady_work<nap>)->Name("nap")->UseRealTime();
BENCHMARK(after_steady_work<system_call>)->Name("system_call");
BENCHMARK(after_steady_work<copy>)->Name("copy");
BENCHMARK(after_steady_work<exception>)->Name("exception");

APART static void lock(int thread) {
    alignas(128) static pthread_mutex_t mutexes[8] = {};
    pthread_mutex_t *mutex = &mutexes[slow ? 0 : 4 * thread];
    pthread_mutex_lock(mutex);
    steady(100000);
    pthread_mutex_unlock(mutex);
}

APART static void false_sharing(int thread) {
    alignas(128) static std::atomic<uint64_t> counts[32];
    for (int i = 0; i < 100; i++) {
        counts[slow ? thread : 16 * thread]++;
    }
}

// On a busy machine the threads would take turns on one CPU, and never meet.
static void take_own_cpu(int thread) {
    static const cpu_set_t allowed = [] {
        cpu_set_t cpus;
        sched_getaffinity(0, sizeof cpus, &cpus);
        return cpus;
    }();
    cpu_set_t own = {};
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &allowed) && thread-- == 0) {
            CPU_SET(cpu, &own);
        }
    }
    sched_setaffinity(0, sizeof own, &own);
}

template <void function(int)> void on_each_thread(benchmark::State &state) {
    take_own_cpu(state.thread_index());
    for (auto _ : state) {
        steady(1000);
        function(state.thread_index());
    }
}
BENCHMARK(on_each_thread<lock>)->Name("lock")->Threads(2)->UseRealTime();
BENCHMARK(on_each_thread<false_sharing>)->Name("false_sharing")->Threads(2);

APART static void untimed(unsigned rounds) {
    steady(rounds);
    usleep(1);
}

static void paused(benchmark::State &state) {
    timespec now = {};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    untimed(10000000);
    for (auto _ : state) {
        state.PauseTiming();
        untimed(100000);
        state.ResumeTiming();
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
        steady(200000);
    }
    untimed(10000000);
}
BENCHMARK(paused)->ThreadRange(1, 2);

BENCHMARK_MAIN();
