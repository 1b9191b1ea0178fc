#include "cli/command.h"
#include "cli/explain_subject.h"
#include "support/error.h"
#include "support/quantity.h"

enum { MAX_CPUS = 8192, MAX_COMBINATIONS = 1000 };

static bool set_request(hr_subject *subject, const char *text, GError **error) {
    subject->cpu_request_millicpus = 0;
    bool valid = g_str_equal(text, "none") ||
                 hr_parse_millicores(text, &subject->cpu_request_millicpus, error);
    subject->container.cpu_shares = hr_cpu_shares_for_request(subject->cpu_request_millicpus);
    return valid;
}

static bool set_cpu_limit(hr_subject *subject, const char *text, GError **error) {
    subject->cpu_limit_millicpus = 0;
    return g_str_equal(text, "none") ||
           hr_parse_millicores(text, &subject->cpu_limit_millicpus, error);
}

static bool set_memory_limit(hr_subject *subject, const char *text, GError **error) {
    subject->container.memory_limit_bytes = 0;
    return g_str_equal(text, "none") ||
           hr_parse_bytes(text, &subject->container.memory_limit_bytes, error);
}

static bool set_host_cpus(hr_subject *subject, const char *text, GError **error) {
    uint64_t count = 0;
    bool valid = hr_parse_count(text, 1, MAX_CPUS, &count, error);
    subject->container.host_cpus = subject->container.affinity_cpus = (uint32_t)count;
    return valid;
}

static bool set_host_memory(hr_subject *subject, const char *text, GError **error) {
    return hr_parse_bytes(text, &subject->container.host_memory_bytes, error);
}

static bool set_active_processors(hr_subject *subject, const char *text, GError **error) {
    uint64_t count = 0;
    bool valid = g_str_equal(text, "none") || hr_parse_count(text, 1, MAX_CPUS, &count, error);
    subject->options.active_processors = (uint32_t)count;
    return valid;
}

static bool set_policy(hr_subject *subject, const char *text, GError **error) {
    if (hr_cpu_policy_parse(text, &subject->options.cpu_policy)) {
        return true;
    }
    const char *names[HR_CPU_POLICY_COUNT + 1] = {0};
    for (int policy = 0; policy < HR_CPU_POLICY_COUNT; policy++) {
        names[policy] = hr_cpu_policy_name((hr_cpu_policy)policy);
    }
    g_autofree char *choices = g_strjoinv(", ", (char **)names);
    return hr_bad_input(error,
                        "unknown policy \"%s\"; choose from %s (jdk11 stands for any JDK "
                        "that counts shares)",
                        text, choices);
}

enum { POLICY, HOST_CPUS, HOST_MEMORY, REQUEST, LIMIT, MEMORY_LIMIT, ACTIVE, SETTING_COUNT };

static bool (*const setters[SETTING_COUNT])(hr_subject *, const char *, GError **) = {
    set_policy,    set_host_cpus,    set_host_memory,      set_request,
    set_cpu_limit, set_memory_limit, set_active_processors};

static char *given[SETTING_COUNT];
static char **jvm_options;

#define SETTING(index, name, help, value)                                                          \
    [index] = {name, 0, 0, G_OPTION_ARG_STRING, &given[index], help, value}

static const GOptionEntry options[] = {
    SETTING(POLICY, "cpu-policy", "jdk21 (the default), jdk11 or jdk25", "JDK"),
    SETTING(HOST_CPUS, "host-cpus", "The node's CPUs", "N"),
    SETTING(HOST_MEMORY, "host-memory", "The node's memory, such as 64Gi", "SIZE"),
    SETTING(REQUEST, "cpu-request", "Such as 2, 999m or none", "CPU"),
    SETTING(LIMIT, "cpu-limit", "Such as 500m or none", "CPU"),
    SETTING(MEMORY_LIMIT, "memory-limit", "Such as 1Gi or none", "SIZE"),
    SETTING(ACTIVE, "active-processors", "As -XX:ActiveProcessorCount", "N"),
    {"jvm-options", 0, 0, G_OPTION_ARG_STRING_ARRAY, &jvm_options,
     "JVM options, applied after all others", "'-Xmx1g ...'"},
    {0}};

static bool apply_own_variable(hr_subject *subject, const char *name, GError **error) {
    if (!hr_subject_apply_jvm_options(subject, g_getenv(name) ?: "", error)) {
        g_prefix_error(error, "$%s: ", name);
        return false;
    }
    return true;
}

