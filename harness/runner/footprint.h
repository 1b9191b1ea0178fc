/* The resident memory of a command together with its descendants, watched from outside. The kernel
 * keeps an exact peak only for single processes, so the sum is sampled. */
#ifndef HR_RUNNER_FOOTPRINT_H
#define HR_RUNNER_FOOTPRINT_H

#include "support/json.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct hr_footprint hr_footprint;

hr_footprint *hr_footprint_new(void);
void hr_footprint_free(hr_footprint *footprint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_footprint, hr_footprint_free)

/* Looks at the descendants of `root` if a look is due. Returns when the next is, on the clock of
 * g_get_monotonic_time. Looks are spaced so that they take at most 1% of the time. */
int64_t hr_footprint_update(hr_footprint *footprint, pid_t root);

/* The most that was seen, with pages that several processes share counted once. */
uint64_t hr_footprint_peak_bytes(const hr_footprint *footprint);

/* A timeline as hr_sample holds it, or NULL if the command ended before the second look. */
json_object *hr_footprint_timeline(const hr_footprint *footprint, uint64_t start_ns);

#endif
