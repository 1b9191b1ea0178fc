// The workloads as an ordinary Google Benchmark executable.
#include "workloads.h"

#include <benchmark/benchmark.h>

static const bool registered = [] {
    for (unsigned workload = 0; workload < STUDY_WORKLOADS; workload++) {
        benchmark::RegisterBenchmark(workloads[workload].name, [workload](benchmark::State &state) {
            while (state.KeepRunning()) {
                operate_once(workload);
            }
        });
    }
    return true;
}();
