#include "outcome.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_BAD_INPUT = 2 };

static hr_outcome *abandoned;
static void (*report_abandoned)(const hr_outcome *outcome);

void hr_outcome_add(hr_outcome *outcome, const hr_metric *metric, double value) {
    size_t i = 0;
    while (i < outcome->figure_count &&
           strcmp(outcome->figures[i].metric->name, metric->name) != 0) {
        i++;
    }
    outcome->figures[i] = (hr_reading){metric, value};
    outcome->figure_count += i == outcome->figure_count;
}

hr_shim_result hr_outcome_result(const hr_outcome *outcome) {
    return (hr_shim_result){outcome->status == HR_CELL_OK ? NULL : outcome->message,
                            outcome->operation_ns, outcome->figures, outcome->figure_count};
}

void hr_on_abandon(hr_outcome *outcome, void (*report)(const hr_outcome *outcome)) {
    abandoned = outcome;
    report_abandoned = report;
}

/* The other threads are still at work, so nothing is unwound or freed. */
__attribute__((noreturn, format(printf, 2, 0))) static void
abandon(hr_cell_status status, const char *format, va_list arguments) {
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&taken)) {
        pause();
    }
    fflush(stdout);
    if (!abandoned) {
        fprintf(stderr, "%s: ", program_invocation_short_name);
        vfprintf(stderr, format, arguments);
        fputc('\n', stderr);
        _exit(EXIT_BAD_INPUT);
    }
    abandoned->status = status;
    vsnprintf(abandoned->message, sizeof abandoned->message, format, arguments);
    if (report_abandoned) {
        report_abandoned(abandoned);
    }
    _exit(0);
}

void hr_abandon(hr_cell_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    abandon(status, format, arguments);
}

void hr_bench_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    abandon(HR_CELL_FAILED, format, arguments);
}

void hr_bench_skip(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    abandon(HR_CELL_SKIPPED, format, arguments);
}

void hr_bench_out_of_memory(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    abandon(HR_CELL_OOM, format, arguments);
}
