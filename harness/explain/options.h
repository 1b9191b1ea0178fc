/* Sorts a launch's options into those that stop the JVM, bear on a figure, or do neither. */
#ifndef HR_EXPLAIN_OPTIONS_H
#define HR_EXPLAIN_OPTIONS_H

#include "catalog.h"
#include "launch.h"

typedef struct hr_step {
    const char *text; /* the option, or else what the gap is */
    hr_bearing bearing;
    GPtrArray *guesses; /* NULL for an option; each is a GArray of hr_step that it may stand for */
} hr_step;

/* The hr_step that may bear on a figure, in order. Whatever stops the JVM is noted in `launch`. */
GArray *hr_options_sort(hr_launch *launch, hr_cpu_policy jdk);

#endif
