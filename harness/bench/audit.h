/* A user's strategy could be fast by being wrong. So each workload has a second build for it, which
 * checks the blocks that it hands out, and runs in a process that is never measured. */
#ifndef HR_BENCH_AUDIT_H
#define HR_BENCH_AUDIT_H

#include "outcome.h"

/* Like hr_trial_run_forked, on the cell's audited build. The outcome is ok if there is none. */
int hr_audit_run(uint64_t operations, hr_outcome *outcome);

#endif
