/* The JVM options that `explain` knows: which JDKs take each, and what it bears on. */
#ifndef HR_EXPLAIN_CATALOG_H
#define HR_EXPLAIN_CATALOG_H

#include <heaprig/ergonomics.h>

typedef enum hr_bearing {
    HR_BEARS_ON_NOTHING,
    HR_BEARS_BY_RULE,   /* hr_ergonomics_apply_flag follows it */
    HR_PICKS_COLLECTOR, /* likewise, but only one may be on */
    /* The rest are not followed, so the figures that they bear on are withheld. */
    HR_BEARS_ON_PARALLEL_SPACES,
    HR_BEARS_ON_SURVIVORS,
    HR_BEARS_ON_YOUNG_SIZE,
    HR_BEARS_ON_DEFAULT_HEAP,
    HR_BEARS_ON_PAGES,
    HR_BEARS_ON_COLLECTOR,
    HR_BEARS_ON_ANYTHING,
} hr_bearing;

/* Each is its letter in the catalog. */
typedef enum hr_option_standing {
    HR_UNKNOWN_OPTION = '?', /* or it depends on the build */
    HR_TAKEN = 'y',
    HR_REFUSED = '-',
    HR_EXPERIMENTAL = 'x', /* taken after -XX:+UnlockExperimentalVMOptions */
    HR_DIAGNOSTIC = 'd',   /* taken after -XX:+UnlockDiagnosticVMOptions */
} hr_option_standing;

typedef struct hr_option_facts {
    hr_option_standing acceptance;
    hr_bearing bearing;
    bool launcher_only;
    bool malformed; /* a switch with a value, a setting with none, or a bad number */
} hr_option_facts;

hr_option_facts hr_catalog_look_up(const char *option, hr_cpu_policy jdk);

/* The name that an unknown -XX option is a likely slip for, or NULL. */
const char *hr_catalog_nearest(const char *option);

#endif
