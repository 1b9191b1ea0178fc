// The workloads as an ordinary Google Benchmark executable.
#include "workloads.h"

#include <benchmark/benchmark.h>

static const bool registered = [] {
    for (unsigned workload = 0; workload < STUDY_WORKLOADS; workload++) {
        benchmark::RegisterBenchmark(hr_study_name(workload), [workload](benchmark::State &state) {
            while (state.KeepRunning()) {
                hr_study_operate(workload);
            }
        });
    }
    return true;
}();
