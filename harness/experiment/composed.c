#include "experiment/composed.h"

#include "process/prefix.h"
#include "protocol/protocol.h"
#include "support/error.h"
#include "support/text.h"

#include <elf.h>
#include <string.h>

#define COMMAND_SAMPLE_TIME "20ms"

/* Appends a scalar that YAML reads back as `text`, which is UTF-8. */
static void append_quoted(GString *out, const char *text) {
    g_string_append_c(out, '"');
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character == '"' || character == '\\') {
            g_string_append_printf(out, "\\%c", *text);
        } else if (character == ' ' || g_unichar_isgraph(character)) {
            g_string_append_unichar(out, character);
        } else {
            g_string_append_printf(out, "\\U%08x", character);
        }
    }
    g_string_append_c(out, '"');
}

/* ---- An executable ---- */

static bool holds(GMappedFile *file, const char *mark, bool at_start) {
    size_t length = file ? g_mapped_file_get_length(file) : 0;
    return length && memmem(g_mapped_file_get_contents(file),
                            at_start ? MIN(length, strlen(mark)) : length, mark, strlen(mark));
}

static GMappedFile *map_file(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
}

bool hr_is_program_file(const char *path) {
    g_autoptr(GMappedFile) file = map_file(path);
    bool is_yaml = g_str_has_suffix(path, ".yaml") || g_str_has_suffix(path, ".yml");
    return holds(file, ELFMAG, true) || (holds(file, "#!", true) && !is_yaml);
}

static bool check_executable(const char *path, GError **error) {
    if (!g_utf8_validate(path, -1, NULL)) {
        return hr_bad_input(error, "%s: the name is not UTF-8; rename the file", path);
    }
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return hr_bad_input(error, "%s: %s", path,
                            g_file_test(path, G_FILE_TEST_IS_DIR)
                                ? "a folder; give an executable, or name an experiment too"
                                : "no such file; give an executable");
    }
    if (!hr_is_program_file(path)) {
        return hr_bad_input(error, "%s: neither machine code nor a script that starts with #!",
                            path);
    }
    return hr_is_executable_file(path) ||
           hr_bad_input(error, "%s: not executable; allow it with chmod +x", path);
}

/* A benchmark runs for a set time however fast its code is, so it must never pass for a command.
 * The library also takes its options from variables, which reach it through any wrapper and mean
 * nothing to another program. */
static bool holds_benchmarks(const char *path, uint64_t timeout_ns) {
    g_autoptr(GMappedFile) file = map_file(path);
    if (holds(file, HR_REPLY_VARIABLE, false) || holds(file, "benchmark_list_tests", false) ||
        holds(file, "RunSpecifiedBenchmarks", false)) {
        return true;
    }
    g_auto(hr_process) process = hr_process_new(path, timeout_ns);
    hr_pairs_set(&process.environment, "BENCHMARK_FILTER", "^$");
    return hr_process_run(&process, NULL) &&
           strstr(process.output->str, "Failed to match any benchmarks");
}

static hr_experiment *compose_executable(const char *path, bool is_command,
                                         const hr_experiment_changes *changes, GError **error) {
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *file = g_strconcat(strchr(path, '/') ? "" : "./", path, NULL);
    g_autofree char *word = hr_placeholders_escape(file, NULL);
    g_autoptr(GString) text = g_string_new("name: ");
    append_quoted(text, name);
    append_quoted(g_string_append(text, "\nprograms:\n  - name: "), name);
    g_string_append(text, is_command ? "\n    command: " : "\n    benchmark: ");
    append_quoted(text, is_command ? word : file);
    g_string_append(
        text, is_command ? "\n    stdout: discard\nsample_time: " COMMAND_SAMPLE_TIME "\n" : "\n");
    return hr_experiment_parse(text->str, name, changes, error);
}

hr_experiment *hr_experiment_of_executable(const char *path, const char *baseline,
                                           const hr_experiment_changes *changes, GError **error) {
    g_autoptr(hr_experiment) of_benchmarks =
        (!baseline || check_executable(baseline, error)) && check_executable(path, error)
            ? compose_executable(path, false, changes, error)
            : NULL;
    if (!of_benchmarks) {
        return NULL;
    }
    uint64_t timeout_ns = of_benchmarks->timeout_ns;
    hr_experiment *experiment =
        holds_benchmarks(path, timeout_ns) || (baseline && holds_benchmarks(baseline, timeout_ns))
            ? g_steal_pointer(&of_benchmarks)
            : compose_executable(path, true, changes, error);
    if (experiment) {
        experiment->is_of_two_files = baseline != NULL;
    }
    return experiment;
}

/* ---- Commands ---- */

#define ASSIGNMENT "\\A[A-Za-z_][A-Za-z0-9_]*="

typedef struct {
    GString *text;
    GStrv axes;
} draft;

static void append_word(const draft *self, const char *before, const char *word) {
    g_autofree char *escaped = hr_placeholders_escape(word, (const char *const *)self->axes);
    append_quoted(g_string_append(self->text, before), escaped);
}

/* What only a shell acts on would reach the program as text, and so time other work than was meant.
 * A pipe or a redirection is never meant as text; a `*` or a `$` may be. */
