/* Ways to use the runtime that keep little alive, but strain one of its own tables. */
#ifndef HR_TEST_PATTERNS_H
#define HR_TEST_PATTERNS_H

#include "fixture.h"

/* At the full scale, a table that grows with the work done takes some tens of MiB. */
enum { PATTERN_FULL_SCALE = 256 };

/* A pattern leaves nothing alive. Any number of threads may run any of them at once. */
typedef struct {
    const char *name;
    void (*run)(hr_thread *thread, size_t scale);
    bool needs_collections;
} pattern;

enum { PATTERN_COUNT = 11 };
extern const pattern patterns[PATTERN_COUNT];

/* Each holds much at once, and then drops it. */
enum { BURST_COUNT = 6 };
extern const pattern bursts[BURST_COUNT];

#endif
