/* One start of a JVM, with every option and the node known. */
#ifndef HR_EXPLAIN_JVM_H
#define HR_EXPLAIN_JVM_H

#include "figures.h"
#include "options.h"

typedef struct hr_jvm {
    const char *stop; /* NULL, or why it does not start */
    hr_ergonomics_options options;
    hr_ergonomics chosen;
    hr_jvm_figures figures;
} hr_jvm;

/* The gap at `position` among the steps stands for `guess`, which may be NULL; the others for
 * nothing. If `warn`, each option that withholds a figure is named in the launch's warnings. */
typedef struct hr_scenario {
    const GArray *steps;
    unsigned position;
    const GArray *guess;
    bool warn;
} hr_scenario;

hr_jvm hr_jvm_start(hr_launch *launch, hr_cpu_policy jdk, const hr_container *host,
                    hr_scenario scenario);

#endif
