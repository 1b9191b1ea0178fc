#include "cli.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

const char hr_test_heaprig[] = HR_TEST_HEAPRIG;

static GPtrArray *kept;
static char *folder;
static pid_t owner;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED) {
    return remove(path);
}

static void remove_folder(void) {
    if (getpid() == owner) {
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
}

void *hr_test_keep(void *block) {
    if (!kept) {
        kept = g_ptr_array_new();
    }
    g_ptr_array_add(kept, block);
    return block;
}

const char *hr_test_folder(void) {
    if (!folder) {
        folder = g_dir_make_tmp("heaprig-test-XXXXXX", NULL);
        ck_assert_ptr_nonnull(folder);
        ck_assert_int_eq(chdir(folder), 0);
        owner = getpid();
        atexit(remove_folder);
    }
    return folder;
}

void hr_test_write(const char *path, const char *text) {
    hr_test_folder();
    ck_assert_int_eq(g_mkdir_with_parents(hr_test_keep(g_path_get_dirname(path)), 0755), 0);
    ck_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
}

const char *hr_test_read(const char *path) {
    char *text = NULL;
    hr_test_folder();
    ck_assert_msg(g_file_get_contents(path, &text, NULL, NULL), "cannot read %s", path);
    return hr_test_keep(text);
}

hr_test_output hr_test_spawn(const char *const *arguments) {
    char *out = NULL;
    char *err = NULL;
    int status = 0;
    hr_test_folder();
    ck_assert_msg(g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL,
                               &out, &err, &status, NULL),
                  "cannot start %s", arguments[0]);
    return (hr_test_output){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            hr_test_keep(out), hr_test_keep(err)};
}

void hr_test_check_status(hr_test_output output, int expected, const char *file, int line) {
    ck_assert_msg(output.status == expected, "%s:%d: status %d, not %d:\n%.1500s\n%.1500s", file,
                  line, output.status, expected, output.err, output.out);
}

void hr_test_check_part(const char *text, const char *part, bool expected, const char *file,
                        int line) {
    ck_assert_msg(text && (strstr(text, part) != NULL) == expected, "%s:%d: %s \"%s\" in:\n%.3000s",
                  file, line, expected ? "no" : "unwanted", part, text ? text : "nothing");
}
