#include "shim.h"

#include <benchmark/benchmark.h>
#include <cstring>

namespace {

class SilentReporter : public benchmark::BenchmarkReporter {
    bool ReportContext(const Context & /*context*/) override {
        return true;
    }
    void ReportRuns(const std::vector<Run> & /*runs*/) override {}
};

void run_batch(benchmark::State &state, hr_shim_body *body, const void *context) {
    while (state.KeepRunningBatch(state.max_iterations)) {
        hr_shim_result result = body(context, static_cast<uint64_t>(state.max_iterations));
        if (result.error) {
            state.SkipWithError(result.error);
            return;
        }
        state.SetIterationTime(result.iteration_ns * 1e-9 *
                               static_cast<double>(state.max_iterations));
        for (size_t i = 0; i < result.figure_count; i++) {
            const hr_figure &figure = result.figures[i];
            /* Google Benchmark's JSON has a "cpu_time" of its own. */
            const char *name =
                std::strcmp(figure.name, "cpu_time") == 0 ? "process_cpu_time" : figure.name;
            if (std::strcmp(name, "time") != 0) {
                state.counters[name] = figure.value;
            }
        }
    }
}

} // namespace

void hr_shim_register(const char *name, hr_shim_body *body, const void *context,
                      uint64_t iterations) {
    auto *registered = benchmark::RegisterBenchmark(name, run_batch, body, context);
    registered->UseManualTime();
    if (iterations > 0) {
        registered->Iterations(static_cast<benchmark::IterationCount>(iterations));
    }
}

void hr_shim_initialize(int *argument_count, char **arguments) {
    benchmark::Initialize(argument_count, arguments);
}

size_t hr_shim_run() {
    size_t matched = benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return matched;
}

void hr_shim_run_silently() {
    /* Flags take their defaults from BENCHMARK_* variables, which must not reach a sample. */
    std::string flags[] = {"sample", "--benchmark_repetitions=1", "--benchmark_min_warmup_time=0",
                           "--benchmark_list_tests=false", "--benchmark_out="};
    std::vector<char *> arguments;
    for (std::string &flag : flags) {
        arguments.push_back(flag.data());
    }
    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
    SilentReporter reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter, ".");
}
