#include "meters.h"

#include "events.h"
#include "system.h"
#include "threads.h"
#include "timeline.h"

#include <pthread.h>
#include <string.h>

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

void hr_meters_open(hr_outcome *outcome, unsigned workers) {
    trial.definition = hr_bench_definition();
    trial.outcome = outcome;
    trial.workers = workers;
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

static void add_if_measured(const hr_metric *metric, uint64_t value) {
    if (value != HR_UNMEASURED) {
        hr_outcome_add(trial.outcome, metric, (double)value);
    }
}

hr_bench_totals hr_meters_read_totals(hr_bench *bench) {
    hr_bench_totals totals = {HR_UNMEASURED, HR_UNMEASURED, HR_UNMEASURED, HR_UNMEASURED,
                              HR_UNMEASURED};
    if (trial.definition->host->read_totals) {
        trial.definition->host->read_totals(bench, &totals);
    }
    if (totals.old_collections == HR_UNMEASURED) {
        totals.old_collections = totals.collections;
        totals.tenured = totals.allocated;
    }
    return totals;
}

void hr_meters_begin_warm_up(void) {
    trial.warming_up = true;
}

void hr_meters_start(hr_bench *bench) {
    trial.warming_up = false;
    trial.outcome->before = hr_meters_read_totals(bench);
    hr_timeline_start(trial.definition->host);
    hr_trial_events_start();
    trial.measuring = true;
    trial.cpu_ns = hr_process_cpu_ns();
}

static void add_cost(const hr_timeline *timeline) {
    hr_outcome *outcome = trial.outcome;
    double span_ns = (double)hr_time_span_ns(outcome->measured);
    outcome->operation_ns = trial.own_time_ns ? (double)trial.own_time_ns / all_operations()
                                              : span_ns / (double)outcome->operations;
    outcome->working_ns = trial.own_time_ns ? span_ns : (double)trial.cpu_ns;
    uint64_t meter_ns = timeline->cpu_ns < trial.cpu_ns ? timeline->cpu_ns : 0;
    hr_outcome_add(outcome, HR_METRIC(time), outcome->operation_ns);
    hr_outcome_add(outcome, HR_METRIC(cpu_time),
                   (double)(trial.cpu_ns - meter_ns) / all_operations());
    hr_outcome_add(outcome, HR_METRIC(throughput), all_operations() * 1e9 / span_ns);
    if (outcome->after.allocated != HR_UNMEASURED) {
        uint64_t allocated = outcome->after.allocated - outcome->before.allocated;
        hr_outcome_add(outcome, HR_METRIC(allocated), (double)allocated / all_operations());
    }
}

void hr_meters_stop(hr_bench *bench) {
    trial.cpu_ns = hr_process_cpu_ns() - trial.cpu_ns;
    trial.measuring = false;
    hr_trial_events_stop();
    uint64_t threads, peak_kib;
    bool status_known =
        hr_read_process_status("Threads:", &threads) && hr_read_process_status("VmHWM:", &peak_kib);
    const hr_timeline *timeline = hr_timeline_stop();
    trial.outcome->after = hr_meters_read_totals(bench);
    trial.outcome->peaks = timeline->peaks;
    add_cost(timeline);
    add_if_measured(HR_METRIC(throttled), timeline->last.throttled_ns);
    if (status_known) {
        add_if_measured(HR_METRIC(peak_rss), peak_kib * 1024);
        add_if_measured(HR_METRIC(thread_count), threads - timeline->threads);
    }
    add_if_measured(HR_METRIC(heap_committed), timeline->peaks.heap_committed);
    add_if_measured(HR_METRIC(direct_peak), timeline->peaks.direct);
    add_if_measured(HR_METRIC(pool_peak), timeline->peaks.pool);
    const hr_bench_host *host = trial.definition->host;
    trial.outcome->live_bytes =
        host->measure_live_bytes ? host->measure_live_bytes(bench) : HR_UNMEASURED;
    add_if_measured(HR_METRIC(heap_live), trial.outcome->live_bytes);
}

void hr_meters_cover(hr_time_span span) {
    hr_time_span *measured = &trial.outcome->measured;
    pthread_mutex_lock(&trial.lock);
    if (measured->start_ns == 0 || span.start_ns < measured->start_ns) {
        measured->start_ns = span.start_ns;
    }
    if (span.end_ns > measured->end_ns) {
        measured->end_ns = span.end_ns;
    }
    pthread_mutex_unlock(&trial.lock);
}

static void add_pause_figures(void) {
    hr_outcome *outcome = trial.outcome;
    if (!hr_trial_events_settle(outcome->measured)) {
        hr_bench_fail("the sample had too many pauses to record; shorten it or enlarge the heap");
    }
    const hr_trial_events *events = hr_trial_events_recorded();
    /* Without a host that would report a pause, the absence of pauses says nothing. */
    if (!trial.definition->host->read_totals) {
        return;
    }
    hr_reading figures[HR_PAUSE_FIGURES];
    size_t count = hr_pauses_figures(events->pauses, events->pause_count, outcome->measured,
                                     hr_threads_most_attached(), figures);
    for (size_t i = 0; i < count; i++) {
        hr_outcome_add(outcome, figures[i].metric, figures[i].value);
    }
    if (hr_timeline_stop()->last.throttled_ns != HR_UNMEASURED) {
        add_if_measured(HR_METRIC(pauses_throttled), events->throttled_count);
    }
}

static void add_own_figures(void) {
    for (size_t i = 0; i < HR_BENCH_MOST_METRICS; i++) {
        const hr_bench_metric *metric = &trial.definition->metrics[i];
        if (trial.counted[i]) {
            hr_outcome_add(trial.outcome, metric,
                           trial.sums[i] / (metric->per_operation ? all_operations() : 1));
        }
    }
}

void hr_meters_close(void) {
    add_pause_figures();
    add_own_figures();
}
