#include "trial.h"

#include "cell.h"
#include "events.h"
#include "system.h"
#include "threads.h"
#include "timeline.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WARM_UP_DIVISOR = 4, MILLISECOND_NS = 1000000 };

static struct {
    const hr_benchmark *definition;
    hr_outcome *outcome;
    unsigned workers;
    uint64_t cpu_ns;
    atomic_bool warming_up, measuring;
    _Atomic uint64_t own_time_ns;

    pthread_mutex_t lock; /* guards the members below, and outcome->measured */
    double sums[HR_BENCH_MOST_METRICS];
    bool counted[HR_BENCH_MOST_METRICS];
} trial = {.lock = PTHREAD_MUTEX_INITIALIZER};

uint64_t hr_trial_whole_operations(double operations) {
    uint64_t granule = hr_bench_definition()->granule;
    uint64_t wanted = operations < 1 ? 1 : (uint64_t)operations;
    return (wanted + granule - 1) / granule * granule;
}

uint64_t hr_trial_warm_up_operations(uint64_t operations) {
    return hr_bench_definition()->operations
               ? 0
               : hr_trial_whole_operations((double)operations / WARM_UP_DIVISOR);
}

void hr_bench_count(hr_bench *bench, const char *metric, double amount) {
    (void)bench;
    const hr_bench_metric *metrics = trial.definition->metrics;
    for (size_t i = 0; i < HR_BENCH_MOST_METRICS && metrics[i].name; i++) {
        if (strcmp(metrics[i].name, metric) == 0) {
            if (!trial.warming_up) {
                pthread_mutex_lock(&trial.lock);
                trial.sums[i] += amount;
                trial.counted[i] = true;
                pthread_mutex_unlock(&trial.lock);
            }
            return;
        }
    }
    hr_bench_fail("%s has no metric \"%s\"; add it to .metrics", trial.definition->name, metric);
}

void hr_bench_add_time(hr_bench *bench, uint64_t elapsed_ns) {
    (void)bench;
    if (trial.measuring) {
        trial.own_time_ns += elapsed_ns;
    }
}

static double all_operations(void) {
    return (double)trial.outcome->operations * trial.workers;
}

static void add_if_measured(const char *name, uint64_t value) {
    if (value != HR_UNMEASURED) {
        hr_outcome_add(trial.outcome, name, (double)value);
    }
}

static hr_bench_totals read_totals(hr_bench *bench) {
    hr_bench_totals totals = {HR_UNMEASURED, HR_UNMEASURED, HR_UNMEASURED};
    if (trial.definition->host->read_totals) {
        trial.definition->host->read_totals(bench, &totals);
    }
    return totals;
}

static void begin_warm_up(hr_bench *bench) {
    (void)bench;
    trial.warming_up = true;
}

static void start_meters(hr_bench *bench) {
    trial.warming_up = false;
    trial.outcome->before = read_totals(bench);
    hr_timeline_start(trial.definition->host);
    hr_events_start();
    trial.measuring = true;
    trial.cpu_ns = hr_process_cpu_ns();
}

static void add_cost(const hr_timeline *timeline) {
    hr_outcome *outcome = trial.outcome;
    double span_ns = (double)hr_time_span_ns(outcome->measured);
    outcome->operation_ns = trial.own_time_ns ? (double)trial.own_time_ns / all_operations()
                                              : span_ns / (double)outcome->operations;
    uint64_t meter_ns = timeline->cpu_ns < trial.cpu_ns ? timeline->cpu_ns : 0;
    hr_outcome_add(outcome, "time", outcome->operation_ns);
    hr_outcome_add(outcome, "cpu_time", (double)(trial.cpu_ns - meter_ns) / all_operations());
    hr_outcome_add(outcome, "throughput", all_operations() * 1e9 / span_ns);
    if (outcome->after.allocated != HR_UNMEASURED) {
        uint64_t allocated = outcome->after.allocated - outcome->before.allocated;
        hr_outcome_add(outcome, "allocated", (double)allocated / all_operations());
    }
}

static void stop_meters(hr_bench *bench) {
    trial.cpu_ns = hr_process_cpu_ns() - trial.cpu_ns;
    trial.measuring = false;
    hr_events_stop();
    uint64_t threads, peak_kib;
    bool status_known =
        hr_read_process_status("Threads:", &threads) && hr_read_process_status("VmHWM:", &peak_kib);
    const hr_timeline *timeline = hr_timeline_stop();
    trial.outcome->after = read_totals(bench);
    trial.outcome->peaks = timeline->peaks;
    add_cost(timeline);
    add_if_measured("throttled", timeline->last.throttled_ns);
    if (status_known) {
        add_if_measured("peak_rss", peak_kib * 1024);
        add_if_measured("thread_count", threads - timeline->threads);
    }
    add_if_measured("heap_committed", timeline->peaks.heap_committed);
    add_if_measured("direct_peak", timeline->peaks.direct);
    add_if_measured("pool_peak", timeline->peaks.pool);
    if (trial.definition->host->measure_live_bytes) {
        add_if_measured("heap_live", trial.definition->host->measure_live_bytes(bench));
    }
}

