#include "revision/surroundings.h"

#include "job/inputs.h"
#include "support/file.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

/* Any variable may reach a makefile, so all count but those that only tell sessions apart. */
static const char of_the_session[] =
    "^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|DISPLAY|WINDOWID|STY|GPG_TTY|INVOCATION_ID|JOURNAL_STREAM|"
    "SYSTEMD_EXEC_PID|SUDO_COMMAND|"
    "(TERM|TMUX|SSH_|DBUS_|XDG_SESSION_|GITHUB_|RUNNER_|ACTIONS_|CI_)\\w*)$";

static const char of_the_compiler[] = "^(CC|CXX|\\w*FLAGS|CPATH|LIBRARY_PATH|\\w+_INCLUDE_PATH|"
                                      "CMAKE_\\w+|PKG_CONFIG_PATH)$";

static const char of_a_source[] =
    "(\\.([ch](pp|xx)?|cc|hh|sh|py|java|mk|cmake)|Makefile|CMakeLists.txt)$";

static const char *const installed[] = {"/var/lib/dpkg/status",  "/var/lib/rpm/rpmdb.sqlite",
                                        "/var/lib/pacman/local", "/lib/apk/db/installed",
                                        "/etc/ld.so.cache",      "/usr/local/include",
                                        "/usr/local/lib"};

enum { MOST_FILES_OF_A_FOLDER = 20000 };

/* Goes by size and time, and so does not read the files. */
static void add_stamps(GString *text, const char *path, int depth, int *budget) {
    struct stat file;
    if (--*budget < 0 || stat(path, &file) != 0) {
        return;
    }
    if (S_ISREG(file.st_mode)) {
        g_string_append_printf(text, "%s %jd %jd.%ld\n", path, (intmax_t)file.st_size,
                               (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
    }
    g_auto(GStrv) names = S_ISDIR(file.st_mode) && depth > 0 ? hr_folder_names(path) : NULL;
    for (char **name = names; name && *name; name++) {
        g_autofree char *inner = g_build_filename(path, *name, NULL);
        if (**name != '.') {
            add_stamps(text, inner, depth - 1, budget);
        }
    }
}

static void add_folder(GString *text, const char *path, int depth) {
    add_stamps(text, path, depth, &(int){MOST_FILES_OF_A_FOLDER});
}

static gboolean expand_variable(const GMatchInfo *match, GString *out, void *data G_GNUC_UNUSED) {
    g_autofree char *name = g_match_info_fetch(match, 1);
    g_string_append(out, g_getenv(name && *name ? name : "HOME") ?: "");
    return FALSE;
}

/* A script or a source may well use those beside it. */
static void add_sources_beside(GString *text, const char *file) {
    g_autofree char *folder = g_path_get_dirname(file);
    g_auto(GStrv) names = hr_folder_names(folder);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_regex_match_simple(of_a_source, *name, G_REGEX_RAW, 0)) {
            add_folder(text, path, 0);
        }
    }
}

/* Whatever looks like an absolute path, as in `cc -I$HOME/include ~/bench.c "/my files/a.c"`, but
 * for a log that output is sent to. */
static void add_named_files(GString *text, const char *command) {
    g_autoptr(GRegex) variable = g_regex_new("\\$\\{?(\\w+)\\}?|~(?=/)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) pattern = g_regex_new(
        ">\\s*\\S+(*SKIP)(*FAIL)|(?|'(/[^']+)'|\"(/[^\"]+)\"|(?:^|[\\s=:,;'\"<(]|-[A-Za-z])"
        "(/(?:\\\\.|[^\\s:,;'\"&|<>()*])+))",
        G_REGEX_RAW, 0, NULL);
    g_autofree char *expanded =
        g_regex_replace_eval(variable, command, -1, 0, 0, expand_variable, NULL, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, expanded, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 1);
        g_autofree char *path = g_shell_unquote(word, NULL) ?: g_strdup(word);
        g_string_append_printf(text, "%s\n", hr_fingerprint(path));
        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            add_folder(text, path, 8);
        } else if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            add_sources_beside(text, path);
        }
    }
}

char *hr_build_surroundings(const char *command) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(GStrv) names = g_listenv();
    qsort(names, g_strv_length(names), sizeof *names, hr_compare_texts);
    for (char **name = names; *name; name++) {
        if (!g_regex_match_simple(of_the_session, *name, G_REGEX_RAW, 0) ||
            (strlen(*name) > 1 && strstr(command, *name))) {
            g_string_append_printf(text, "%s=%s\n", *name, g_getenv(*name));
        }
        if (g_regex_match_simple(of_the_compiler, *name, G_REGEX_RAW, 0)) {
            add_named_files(text, g_getenv(*name));
        }
    }
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ?: "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        if (g_path_is_absolute(*folder)) {
            add_folder(text, *folder, 1);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(installed); i++) {
        add_folder(text, installed[i], 2);
    }
    add_named_files(text, command);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text->str, (gssize)text->len);
}
