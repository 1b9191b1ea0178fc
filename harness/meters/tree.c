#include "meters/tree.h"

#include "process/helpers/supervision.h"

#include <dirent.h>
#include <time.h>

enum { MOST_ANCESTORS = 4096 };

static bool descends_from(const char *entry, pid_t root) {
    pid_t ancestor = hr_parent_process(entry);
    for (int depth = 0; ancestor > 1 && ancestor != root && depth < MOST_ANCESTORS; depth++) {
        char name[16];
        g_snprintf(name, sizeof name, "%d", ancestor);
        ancestor = hr_parent_process(name);
    }
    return ancestor == root;
}

/* Under a subreaper a process never enters or leaves the tree, so strangers are remembered: by
 * their entry's inode, which unlike a process id is not used again. */
GPtrArray *hr_descendants(pid_t root) {
    static GHashTable *strangers;
    g_autoptr(GHashTable) earlier = strangers;
    strangers = g_hash_table_new(NULL, NULL);
    GPtrArray *found = g_ptr_array_new_with_free_func(g_free);
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        void *inode = GSIZE_TO_POINTER(entry->d_ino);
        if ((earlier && g_hash_table_contains(earlier, inode)) ||
            !descends_from(entry->d_name, root)) {
            g_hash_table_add(strangers, inode);
        } else {
            g_ptr_array_add(found, g_strdup(entry->d_name));
        }
    }
    if (processes) {
        closedir(processes);
    }
    return found;
}

char *hr_proc_read(const char *process, const char *file, size_t *length) {
    g_autofree char *path = g_build_filename("/proc", process, file, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, length, NULL) ? text : g_strdup("");
}

int64_t hr_own_cpu_us(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;
}

uint64_t hr_proc_bytes(const char *text, const char *label) {
    const char *line = strstr(text, label);
    return line ? strtoull(line + strlen(label), NULL, 10) * 1024 : 0;
}
