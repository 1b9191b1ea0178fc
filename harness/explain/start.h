/* How a container's JVM comes by its options. */
#ifndef HR_EXPLAIN_START_H
#define HR_EXPLAIN_START_H

#include "launch.h"
#include "manifest.h"

/* Adds what the container's variables and command give the JVM. */
bool hr_start_container(hr_manifest *manifest, const hr_subject *subject, hr_launch *launch,
                        GError **error);

/* Adds what this process's variables would give one. */
void hr_start_here(hr_launch *launch);

#endif
