#include "explain/explain.h"

#include "print.h"
#include "start.h"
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
    subject->too_little_memory = NULL;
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
    subject->active_processors = hr_intern("-XX:ActiveProcessorCount=%u", (unsigned)count);
    return valid;
}

static bool set_policy(hr_subject *subject, const char *text, GError **error) {
    return hr_cpu_policy_parse(text, &subject->policy) ||
           hr_bad_input(error,
                        "unknown policy \"%s\"; choose one of:" HR_CPU_POLICY_NAMES
                        " (jdk11 stands for any JDK that counts shares)",
                        text);
}

static bool describes_container(const hr_explain_settings *given) {
    return given->cpu_request != NULL || given->cpu_limit != NULL || given->memory_limit != NULL;
}

static hr_subject subject_without_manifest(const hr_explain_settings *given) {
    hr_container here;
    hr_container_detect(&here);
    if (!describes_container(given)) {
        return (hr_subject){.name = "this process", .container = here};
    }
    if (given->host_cpus != NULL) {
        return (hr_subject){.name = "a container"};
    }
    return (hr_subject){
        .name = "a container on this machine",
        .container = {.host_cpus = here.host_cpus, .host_memory_bytes = here.host_memory_bytes}};
}

/* Replaces each subject by one for each of the option's values. */
static bool multiply(GArray *subjects, const char *option, const char *list, setter *set,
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
            hr_subject copy = g_array_index(subjects, hr_subject, i);
            if (!set(&copy, g_strstrip(*value), error)) {
                g_prefix_error(error, "%s: ", option);
                return false;
            }
            g_array_append_val(subjects, copy);
        }
    }
    g_array_remove_range(subjects, 0, originals);
    return true;
}

static bool multiply_all(GArray *all, const hr_explain_settings *given, GError **error) {
    return multiply(all, "--cpu-policy", given->cpu_policy, set_policy, error) &&
           multiply(all, "--host-cpus", given->host_cpus, set_host_cpus, error) &&
           multiply(all, "--host-memory", given->host_memory, set_host_memory, error) &&
           multiply(all, "--cpu-request", given->cpu_request, set_request, error) &&
           multiply(all, "--cpu-limit", given->cpu_limit, set_cpu_limit, error) &&
           multiply(all, "--memory-limit", given->memory_limit, set_memory_limit, error) &&
           multiply(all, "--active-processors", given->active_processors, set_active_processors,
                    error);
}

static void start_this_process(const hr_subject *subject, hr_launch *launch) {
    hr_start_here(launch);
    hr_cgroup_locations groups;
    hr_cgroup_locate("", &groups);
    if (groups.of[HR_CGROUP_CPU].version == HR_CGROUP_V2 &&
        subject->policy == HR_CPU_POLICY_JDK11 && subject->container.cpu_shares != 0) {
        hr_launch_warn(launch, "on cgroup v2 the shares are recovered from cpu.weight; a JDK "
                               "that reads the weight itself may count differently");
    }
}

/* Most init containers run a few shell commands, and no JVM. */
static bool shows_a_jvm(const hr_launch *launch) {
    return g_strcmp0(launch->started_by, "command") == 0 ||
           HR_FIND(hr_launch_item, item, launch->items, item->option != NULL);
}

static hr_explanation explain(hr_subject *subject, hr_launch *launch, char **jvm_options) {
    if (subject->cpu_limit_millicpus != 0) {
        subject->container.cpu_period_us = HR_DEFAULT_CPU_PERIOD_US;
        subject->container.cpu_quota_us =
            hr_cpu_quota_us_for_limit(subject->cpu_limit_millicpus, HR_DEFAULT_CPU_PERIOD_US);
    }
    if (subject->too_little_memory != NULL) {
        hr_launch_stop(launch, "the memory limit is below 1 MiB: %s", subject->too_little_memory);
    }
    hr_launch_add_text(launch, "--active-processors", subject->active_processors, HR_READ_BY_JVM);
    for (char **text = jvm_options; text != NULL && *text != NULL; text++) {
        hr_launch_add_text(launch, "--jvm-options", *text, HR_READ_AS_COMMAND);
    }
    return (hr_explanation){subject, launch, hr_figures_of(subject, launch)};
}

char *hr_explain(const char *path, const hr_explain_settings *given, hr_format format,
                 GError **error) {
    g_autoptr(GArray) subjects = g_array_new(FALSE, FALSE, sizeof(hr_subject));
    g_autoptr(hr_manifest) manifest = NULL;
    if (path == NULL) {
        hr_subject only = subject_without_manifest(given);
        g_array_append_val(subjects, only);
    } else if ((manifest = hr_manifest_read(path, subjects, error)) == NULL) {
        return NULL;
    }
    if (!multiply_all(subjects, given, error)) {
        return NULL;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(hr_table) rows = NULL;
    HR_EACH(hr_subject, subject, subjects) {
        g_autoptr(hr_launch) launch = hr_launch_new();
        if (manifest != NULL && !hr_start_container(manifest, subject, launch, error)) {
            return NULL;
        }
        if (manifest == NULL && !describes_container(given)) {
            start_this_process(subject, launch);
        }
        if (subject->is_init_container && !shows_a_jvm(launch)) {
            continue;
        }
        hr_explanation explanation = explain(subject, launch, given->jvm_options);
        if (format == HR_FORMAT_TEXT) {
            hr_explanation_append(&explanation, out);
        } else {
            hr_explanation_add_row(&explanation, &rows);
        }
    }
    if (rows != NULL) {
        hr_table_render(rows, format, out);
    }
    return g_strdup(out->str);
}
