#include "explain/explain.h"
#include "command.h"

#include <stdio.h>

static hr_explain_settings given;

#define SETTING(name, field, help, value)                                                          \
    { name, 0, 0, G_OPTION_ARG_STRING, &given.field, help, value }

static const GOptionEntry options[] = {
    SETTING("cpu-policy", cpu_policy, "The JDK: jdk21 (the default), jdk11 or jdk25", "JDK"),
    SETTING("host-cpus", host_cpus, "The node's CPUs", "N"),
    SETTING("host-memory", host_memory, "The node's memory, such as 64Gi", "SIZE"),
    SETTING("cpu-request", cpu_request, "Such as 2, 999m or none", "CPU"),
    SETTING("cpu-limit", cpu_limit, "Such as 500m or none", "CPU"),
    SETTING("memory-limit", memory_limit, "Such as 1Gi or none", "SIZE"),
    SETTING("active-processors", active_processors, "As -XX:ActiveProcessorCount", "N"),
    {"jvm-options", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.jvm_options,
     "JVM options, applied after all others", "'-Xmx1g ...'"},
    {0}};

static int explain(const hr_invocation *call, GError **error) {
    g_autofree char *text = hr_explain(call->arguments[0], &given, call->format, error);
    fputs(text ?: "", stdout);
    return HR_EXIT_OK;
}

HR_COMMAND(.name = "explain", .arguments = "[MANIFEST]", .max_arguments = 1,
           .summary = "Show the CPUs, threads and memory that a container's settings lead to",
           .description =
               "Explains each container of a Kubernetes manifest (- is standard input), or the\n"
               "container that a request or limit describes, or else this process. Options\n"
               "override the manifest, and a list compares values: --cpu-request 2,1,1001m,999m",
           .options = options, .formats = "text json csv markdown", .run = explain)
