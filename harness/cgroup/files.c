#include "cgroup/internal.h"
#include "support/list.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define PATIENCE_US (10 * G_TIME_SPAN_SECOND)

int64_t hr_cgroup_text_number(const char *text, const char *key) {
    for (const char *at = text; at != NULL && (at = strstr(at, key)) != NULL; at++) {
        const char *digits = at + strlen(key);
        if ((at == text || g_ascii_isspace(at[-1])) && g_ascii_isdigit(*digits)) {
            return g_ascii_strtoll(digits, NULL, 10);
        }
        if (*key == '\0') {
            break;
        }
    }
    return -1;
}

int64_t hr_cgroup_file_number(const char *directory, const char *name, const char *key) {
    g_autofree char *text = hr_file_text(directory, name);
    return hr_cgroup_text_number(text, key);
}

bool hr_cgroup_file_lists(const char *directory, const char *name, const char *word) {
    g_autofree char *text = hr_file_text(directory, name);
    g_auto(GStrv) words = g_strsplit(text != NULL ? text : "", " ", -1);
    return g_strv_contains((const char *const *)words, word);
}

bool hr_cgroup_file_write(const char *directory, const char *name, const char *format, ...) {
    g_autofree char *text = HR_FORMATTED(format);
    g_autofree char *path = g_build_filename(directory, name, NULL);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    bool written = write(file, text, strlen(text)) >= 0;
    close(file);
    return written;
}

GPtrArray *hr_cgroup_children(const char *directory) {
    GPtrArray *children = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) names = hr_folder_names(directory);
    for (char **name = names; *name != NULL; name++) {
        g_autofree char *path = g_build_filename(directory, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            g_ptr_array_add(children, g_steal_pointer(&path));
        }
    }
    return children;
}

/* Returns whether the tree had any member. */
static bool signal_members(const char *directory) {
    g_autofree char *text = hr_file_text(directory, "cgroup.procs");
    bool populated = text != NULL && *text != '\0';
    /* cgroup.kill (v2, Linux 5.14) is the one way that a process can't outrun by forking. */
    if (populated && !hr_cgroup_file_write(directory, "cgroup.kill", "1")) {
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (char **line = lines; *line != NULL; line++) {
            /* A member in another PID namespace is listed as 0, which kill takes for our group. */
            int64_t member = hr_cgroup_text_number(*line, "");
            if (member > 0) {
                kill((pid_t)member, SIGKILL);
            }
        }
    }
    g_autoptr(GPtrArray) children = hr_cgroup_children(directory);
    for (unsigned i = 0; i < children->len; i++) {
        populated |= signal_members(children->pdata[i]);
    }
    return populated;
}

/* Sleeps a little longer each time. Returns false once patience has run out. */
static bool wait_again(int64_t *waited_us) {
    int64_t pause_us = CLAMP(*waited_us / 2, 20, 20000);
    g_usleep((gulong)pause_us);
    *waited_us += pause_us;
    errno = EBUSY;
    return *waited_us < PATIENCE_US;
}

static bool kill_members(const char *directory) {
    for (int64_t waited_us = 0; signal_members(directory);) {
        if (!wait_again(&waited_us)) {
            return false;
        }
    }
    return true;
}

/* A group stays busy for a moment after its last member has left the list. */
bool hr_cgroup_tree_remove(const char *directory) {
    for (int64_t waited_us = 0; rmdir(directory) != 0 && errno != ENOENT;) {
        if (errno != EBUSY || !kill_members(directory)) {
            return false;
        }
        g_autoptr(GPtrArray) children = hr_cgroup_children(directory);
        if (!HR_ALL(char, child, children, hr_cgroup_tree_remove(child))) {
            return false;
        }
        if (!wait_again(&waited_us)) {
            return false;
        }
    }
    return true;
}
