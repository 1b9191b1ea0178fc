/* Each parser, with what must hold for any input. A target aborts if it does not.
 * libFuzzer drives them in fuzzer.c, and a seeded mutator in property_test.c. */
#ifndef HR_FUZZ_TARGETS_H
#define HR_FUZZ_TARGETS_H

#include <stddef.h>

typedef struct {
    const char *name; /* also its folder in seeds/ */
    /* `text` ends with a zero, and may hold others. Files are written to the current folder. */
    void (*check)(const char *text, size_t length);
} hr_fuzz_target;

enum { HR_FUZZ_TARGET_COUNT = 9 };
extern const hr_fuzz_target hr_fuzz_targets[HR_FUZZ_TARGET_COUNT];

#endif
