/* Real cgroups for samples, on v1, v2 and hybrid systems.
 *
 *   hr_cgroups *cgroups = hr_cgroups_open();              once a run
 *   hr_cgroups_obstacle(cgroups, &limits)                 once a cell
 *     group = hr_cgroup_create(cgroups, &limits, &error); for each sample
 *     pid = hr_cgroup_spawn(group, pin_and_exec, ...);    then wait for it
 *     hr_cgroup_read_usage(group, &usage);
 *     hr_cgroup_remove(group, &error);
 *   hr_cgroups_close(cgroups);                            also after Ctrl-C
 *
 * All groups of a run are siblings, so a second one with no limits can hold a neighbour. */
#ifndef HR_CGROUP_H
#define HR_CGROUP_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* As a Kubernetes container states them. Zero is `none`; a zero period is 100 ms. */
typedef struct hr_cgroup_limits {
    uint64_t cpu_request_millicpus;
    uint64_t cpu_limit_millicpus;
    uint64_t cpu_period_us;
    uint64_t memory_limit_bytes;
} hr_cgroup_limits;

/* What the kernel says is set on a group. Zero means not set, or not a setting of this version. */
typedef struct hr_cgroup_settings {
    uint64_t cpu_shares; /* v1 */
    uint64_t cpu_weight; /* v2 */
    uint64_t cpu_quota_us;
    uint64_t cpu_period_us;
    uint64_t memory_limit_bytes;
} hr_cgroup_settings;

#define HR_CGROUP_UNMEASURED (-1)

/* Totals since the group was made, over all its members, living and dead.
 * A field that this kernel does not keep is HR_CGROUP_UNMEASURED. */
typedef struct hr_cgroup_usage {
    int64_t cpu_ns;
    int64_t periods;           /* quota periods in which it ran; 0 without a quota */
    int64_t throttled_periods; /* of those, the ones in which it was stopped */
    int64_t throttled_ns;      /* summed over CPUs, so it can exceed the wall time */
    int64_t cpu_pressure_ns;   /* time for which some member waited for a CPU */
    int64_t memory_pressure_ns;
    int64_t memory_peak_bytes; /* with the page cache */
    int64_t oom_kills;
} hr_cgroup_usage;

typedef struct hr_cgroups hr_cgroups;
typedef struct hr_cgroup hr_cgroup;

/* Makes this run's own group and clears what killed runs left. On v2 it may move this process,
 * into a leaf or a scope that systemd delegates, so call it while there are no child processes.
 * Never fails: hr_cgroups_obstacle tells what could not be arranged. */
hr_cgroups *hr_cgroups_open(void);

/* Kills and removes whatever is left of the run's groups. Accepts NULL. */
void hr_cgroups_close(hr_cgroups *cgroups);

/* "v1", "v2", "hybrid" or "none". */
const char *hr_cgroups_kind(const hr_cgroups *cgroups);

/* NULL if the kernel will enforce `limits`; otherwise why not and the cure, to be freed with
 * g_free. Limits that are all `none` never meet an obstacle. */
char *hr_cgroups_obstacle(const hr_cgroups *cgroups, const hr_cgroup_limits *limits);

/* Makes a fresh group, sets `limits`, forbids swap under a memory limit, and reads the limits
 * back; fails unless they are in force. With no limits it succeeds even where cgroups can't be
 * made: that group holds nobody, and its usage is unmeasured. */
hr_cgroup *hr_cgroup_create(hr_cgroups *cgroups, const hr_cgroup_limits *limits, GError **error);

/* What hr_cgroup_create read back. */
const hr_cgroup_settings *hr_cgroup_get_settings(const hr_cgroup *group);

/* Starts a process inside the group, in which `child` runs. As after vfork, `child` must be
 * async-signal-safe and end in exec or _exit, and this call returns once it has. The child may or
 * may not share memory with the caller, so it reports through a pipe or its exit status.
 * Returns the process id, for waitpid, or -1. */
pid_t hr_cgroup_spawn(const hr_cgroup *group, void (*child)(void *argument), void *argument,
                      GError **error);

/* May be called while the members run, and after they have ended. */
void hr_cgroup_read_usage(const hr_cgroup *group, hr_cgroup_usage *out);

/* Reads just `periods`, `throttled_periods` and `throttled_ns`, of any group. */
void hr_cgroup_read_throttling(const char *directory, hr_cgroup_usage *out);

/* The file in which a member can watch its own throttling, or NULL. The group owns the text. */
const char *hr_cgroup_cpu_stat_path(const hr_cgroup *group);

/* Kills every member, however it detached itself, and removes the group. Frees it even on failure.
 * The caller still reaps its own child. */
bool hr_cgroup_remove(hr_cgroup *group, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_cgroups, hr_cgroups_close)

#endif
