/* What a running JVM is, from outside. */
#ifndef HR_METERS_JVM_PROCESS_H
#define HR_METERS_JVM_PROCESS_H

#include <glib.h>
#include <stdbool.h>

/* Its strings are interned. */
typedef struct {
    const char *name;    /* "17.0.15+6 OpenJDK 64-Bit Server VM" */
    const char *options; /* those that bear on performance, in the order in which they apply */
    bool can_log;        /* it knows -Xlog, and can open this process's files */
} hr_jvm_process;

/* NULL unless `process` has loaded a JVM. Without `with_arguments`, its options are only those of
 * its variables. The caller frees it. */
hr_jvm_process *hr_jvm_process_read(const char *process, bool with_arguments);

/* Whether `options` would hold this one. */
bool hr_jvm_option_is_recorded(const char *option);

#endif
