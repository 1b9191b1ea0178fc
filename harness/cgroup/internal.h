/* In each hierarchy that it uses, a run has this tree:
 *
 *   PARENT/                   the group that heaprig was started in, or its delegated scope
 *     heaprig-PID-RANDOM/     locked for as long as the run lives
 *       harness/              v2 only, when heaprig had to leave PARENT to enable controllers
 *       1/ 2/ ...             samples and neighbours
 */
#ifndef HR_CGROUP_INTERNAL_H
#define HR_CGROUP_INTERNAL_H

#include "cgroup/cgroup.h"
#include "support/file.h"

#include <heaprig/container.h>

typedef struct hr_hierarchy {
    hr_cgroup_version version;
    char *parent;
    char *directory; /* the run's own group; NULL if the hierarchy is not in use */
    int lock;
    bool left_parent;
} hr_hierarchy;

struct hr_cgroups {
    const char *kind;
    hr_container inherited;
    /* Indexed by the first role that each serves: on v2 all three roles share one. */
    hr_hierarchy hierarchies[HR_CGROUP_ROLE_COUNT];
    const hr_hierarchy *serving[HR_CGROUP_ROLE_COUNT]; /* NULL where the role has an obstacle */
    char *obstacles[HR_CGROUP_ROLE_COUNT];
    uint64_t groups_made;
};

struct hr_cgroup {
    const hr_cgroups *run;
    char *directories[HR_CGROUP_ROLE_COUNT]; /* indexed as the run's hierarchies */
    hr_cgroup_settings settings;
    char *cpu_stat_path;
};

/* The group's directory for `role`, or NULL; and the version of that hierarchy. */
const char *hr_cgroup_directory(const hr_cgroup *group, hr_cgroup_role role);
bool hr_cgroup_is_v2(const hr_cgroup *group, hr_cgroup_role role);

/* files.c: those of one cgroup directory. Failures leave their cause in errno. */

/* The number that follows `key` at the start of a line or after a space, or -1 if `text` is NULL
 * or has none. The empty key gives the number that starts the text. */
int64_t hr_cgroup_text_number(const char *text, const char *key);
int64_t hr_cgroup_file_number(const char *directory, const char *name, const char *key);

/* Whether a file of words, such as cgroup.controllers, holds `word`. */
bool hr_cgroup_file_lists(const char *directory, const char *name, const char *word);

/* The kernel takes a setting in one write, and creates no file. */
bool hr_cgroup_file_write(const char *directory, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The paths of the groups directly beneath `directory`. */
GPtrArray *hr_cgroup_children(const char *directory);

/* Removes a group and all beneath it, and kills their members. Gives up after ten seconds. */
bool hr_cgroup_tree_remove(const char *directory);

/* claim.c */

/* Makes and locks the run's group beneath `hierarchy->parent`. Sets errno on failure. */
bool hr_hierarchy_claim(hr_hierarchy *hierarchy);
/* Kills and removes the groups beneath `parent` whose runs have died. */
void hr_cgroup_clear_leftovers(const char *parent);

/* hierarchy.c. An obstacle is a message with the cause and the cure; NULL means success. */

char *hr_hierarchy_open(hr_hierarchy *hierarchy, const hr_cgroup_location *location);
/* Makes a v2 controller available to the run's samples. Returns the obstacle. */
char *hr_hierarchy_enable(hr_hierarchy *hierarchy, const char *controller);
void hr_hierarchy_close(hr_hierarchy *hierarchy);

/* delegation.c */

/* Sees to it that this process is in a v2 group that is its to arrange, moving it to a new
 * systemd scope if need be and updating `groups`. Returns the obstacle. */
char *hr_cgroup_obtain_delegation(hr_cgroup_locations *groups);
/* The true root of v2, which alone may hold both processes and controllers. */
bool hr_cgroup_is_root(const char *directory);

#endif
