#include "calibrate.h"

#include "audit.h"
#include "cell.h"
#include "protocol/protocol.h"
#include "trial.h"

#include <endian.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ENOUGH_COLLECTIONS = 8,
    ENOUGH_OLD_COLLECTIONS = 2,
    /* With less alive, cycles are cheap and frequent. */
    LARGE_LIVE_BYTES = 32 << 20,
    /* A trial predicts one that is at most this much longer. */
    FURTHEST_PREDICTION = 4,
    LONGEST_STEP = 100,
    SUSPECT_SLOWDOWN = 3,
    SHORTEST_STALL_NS = 100000,
    LONGEST_STALL_NS = 150000000,
};

/* A sample is not stretched beyond this for the sake of collections, unless they are costly. */
static const double patience_ns = 3e9;
/* Collecting costs next to nothing if the heap takes this long to fill. */
static const double negligible_lap_ns = 10e9;
/* In bytes a nanosecond. Collecting less than this takes about 1% of the time. */
static const double negligible_rate = 0.01;
/* A brief trial may be tenuring only because its set-up did. */
static const double settled_ns = 1e9;
/* The machine may be faster during the samples than it was during calibration. */
static const double floor_margin = 1.1;
static const double usable_capacity = 0.9;
/* A loop that the compiler removed never takes longer. */
static const double most_operations = 1e13;

static double with_warm_up(uint64_t operations) {
    return (double)(operations + hr_trial_warm_up_operations(operations));
}

static double allocated_by(const hr_outcome *trial) {
    return (double)(trial->after.allocated - trial->before.allocated);
}

/* How many times longer `trial` must be to pay for its collections: several of them, and twice
 * round the heap. */
static double growth_for_collections(const hr_outcome *trial) {
    if (trial->after.collections == HR_UNMEASURED || allocated_by(trial) == 0) {
        return 0;
    }
    double span_ns = (double)hr_time_span_ns(trial->measured);
    double collections = (double)(trial->after.collections - trial->before.collections);
    double laps = allocated_by(trial) / (double)trial->peaks.heap_committed;
    bool laps_matter = span_ns / laps < negligible_lap_ns;
    double growth = collections > 0 ? ENOUGH_COLLECTIONS / collections
                    : laps_matter   ? 2 * ENOUGH_COLLECTIONS
                                    : 0;
    return fmin(laps_matter ? fmax(growth, 2 / laps) : growth, patience_ns / span_ns);
}

static uint64_t old_collections_in(const hr_outcome *trial) {
    return trial->after.old_collections - trial->before.old_collections;
}

static double tenured_by(const hr_outcome *trial) {
    return (double)(trial->after.tenured - trial->before.tenured);
}

/* Whether the old space fills quickly and has much to trace. A sample that missed its cycles would
 * have the wrong time, pauses and footprint. */
static bool old_space_matters(const hr_outcome *trial) {
    return trial->after.old_collections != HR_UNMEASURED &&
           trial->peaks.heap_committed != HR_UNMEASURED && trial->live_bytes != HR_UNMEASURED &&
           trial->live_bytes >= LARGE_LIVE_BYTES &&
           tenured_by(trial) > negligible_rate * trial->working_ns;
}

/* How many times longer `trial` must be to hold enough of those cycles, with no limit but the
 * harness's time-out. One cycle may be left over from the set-up, so it does not give their period;
 * but tenuring as much as the heap holds brings one on, or else makes the heap grow. */
static double growth_for_old_space(const hr_outcome *trial) {
    double cycles = (double)old_collections_in(trial);
    if (cycles < ENOUGH_OLD_COLLECTIONS) {
        cycles = fmin(tenured_by(trial) / (double)trial->peaks.heap_committed, 1);
    }
    return ENOUGH_OLD_COLLECTIONS / cycles;
}

double hr_growth_that_fits(const hr_outcome *trial) {
    if (trial->after.capacity == HR_UNMEASURED || allocated_by(trial) == 0) {
        return INFINITY;
    }
    double growing =
        allocated_by(trial) * with_warm_up(trial->operations) / (double)trial->operations;
    double fixed = fmax((double)trial->after.allocated - growing, 0);
    return fmax((usable_capacity * (double)trial->after.capacity - fixed) / growing, 1);
}

static pid_t twin;
static int twin_ends[2];

static void end_twin(void) {
    kill(twin, SIGKILL);
    waitpid(twin, NULL, 0);
}

void hr_calibrate_on_twin(char *const *request) {
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, twin_ends) != 0 || (twin = fork()) < 0) {
        hr_bench_fail("cannot start the twin: %m");
    }
    if (twin == 0) {
        dup2(twin_ends[1], STDIN_FILENO);
        hr_bench_definition()->host->launch_jvm(hr_cell_bench(), request);
    }
    close(twin_ends[1]);
    atexit(end_twin);
}

