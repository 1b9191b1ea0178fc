#include "trial.h"

#include "cell.h"
#include "meters.h"
#include "system.h"
#include "threads.h"
#include "timed_loop.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WARM_UP_DIVISOR = 4 };
/* A program that leaks never settles. */
enum { MOST_WARM_UP_ROUNDS = 20, LONGEST_WARM_UP_NS = 2000000000 };
/* Of a round's CPU time. Touching a byte takes at most a nanosecond. */
static const double settled_share = 0.02;

static uint64_t measured_operations;

/* The readings are from the start of the latest round. */
static struct {
    unsigned rounds, growing_rounds, quiet_streak;
    uint64_t deadline_ns, cpu_ns, peak_kib;
    bool goes_on;
} warm_up;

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

/* The first thread takes `step` while the others wait. */
static void alone(hr_bench *bench, void (*step)(hr_bench *bench)) {
    hr_bench_barrier(bench);
    if (bench->index == 0) {
        step(bench);
    }
    hr_bench_barrier(bench);
}

/* A heap that grows towards its steady size pays for page faults that a long run has behind it.
 * It grows in steps, so the longer it has grown, the longer it must then stay quiet.
 * One that is never collected has room for a single round. */
static void plan_warm_up_round(hr_bench *bench) {
    uint64_t cpu_ns = hr_process_cpu_ns();
    uint64_t peak_kib = warm_up.peak_kib;
    hr_read_process_status("VmHWM:", &peak_kib);
    bool settled = 1024 * ((double)peak_kib - (double)warm_up.peak_kib) <=
                   settled_share * (double)(cpu_ns - warm_up.cpu_ns);
    if (warm_up.rounds++ == 0) {
        hr_meters_begin_warm_up();
        warm_up.deadline_ns = hr_bench_now_ns() + LONGEST_WARM_UP_NS;
        warm_up.goes_on = true;
    } else {
        warm_up.growing_rounds += !settled;
        warm_up.quiet_streak = settled ? warm_up.quiet_streak + 1 : 0;
        warm_up.goes_on = warm_up.quiet_streak < 2 * warm_up.growing_rounds &&
                          warm_up.rounds <= MOST_WARM_UP_ROUNDS &&
                          hr_bench_now_ns() < warm_up.deadline_ns &&
                          hr_meters_read_totals(bench).capacity == HR_UNMEASURED;
    }
    warm_up.cpu_ns = cpu_ns;
    warm_up.peak_kib = peak_kib;
}

/* A costly meter's preloaded library defines it. */
#pragma weak hr_timed_loop

static void mark(hr_loop_event event) {
    if (hr_timed_loop) {
        hr_timed_loop(event);
    }
}

static void begin_pass(hr_bench *bench) {
    hr_meters_start(bench);
    mark(HR_LOOP_BEGINS);
}

static void end_pass(hr_bench *bench) {
    mark(HR_LOOP_ENDS);
    hr_meters_stop(bench);
}

static void work(hr_bench *bench) {
    const hr_benchmark *definition = hr_bench_definition();
    if (definition->set_up) {
        definition->set_up(bench);
    }
    uint64_t warm_up_operations = hr_trial_warm_up_operations(measured_operations);
    while (warm_up_operations > 0 && (alone(bench, plan_warm_up_round), warm_up.goes_on)) {
        definition->run(bench, warm_up_operations);
    }
    alone(bench, begin_pass);
    hr_threads_line_up(bench);
    uint64_t start_ns = hr_bench_now_ns();
    mark(HR_LOOP_RESUMES);
    definition->run(bench, measured_operations);
    mark(HR_LOOP_PAUSES);
    hr_meters_cover((hr_time_span){start_ns, hr_bench_now_ns()});
    alone(bench, end_pass);
    if (definition->tear_down) {
        definition->tear_down(bench);
    }
}

void hr_trial_run(uint64_t operations, hr_outcome *outcome) {
    const hr_bench_host *host = hr_bench_definition()->host;
    unsigned workers = hr_bench_definition()->single_driver ? 1 : hr_cell_bench()->threads;
    outcome->operations = measured_operations = operations;
    if (host->start) {
        host->start(hr_cell_bench());
    }
    if (host->variant) {
        hr_cell_select_variant(host->variant());
    }
    hr_meters_open(outcome, workers);
    hr_threads_run(workers, work);
    if (host->stop) {
        host->stop();
    }
    hr_meters_close();
    outcome->status = HR_CELL_OK;
}

int hr_trial_run_forked(uint64_t operations, unsigned most_seconds, hr_outcome *outcome) {
    hr_outcome *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        hr_bench_fail("cannot map memory for a trial: %m");
    }
    *shared = (hr_outcome){.status = HR_CELL_FAILED, .message = "the benchmark called exit()"};
    fflush(NULL);
    pid_t child = fork();
    if (child < 0) {
        hr_bench_fail("cannot start a trial: %m");
    }
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        alarm(most_seconds);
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
    outcome->status = HR_CELL_FAILED;
    snprintf(outcome->message, sizeof outcome->message, "%s", strsignal(WTERMSIG(status)));
    return WTERMSIG(status);
}
