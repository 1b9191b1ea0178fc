/* hwloc's own binding calls allocate, which a child must not do before exec. These are the system
 * calls that they would make. */
#include "placement/topology.h"

#include <errno.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef unsigned long mask[HR_PLACEMENT_MASK_WORDS];

int hr_placement_apply(const hr_placement *placement) {
    mask in_force;
    if (sched_setaffinity(0, sizeof(mask), (const cpu_set_t *)placement->cpu_mask) != 0 ||
        sched_getaffinity(0, sizeof in_force, (cpu_set_t *)in_force) != 0) {
        return errno;
    }
    /* The kernel silently drops CPUs that have gone offline or left the cpuset. */
    if (memcmp(in_force, placement->cpu_mask, sizeof(mask)) != 0) {
        return EINVAL;
    }
    if (placement->binds_memory &&
        syscall(SYS_set_mempolicy, MPOL_BIND, placement->node_mask, sizeof(mask) * CHAR_BIT) != 0) {
        return errno;
    }
    return 0;
}

static char *format_list(const mask bits) {
    g_autoptr(hr_bitmap) bitmap = hwloc_bitmap_alloc();
    hwloc_bitmap_from_ulongs(bitmap, HR_PLACEMENT_MASK_WORDS, bits);
    char *list = NULL;
    hwloc_bitmap_list_asprintf(&list, bitmap);
    return list;
}

char *hr_placement_cpu_list(const hr_placement *placement) {
    return format_list(placement->cpu_mask);
}

char *hr_placement_node_list(const hr_placement *placement) {
    return format_list(placement->node_mask);
}

char *hr_process_cpu_list(pid_t process) {
    mask allowed;
    return sched_getaffinity(process, sizeof allowed, (cpu_set_t *)allowed) == 0
               ? format_list(allowed)
               : NULL;
}
