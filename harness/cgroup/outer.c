#include "cgroup/outer.h"

#include <heaprig/container.h>
#include <string.h>

/* Looks further up, a group at a time, until it meets the tightest quota. */
static const char *find_quota_group(hr_cgroup_locations groups, const hr_container *tightest) {
    hr_cgroup_location *cpu = &groups.of[HR_CGROUP_CPU];
    size_t top = cpu->mount_length;
    for (cpu->mount_length = strlen(cpu->directory); cpu->mount_length > top;) {
        hr_container seen = {0};
        hr_container_read_limits(&groups, &seen);
        if (seen.cpu_quota_us == tightest->cpu_quota_us &&
            seen.cpu_period_us == tightest->cpu_period_us) {
            break;
        }
        *strrchr(cpu->directory, '/') = '\0';
        cpu->mount_length = strlen(cpu->directory);
    }
    return g_intern_string(cpu->directory);
}

hr_outer_limits hr_outer_limits_read(void) {
    hr_cgroup_locations groups;
    hr_container own = {0};
    hr_cgroup_locate("", &groups);
    hr_container_read_limits(&groups, &own);
    hr_outer_limits outer = {.limits.memory_limit_bytes = own.memory_limit_bytes};
    if (hr_container_has_cpu_quota(&own)) {
        outer.limits.cpu_limit_millicpus = own.cpu_quota_us * 1000 / own.cpu_period_us;
        outer.limits.cpu_period_us = own.cpu_period_us;
        outer.quota_group = find_quota_group(groups, &own);
    }
    return outer;
}
