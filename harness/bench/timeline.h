/* A thread that reads memory use and throttling every few milliseconds of the measured span. */
#ifndef HR_BENCH_TIMELINE_H
#define HR_BENCH_TIMELINE_H

#include "protocol/pauses.h"

#include <heaprig/bench_host.h>

/* A member that was not measured is HR_UNMEASURED. */
typedef struct hr_timeline_row {
    uint64_t time_ns;
    uint64_t rss;
    hr_bench_gauges gauges;
    uint64_t throttled_ns; /* since the start */
} hr_timeline_row;

typedef struct hr_timeline {
    hr_timeline_row *rows;
    size_t row_count;
    hr_timeline_row last;
    hr_bench_gauges peaks;
    uint64_t cpu_ns;  /* what the reading thread itself used */
    unsigned threads; /* 1 if there is a reading thread */
} hr_timeline;

/* Call it before the trial. `cpu_stat` may be NULL. */
void hr_timeline_configure(bool keep_rows, const char *cpu_stat);

void hr_timeline_start(const hr_bench_host *host);
const hr_timeline *hr_timeline_stop(void);

/* Whether a pause of this span covered a time when the cgroup was throttled. */
bool hr_timeline_throttling_stretched(hr_time_span pause);

#endif
