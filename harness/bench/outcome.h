/* How one trial of a cell ended. It holds no pointers to the heap, so that a forked trial can leave
 * it in shared memory. */
#ifndef HR_BENCH_OUTCOME_H
#define HR_BENCH_OUTCOME_H

#include "descriptors/status.h"
#include "protocol/pauses.h"
#include "shim.h"

#include <heaprig/bench_host.h>

enum { HR_MOST_FIGURES = 16 + HR_BENCH_MOST_METRICS };

typedef struct hr_outcome {
    hr_cell_status status;
    char message[512];
    uint64_t operations;
    hr_time_span measured;
    double operation_ns;
    /* CPU time, which a quota or another process does not stretch; but the span, for a benchmark
     * that waits for a schedule. */
    double working_ns;
    hr_bench_totals before, after;
    hr_bench_gauges peaks;
    uint64_t live_bytes;
    hr_reading figures[HR_MOST_FIGURES];
    size_t figure_count;
} hr_outcome;

/* Replaces an earlier figure of that name. */
void hr_outcome_add(hr_outcome *outcome, const hr_metric *metric, double value);

/* Says where hr_abandon leaves its status and message, and what it calls, if anything, before the
 * process exits. Until then it prints the message and exits 2. */
void hr_on_abandon(hr_outcome *outcome, void (*report)(const hr_outcome *outcome));

__attribute__((noreturn, format(printf, 2, 3))) void hr_abandon(hr_cell_status status,
                                                                const char *format, ...);

/* A view of `outcome`, for Google Benchmark. */
hr_shim_result hr_outcome_result(const hr_outcome *outcome);

#endif
