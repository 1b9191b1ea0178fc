/* Gates of the builds of subjects/moved.cc. */
#ifndef HR_SUPPORT_WITNESS_H
#define HR_SUPPORT_WITNESS_H

#include "builds.h"

/* Copies the built `old` and `new` here. */
void hr_test_copy_moved_builds(void);

/* Writes e.yaml for the benchmarks of these names, which commas part, with `more` lines. It judges
 * nothing that the machine decides. */
void hr_test_write_moved_experiment(const char *names, const char *more);

/* Gates them into gate.json. */
hr_test_output hr_test_gate_moved(const char *names, const char *more);

/* One text of the judgement in gate.json on a benchmark's metric, such as its "verdict". */
const char *hr_test_judged(const char *benchmark, const char *metric, const char *key);

#endif