/* Like hr_trial_run_forked. A twin that exits has given the reply itself. */
static int run_twin_trial(uint64_t operations, hr_outcome *trial) {
    uint64_t words[8] = {htobe64(operations)};
    send(twin_ends[0], words, sizeof *words, MSG_NOSIGNAL);
    if (recv(twin_ends[0], words, sizeof words, MSG_WAITALL) != sizeof words) {
        int status = 0;
        waitpid(twin, &status, 0);
        return WIFSIGNALED(status) ? WTERMSIG(status) : (_exit(WEXITSTATUS(status)), 0);
    }
    *trial = (hr_outcome){.operations = operations,
                          .measured.end_ns = be64toh(words[0]),
                          .working_ns = (double)be64toh(words[1]),
                          .after = {be64toh(words[2]), be64toh(words[3]), HR_UNMEASURED,
                                    be64toh(words[4]), be64toh(words[5])},
                          .peaks.heap_committed = be64toh(words[6]),
                          .live_bytes = be64toh(words[7])};
    return 0;
}

static void share_fate(int fatal_signal, const hr_outcome *trial) {
    if (fatal_signal) {
        signal(fatal_signal, SIG_DFL);
        raise(fatal_signal);
    }
    if (trial->status != HR_CELL_OK) {
        hr_abandon(trial->status, "%s", trial->message);
    }
}

static void run_trial(uint64_t operations, hr_outcome *trial) {
    share_fate(twin ? run_twin_trial(operations, trial) : hr_trial_run_forked(operations, 0, trial),
               trial);
}

static void audit(uint64_t operations) {
    hr_outcome outcome;
    share_fate(hr_audit_run(operations, &outcome), &outcome);
}

static uint64_t grown(const hr_outcome *trial, double growth, double growth_limit) {
    double granule = (double)hr_bench_definition()->granule;
    double fitting = floor((double)trial->operations * growth_limit / granule) * granule;
    return hr_trial_whole_operations(fmin(ceil((double)trial->operations * growth), fitting));
}

static double nanoseconds_each(const hr_outcome *trial) {
    return (double)hr_time_span_ns(trial->measured) / (double)trial->operations;
}

/* One stall can make a trial look far longer than its work is, and the samples would then be far
 * too short. So a brief trial that is much slower than the one before it is tried again. */
static void run_believable_trial(uint64_t operations, hr_outcome *trial) {
    double expected_each_ns = trial->operations > 0 ? nanoseconds_each(trial) : 0;
    run_trial(operations, trial);
    if (nanoseconds_each(trial) > SUSPECT_SLOWDOWN * expected_each_ns &&
        hr_time_span_ns(trial->measured) > SHORTEST_STALL_NS &&
        hr_time_span_ns(trial->measured) < LONGEST_STALL_NS) {
        hr_outcome again;
        run_trial(operations, &again);
        if (nanoseconds_each(&again) < nanoseconds_each(trial)) {
            *trial = again;
        }
    }
}

static double growth_for_time(const hr_outcome *trial, double wanted_ns, uint64_t least_ns) {
    double span_ns = fmax((double)hr_time_span_ns(trial->measured), 1);
    /* Under a quota, up to one period of a trial is the luck of when it began. */
    return wanted_ns / fmax(span_ns - (double)least_ns / HR_PERIODS_TO_SPAN, span_ns / 2);
}

/* How many times longer the next trial should be, or 0 if this one predicts a sample. Until it has
 * seen the old space collected, it cannot. */
static double next_step(const hr_outcome *trial, double growth, double old_growth) {
    bool awaits_cycle = old_growth > 0 && old_collections_in(trial) == 0;
    if (fmax(growth, old_growth) <= FURTHEST_PREDICTION && !awaits_cycle) {
        return 0;
    }
    if ((double)hr_time_span_ns(trial->measured) < settled_ns) {
        old_growth = fmin(old_growth, 2 * FURTHEST_PREDICTION);
    }
    return fmax(fmax(growth, old_growth) / 2, 2);
}

static uint64_t find_operations(uint64_t target_ns, uint64_t least_ns) {
    const hr_benchmark *definition = hr_bench_definition();
    if (definition->operations) {
        return definition->operations;
    }
    double wanted_ns = fmax(fmax((double)target_ns, (double)definition->minimum_ns),
                            floor_margin * (double)least_ns);
    hr_outcome trial = {0};
    for (uint64_t operations = definition->granule; (double)operations < most_operations;) {
        run_believable_trial(operations, &trial);
        double limit = hr_growth_that_fits(&trial);
        double growth = fmin(limit, fmax(growth_for_time(&trial, wanted_ns, least_ns),
                                         growth_for_collections(&trial)));
        double old_growth = old_space_matters(&trial) ? growth_for_old_space(&trial) : 0;
        double step = next_step(&trial, growth, old_growth);
        if (step > 0) {
            operations = grown(&trial, fmin(step, LONGEST_STEP), limit);
            continue;
        }
        double longest_ns = limit * (double)hr_time_span_ns(trial.measured);
        if (longest_ns < (double)least_ns) {
            hr_bench_skip("the heap is full after %.0f ms, too soon for the quota to bind; raise "
                          "`heap` or shorten `cpu_period`",
                          longest_ns / 1e6);
        }
        return grown(&trial, fmax(growth, old_growth), limit);
    }
    hr_bench_fail("%s takes no time; pass its results to hr_bench_keep", definition->name);
}

/* The first audit names a fault before it can crash a trial. The second is as long as a sample. */
uint64_t hr_calibrate(uint64_t target_ns, uint64_t least_ns) {
    uint64_t granule = hr_bench_definition()->granule;
    audit(granule);
    uint64_t operations = find_operations(target_ns, least_ns);
    if (operations > granule) {
        audit(operations);
    }
    return operations;
}
