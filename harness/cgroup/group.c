/* A sample's group: making it, limiting it and removing it. */
#include "cgroup/internal.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

const char *hr_cgroup_directory(const hr_cgroup *group, hr_cgroup_role role) {
    const hr_hierarchy *hierarchy = group->run->serving[role];
    return hierarchy == NULL ? NULL : group->directories[hierarchy - group->run->hierarchies];
}

bool hr_cgroup_is_v2(const hr_cgroup *group, hr_cgroup_role role) {
    return group->run->serving[role]->version == HR_CGROUP_V2;
}

/* Writes a setting, and fails unless the kernel reads the same back. */
static bool set_text(const char *directory, const char *name, const char *text, GError **error) {
    if (!hr_cgroup_file_write(directory, name, "%s", text)) {
        return hr_cannot_measure(error, "cannot write %s to %s/%s: %s", text, directory, name,
                                 g_strerror(errno));
    }
    g_autofree char *in_force = hr_file_text(directory, name);
    return g_strcmp0(in_force, text) == 0 ||
           hr_cannot_measure(error, "%s/%s was set to %s but reads %s", directory, name, text,
                             in_force != NULL ? in_force : "nothing");
}

static bool set_number(const char *directory, const char *name, uint64_t value, GError **error) {
    g_autofree char *text = g_strdup_printf("%" PRIu64, value);
    return set_text(directory, name, text, error);
}

static bool set_request(hr_cgroup *group, uint64_t millicpus, GError **error) {
    const char *directory = hr_cgroup_directory(group, HR_CGROUP_CPU);
    uint32_t shares = hr_cpu_shares_for_request(millicpus);
    if (hr_cgroup_is_v2(group, HR_CGROUP_CPU)) {
        group->settings.cpu_weight = hr_cpu_weight_for_shares(shares);
        return set_number(directory, "cpu.weight", group->settings.cpu_weight, error);
    }
    group->settings.cpu_shares = shares;
    return set_number(directory, "cpu.shares", shares, error);
}

static bool set_quota(hr_cgroup *group, const hr_cgroup_limits *limits, GError **error) {
    const char *directory = hr_cgroup_directory(group, HR_CGROUP_CPU);
    uint64_t period_us = limits->cpu_period_us ?: HR_DEFAULT_CPU_PERIOD_US;
    uint64_t quota_us = hr_cpu_quota_us_for_limit(limits->cpu_limit_millicpus, period_us);
    group->settings.cpu_period_us = period_us;
    group->settings.cpu_quota_us = quota_us;
    if (hr_cgroup_is_v2(group, HR_CGROUP_CPU)) {
        g_autofree char *both = g_strdup_printf("%" PRIu64 " %" PRIu64, quota_us, period_us);
        return set_text(directory, "cpu.max", both, error);
    }
    return set_number(directory, "cpu.cfs_period_us", period_us, error) &&
           set_number(directory, "cpu.cfs_quota_us", quota_us, error);
}

static bool machine_has_swap(void) {
    struct sysinfo machine;
    return sysinfo(&machine) != 0 || machine.totalswap != 0;
}

/* A group that may swap grows past its limit. Kernels can be booted without swap accounting. */
static bool set_memory_limit(hr_cgroup *group, uint64_t bytes, GError **error) {
    const char *directory = hr_cgroup_directory(group, HR_CGROUP_MEMORY);
    bytes -= bytes % (uint64_t)getpagesize();
    group->settings.memory_limit_bytes = bytes;
    if (hr_cgroup_is_v2(group, HR_CGROUP_MEMORY)) {
        return set_number(directory, "memory.max", bytes, error) &&
               (set_number(directory, "memory.swap.max", 0, NULL) || !machine_has_swap() ||
                hr_cannot_measure(error,
                                  "swap cannot be forbidden, so memory_limit would not "
                                  "bind; run `sudo swapoff -a`, or boot with swapaccount=1"));
    }
    /* A parent's oom_kill_disable is inherited, and would turn out of memory into a hang. */
    hr_cgroup_file_write(directory, "memory.oom_control", "0");
    return set_number(directory, "memory.limit_in_bytes", bytes, error) &&
           (set_number(directory, "memory.memsw.limit_in_bytes", bytes, NULL) ||
            set_number(directory, "memory.swappiness", 0, error));
}

static bool make_directories(hr_cgroup *group, uint64_t number, GError **error) {
    for (int i = 0; i < HR_CGROUP_ROLE_COUNT; i++) {
        const char *parent = group->run->hierarchies[i].directory;
        if (parent == NULL) {
            continue;
        }
        group->directories[i] = g_strdup_printf("%s/%" PRIu64, parent, number);
        if (mkdir(group->directories[i], 0755) != 0) {
            return hr_cannot_measure(error, "cannot make the cgroup %s: %s", group->directories[i],
                                     g_strerror(errno));
        }
    }
    return true;
}

hr_cgroup *hr_cgroup_create(hr_cgroups *cgroups, const hr_cgroup_limits *limits, GError **error) {
    g_autofree char *obstacle = hr_cgroups_obstacle(cgroups, limits);
    if (obstacle != NULL) {
        hr_cannot_measure(error, "%s", obstacle);
        return NULL;
    }
    hr_cgroup *group = g_new0(hr_cgroup, 1);
    group->run = cgroups;
    if (make_directories(group, ++cgroups->groups_made, error) &&
        (limits->cpu_request_millicpus == 0 ||
         set_request(group, limits->cpu_request_millicpus, error)) &&
        (limits->cpu_limit_millicpus == 0 || set_quota(group, limits, error)) &&
        (limits->memory_limit_bytes == 0 ||
         set_memory_limit(group, limits->memory_limit_bytes, error))) {
        const char *cpu = hr_cgroup_directory(group, HR_CGROUP_CPU);
        group->cpu_stat_path = cpu == NULL ? NULL : g_build_filename(cpu, "cpu.stat", NULL);
        return group;
    }
    hr_cgroup_remove(group, NULL);
    return NULL;
}

const hr_cgroup_settings *hr_cgroup_get_settings(const hr_cgroup *group) {
    return &group->settings;
}

const char *hr_cgroup_cpu_stat_path(const hr_cgroup *group) {
    return group->cpu_stat_path;
}

/* Every hierarchy holds the same members. The unified one kills best, so it goes first. */
bool hr_cgroup_remove(hr_cgroup *group, GError **error) {
    bool removed = true;
    for (int i = HR_CGROUP_ROLE_COUNT - 1; i >= 0; i--) {
        char *directory = group->directories[i];
        if (directory != NULL && !hr_cgroup_tree_remove(directory) && removed) {
            removed = hr_cannot_measure(error,
                                        "cannot remove the cgroup %s (%s); the next run will try "
                                        "again",
                                        directory, g_strerror(errno));
        }
        g_free(directory);
    }
    g_free(group->cpu_stat_path);
    g_free(group);
    return removed;
}
