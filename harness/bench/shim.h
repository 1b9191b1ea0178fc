/* Google Benchmark from C. A body gets all of a run's iterations as one batch, since one call for
 * each would cost more than an allocation does. It starts its own threads and states the time of
 * one iteration itself: what Google Benchmark makes of threaded times depends on its version. */
#ifndef HR_BENCH_SHIM_H
#define HR_BENCH_SHIM_H

#include "descriptors/metrics.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hr_shim_result {
    const char *error; /* NULL if all went well */
    double iteration_ns;
    const hr_reading *figures;
    size_t figure_count;
} hr_shim_result;

typedef hr_shim_result hr_shim_body(const void *context, uint64_t iterations);

/* With `iterations` 0, Google Benchmark chooses them. `name` is copied. */
void hr_shim_register(const char *name, hr_shim_body *body, const void *context,
                      uint64_t iterations);

/* Takes Google Benchmark's flags out of the arguments. */
void hr_shim_initialize(int *argument_count, char **arguments);

/* Runs and reports what the flags select. Returns how many that is. */
size_t hr_shim_run(void);

/* Runs all that is registered, once, and reports nothing. */
void hr_shim_run_silently(void);

#ifdef __cplusplus
}
#endif

#endif
