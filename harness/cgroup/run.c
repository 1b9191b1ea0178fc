/* What a run may enforce on this machine, worked out once. */
#include "cgroup/internal.h"
#include "support/units.h"

#include <sys/param.h>

enum { MIN_PERIOD_US = 1000, MAX_PERIOD_US = 1000000 };

static const char *describe_kind(const hr_cgroup_locations *groups) {
    bool has_v1 = groups->of[HR_CGROUP_CPU].version == HR_CGROUP_V1 ||
                  groups->of[HR_CGROUP_MEMORY].version == HR_CGROUP_V1;
    if (groups->of[HR_CGROUP_UNIFIED].version == HR_CGROUP_V2) {
        return has_v1 ? "hybrid" : "v2";
    }
    return has_v1 ? "v1" : "none";
}

static int first_role_sharing(const hr_cgroup_locations *groups, int role) {
    int first = 0;
    while (!g_str_equal(groups->of[first].directory, groups->of[role].directory)) {
        first++;
    }
    return first;
}

hr_cgroups *hr_cgroups_open(void) {
    static const char *const controllers[HR_CGROUP_ROLE_COUNT] = {
        [HR_CGROUP_CPU] = "cpu", [HR_CGROUP_MEMORY] = "memory"};
    hr_cgroups *run = g_new0(hr_cgroups, 1);
    hr_cgroup_locations groups;
    hr_cgroup_locate("", &groups);
    g_autofree char *undelegated = NULL;
    if (groups.of[HR_CGROUP_CPU].version == HR_CGROUP_V2 ||
        groups.of[HR_CGROUP_MEMORY].version == HR_CGROUP_V2) {
        undelegated = hr_cgroup_obtain_delegation(&groups);
    }
    run->kind = describe_kind(&groups);
    hr_container_read_limits(&groups, &run->inherited);

    for (int role = 0; role < HR_CGROUP_ROLE_COUNT; role++) {
        int first = first_role_sharing(&groups, role);
        hr_hierarchy *hierarchy = &run->hierarchies[first];
        char *obstacle = NULL;
        if (first == role) {
            obstacle = hr_hierarchy_open(hierarchy, &groups.of[role]);
        } else if (hierarchy->directory == NULL) {
            obstacle = g_strdup(run->obstacles[first]);
        }
        if (hierarchy->version == HR_CGROUP_V2 && controllers[role] != NULL) {
            if (undelegated != NULL) {
                g_free(obstacle);
                obstacle = g_strdup(undelegated);
            } else if (obstacle == NULL) {
                obstacle = hr_hierarchy_enable(hierarchy, controllers[role]);
            }
        }
        run->obstacles[role] = obstacle;
        run->serving[role] = obstacle == NULL ? hierarchy : NULL;
    }
    return run;
}

void hr_cgroups_close(hr_cgroups *cgroups) {
    if (cgroups == NULL) {
        return;
    }
    for (int role = 0; role < HR_CGROUP_ROLE_COUNT; role++) {
        hr_hierarchy_close(&cgroups->hierarchies[role]);
        g_free(cgroups->obstacles[role]);
    }
    g_free(cgroups);
}

const char *hr_cgroups_kind(const hr_cgroups *cgroups) {
    return cgroups->kind;
}

static char *quota_obstacle(const hr_container *inherited, const hr_cgroup_limits *limits) {
    if (limits->cpu_period_us != 0 &&
        (limits->cpu_period_us < MIN_PERIOD_US || limits->cpu_period_us > MAX_PERIOD_US)) {
        return g_strdup("the kernel takes a cpu_period from 1ms to 1s; choose one in that range");
    }
    /* The kubelet would raise the quota, but then the cell would not have the limit of its name. */
    uint64_t period_us = limits->cpu_period_us ?: HR_DEFAULT_CPU_PERIOD_US;
    uint64_t least_millicpus = howmany(HR_MIN_CPU_QUOTA_US * 1000, period_us);
    if (limits->cpu_limit_millicpus < least_millicpus) {
        return g_strdup_printf("the kernel's smallest quota, 1ms in each period, is a cpu_limit of "
                               "%" G_GUINT64_FORMAT "m; raise cpu_limit or cpu_period",
                               least_millicpus);
    }
    if (!hr_container_has_cpu_quota(inherited)) {
        return NULL;
    }
    uint64_t allowed_millicpus = inherited->cpu_quota_us * 1000 / inherited->cpu_period_us;
    if (limits->cpu_limit_millicpus <= allowed_millicpus) {
        return NULL;
    }
    return g_strdup_printf("heaprig itself is limited to %" G_GUINT64_FORMAT "m of CPU, which "
                           "would bind first; lower cpu_limit, or raise the outer limit",
                           allowed_millicpus);
}

static char *memory_obstacle(const hr_container *inherited, const hr_cgroup_limits *limits) {
    if (inherited->memory_limit_bytes == 0 ||
        limits->memory_limit_bytes <= inherited->memory_limit_bytes) {
        return NULL;
    }
    g_autofree char *allowed =
        hr_format_quantity((double)inherited->memory_limit_bytes, HR_UNIT_BYTES);
    return g_strdup_printf("heaprig itself is limited to %s of memory, which would bind first; "
                           "lower memory_limit, or raise the outer limit",
                           allowed);
}

char *hr_cgroups_obstacle(const hr_cgroups *cgroups, const hr_cgroup_limits *limits) {
    char *obstacle = NULL;
    if (limits->cpu_request_millicpus != 0 || limits->cpu_limit_millicpus != 0) {
        obstacle = g_strdup(cgroups->obstacles[HR_CGROUP_CPU]);
    }
    if (obstacle == NULL && limits->cpu_limit_millicpus != 0) {
        obstacle = quota_obstacle(&cgroups->inherited, limits);
    }
    if (obstacle == NULL && limits->memory_limit_bytes != 0) {
        obstacle = g_strdup(cgroups->obstacles[HR_CGROUP_MEMORY])
                       ?: memory_obstacle(&cgroups->inherited, limits);
    }
    return obstacle;
}
