#include "experiment/composed.h"

#include "process/prefix.h"
#include "protocol/protocol.h"
#include "support/error.h"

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
    g_string_append(text, is_command ? "\nsample_time: " COMMAND_SAMPLE_TIME "\n" : "\n");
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
