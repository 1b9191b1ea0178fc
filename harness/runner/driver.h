/* What differs between the kinds of program: how to ask for a sample, and how to read the answer.
 */
#ifndef HR_RUNNER_DRIVER_H
#define HR_RUNNER_DRIVER_H

#include "runner/jvm_log.h"
#include "runner/mailbox.h"
#include "runner/others.h"
#include "runner/plan.h"
#include "runner/process.h"

/* One calibration or one sample. */
typedef struct {
    const hr_job *job;
    uint64_t operations; /* 0 asks for calibration, whose reading sets it */
    bool with_timeline;
    hr_process process;
    hr_mailbox reply;
    hr_cpu_times before, after; /* both zero beside a neighbour */
    hr_jvm_log *jvm_log;        /* NULL unless the job is a JVM */
    uint64_t span_ns;  /* what was measured: the whole process, unless the driver knows better */
    hr_sample *sample; /* already holds what can be seen from outside */
} hr_attempt;

typedef struct {
    /* Adds its arguments to the process, and says what else that needs. */
    void (*ask)(hr_attempt *attempt);
    /* Runs after the process has ended well. Returns false once it has blamed the cell. */
    bool (*read)(hr_attempt *attempt);
    bool reports_allocator; /* as `allocator` in the sample's `effective`, so it needs no probe */
} hr_driver;

extern const hr_driver hr_suite_driver, hr_google_benchmark_driver, hr_command_driver;

/* Fails the attempt's cell with the message of `cause`. Returns false. */
bool hr_attempt_fail(const hr_attempt *attempt, const GError *cause);

#endif
