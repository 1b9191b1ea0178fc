/* Reads the limits of a process's cgroups. */
#include <heaprig/container.h>

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* v1 spells "no memory limit" as the largest multiple of the page size. */
#define UNLIMITED_FROM ((uint64_t)1 << 62)

/* One group on the way from a process's own up to the mount point. */
typedef struct level {
    const hr_cgroup_location *location;
    size_t length;
} level;

static level own_level(const hr_cgroup_location *location) {
    return (level){location, strlen(location->directory)};
}

static bool ascend(level *at) {
    if (at->length <= at->location->mount_length) {
        return false;
    }
    do {
        at->length--;
    } while (at->length > 0 && at->location->directory[at->length] != '/');
    return true;
}

static uint64_t parse_limit(const char *text) {
    uint64_t value = strtoull(text, NULL, 10);
    return value >= UNLIMITED_FROM ? 0 : value;
}

/* A file that cannot be read gives "". */
static void read_text(level at, const char *name, char *text, size_t capacity) {
    char path[HR_CGROUP_PATH_CAPACITY + 32];
    snprintf(path, sizeof path, "%.*s/%s", (int)at.length, at.location->directory, name);
    ssize_t length = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        length = read(file, text, capacity - 1);
        close(file);
    }
    text[length < 0 ? 0 : length] = '\0';
}

/* The number that starts a file, and in `second` the one after it.
 * "max", "-1" and a missing file all give 0. */
static uint64_t read_limit(level at, const char *name, uint64_t *second) {
    char text[64];
    read_text(at, name, text, sizeof text);
    if (second != NULL) {
        *second = parse_limit(text + strcspn(text, " "));
    }
    return parse_limit(text);
}

static void tighten_quota(level at, hr_container *container) {
    uint64_t period_us = 0;
    uint64_t quota_us = 0;
    if (at.location->version == HR_CGROUP_V2) {
        quota_us = read_limit(at, "cpu.max", &period_us);
    } else if ((quota_us = read_limit(at, "cpu.cfs_quota_us", NULL)) != 0) {
        period_us = read_limit(at, "cpu.cfs_period_us", NULL);
    }
    if (quota_us == 0 || period_us == 0) {
        return;
    }
    if (!hr_container_has_cpu_quota(container) ||
        (double)quota_us / (double)period_us <
            (double)container->cpu_quota_us / (double)container->cpu_period_us) {
        container->cpu_quota_us = quota_us;
        container->cpu_period_us = period_us;
    }
}

/* Shares rank a group among its siblings, so those of its ancestors say nothing of it. */
static uint32_t read_shares(level at) {
    if (at.location->version == HR_CGROUP_V1) {
        return (uint32_t)read_limit(at, "cpu.shares", NULL);
    }
    uint32_t weight = (uint32_t)read_limit(at, "cpu.weight", NULL);
    return weight == 0 ? 0 : hr_cpu_shares_for_weight(weight);
}

static uint64_t tighter(uint64_t a, uint64_t b) {
    return a == 0 || (b != 0 && b < a) ? b : a;
}

/* On v1 the kernel itself reports the tightest limit of all ancestors, even of those above the
 * mount point. */
static uint64_t read_hierarchical_memory_limit(const hr_cgroup_location *location) {
    static const char key[] = "hierarchical_memory_limit ";
    char text[4096];
    read_text(own_level(location), "memory.stat", text, sizeof text);
    const char *line = strstr(text, key);
    return line == NULL ? 0 : parse_limit(line + strlen(key));
}

static uint64_t read_memory_limit(const hr_cgroup_location *location) {
    bool v1 = location->version == HR_CGROUP_V1;
    uint64_t limit = v1 ? read_hierarchical_memory_limit(location) : 0;
    level at = own_level(location);
    do {
        limit = tighter(limit, read_limit(at, v1 ? "memory.limit_in_bytes" : "memory.max", NULL));
    } while (ascend(&at));
    return limit;
}

void hr_container_read_limits(const hr_cgroup_locations *groups, hr_container *container) {
    container->cpu_shares = 0;
    container->cpu_quota_us = container->cpu_period_us = container->memory_limit_bytes = 0;
    if (groups->of[HR_CGROUP_CPU].version != HR_CGROUP_NONE) {
        level at = own_level(&groups->of[HR_CGROUP_CPU]);
        container->cpu_shares = read_shares(at);
        do {
            tighten_quota(at, container);
        } while (ascend(&at));
    }
    if (groups->of[HR_CGROUP_MEMORY].version != HR_CGROUP_NONE) {
        container->memory_limit_bytes = read_memory_limit(&groups->of[HR_CGROUP_MEMORY]);
    }
}

void hr_container_detect(hr_container *out) {
    *out = (hr_container){
        .host_cpus = (uint32_t)get_nprocs(),
        .host_memory_bytes = (uint64_t)get_phys_pages() * (uint64_t)getpagesize(),
    };
    /* The affinity already reflects the cpuset, so no cpuset mount is ever consulted. */
    cpu_set_t allowed[8192 / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) == 0) {
        out->affinity_cpus = (uint32_t)CPU_COUNT_S(sizeof allowed, allowed);
    }
    hr_cgroup_locations groups;
    hr_cgroup_locate("", &groups);
    hr_container_read_limits(&groups, out);
}
