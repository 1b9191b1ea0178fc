/* A run holds a lock on its group's directory, which the kernel drops however the run ends.
 * So a group that can be locked is a leftover, whatever has become of its process id. */
#include "cgroup/internal.h"
#include "support/list.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int lock_directory(const char *directory) {
    int file = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) != 0) {
        close(file);
        return -1;
    }
    return file;
}

bool hr_hierarchy_claim(hr_hierarchy *hierarchy) {
    /* Another run may take the new group for a leftover before it is locked. */
    for (int attempt = 0; attempt < 100; attempt++) {
        g_autofree char *directory =
            g_strdup_printf("%s/heaprig-%d-%08x", hierarchy->parent, getpid(), g_random_int());
        if (mkdir(directory, 0755) != 0) {
            return false;
        }
        int lock = lock_directory(directory);
        if (lock >= 0 && access(directory, F_OK) == 0) {
            hierarchy->directory = g_steal_pointer(&directory);
            hierarchy->lock = lock;
            return true;
        }
        if (lock >= 0) {
            close(lock);
        }
        rmdir(directory);
    }
    errno = EAGAIN;
    return false;
}

void hr_cgroup_clear_leftovers(const char *parent) {
    g_autoptr(GPtrArray) children = hr_cgroup_children(parent);
    HR_EACH(const char, directory, children) {
        if (!hr_matches("/heaprig-[0-9]+-[0-9a-f]{8}$", directory, G_REGEX_RAW) ||
            access(directory, W_OK) != 0) {
            continue;
        }
        int lock = lock_directory(directory);
        if (lock >= 0) {
            hr_cgroup_tree_remove(directory);
            close(lock);
        }
    }
}
