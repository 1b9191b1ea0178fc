#include "timeline.h"

#include "protocol/protocol.h"
#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <unistd.h>

/* A reading costs some 20 us, which this period keeps to half a percent of one CPU. */
enum { PERIOD_NS = 4000000, MOST_THROTTLES = 1 << 20 };

/* The kernel counts a throttled time when it ends: here, between two readings. */
typedef struct throttle {
    hr_time_span readings;
    uint64_t counted_ns;
} throttle;

static struct {
    const hr_bench_host *host;
    bool keep_rows;
    int statm, cpu_stat;
    uint64_t throttled_at_start_ns;
    uint64_t readings, stride; /* every `stride`th reading is kept as a row */
    throttle *throttles;
    size_t throttle_count;
    uint64_t cpus;
    pthread_t thread;
    sem_t started, stopping;
    atomic_bool running;
    hr_timeline timeline;
} meter = {.statm = -1, .cpu_stat = -1, .stride = 1};

static uint64_t read_throttled_ns(void) {
    uint64_t amount;
    if (hr_read_keyed_number(meter.cpu_stat, "throttled_usec ", &amount)) {
        return amount * 1000;
    }
    return hr_read_keyed_number(meter.cpu_stat, "throttled_time ", &amount) ? amount
                                                                            : HR_UNMEASURED;
}

void hr_timeline_configure(bool keep_rows, const char *cpu_stat) {
    meter.keep_rows = keep_rows;
    if (keep_rows) {
        meter.statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
        meter.timeline.rows = hr_map_zeroed(HR_TIMELINE_ROWS * sizeof(hr_timeline_row));
    }
    if (cpu_stat) {
        meter.cpu_stat = open(cpu_stat, O_RDONLY | O_CLOEXEC);
        if (meter.cpu_stat < 0 || read_throttled_ns() == HR_UNMEASURED) {
            hr_bench_fail("cannot read the throttled time from %s", cpu_stat);
        }
        meter.throttles = hr_map_zeroed(MOST_THROTTLES * sizeof(throttle));
        cpu_set_t cpus;
        bool known = sched_getaffinity(0, sizeof cpus, &cpus) == 0;
        meter.cpus = known ? (uint64_t)CPU_COUNT(&cpus) : CPU_SETSIZE;
    }
}

static void raise_peak(uint64_t *peak, uint64_t value) {
    if (value != HR_UNMEASURED && (*peak == HR_UNMEASURED || value > *peak)) {
        *peak = value;
    }
}

/* Halves the rows when they run out, so that they always cover the whole span evenly. One place is
 * left for the final reading. */
static void keep_last_row(void) {
    hr_timeline *timeline = &meter.timeline;
    if (!meter.keep_rows || meter.readings++ % meter.stride != 0) {
        return;
    }
    timeline->rows[timeline->row_count++] = timeline->last;
    if (timeline->row_count == HR_TIMELINE_ROWS) {
        timeline->row_count /= 2;
        for (size_t i = 1; i < timeline->row_count; i++) {
            timeline->rows[i] = timeline->rows[2 * i];
        }
        meter.stride *= 2;
    }
}

static const hr_bench_gauges no_gauges = {HR_UNMEASURED, HR_UNMEASURED, HR_UNMEASURED,
                                          HR_UNMEASURED};

static void take_reading(void) {
    hr_timeline *timeline = &meter.timeline;
    hr_timeline_row row = {0, HR_UNMEASURED, no_gauges, HR_UNMEASURED};
    if (meter.statm >= 0 && hr_read_keyed_number(meter.statm, " ", &row.rss)) {
        row.rss *= (uint64_t)getpagesize();
    }
    if (meter.host->read_gauges) {
        meter.host->read_gauges(&row.gauges);
        raise_peak(&timeline->peaks.heap_committed, row.gauges.heap_committed);
        raise_peak(&timeline->peaks.direct, row.gauges.direct);
        raise_peak(&timeline->peaks.pool, row.gauges.pool);
    }
    if (meter.cpu_stat >= 0) {
        row.throttled_ns = read_throttled_ns() - meter.throttled_at_start_ns;
    }
    row.time_ns = hr_bench_now_ns();
    if (meter.cpu_stat >= 0 && row.throttled_ns > timeline->last.throttled_ns &&
        meter.throttle_count < MOST_THROTTLES) {
        meter.throttles[meter.throttle_count++] = (throttle){
            {timeline->last.time_ns, row.time_ns}, row.throttled_ns - timeline->last.throttled_ns};
    }
    timeline->last = row;
}

static void *read_periodically(void *unused) {
    uint64_t cpu_at_start_ns = hr_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    sem_post(&meter.started);
    for (;;) {
        struct timespec due = hr_timespec_of(meter.timeline.last.time_ns + PERIOD_NS);
        if (sem_clockwait(&meter.stopping, CLOCK_MONOTONIC, &due) == 0) {
            break;
        }
        take_reading();
        keep_last_row();
        meter.timeline.cpu_ns = hr_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_at_start_ns;
    }
    return unused;
}

void hr_timeline_start(const hr_bench_host *host) {
    meter.host = host;
    meter.timeline.peaks = no_gauges;
    meter.throttled_at_start_ns = meter.cpu_stat >= 0 ? read_throttled_ns() : 0;
    take_reading();
    keep_last_row();
    if (meter.keep_rows || meter.cpu_stat >= 0 || (host->read_gauges && !host->read_peaks)) {
        sem_init(&meter.started, 0, 0);
        sem_init(&meter.stopping, 0, 0);
        errno = pthread_create(&meter.thread, NULL, read_periodically, NULL);
        if (errno) {
            hr_bench_fail("cannot start the timeline's thread: %m");
        }
        while (sem_wait(&meter.started) != 0) {
        }
        meter.timeline.threads = 1;
    }
    meter.running = true;
}

const hr_timeline *hr_timeline_stop(void) {
    hr_timeline *timeline = &meter.timeline;
    if (!atomic_exchange(&meter.running, false)) {
        return timeline;
    }
    if (timeline->threads > 0) {
        sem_post(&meter.stopping);
        pthread_join(meter.thread, NULL);
    }
    take_reading();
    if (meter.keep_rows) {
        timeline->rows[timeline->row_count++] = timeline->last;
    }
    if (meter.host->read_peaks) {
        meter.host->read_peaks(&timeline->peaks);
    }
    return timeline;
}

/* The count is a sum over the CPUs, which run out of quota at somewhat different times. A pause
 * that held a throttled time was thus running when it ended, and lasted a fair part of it. */
bool hr_timeline_throttling_stretched(hr_time_span pause) {
    uint64_t threads = hr_bench_thread_count() + meter.timeline.threads;
    uint64_t busy_cpus = threads < meter.cpus ? threads : meter.cpus;
    size_t low = 0;
    for (size_t high = meter.throttle_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (meter.throttles[middle].readings.end_ns < pause.start_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; low < meter.throttle_count && meter.throttles[low].readings.start_ns <= pause.end_ns;
         low++) {
        if (hr_time_span_ns(pause) * 2 * busy_cpus >= meter.throttles[low].counted_ns) {
            return true;
        }
    }
    return false;
}