static bool check_for_shell(const char *line, GError **error) {
    const GRegex *quoted = hr_regex("'[^']*'|\"(\\\\.|[^\"\\\\])*+\"|\\\\.", G_REGEX_DOTALL);
    g_autofree char *bare = g_regex_replace_literal(quoted, line, -1, 0, "_", 0, NULL);
    if (hr_matches("(^|\\s)([|&<]|\\d?>)", bare ?: "", 0)) {
        return hr_bad_input(error,
                            "%s: commands run with no shell, so |, &, < and > do nothing; use "
                            "--stdin for a file, or time a shell too, as in \"sh -c 'a | b'\"",
                            line);
    }
    if (hr_matches("[|&<>;$`*?\\n]|(^|\\s)~", bare ?: "", 0)) {
        hr_note("%s: no shell runs this, so $, *, ~ and ; reach the program as they are", line);
    }
    return true;
}

static GStrv split(const char *line, GError **error) {
    GStrv words = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_utf8_validate(line, -1, NULL)) {
        hr_bad_input(error, "%s: the command is not UTF-8", line);
    } else if (!g_shell_parse_argv(line, NULL, &words, &cause)) {
        hr_bad_input(error, "cannot split the command \"%s\" into words: %s", line, cause->message);
    } else if (!check_for_shell(line, error)) {
        g_clear_pointer(&words, g_strfreev);
    }
    return words;
}

static void append_list(const draft *self, const char *key, char **words) {
    g_string_append_printf(self->text, "\n    %s: [", key);
    for (char **word = words; *word; word++) {
        append_word(self, word == words ? "" : ", ", *word);
    }
    g_string_append_c(self->text, ']');
}

/* As in a shell, NAME=VALUE before the program sets a variable. */
static bool append_command(const draft *self, const char *line, const char *name, GError **error) {
    g_auto(GStrv) words = split(line, error);
    if (!words) {
        return false;
    }
    append_quoted(g_string_append(self->text, "\n  - name: "), name);
    char **word = words;
    for (; *word && hr_matches(ASSIGNMENT, *word, 0); word++) {
        char *value = *word;
        g_string_append(self->text, word == words ? "\n    env:\n      " : "\n      ");
        append_quoted(self->text, strsep(&value, "="));
        append_word(self, ": ", value);
    }
    append_list(self, "command", word);
    return true;
}

static bool append_keys(const draft *self, const hr_typed_commands *typed, const char *preparation,
                        GError **error) {
    if (preparation) {
        g_auto(GStrv) words = split(preparation, error);
        if (!words) {
            return false;
        }
        append_list(self, "prepare", words);
    }
    if (typed->directory) {
        append_word(self, "\n    cwd: ", typed->directory);
    }
    if (typed->input) {
        append_word(self, "\n    stdin: ", typed->input);
    }
    if (typed->exit_statuses) {
        g_auto(GStrv) statuses = g_regex_split_simple("\\s*,\\s*", typed->exit_statuses, 0, 0);
        append_list(self, "exit_statuses", statuses);
    }
    g_string_append(self->text, "\n    stdout: discard");
    return true;
}

static GStrv axes_of(const hr_experiment_changes *changes) {
    GStrv axes = changes ? g_strdupv(changes->sets) : NULL;
    for (char **axis = axes; axis && *axis; axis++) {
        *strchrnul(*axis, '=') = '\0';
        g_strstrip(*axis);
    }
    return axes;
}

static unsigned length_of(char **list) {
    return list ? g_strv_length(list) : 0;
}

static bool append_commands(const draft *self, const hr_typed_commands *typed, GError **error) {
    unsigned count = length_of(typed->lines);
    unsigned preparations = length_of(typed->preparations);
    if (length_of(typed->names) > count) {
        return hr_bad_input(error, "--name: there are more names than commands");
    }
    if (preparations > 1 && preparations != count) {
        return hr_bad_input(error, "--prepare: give one for all commands, or one for each");
    }
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool valid = true;
    for (unsigned i = 0; valid && i < count; i++) {
        const char *stem = i < length_of(typed->names) ? typed->names[i] : typed->lines[i];
        char *name = g_strdup(stem);
        for (unsigned copy = 2; g_hash_table_contains(taken, name); copy++) {
            g_free(name);
            name = g_strdup_printf("%s #%u", stem, copy);
        }
        g_hash_table_add(taken, name);
        valid = append_command(self, typed->lines[i], name, error) &&
                append_keys(self, typed,
                            preparations ? typed->preparations[i % preparations] : NULL, error);
    }
    return valid;
}

hr_experiment *hr_experiment_of_commands(const hr_typed_commands *typed,
                                         const hr_experiment_changes *changes, GError **error) {
    g_autoptr(GString) text = g_string_new("sample_time: " COMMAND_SAMPLE_TIME "\nprograms:");
    g_auto(GStrv) axes = axes_of(changes);
    return append_commands(&(draft){text, axes}, typed, error)
               ? hr_experiment_parse(g_string_append_c(text, '\n')->str, "time", changes, error)
               : NULL;
}
