#include "process/prefix.h"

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
