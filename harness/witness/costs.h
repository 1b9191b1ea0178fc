/* What the timed dumps of an execution add up to, and where. */
#ifndef HR_WITNESS_COSTS_H
#define HR_WITNESS_COSTS_H

#include "model/sample.h"
#include "witness/callgrind.h"

typedef struct {
    bool has_misses; /* the execution was simulated */
    bool profiles_misses, profiles_the_rest;
} hr_detail;

/* Gives `sample` the counts of one of so many operations. */
void hr_execution_count(const hr_execution *execution, double operations, hr_detail detail,
                        hr_sample *sample);

#endif
