#include "process/prefix.h"

#include <string.h>

const char *hr_own_prefix(void) {
    static char *prefix;
    if (!prefix) {
        g_autofree char *executable = g_file_read_link("/proc/self/exe", NULL);
        prefix = g_canonicalize_filename("../..", executable);
    }
    return prefix;
}

const char *hr_helper_path(const char *name) {
    g_autofree char *path = g_build_filename(hr_own_prefix(), HR_HELPERS_FOLDER, name, NULL);
    return g_intern_string(path);
}

bool hr_is_executable_file(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
           g_file_test(path, G_FILE_TEST_IS_EXECUTABLE);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GStrv hr_folder_names(const char *folder) {
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}
