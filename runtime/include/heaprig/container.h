/* What the kernel allows this process: its CPUs, its cgroups and their limits.
 * Nothing here collects or needs a runtime. */
#ifndef HEAPRIG_CONTAINER_H
#define HEAPRIG_CONTAINER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The shares of a group that asked for nothing, and equally of one that asked for one CPU. */
#define HR_DEFAULT_CPU_SHARES 1024
#define HR_DEFAULT_CPU_PERIOD_US 100000
#define HR_MIN_CPU_QUOTA_US 1000

/* Fill it with hr_container_detect, or by hand to ask "what if". Zero means no such limit. */
typedef struct hr_container {
    uint32_t host_cpus;         /* online on the machine */
    uint32_t affinity_cpus;     /* that this process may run on: its cpuset and its affinity */
    uint64_t host_memory_bytes; /* installed in the machine */
    uint32_t cpu_shares;        /* on v2, converted from the weight */
    uint64_t cpu_quota_us;      /* with the period, the tightest of the group and its ancestors */
    uint64_t cpu_period_us;
    uint64_t memory_limit_bytes; /* the tightest of the group and its ancestors */
} hr_container;

/* Describes the calling process. A limit that cannot be read counts as absent. */
void hr_container_detect(hr_container *out);

static inline bool hr_container_has_cpu_quota(const hr_container *container) {
    return container->cpu_quota_us != 0 && container->cpu_period_us != 0;
}

/* ---- Where the limits come from ---- */

#define HR_CGROUP_PATH_CAPACITY 4096

typedef enum hr_cgroup_version { HR_CGROUP_NONE, HR_CGROUP_V1, HR_CGROUP_V2 } hr_cgroup_version;

typedef enum hr_cgroup_role {
    HR_CGROUP_CPU,
    HR_CGROUP_MEMORY,
    HR_CGROUP_UNIFIED, /* the v2 hierarchy, whichever controllers it has */
    HR_CGROUP_ROLE_COUNT
} hr_cgroup_role;

typedef struct hr_cgroup_location {
    hr_cgroup_version version; /* HR_CGROUP_NONE if no mount shows the group */
    size_t mount_length;       /* how much of `directory` is the mount point */
    char directory[HR_CGROUP_PATH_CAPACITY];
} hr_cgroup_location;

/* The process's group for each role. Roles that share a hierarchy have the same directory. */
typedef struct hr_cgroup_locations {
    hr_cgroup_location of[HR_CGROUP_ROLE_COUNT];
} hr_cgroup_locations;

/* Finds the calling process's groups. `root` goes before every path: "", or a copied tree. */
void hr_cgroup_locate(const char *root, hr_cgroup_locations *out);

/* Sets the shares, quota, period and memory limit of `container` from these groups and their
 * ancestors, as far up as `mount_length`. */
void hr_container_read_limits(const hr_cgroup_locations *groups, hr_container *container);

/* ---- Kubernetes' arithmetic ---- */

/* The shares that the kubelet sets for a request, and the quota that it sets for a limit. */
uint32_t hr_cpu_shares_for_request(uint64_t request_millicpus);
uint64_t hr_cpu_quota_us_for_limit(uint64_t limit_millicpus, uint64_t period_us);

/* Shares as a v2 weight, on the curve of runc 1.3.2 and later, and back. The weight 100 stands
 * for 1024 shares alone, so that "one CPU or unset" means the same on v1 and v2. */
uint32_t hr_cpu_weight_for_shares(uint32_t shares);
uint32_t hr_cpu_shares_for_weight(uint32_t weight);

#endif
