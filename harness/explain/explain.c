#include "explain/explain.h"

#include "subject.h"
#include "support/error.h"
#include "support/quantity.h"

enum { MAX_COMBINATIONS = 1000 };

typedef bool setter(hr_subject *subject, const char *text, GError **error);

static const char *none_as_zero(const char *text) {
    return g_ascii_strcasecmp(text, "none") == 0 ? "0" : text;
}

static bool set_request(hr_subject *subject, const char *text, GError **error) {
    bool valid = hr_parse_millicores(none_as_zero(text), &subject->cpu_request_millicpus, error);
    subject->container.cpu_shares = hr_cpu_shares_for_request(subject->cpu_request_millicpus);
    return valid;
}

static bool set_cpu_limit(hr_subject *subject, const char *text, GError **error) {
    return hr_parse_millicores(none_as_zero(text), &subject->cpu_limit_millicpus, error);
}

static bool set_memory_limit(hr_subject *subject, const char *text, GError **error) {
    return hr_parse_bytes(none_as_zero(text), &subject->container.memory_limit_bytes, error);
}

static bool set_host_cpus(hr_subject *subject, const char *text, GError **error) {
    uint64_t count = 0;
    bool valid = hr_parse_count(text, 1, HR_MOST_PROCESSORS, &count, error);
    subject->container.host_cpus = subject->container.affinity_cpus = (uint32_t)count;
    return valid;
}

static bool set_host_memory(hr_subject *subject, const char *text, GError **error) {
    return hr_parse_bytes(text, &subject->container.host_memory_bytes, error);
}

static bool set_active_processors(hr_subject *subject, const char *text, GError **error) {
    uint64_t count = 0;
    bool valid = hr_parse_count(text, 0, HR_MOST_PROCESSORS, &count, error);
    subject->options.active_processors = (uint32_t)count;
    return valid;
}

static bool set_policy(hr_subject *subject, const char *text, GError **error) {
    return hr_cpu_policy_parse(text, &subject->options.cpu_policy) ||
           hr_bad_input(error,
                        "unknown policy \"%s\"; choose one of:" HR_CPU_POLICY_NAMES
                        " (jdk11 stands for any JDK that counts shares)",
                        text);
}

static bool apply_own_variable(hr_subject *subject, const char *name, GError **error) {
    g_autofree char *origin = g_strdup_printf("$%s: ", name);
    return hr_subject_apply_jvm_options(subject, origin, g_getenv(name) ?: "", error);
}

static bool describe_this_process(hr_subject *subject, const char *policies, GError **error) {
    hr_container_detect(&subject->container);
    hr_cgroup_locations groups;
    hr_cgroup_locate("", &groups);
    if (groups.of[HR_CGROUP_CPU].version == HR_CGROUP_V2 &&
        strstr(policies ?: "", "jdk11") != NULL && subject->container.cpu_shares != 0) {
        hr_subject_warn(subject, "on cgroup v2 the shares are recovered from cpu.weight; a JDK "
                                 "that reads the weight itself may count differently");
    }
    return apply_own_variable(subject, "JAVA_TOOL_OPTIONS", error) &&
           apply_own_variable(subject, "JDK_JAVA_OPTIONS", error) &&
           apply_own_variable(subject, "_JAVA_OPTIONS", error);
}

static bool find_subjects(const char *manifest, const hr_explain_settings *given,
                          GPtrArray *subjects, GError **error) {
    if (manifest != NULL) {
        return hr_manifest_read(manifest, subjects, error);
    }
    if (given->cpu_request == NULL && given->cpu_limit == NULL && given->memory_limit == NULL) {
        g_ptr_array_add(subjects, hr_subject_new("this process"));
        return describe_this_process(subjects->pdata[0], given->cpu_policy, error);
    }
    bool here = given->host_cpus == NULL;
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
static bool multiply(GPtrArray *subjects, const char *option, const char *list, setter *set,
                     GError **error) {
    if (list == NULL) {
        return true;
    }
    g_auto(GStrv) values = g_strsplit(list, ",", -1);
    unsigned count = g_strv_length(values);
    unsigned originals = subjects->len;
    if (count == 0 || (count > 1 && (uint64_t)count * originals > MAX_COMBINATIONS)) {
        return hr_bad_input(error, "%s: give from 1 to %d combinations", option, MAX_COMBINATIONS);
    }
    for (unsigned i = 0; i < originals; i++) {
        for (char **value = values; *value != NULL; value++) {
            hr_subject *copy = hr_subject_copy(subjects->pdata[i]);
            g_ptr_array_add(subjects, copy);
            if (!set(copy, g_strstrip(*value), error)) {
                g_prefix_error(error, "%s: ", option);
                return false;
            }
        }
    }
    g_ptr_array_remove_range(subjects, 0, originals);
    return true;
}

static bool complete(hr_subject *subject, char **jvm_options, GError **error) {
    if (subject->cpu_limit_millicpus != 0) {
        subject->container.cpu_period_us = HR_DEFAULT_CPU_PERIOD_US;
        subject->container.cpu_quota_us =
            hr_cpu_quota_us_for_limit(subject->cpu_limit_millicpus, HR_DEFAULT_CPU_PERIOD_US);
    }
    for (char **text = jvm_options; text != NULL && *text != NULL; text++) {
        if (!hr_subject_apply_jvm_options(subject, "--jvm-options: ", *text, error)) {
            return false;
        }
    }
    return true;
}

char *hr_explain(const char *manifest, const hr_explain_settings *given, const char *format,
                 GError **error) {
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(hr_subject_free);
    hr_format parsed = HR_FORMAT_TEXT;
    bool valid = hr_format_parse(format, &parsed, error) &&
                 find_subjects(manifest, given, all, error) &&
                 multiply(all, "--cpu-policy", given->cpu_policy, set_policy, error) &&
                 multiply(all, "--host-cpus", given->host_cpus, set_host_cpus, error) &&
                 multiply(all, "--host-memory", given->host_memory, set_host_memory, error) &&
                 multiply(all, "--cpu-request", given->cpu_request, set_request, error) &&
                 multiply(all, "--cpu-limit", given->cpu_limit, set_cpu_limit, error) &&
                 multiply(all, "--memory-limit", given->memory_limit, set_memory_limit, error) &&
                 multiply(all, "--active-processors", given->active_processors,
                          set_active_processors, error);
    for (unsigned i = 0; valid && i < all->len; i++) {
        valid = complete(all->pdata[i], given->jvm_options, error);
    }
    return valid ? hr_subjects_render(all, parsed) : NULL;
}
