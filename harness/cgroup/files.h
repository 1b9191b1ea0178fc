/* The files of one cgroup directory. Failures leave their cause in errno. */
#ifndef HR_CGROUP_FILES_H
#define HR_CGROUP_FILES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The text without its last newline, or NULL. */
char *hr_cgroup_file_read(const char *directory, const char *name);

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

#endif