static bool describe_this_process(hr_subject *subject, GError **error) {
    hr_container_detect(&subject->container);
    hr_cgroup_locations groups;
    hr_cgroup_locate("", &groups);
    if (groups.of[HR_CGROUP_CPU].version == HR_CGROUP_V2 && given[POLICY] != NULL &&
        strstr(given[POLICY], "jdk11") != NULL && subject->container.cpu_shares != 0) {
        hr_subject_warn(subject, "on cgroup v2 the shares are recovered from cpu.weight; a JDK "
                                 "that reads the weight itself may count differently");
    }
    return apply_own_variable(subject, "JAVA_TOOL_OPTIONS", error) &&
           apply_own_variable(subject, "JDK_JAVA_OPTIONS", error) &&
           apply_own_variable(subject, "_JAVA_OPTIONS", error);
}

static bool find_subjects(const char *manifest, GPtrArray *subjects, GError **error) {
    if (manifest != NULL) {
        return hr_manifest_read(manifest, subjects, error);
    }
    if (given[REQUEST] == NULL && given[LIMIT] == NULL && given[MEMORY_LIMIT] == NULL) {
        g_ptr_array_add(subjects, hr_subject_new("this process"));
        return describe_this_process(subjects->pdata[0], error);
    }
    bool here = given[HOST_CPUS] == NULL;
    hr_subject *subject = hr_subject_new(here ? "a container on this machine" : "a container");
    g_ptr_array_add(subjects, subject);
    if (here) {
        hr_container machine;
        hr_container_detect(&machine);
        subject->container.host_cpus = machine.host_cpus;
        subject->container.host_memory_bytes = machine.host_memory_bytes;
    }
    return true;
}

/* Replaces each subject by one for each of the setting's values. */
static bool multiply(GPtrArray *subjects, int setting, GError **error) {
    g_auto(GStrv) values = g_strsplit(given[setting], ",", -1);
    unsigned count = g_strv_length(values);
    unsigned originals = subjects->len;
    if (count == 0 || (count > 1 && (uint64_t)count * originals > MAX_COMBINATIONS)) {
        return hr_bad_input(error, "give from 1 to %d combinations", MAX_COMBINATIONS);
    }
    for (unsigned i = 0; i < originals; i++) {
        for (char **value = values; *value != NULL; value++) {
            hr_subject *copy = hr_subject_copy(subjects->pdata[i]);
            g_ptr_array_add(subjects, copy);
            if (!setters[setting](copy, g_strstrip(*value), error)) {
                return false;
            }
        }
    }
    g_ptr_array_remove_range(subjects, 0, originals);
    return true;
}

static bool complete(hr_subject *subject, GError **error) {
    if (subject->cpu_limit_millicpus != 0) {
        subject->container.cpu_period_us = HR_DEFAULT_CPU_PERIOD_US;
        subject->container.cpu_quota_us =
            hr_cpu_quota_us_for_limit(subject->cpu_limit_millicpus, HR_DEFAULT_CPU_PERIOD_US);
    }
    for (char **text = jvm_options; text != NULL && *text != NULL; text++) {
        if (!hr_subject_apply_jvm_options(subject, *text, error)) {
            g_prefix_error(error, "--jvm-options: ");
            return false;
        }
    }
    return true;
}

static int explain(const hr_invocation *call, GError **error) {
    g_autoptr(GPtrArray) subjects = g_ptr_array_new_with_free_func(hr_subject_free);
    if (!find_subjects(call->arguments[0], subjects, error)) {
        return HR_EXIT_BAD_INPUT;
    }
    for (int setting = 0; setting < SETTING_COUNT; setting++) {
        if (given[setting] != NULL && !multiply(subjects, setting, error)) {
            g_prefix_error(error, "--%s: ", options[setting].long_name);
            return HR_EXIT_BAD_INPUT;
        }
    }
    for (unsigned i = 0; i < subjects->len; i++) {
        if (!complete(subjects->pdata[i], error)) {
            return HR_EXIT_BAD_INPUT;
        }
    }
    return hr_subjects_print(subjects, call->format, error) ? HR_EXIT_OK : HR_EXIT_BAD_INPUT;
}

HR_COMMAND(.name = "explain", .arguments = "[MANIFEST]", .max_arguments = 1,
           .summary = "Show the CPUs, threads and memory that a container's settings lead to",
           .description =
               "Explains each container of a Kubernetes manifest (- is standard input), or the\n"
               "container that a request or limit describes, or else this process. Options\n"
               "override the manifest, and a list compares values: --cpu-request 2,1,1001m,999m",
           .options = options, .formats = "text json csv markdown", .run = explain)
