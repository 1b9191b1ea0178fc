#include "meters/allocation_figures.h"

#include "meters/paused.h"
#include "symbols/symbols.h"

#include <math.h>

enum { CLOCK_TRIALS = 1000, RATE_WAIT_US = 1000 };

/* A compiler or an interpreter has megabytes of stacks, which each run would store. */
enum { MOST_WHOLE_STACKS = 128 };

/* ---- The clock ---- */

/* Of many trials, it takes the moment of the one that was disturbed least. */
static hr_tick_clock read_clocks(void) {
    hr_tick_clock clock = {0};
    uint64_t narrowest = UINT64_MAX;
    double gaps[CLOCK_TRIALS];
    for (int i = 0; i < CLOCK_TRIALS; i++) {
        struct timespec now;
        uint64_t first = hr_fenced_ticks();
        uint64_t before = hr_fenced_ticks();
        clock_gettime(CLOCK_MONOTONIC, &now);
        uint64_t width = hr_ticks() - before;
        gaps[i] = (double)(before - first);
        if (width < narrowest) {
            narrowest = width;
            clock.ticks = before + width / 2;
            clock.ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
        }
    }
    /* A median would not do, as some processors count in steps of 10 ns. */
    hr_sort(gaps, CLOCK_TRIALS);
    for (int i = 0; i < CLOCK_TRIALS * 9 / 10; i++) {
        clock.reading_ticks += gaps[i] / (CLOCK_TRIALS * 0.9);
    }
    return clock;
}

hr_tick_clock hr_tick_clock_now(void) {
    static hr_tick_clock first;
    if (!first.ns) {
        first = read_clocks();
        g_usleep(RATE_WAIT_US);
    }
    hr_tick_clock now = read_clocks();
    now.ticks_in_ns = (double)(now.ticks - first.ticks) / (double)(now.ns - first.ns);
    return now;
}

static uint64_t moment_ns(const hr_tick_clock *clock, uint64_t ticks) {
    return clock->ns +
           (uint64_t)llround((double)(int64_t)(ticks - clock->ticks) / clock->ticks_in_ns);
}

static double call_ns(const hr_tick_clock *clock, uint64_t ticks) {
    return fmax(round(((double)ticks - clock->reading_ticks) / clock->ticks_in_ns), 1);
}

hr_time_span hr_counted_span(const hr_attempt *attempt, const hr_ledger *ledger,
                             const hr_tick_clock *clock) {
    return ledger->has_loop ? (hr_time_span){moment_ns(clock, ledger->pass.start_ticks),
                                             moment_ns(clock, ledger->pass.end_ticks)}
                            : attempt->measured;
}

/* ---- Figures ---- */

/* Returns how many threads made calls. */
static unsigned sum_tallies(const hr_ledger *ledger, hr_tally *sum) {
    unsigned threads = 0;
    for (uint32_t i = 0; i < MIN(ledger->account_count, HR_MOST_ACCOUNTS); i++) {
        const hr_tally *tally = &ledger->accounts[i].tally;
        threads += tally->longest_ticks || tally->quick_calls;
        sum->bytes += tally->bytes;
        sum->quick_calls += tally->quick_calls;
        sum->slow_ticks += tally->slow_ticks;
        sum->longest_ticks = MAX(sum->longest_ticks, tally->longest_ticks);
        for (unsigned size = 0; size < HR_SIZE_CLASSES; size++) {
            sum->sizes[size] += tally->sizes[size];
        }
        unsigned last = hr_duration_class(MAX(tally->longest_ticks, HR_QUICK_TICKS));
        for (unsigned step = 0; step <= last; step++) {
            sum->durations[step] += tally->durations[step];
        }
    }
    return threads;
}

static void add_counts(hr_sample *sample, const hr_ledger *ledger, const hr_tally *sum,
                       double operations) {
    hr_events *sizes = hr_sample_events(sample, HR_SIZE_EVENTS);
    for (int size = 0; size < HR_SIZE_CLASSES; size++) {
        if (sum->sizes[size]) {
            hr_events_add(sizes, ldexp(1, size), sum->sizes[size]);
        }
    }
    hr_sample_set(sample, HR_METRIC(allocations), (double)sizes->total / operations);
    hr_sample_set(sample, HR_METRIC(allocated), (double)sum->bytes / operations);
    hr_sample_set(sample, HR_METRIC(heap_peak),
                  (double)(ledger->peak_bytes - ledger->pass.live_bytes));
    /* A command's timed samples have these, and a profile takes pages that are not counted. */
    if (ledger->has_loop && !ledger->with_profile) {
        hr_sample_set(sample, HR_METRIC(page_faults),
                      (double)MAX(ledger->pass.faults, 0) / operations);
    }
}

