/* The run's own group in one hierarchy: making it, giving it controllers, and undoing both. */
#include "cgroup/internal.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static char *cure_refusal(const hr_hierarchy *hierarchy, int cause) {
    if (cause == EROFS) {
        return g_strdup("a container needs a writable /sys/fs/cgroup (docker run --privileged)");
    }
    if (cause != EACCES && cause != EPERM) {
        return g_strdup("check the group's cgroup.max.depth and cgroup.max.descendants");
    }
    if (hierarchy->version == HR_CGROUP_V2) {
        return g_strdup("run heaprig with sudo, or alone in a group that your user owns");
    }
    g_autofree char *quoted = g_shell_quote(hierarchy->parent);
    return g_strdup_printf("run heaprig with sudo, or give your shell a group of its own: "
                           "g=%s/$USER; sudo mkdir $g; sudo chown $USER $g; "
                           "echo $$ | sudo tee $g/tasks",
                           quoted);
}

/* On v2, moving a process takes write access to the common ancestor, and a threaded subtree
 * takes no whole processes. */
static bool accepts_processes(const char *parent) {
    g_autofree char *members = g_build_filename(parent, "cgroup.procs", NULL);
    g_autofree char *type = hr_file_text(parent, "cgroup.type");
    errno = EPERM;
    return (type == NULL || g_str_equal(type, "domain")) && access(members, W_OK) == 0;
}

char *hr_hierarchy_open(hr_hierarchy *hierarchy, const hr_cgroup_location *location) {
    if (location->version == HR_CGROUP_NONE) {
        return g_strdup("no mounted cgroup hierarchy shows this process; as root, run: "
                        "mount -t cgroup2 none /sys/fs/cgroup");
    }
    hierarchy->version = location->version;
    hierarchy->parent = g_strdup(location->directory);
    hr_cgroup_clear_leftovers(hierarchy->parent);
    if ((hierarchy->version == HR_CGROUP_V2 && !accepts_processes(hierarchy->parent)) ||
        !hr_hierarchy_claim(hierarchy)) {
        int cause = errno;
        g_autofree char *cure = cure_refusal(hierarchy, cause);
        return g_strdup_printf("cannot make a cgroup in %s (%s); %s", hierarchy->parent,
                               g_strerror(cause), cure);
    }
    return NULL;
}

/* A group that holds a process can't give controllers to its children. */
static bool leave_parent(hr_hierarchy *hierarchy) {
    if (!hierarchy->left_parent) {
        g_autofree char *leaf = g_build_filename(hierarchy->directory, "harness", NULL);
        hierarchy->left_parent =
            mkdir(leaf, 0755) == 0 && hr_cgroup_file_write(leaf, "cgroup.procs", "0");
    }
    return hierarchy->left_parent;
}

static char *explain_missing_controller(const char *parent, const char *controller) {
    if (strstr(parent, "/user@") != NULL) {
        return g_strdup_printf(
            "systemd does not delegate the %s controller to users; run: sudo mkdir -p "
            "/etc/systemd/system/user@.service.d && printf '[Service]\\nDelegate=cpu memory "
            "pids\\n' | sudo tee /etc/systemd/system/user@.service.d/delegate.conf, then reboot",
            controller);
    }
    return g_strdup_printf("the %s controller does not reach %s; as root, write +%s to "
                           "cgroup.subtree_control in each group above it, and check that the "
                           "kernel was not booted with cgroup_disable=%s",
                           controller, parent, controller, controller);
}

char *hr_hierarchy_enable(hr_hierarchy *hierarchy, const char *controller) {
    const char *parent = hierarchy->parent;
    const char *control = "cgroup.subtree_control";
    if (!hr_cgroup_file_lists(parent, "cgroup.controllers", controller)) {
        return explain_missing_controller(parent, controller);
    }
    bool inherited = hr_cgroup_file_lists(parent, control, controller);
    if (!inherited && hr_cgroup_is_root(parent)) {
        return g_strdup_printf("the root cgroup does not enable the %s controller, and is not "
                               "heaprig's to change; run: echo +%s | sudo tee %s/%s",
                               controller, controller, parent, control);
    }
    if ((inherited ||
         (leave_parent(hierarchy) && hr_cgroup_file_write(parent, control, "+%s", controller))) &&
        hr_cgroup_file_write(hierarchy->directory, control, "+%s", controller)) {
        return NULL;
    }
    return g_strdup_printf("cannot enable the %s controller beneath %s (%s); start heaprig alone "
                           "in a group that is delegated to your user",
                           controller, parent, g_strerror(errno));
}

static bool return_to_parent(const hr_hierarchy *hierarchy) {
    g_autoptr(GPtrArray) children = hr_cgroup_children(hierarchy->directory);
    for (unsigned i = 0; i < children->len; i++) {
        if (!g_str_has_suffix(children->pdata[i], "/harness")) {
            hr_cgroup_tree_remove(children->pdata[i]);
        }
    }
    hr_cgroup_file_write(hierarchy->directory, "cgroup.subtree_control", "-cpu -memory");
    hr_cgroup_file_write(hierarchy->parent, "cgroup.subtree_control", "-cpu -memory");
    return hr_cgroup_file_write(hierarchy->parent, "cgroup.procs", "0");
}

void hr_hierarchy_close(hr_hierarchy *hierarchy) {
    if (hierarchy->directory != NULL) {
        /* Removing the tree kills its members, so this process must be out of it. */
        if (!hierarchy->left_parent || return_to_parent(hierarchy)) {
            hr_cgroup_tree_remove(hierarchy->directory);
        }
        close(hierarchy->lock);
    }
    g_free(hierarchy->directory);
    g_free(hierarchy->parent);
}
