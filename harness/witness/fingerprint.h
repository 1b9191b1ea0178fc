/* Sums up what a program did in a way that does not depend on where its code and data lie. */
#ifndef HR_WITNESS_FINGERPRINT_H
#define HR_WITNESS_FINGERPRINT_H

#include "job/job.h"
#include "model/work.h"
#include "witness/callgrind.h"

/* Sets the hashes of `work` from all of the execution's dumps, timed or not, and from the files
 * that the job reads. */
void hr_execution_fingerprint(const hr_execution *execution, const hr_job *job, hr_work *work);

#endif