/* Adds the quick calls, spread as the fenced ones were, and returns their ticks. */
static double add_quick_calls(hr_events *calls, const hr_tally *sum, const hr_tick_clock *clock) {
    double fenced = 0;
    for (unsigned step = 0; step < hr_duration_class(HR_QUICK_TICKS); step++) {
        fenced += (double)sum->durations[step];
    }
    double so_far = 0;
    double ticks = 0;
    for (unsigned step = 0; so_far < fenced; step++) {
        so_far += (double)sum->durations[step];
        uint64_t count =
            (uint64_t)llround(so_far / fenced * (double)sum->quick_calls) - calls->total;
        if (count) {
            hr_events_add(calls, call_ns(clock, hr_duration_middle(step)), count);
            ticks += (double)(count * hr_duration_middle(step));
        }
    }
    return ticks;
}

/* The share is of a timed sample's CPU time, since this process's includes the meter's. */
static void add_durations(hr_attempt *attempt, const hr_tally *sum, const hr_tick_clock *clock,
                          double operations) {
    hr_events *calls = hr_sample_events(attempt->metered, HR_METRIC(malloc_max)->events);
    double ticks = add_quick_calls(calls, sum, clock) + (double)sum->slow_ticks;
    for (unsigned step = hr_duration_class(HR_QUICK_TICKS); step < HR_DURATION_CLASSES; step++) {
        if (sum->durations[step]) {
            hr_events_add(calls, call_ns(clock, MIN(hr_duration_middle(step), sum->longest_ticks)),
                          sum->durations[step]);
        }
    }
    if (sum->longest_ticks) {
        calls->maximum = call_ns(clock, sum->longest_ticks);
    }
    double busy_ns = (ticks - (double)calls->total * clock->reading_ticks) / clock->ticks_in_ns;
    if (attempt->job->cpu_time_ns > 0) {
        hr_sample_set(attempt->metered, HR_METRIC(allocator_share),
                      CLAMP(busy_ns / operations / attempt->job->cpu_time_ns, 0, 1));
    }
}

static void add_pauses(hr_attempt *attempt, const hr_ledger *ledger, const hr_tick_clock *clock,
                       unsigned threads) {
    size_t count = ledger->long_call_count;
    if (count > HR_MOST_LONG_CALLS) {
        return;
    }
    g_autofree hr_thread_pause *pauses = g_new(hr_thread_pause, count + 1);
    for (size_t i = 0; i < count; i++) {
        const hr_long_call *call = &ledger->long_calls[i];
        uint64_t start_ns = moment_ns(clock, call->start_ticks);
        pauses[i] = (hr_thread_pause){{start_ns, start_ns + (uint64_t)call_ns(clock, call->ticks)},
                                      .kind = "malloc",
                                      .thread = call->account};
    }
    hr_time_span span = hr_counted_span(attempt, ledger, clock);
    count = hr_pauses_merge(pauses, count, span);
    hr_sample_add_pauses(attempt->metered, pauses, count, span, MAX(threads, attempt->threads));
    if (attempt->metered->timeline) {
        hr_timeline_add_pauses(attempt->metered->timeline, pauses, count, span.start_ns);
    }
}

static int largest_first(const void *left, const void *right) {
    const hr_cost *a = left;
    const hr_cost *b = right;
    return (a->value < b->value) - (a->value > b->value);
}

static GArray *profile_of(const hr_stack_table *table, double operations) {
    const hr_metric *const metrics[] = {HR_METRIC(allocations), HR_METRIC(allocated)};
    GArray *profile = hr_profile_new();
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        g_autoptr(GArray) costs = hr_profile_new();
        for (uint32_t row = 0; row < hr_stack_count(table); row++) {
            const hr_stack *stack = &table->stacks[row];
            if (stack->sums[i]) {
                hr_profile_add_captured(costs, metrics[i], table, stack,
                                        (double)stack->sums[i] / operations);
            }
        }
        hr_profile_merge(costs);
        g_array_sort(costs, largest_first);
        for (guint row = MOST_WHOLE_STACKS; row < costs->len; row++) {
            hr_cost *cost = &g_array_index(costs, hr_cost, row);
            cost->callers = cost->callees = g_intern_static_string("");
        }
        g_array_append_vals(profile, costs->data, costs->len);
    }
    hr_profile_merge(profile);
    return profile;
}

void hr_allocation_figures(hr_attempt *attempt, const hr_ledger *ledger,
                           const hr_tick_clock *clock) {
    double operations = (double)attempt->operations * attempt->threads;
    g_autofree hr_tally *sum = g_new0(hr_tally, 1);
    unsigned threads = sum_tallies(ledger, sum);
    add_counts(attempt->metered, ledger, sum, operations);
    add_durations(attempt, sum, clock, operations);
    add_pauses(attempt, ledger, clock, threads);
    if (ledger->with_profile) {
        attempt->metered->profile = profile_of(&ledger->stacks, operations);
    }
}
