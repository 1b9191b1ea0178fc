/* Finds out which benchmarks a build and an experiment's programs hold. */
#ifndef HR_RUNNER_CATALOG_H
#define HR_RUNNER_CATALOG_H

#include "experiment/benchmark.h"

/* An executable that is asked for its benchmarks. */
typedef struct {
    const char *executable;
    const hr_program *program; /* NULL for a shipped suite */
    const char *directory;     /* where it runs; NULL stays here */
    const char *build;         /* as for hr_process_use_build */
    uint64_t timeout_ns;
} hr_inquiry;

/* Each appends hr_benchmark. They fail only if this process cannot do its own part. */
bool hr_catalog_add_shipped(GPtrArray *benchmarks, const char *prefix, const char *build,
                            GError **error);
bool hr_catalog_add_executable(GPtrArray *benchmarks, const hr_inquiry *inquiry, GError **error);
void hr_catalog_add_command(GPtrArray *benchmarks, const hr_program *program);

/* Appends the benchmarks of a suite's reply to DESCRIBE. */
bool hr_description_read(GPtrArray *benchmarks, const char *text, size_t length,
                         const hr_program *program, GError **error);

#endif
