/* The CPUs, threads and memory that a container's settings lead to, as `heaprig explain` shows. */
#ifndef HR_EXPLAIN_H
#define HR_EXPLAIN_H

#include "support/table.h"

/* Each is NULL, or values with commas between them, spelled as on the axis of the same name. */
typedef struct hr_explain_settings {
    char *cpu_policy, *host_cpus, *host_memory;
    char *cpu_request, *cpu_limit, *memory_limit, *active_processors;
    char **jvm_options; /* NULL, or texts that are applied in turn after all other options */
} hr_explain_settings;

/* Explains each container of the manifest at `path`; for NULL, the one that `given` describes, or
 * else this process. The caller frees the text. */
char *hr_explain(const char *path, const hr_explain_settings *given, hr_format format,
                 GError **error);

#endif
