#include "command.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

static GSList *commands;

void hr_command_register(const hr_command *command) {
    commands = g_slist_insert_sorted(commands, (void *)command, hr_compare_texts);
}

bool hr_check_label(const char *label, GError **error) {
    return !label || (*label && *label != '#') ||
           hr_bad_input(error, "--label: a label cannot be empty or start with #");
}

static void print_usage(FILE *stream) {
    fputs("Usage: heaprig COMMAND [OPTION...]\n\n"
          "Measures allocation cost, pause latency and footprint on pinned cores, under real\n"
          "cgroup limits. Start with `heaprig run quick`.\n\nCommands:\n",
          stream);
    for (const GSList *link = commands; link; link = link->next) {
        const hr_command *command = link->data;
        fprintf(stream, "  %-9s %s\n", command->name, command->summary);
    }
    fputs("\n`heaprig COMMAND --help` describes a command; `heaprig --version` gives the version.\n"
          "Exit status: 0 fine, 1 regression, 2 bad input, 3 could not measure or decide.\n",
          stream);
}

static const hr_command *find_command(const char *name, GError **error) {
    g_autofree const char **names = g_new0(const char *, g_slist_length(commands) + 1);
    for (unsigned i = 0; i < g_slist_length(commands); i++) {
        names[i] = ((const hr_command *)g_slist_nth_data(commands, i))->name;
    }
    int chosen = hr_choose("unknown command", name, names, error);
    return chosen < 0 ? NULL : g_slist_nth_data(commands, (unsigned)chosen);
}

static char *quote_for_shell(char **words) {
    GString *line = g_string_new("heaprig");
    for (char **word = words; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        bool plain = hr_matches("\\A[\\w@%+=:,./-]+\\z", *word, G_REGEX_RAW);
        g_string_append_printf(line, " %s", plain ? *word : quoted);
    }
    return g_string_free(line, FALSE);
}

/* Every option has been taken out by now, but GLib leaves the `--` that ends them. */
static void drop_separator(char **words) {
    for (unsigned i = 0, count = g_strv_length(words); i < count; i++) {
        if (strcmp(words[i], "--") == 0) {
            g_free(words[i]);
            memmove(words + i, words + i + 1, (count - i) * sizeof *words);
            return;
        }
    }
}

/* An argument such as "-|int" is no option, so a byte in front hides it from the parser. */
#define SHIELD "\001"

static GStrv shield_arguments(char **typed) {
    GStrv words = g_strdupv(typed);
    for (unsigned i = 1; words[i]; i++) {
        bool may_be_value = typed[i - 1][0] == '-' && !strchr(typed[i - 1], '=');
        if (!may_be_value && typed[i][0] == '-' && typed[i][1] != '-' &&
            g_ascii_ispunct(typed[i][1])) {
            g_free(words[i]);
            words[i] = g_strconcat(SHIELD, typed[i], NULL);
        }
    }
    return words;
}

static void unshield_arguments(char **words) {
    for (; *words; words++) {
        if (g_str_has_prefix(*words, SHIELD "-")) {
            memmove(*words, *words + 1, strlen(*words));
        }
    }
}

static bool parse_options(const hr_command *command, char **formats, char ***words, char **format,
                          GError **error) {
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, command->description);
    if (command->options) {
        g_option_context_add_main_entries(context, command->options, NULL);
    }
    g_autofree char *choices = g_strjoinv(", ", formats);
    g_autofree char *help = g_strdup_printf("One of: %s (the first is the default)", choices);
    const GOptionEntry shared[] = {{"format", 0, 0, G_OPTION_ARG_STRING, format, help, "FORMAT"},
                                   {0}};
    if (*formats) {
        g_option_context_add_main_entries(context, shared, NULL);
    }
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse_strv(context, words, &cause)) {
        return hr_bad_input(error, "%s; see `heaprig %s --help`", cause->message, command->name);
    }
    drop_separator(*words);
    unshield_arguments(*words);
    return hr_choose("unknown format", *format, (const char *const *)formats, error) >= 0;
}

/* `typed` starts with the command's name. */
static int run_command(char **typed, GError **error) {
    const hr_command *command = find_command(typed[0], error);
    if (!command) {
        return 0;
    }
    g_autofree char *title = g_strconcat("heaprig ", command->name, NULL);
    g_set_prgname(title);
    g_auto(GStrv) formats = g_strsplit(command->formats ? command->formats : "", " ", -1);
    g_auto(GStrv) words = shield_arguments(typed);
    g_autofree char *format = NULL;
    if (!parse_options(command, formats, &words, &format, error)) {
        return 0;
    }
    g_autofree char *command_line = quote_for_shell(typed);
    hr_invocation call = {(int)g_strv_length(words) - 1, words + 1, format ? format : formats[0],
                          hr_format_named(format ?: formats[0]), command_line};
    if (call.argument_count < command->min_arguments ||
        call.argument_count > command->max_arguments) {
        hr_bad_input(error, "too %s arguments; usage: %s [OPTION...] %s",
                     call.argument_count < command->min_arguments ? "few" : "many", title,
                     command->arguments ? command->arguments : "");
        return 0;
    }
    return command->run(&call, error);
}

static int dispatch(char **words, GError **error) {
    static const char *const help_words[] = {"help", "--help", "-h", NULL};
    if (!words[0]) {
        print_usage(stderr);
        return HR_EXIT_BAD_INPUT;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("heaprig " HR_VERSION);
        return 0;
    }
    if (!g_strv_contains(help_words, words[0])) {
        return run_command(words, error);
    }
    if (words[1]) {
        return run_command((char *[]){words[1], "--help", NULL}, error);
    }
    print_usage(stdout);
    return 0;
}

int main(int argc G_GNUC_UNUSED, char **argv) {
    setlocale(LC_CTYPE, "C.UTF-8");
    g_autoptr(GError) error = NULL;
    int status = dispatch(argv + 1, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout))) {
        hr_cannot_measure(&error, "cannot write to standard output: %s", g_strerror(errno));
    }
    return error ? (int)hr_error_report(error) : status;
}
