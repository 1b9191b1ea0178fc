#include "meters/jvm_process.h"

#include "explain/launch.h"
#include "meters/tree.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OLDEST_LOGGING_JDK = 11, LONGEST_BANNER = 512, DEEPEST_FILE = 2 };

/* Options that log, load an agent, or hold a path or a command: they may be secret, or change
 * nightly. */
static const char unrecorded[] =
    "/|^-X(log|run|debug|bootclasspath)|^-XX:[+-]?(Print|Log|Trace|\\w*GCLog)|^-XX:\\w*(File|Path|"
    "Dir|Directory|At|AtExit|To|From|Flags|List|Cache|Output|Configuration|Error|Recording|"
    "Options)[=:]";

bool hr_jvm_option_is_recorded(const char *option) {
    return g_str_has_prefix(option, "-X") && !hr_matches(unrecorded, option, G_REGEX_RAW);
}

/* HotSpot holds what -Xinternalversion prints as one string: "OpenJDK 64-Bit Server VM (17.0.15+6)
 * for linux-amd64 JRE (17.0.15+6), built on ...". */
static char *read_name(const char *library) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(library, FALSE, NULL);
    if (!file) {
        return NULL;
    }
    const char *bytes = g_mapped_file_get_contents(file);
    size_t length = g_mapped_file_get_length(file);
    const char *middle = memmem(bytes, length, ") for linux-", strlen(") for linux-"));
    const char *start = middle ? memrchr(bytes, '\0', (size_t)(middle - bytes)) : NULL;
    g_autofree char *banner =
        start ? g_strndup(start + 1, MIN(LONGEST_BANNER, (size_t)(bytes + length - start - 1)))
              : g_strdup("");
    g_auto(GStrv) parts =
        g_regex_split_simple("([ -~]+?) \\(.* \\(([ -~]+)\\), built on", banner, G_REGEX_RAW, 0);
    return g_strv_length(parts) > 2 ? g_strjoin(" ", parts[2], parts[1], NULL)
                                    : g_strdup("a JVM other than HotSpot");
}

/* Searching takes milliseconds, so each library is searched once. NULL if there is none. */
static const char *find_name(const char *process) {
    static GHashTable *names;
    names = names ?: g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *maps = hr_proc_read(process, "maps", NULL);
    char *end = strstr(maps, "/libjvm.so\n");
    if (!end) {
        return NULL;
    }
    end[strlen("/libjvm.so")] = '\0';
    const char *path = strchr(strrchr(maps, '\n') ?: maps, '/');
    g_autofree char *library = g_strdup_printf("/proc/%s/root%s", process, path);
    struct stat file;
    if (stat(library, &file) != 0) {
        return NULL;
    }
    g_autofree char *key =
        g_strdup_printf("%s %ju %jd", path, (uintmax_t)file.st_ino, (intmax_t)file.st_mtime);
    const char *name = g_hash_table_lookup(names, key);
    g_autofree char *found = name ? NULL : read_name(library);
    if (found) {
        name = g_intern_string(found);
        g_hash_table_insert(names, g_steal_pointer(&key), (char *)name);
    }
    return name;
}

/* One of /proc's lists of strings. */
static GStrv read_list(const char *process, const char *file) {
    size_t length = 0;
    g_autofree char *text = hr_proc_read(process, file, &length);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (const char *word = text; word < text + length; word += strlen(word) + 1) {
        g_strv_builder_add(words, word);
    }
    return g_strv_builder_end(words);
}

typedef struct {
    const char *process;
    GString *options;
    int depth; /* in files of options */
} reading;

static bool add_words(reading *self, char *const *words);

// NOLINTBEGIN(misc-no-recursion): files of options nest, to DEEPEST_FILE
static bool add_text(reading *self, const char *text) {
    g_auto(GStrv) words = NULL;
    if (text && !g_shell_parse_argv(text, NULL, &words, NULL)) {
        words = g_strsplit_set(text, " \t\r\n", -1);
    }
    return !words || add_words(self, words);
}

/* Reading a pipe would take what the JVM is about to read. */
static bool add_file(reading *self, const char *name) {
    g_autofree char *path =
        g_build_filename("/proc", self->process, *name == '/' ? "root" : "cwd", name, NULL);
    g_autofree char *text = NULL;
    if (self->depth < DEEPEST_FILE && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        g_file_get_contents(path, &text, NULL, NULL);
    }
    return add_text(&(reading){self->process, self->options, self->depth + 1}, text);
}

/* Returns false at the main class or jar, after which the words are the program's. */
static bool add_words(reading *self, char *const *words) {
    static const char file_option[] = "-XX:VMOptionsFile=";
    for (; *words; words++) {
        const char *word = *words + (g_str_has_prefix(*words, "-J-") ? strlen("-J") : 0);
        if (g_str_has_prefix(word, file_option)) {
            add_file(self, word + strlen(file_option));
        } else if (hr_jvm_option_is_recorded(word)) {
            g_string_append_printf(self->options, self->options->len ? " %s" : "%s", word);
        } else if (*word == '-') {
            words += words[1] && hr_launcher_takes_next_word(word);
        } else if (*word == '@' ? !add_file(self, word + 1) : *word != '\0') {
            return false;
        }
    }
    return true;
}
// NOLINTEND(misc-no-recursion)

static bool shares(const char *process, const char *file) {
    g_autofree char *theirs = g_build_filename("/proc", process, file, NULL);
    g_autofree char *ours = g_build_filename("/proc/self", file, NULL);
    struct stat a;
    struct stat b;
    return stat(theirs, &a) == 0 && stat(ours, &b) == 0 && a.st_uid == b.st_uid &&
           a.st_gid == b.st_gid && (!*file || a.st_ino == b.st_ino);
}

hr_jvm_process *hr_jvm_process_read(const char *process, bool with_arguments) {
    g_auto(GStrv) variables = read_list(process, "environ");
    bool is_near = shares(process, "") && shares(process, "ns/pid") && shares(process, "ns/user");
    const char *name = find_name(process);
    g_auto(GStrv) arguments = name ? read_list(process, "cmdline") : NULL;
    if (!arguments || !*arguments) { /* Read last, they show that it lived through the rest. */
        return NULL;
    }
    long version = strtol(name, NULL, 10);
    g_autoptr(GString) options = g_string_new(NULL);
    reading self = {process, options, 0};
    add_text(&self, g_environ_getenv(variables, "JAVA_TOOL_OPTIONS"));
    add_text(&self, version > 1 ? g_environ_getenv(variables, "JDK_JAVA_OPTIONS") : NULL);
    if (with_arguments) {
        add_words(&self, arguments + 1);
    }
    add_text(&self, g_environ_getenv(variables, "_JAVA_OPTIONS"));
    g_autofree char *valid = g_utf8_make_valid(options->str, -1);
    hr_jvm_process jvm = {name, g_intern_string(valid), is_near && version >= OLDEST_LOGGING_JDK};
    return g_memdup2(&jvm, sizeof jvm);
}
