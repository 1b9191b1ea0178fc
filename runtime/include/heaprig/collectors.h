/* The collectors, and what a program may know about each. */
#ifndef HEAPRIG_COLLECTORS_H
#define HEAPRIG_COLLECTORS_H

#include <stdbool.h>

/* ROW(constant, the hr_collector in gc/, name, description). The first is the default. */
#define HR_COLLECTORS(ROW)                                                                         \
    ROW(HR_GENERATIONAL, hr_generational, "generational",                                          \
        "Copies a nursery into a mark-region old space, which it marks in short slices")           \
    ROW(HR_SEMISPACE, hr_semispace, "semispace",                                                   \
        "Copies everything that lives to the other half of the heap, in parallel")                 \
    ROW(HR_MARK_COMPACT, hr_mark_compact, "mark-compact",                                          \
        "Marks the whole heap and slides what lives together, on one thread")                      \
    ROW(HR_EPSILON, hr_epsilon, "epsilon",                                                         \
        "Never collects, and so shows the cost of allocation alone")

#define HR_COLLECTOR_CONSTANT(constant, code, name, description) constant,
typedef enum { HR_COLLECTORS(HR_COLLECTOR_CONSTANT) HR_COLLECTOR_COUNT } hr_collector_kind;

typedef struct {
    const char *description; /* one sentence */
    bool collects;
    bool has_old_space; /* which HR_COLLECT_YOUNG does not trace */
} hr_collector_traits;

/* None of these needs a running runtime. An unknown name gives HR_COLLECTOR_COUNT. */
const char *hr_collector_name(hr_collector_kind collector);
hr_collector_kind hr_collector_named(const char *name);
hr_collector_traits hr_collector_describe(hr_collector_kind collector);

#endif
