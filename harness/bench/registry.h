/* The definitions that a suite holds, sorted by name and then by their hosts' rank. */
#ifndef HR_BENCH_REGISTRY_H
#define HR_BENCH_REGISTRY_H

#include "descriptors/strategies.h"

#include <heaprig/bench_host.h>

/* All the definitions of one benchmark. The first one describes it. */
typedef struct hr_definitions {
    const hr_benchmark *items;
    size_t count;
} hr_definitions;

/* Fills in defaults and sorts. Returns what is wrong with a definition, or NULL. */
const char *hr_registry_seal(void);

/* Steps to the next benchmark, starting from a zeroed `definitions`. */
bool hr_registry_next(hr_definitions *definitions);

/* The axes that `definition` has under `strategy`, from position 0 until NULL. */
const hr_bench_axis *hr_definition_axis(const hr_benchmark *definition, const char *strategy,
                                        size_t position);

/* The descriptor of one of its strategies. */
hr_strategy hr_definition_strategy(const hr_benchmark *definition, const char *name);

#endif
