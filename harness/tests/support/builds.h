/* Builds whose program `bench` reports made-up times in Google Benchmark's format, so that no
 * verdict depends on the machine. Only its footprint is real, and e.yaml gives that a wide
 * threshold. */
#ifndef HR_SUPPORT_BUILDS_H
#define HR_SUPPORT_BUILDS_H

#include "runs.h"

/* A script's made-up times have no work to count. */
#define HR_TEST_CLOCK_ALONE "meters: {instructions: false, allocations: false, profile: false}\n"

#define GATE(...)                                                                                  \
    HEAPRIG("gate", "e.yaml", "--baseline", "old", "--candidate", "new", ##__VA_ARGS__)

/* `times` is a shell snippet that may set `wall`, `cpu` and `more` (JSON members, each after a
 * comma) for the benchmark `$name`. Each run adds a line to NAME.log. It also writes e.yaml. */
void hr_test_write_build(const char *folder, const char *names, const char *times);

#endif
