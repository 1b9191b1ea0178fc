/* A Google Benchmark executable whose true figures are known. Its main ignores bad flags. */
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <ctime>
#include <unistd.h>

static long thread_cpu_ns() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

/* Each iteration is one item, and takes at least 100 µs of CPU time. */
static void spin(benchmark::State &state) {
    while (state.KeepRunning()) {
        for (long end_ns = thread_cpu_ns() + 100000; thread_cpu_ns() < end_ns;) {
        }
    }
    state.SetItemsProcessed(static_cast<int64_t>(state.iterations()));
}
BENCHMARK(spin)->Threads(8);
BENCHMARK(spin)->Threads(8)->MeasureProcessCPUTime()->UseRealTime();

static void nap(benchmark::State &state) {
    while (state.KeepRunning()) {
        usleep(1000);
    }
    state.counters["naps"] = static_cast<double>(state.iterations());
}
BENCHMARK(nap)->UseRealTime();

/* It says that it took as many ms as its variable gives, and counts as many nodes. */
static void tell(benchmark::State &state, const char *variable) {
    double amount = getenv(variable) ? strtod(getenv(variable), nullptr) : 1;
    while (state.KeepRunning()) {
        state.SetIterationTime(amount / 1000);
    }
    state.counters["nodes"] = amount;
}
BENCHMARK_CAPTURE(tell, first, "FIRST")->Name("twin")->UseManualTime();
BENCHMARK_CAPTURE(tell, second, "SECOND")->Name("twin")->UseManualTime();

int main(int count, char **arguments) {
    benchmark::Initialize(&count, arguments);
    benchmark::RunSpecifiedBenchmarks();
}
