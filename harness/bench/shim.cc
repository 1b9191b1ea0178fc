#include "shim.h"

#include <benchmark/benchmark.h>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace {

class SilentReporter : public benchmark::BenchmarkReporter {
    bool ReportContext(const Context & /*context*/) override {
        return true;
    }
    void ReportRuns(const std::vector<Run> & /*runs*/) override {}
};

/* Google Benchmark's own CPU time would be that of the process that waits for the trial. This puts
 * the trial's in its place, and hands everything on. */
class CorrectingReporter : public benchmark::BenchmarkReporter {
  public:
    explicit CorrectingReporter(BenchmarkReporter *inner) : inner_(inner) {}

  private:
    bool ReportContext(const Context &context) override {
        inner_->SetOutputStream(&GetOutputStream());
        inner_->SetErrorStream(&GetErrorStream());
        return inner_->ReportContext(context);
    }

    void ReportRuns(const std::vector<Run> &runs) override {
        std::vector<Run> corrected = runs;
        for (Run &run : corrected) {
            auto counter = run.counters.extract("cpu_time");
            if (counter) {
                bool is_ratio = run.run_type == Run::RT_Aggregate &&
                                run.aggregate_unit == benchmark::kPercentage;
                run.cpu_accumulated_time =
                    counter.mapped() * (is_ratio ? 1 : 1e-9 * static_cast<double>(run.iterations));
            }
        }
        inner_->ReportRuns(corrected);
    }

    void Finalize() override {
        inner_->Finalize();
    }

    BenchmarkReporter *inner_;
};

/* Google Benchmark does not tell what its flags are set to. */
std::string flag_value(char **arguments, const std::string &flag, const char *variable) {
    const char *inherited = std::getenv(variable);
    std::string value = inherited ? inherited : "";
    for (; *arguments; arguments++) {
        if (std::string(*arguments).rfind(flag, 0) == 0) {
            value = *arguments + flag.size();
        }
    }
    return value;
}

std::unique_ptr<benchmark::BenchmarkReporter> new_file_reporter(const std::string &format) {
    if (format == "console") {
        return std::make_unique<benchmark::ConsoleReporter>(benchmark::ConsoleReporter::OO_None);
    }
    if (format == "csv") {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
        return std::unique_ptr<benchmark::BenchmarkReporter>(new benchmark::CSVReporter);
#pragma GCC diagnostic pop
    }
    return std::make_unique<benchmark::JSONReporter>();
}

std::unique_ptr<benchmark::BenchmarkReporter> file_reporter;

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
            const hr_reading &figure = result.figures[i];
            if (std::strcmp(figure.metric->name, "time") != 0) {
                state.counters[figure.metric->name] = figure.value;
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
    if (!flag_value(arguments, "--benchmark_out=", "BENCHMARK_OUT").empty()) {
        file_reporter = new_file_reporter(
            flag_value(arguments, "--benchmark_out_format=", "BENCHMARK_OUT_FORMAT"));
    }
    benchmark::Initialize(argument_count, arguments);
}

size_t hr_shim_run() {
    CorrectingReporter display(benchmark::CreateDefaultDisplayReporter());
    CorrectingReporter file(file_reporter.get());
    size_t matched = benchmark::RunSpecifiedBenchmarks(&display, file_reporter ? &file : nullptr);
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
