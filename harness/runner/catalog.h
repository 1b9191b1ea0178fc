/* Finds out which benchmarks a build and an experiment's programs hold. */
#ifndef HR_RUNNER_CATALOG_H
#define HR_RUNNER_CATALOG_H

#include "experiment/benchmark.h"
#include "runner/process.h"

/* Each appends hr_benchmark. They fail only if this process cannot do its own part. */
bool hr_catalog_add_shipped(GPtrArray *benchmarks, const char *prefix, GError **error);
bool hr_catalog_add_executable(GPtrArray *benchmarks, const hr_program *program,
                               const char *executable, const char *directory, uint64_t timeout_ns,
                               GError **error);
void hr_catalog_add_command(GPtrArray *benchmarks, const hr_program *program);

/* Appends the benchmarks of a suite's reply to DESCRIBE. */
bool hr_description_read(GPtrArray *benchmarks, const char *text, size_t length,
                         const hr_program *program, GError **error);

#endif