/* The first thread takes `step` while the others wait. */
static void alone(hr_bench *bench, void (*step)(hr_bench *bench)) {
    hr_bench_barrier(bench);
    if (bench->index == 0) {
        step(bench);
    }
    hr_bench_barrier(bench);
}

/* The measured span runs from the first thread's start to the last one's end. */
static void run_measured(hr_bench *bench) {
    hr_threads_line_up(bench);
    uint64_t start_ns = hr_bench_now_ns();
    trial.definition->run(bench, trial.outcome->operations);
    uint64_t end_ns = hr_bench_now_ns();
    hr_time_span *measured = &trial.outcome->measured;
    pthread_mutex_lock(&trial.lock);
    if (measured->start_ns == 0 || start_ns < measured->start_ns) {
        measured->start_ns = start_ns;
    }
    if (end_ns > measured->end_ns) {
        measured->end_ns = end_ns;
    }
    pthread_mutex_unlock(&trial.lock);
}

static void work(hr_bench *bench) {
    const hr_benchmark *definition = trial.definition;
    if (definition->set_up) {
        definition->set_up(bench);
    }
    uint64_t warm_up_operations = hr_trial_warm_up_operations(trial.outcome->operations);
    if (warm_up_operations > 0) {
        alone(bench, begin_warm_up);
        definition->run(bench, warm_up_operations);
    }
    alone(bench, start_meters);
    run_measured(bench);
    alone(bench, stop_meters);
    if (definition->tear_down) {
        definition->tear_down(bench);
    }
}

static void add_pause_figures(void) {
    hr_outcome *outcome = trial.outcome;
    if (hr_events_overflowed()) {
        hr_bench_fail("the sample had too many pauses to record; shorten it or enlarge the heap");
    }
    hr_events_settle(outcome->measured);
    const hr_events *events = hr_events_recorded();
    /* Without a host that would report a pause, the absence of pauses says nothing. */
    if (!trial.definition->host->read_totals) {
        return;
    }
    hr_outcome_add(outcome, "paused_share",
                   hr_pauses_share(events->pauses, events->pause_count, outcome->measured,
                                   hr_threads_most_attached()));
    static const struct {
        const char *name;
        uint64_t window_ns;
    } windows[] = {{"mmu_1ms", MILLISECOND_NS}, {"mmu_10ms", 10 * MILLISECOND_NS}};
    for (size_t i = 0; i < sizeof windows / sizeof *windows; i++) {
        if (hr_time_span_ns(outcome->measured) >= windows[i].window_ns) {
            hr_outcome_add(outcome, windows[i].name,
                           hr_pauses_minimum_utilisation(events->pauses, events->pause_count,
                                                         windows[i].window_ns));
        }
    }
    if (hr_timeline_stop()->last.throttled_ns != HR_UNMEASURED) {
        size_t throttled = 0;
        for (size_t i = 0; i < events->pause_count; i++) {
            throttled += events->pauses[i].throttled;
        }
        add_if_measured("pauses_throttled", throttled);
    }
}

static void add_own_figures(void) {
    for (size_t i = 0; i < HR_BENCH_MOST_METRICS; i++) {
        const hr_bench_metric *metric = &trial.definition->metrics[i];
        if (trial.counted[i]) {
            hr_outcome_add(trial.outcome, metric->name,
                           trial.sums[i] / (metric->per_operation ? all_operations() : 1));
        }
    }
}

void hr_trial_run(uint64_t operations, hr_outcome *outcome) {
    const hr_benchmark *definition = hr_bench_definition();
    outcome->operations = operations;
    trial.outcome = outcome;
    trial.workers = definition->single_driver ? 1 : hr_cell_bench()->threads;
    if (definition->host->start) {
        definition->host->start(hr_cell_bench());
    }
    if (definition->host->variant) {
        hr_cell_select_variant(definition->host->variant());
    }
    trial.definition = hr_bench_definition();
    hr_threads_run(trial.workers, work);
    if (definition->host->stop) {
        definition->host->stop();
    }
    add_pause_figures();
    add_own_figures();
    outcome->status = HR_TRIAL_OK;
}

int hr_trial_run_forked(uint64_t operations, hr_outcome *outcome) {
    hr_outcome *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        hr_bench_fail("cannot map memory for a trial: %m");
    }
    *shared = (hr_outcome){.status = HR_TRIAL_FAILED, .message = "the benchmark called exit()"};
    fflush(NULL);
    pid_t child = fork();
    if (child < 0) {
        hr_bench_fail("cannot start a trial: %m");
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        hr_on_abandon(shared, NULL);
        hr_trial_run(operations, shared);
        fflush(NULL);
        _exit(0);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    *outcome = *shared;
    munmap(shared, sizeof *shared);
    if (!WIFSIGNALED(status)) {
        return 0;
    }
    outcome->status = HR_TRIAL_FAILED;
    snprintf(outcome->message, sizeof outcome->message, "%s", strsignal(WTERMSIG(status)));
    return WTERMSIG(status);
}
