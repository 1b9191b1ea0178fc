/* A strategy is a way to manage memory that a benchmark can run under. */
#ifndef HR_DESCRIPTORS_STRATEGIES_H
#define HR_DESCRIPTORS_STRATEGIES_H

#include "look.h"

#include <heaprig/descriptors.h>
#include <stdbool.h>
#include <stdint.h>

#define HR_STRATEGY_AXIS "strategy"

typedef enum { HR_ROLE_USERS, HR_ROLE_OURS, HR_ROLE_PEER } hr_role;

typedef struct hr_strategy {
    const char *name;
    const char *description;
    hr_role role;
    unsigned colour; /* 0 leaves its look to the report */
    hr_marker marker;
    /* Of a malloc: the files that may be it, of which the harness preloads the first that works,
     * and the Debian package that has one. */
    const char *libraries;
    const char *package;
    const char *jvm_option; /* chooses HotSpot's collector */
    int oldest_jdk;         /* 0 for any that runs the twins */
    bool needs_netty;
    hr_buffer_kind buffers; /* on our runtime */
    bool paces_direct;      /* see hr_direct_options */

    const char *base; /* of one that an experiment defines: the strategy that it tunes, or NULL */

    /* A suite says these of each of its benchmarks. */
    bool is_guest;           /* a user has added it to a shipped workload */
    bool is_jvm;             /* the sample becomes a JVM */
    const char *unavailable; /* why, and the cure; NULL if it can run */
    uint64_t warm_up_ns;     /* what a sample spends before it measures */
} hr_strategy;

/* The last row has no name. */
extern const hr_strategy hr_strategies[];

/* Its row; or else a user's own strategy, which is a malloc if `name` is a path. */
hr_strategy hr_strategy_named(const char *name);

/* What suites and the table call it. */
static inline const char *hr_strategy_base(const hr_strategy *strategy) {
    return strategy->base ? strategy->base : strategy->name;
}

/* The malloc that a program has if nothing is preloaded. */
const hr_strategy *hr_system_malloc(void);

#endif
