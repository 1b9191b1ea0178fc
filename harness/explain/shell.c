/* Nothing is run. An assignment that may or may not happen makes its variable unknown, and a script
 * must start `java` in exactly one place, so no condition ever has to be decided. */
#include "shell.h"

#include "shell_words.h"

#include <string.h>

#define ANY_OF(word, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, word)

enum { MOST_LISTED_BYTES = 200 };

typedef struct script {
    hr_shell shell;
    GPtrArray *arguments;     /* of `java` */
    bool started;             /* whether `java` has been found */
    GString *programs;        /* the others, for the message if it is not */
    unsigned depth;           /* of `if` and loops */
    bool in_doubt;            /* after || or |, until the list ends */
    bool chained;             /* after &&, until the list ends */
    GPtrArray *chained_names; /* assigned there, and so sure only until the list ends */
} script;

static const char *program_name(const char *word) {
    return strrchr(word, '/') != NULL ? strrchr(word, '/') + 1 : word;
}

static bool is_shell(const char *word) {
    return ANY_OF(program_name(word), "sh", "bash", "ash", "dash");
}

/* These run the rest of their line as it is. Those that change the user take one word first. */
static int wrapper_arguments(const char *word) {
    const char *name = program_name(word);
    return ANY_OF(name, "gosu", "su-exec")                                                  ? 1
           : ANY_OF(name, "exec", "env", "nohup", "time", "tini", "dumb-init", "catatonit") ? 0
                                                                                            : -1;
}

bool hr_is_known_program(const char *word) {
    return g_str_equal(program_name(word), "java") || is_shell(word) ||
           wrapper_arguments(word) >= 0;
}

static bool is_assignment(const char *word) {
    return hr_shell_name_length(word) > 0 && word[hr_shell_name_length(word)] == '=';
}

static const char *assigned_name(hr_launch *launch, const char *word) {
    return hr_launch_text(launch, "%.*s", (int)hr_shell_name_length(word), word);
}

/* The index of the program's own word, which is `len` if there is none. */
static unsigned skip_wrappers(const GPtrArray *words) {
    unsigned i = 0;
    while (i < words->len) {
        const char *word = words->pdata[i];
        if (wrapper_arguments(word) >= 0) {
            i += 1 + (unsigned)wrapper_arguments(word);
        } else if (is_assignment(word) || (i > 0 && ANY_OF(word, "--", "-g", "-s"))) {
            i++;
        } else {
            break;
        }
    }
    return MIN(i, words->len);
}

/* Sets the variables of `A=1 env B=2 program`. */
static void export_prefix(hr_environment *environment, const GPtrArray *words, unsigned program) {
    for (unsigned i = 0; i < program; i++) {
        const char *word = words->pdata[i];
        if (is_assignment(word)) {
            hr_environment_set(environment, assigned_name(environment->launch, word),
                               strchr(word, '=') + 1);
        }
    }
}

static bool take_java(hr_environment *environment, const GPtrArray *words, GPtrArray *arguments) {
    unsigned program = skip_wrappers(words);
    if (program == words->len || !g_str_equal(program_name(words->pdata[program]), "java")) {
        return false;
    }
    export_prefix(environment, words, program);
    for (unsigned i = program + 1; i < words->len; i++) {
        g_ptr_array_add(arguments, words->pdata[i]);
    }
    return true;
}

/* A NULL value is one that cannot be known. */
static void assign(script *self, const char *name, const char *value, bool export) {
    hr_environment *environment = self->shell.environment;
    hr_launch *launch = environment->launch;
    if (self->started) {
        return;
    }
    if (g_str_equal(name, "IFS")) {
        hr_shell_give_up(&self->shell, "IFS");
    }
    if (value == NULL || self->depth > 0 || self->in_doubt) {
        value = hr_launch_unknown(launch,
                                  hr_launch_text(launch, "%s, which the script may change", name));
    } else if (self->chained) {
        g_ptr_array_add(self->chained_names, (char *)name);
    }
    g_hash_table_insert(self->shell.locals, (char *)name, (char *)value);
    if (export || hr_environment_get(environment, name) != NULL) {
        hr_environment_set(environment, name, value);
    }
}

static void assign_all(script *self, const GPtrArray *words, unsigned first, bool export) {
    for (unsigned i = first; i < words->len; i++) {
        const char *word = words->pdata[i];
        const char *name = assigned_name(self->shell.environment->launch, word);
        const char *local = g_hash_table_lookup(self->shell.locals, name);
        if (is_assignment(word)) {
            assign(self, name, strchr(word, '=') + 1, export);
        } else if (!g_str_equal(name, word)) {
            hr_shell_give_up(&self->shell, "an export of what is not a plain name");
        } else if (local != NULL) {
            assign(self, name, local, export);
        }
    }
}

/* Whether the command may change the shell itself in a way that is not followed. */
static bool is_obstacle(const GPtrArray *words, unsigned program) {
    const char *name = words->pdata[program];
    const char *option = program + 1 < words->len ? words->pdata[program + 1] : "";
    if (g_str_equal(name, "set")) {
        return !hr_matches("^[-+][euxvfo]+$", option, 0) ||
               g_str_equal(words->pdata[words->len - 1], "allexport") ||
               words->len - program > (strchr(option, 'o') ? 3U : 2U);
    }
    if (g_str_equal(name, "ulimit")) {
        return strchr(option, 'v') != NULL;
    }
    return ANY_OF(name, ".", "source", "eval", "case", "function", "shift", "alias", "declare",
                  "typeset", "local", "readonly", "let", "getopts", "mapfile", "command", "{") ||
           (hr_shell_name_length(name) > 0 &&
            g_str_has_prefix(name + hr_shell_name_length(name), "+="));
}

static void run(script *self, const GPtrArray *words) {
    hr_launch *launch = self->shell.environment->launch;
    unsigned program = skip_wrappers(words);
    if (program == words->len) {
        if (program > 0 && is_assignment(words->pdata[0])) {
            assign_all(self, words, 0, false);
        }
        return;
    }
    const char *name = words->pdata[program];
    if (g_str_equal(program_name(name), "java")) {
        if (words->len == program + 2 && g_str_has_suffix(words->pdata[program + 1], "-version")) {
            return;
        }
        if (self->started) {
            hr_shell_give_up(&self->shell, "a second java");
        }
        self->started = take_java(self->shell.environment, words, self->arguments);
    } else if (g_str_equal(name, "export")) {
        assign_all(self, words, program + 1, true);
    } else if (ANY_OF(name, "unset", "read", "for")) {
        bool loop = g_str_equal(name, "for");
        for (unsigned i = program + 1; i < (loop ? MIN(program + 2, words->len) : words->len);
             i++) {
            assign(self, words->pdata[i], g_str_equal(name, "unset") ? "" : NULL, false);
        }
        self->depth += loop;
    } else if (!self->started && is_obstacle(words, program)) {
        const char *next = program + 1 < words->len ? words->pdata[program + 1] : NULL;
        hr_shell_give_up(&self->shell,
                         hr_launch_text(launch, "\"%s%s%s\"", name, next ? " " : "", next ?: ""));
    } else if (self->started &&
               (g_str_has_suffix(name, ".sh") || g_str_equal(words->pdata[0], "exec"))) {
        hr_shell_give_up(&self->shell, hr_launch_text(launch, "%s after java", name));
    } else if (self->programs->len < MOST_LISTED_BYTES) {
        g_string_append_printf(self->programs, "%s%s", self->programs->len > 0 ? ", " : "",
                               hr_launch_unknown_in(launch, program_name(name)) ?: name);
    }
}

/* Takes a reserved word off the start of a command. */
static void drop_keyword(script *self, GPtrArray *words) {
    const char *word = words->len == 1 ? words->pdata[0] : "";
    bool opens = ANY_OF(word, "if", "while", "until");
    bool closes = ANY_OF(word, "fi", "done") && self->depth > 0;
    if (opens || closes || ANY_OF(word, "then", "else", "elif", "do", "!")) {
        self->depth = self->depth + opens - closes;
        g_ptr_array_set_size(words, 0);
    }
}

static void skip_redirection(hr_shell *shell) {
    if (g_str_has_prefix(shell->at, "<<")) {
        hr_shell_give_up(shell, "a here-document");
        return;
    }
    shell->at += strspn(shell->at, "<>&|");
    shell->at += strspn(shell->at, " \t");
    g_autoptr(GPtrArray) target = g_ptr_array_new();
    hr_shell_read_word(shell, false, target);
}

/* In `A=1 B=$A`, shells differ on which A is meant. The last word's source runs from `start`. */
static bool reads_earlier_assignment(const hr_shell *shell, const GPtrArray *words,
                                     const char *start) {
    enum { MOST_ASSIGNMENTS = 64 };
    if (shell->obstacle != NULL || words->len > MOST_ASSIGNMENTS) {
        return true;
    }
    g_autofree char *source = g_strndup(start, (size_t)(shell->at - start));
    const char *reference = strchr(source, '$');
    for (unsigned i = 0; reference != NULL && i + 1 < words->len; i++) {
        if (is_assignment(words->pdata[i]) &&
            strstr(reference, assigned_name(shell->environment->launch, words->pdata[i])) != NULL) {
            return true;
        }
    }
    return false;
}

/* Reads up to the operator or the line's end. */
static void read_command(script *self, GPtrArray *words) {
    hr_shell *shell = &self->shell;
    bool may_assign = true;
    while (*(shell->at += strspn(shell->at, " \t")) != '\0') {
        const char *after_digits = shell->at + strspn(shell->at, G_CSET_DIGITS);
        if (*shell->at == '#') {
            shell->at += strcspn(shell->at, "\n");
        } else if (*after_digits == '<' || *after_digits == '>' ||
                   g_str_has_prefix(shell->at, "&>")) {
            shell->at = after_digits;
            skip_redirection(shell);
        } else if (*shell->at == '(' || *shell->at == ')') {
            hr_shell_give_up(shell, "a subshell or function");
        } else if (strchr("\n;&|", *shell->at) != NULL) {
            return;
        } else {
            bool assigns = may_assign && is_assignment(shell->at);
            const char *start = shell->at;
            hr_shell_read_word(shell, !assigns, words);
            if (assigns && reads_earlier_assignment(shell, words, start)) {
                hr_shell_give_up(shell, "an assignment that reads another of the same command");
            }
            drop_keyword(self, words);
            may_assign = assigns || words->len == 0 || g_str_equal(words->pdata[0], "export");
        }
    }
}

static void end_list(script *self) {
    self->in_doubt = self->chained = false;
    for (unsigned i = 0; i < self->chained_names->len; i++) {
        assign(self, self->chained_names->pdata[i], NULL, false);
    }
    g_ptr_array_set_size(self->chained_names, 0);
}

static void read_script(script *self) {
    hr_shell *shell = &self->shell;
    while (*shell->at != '\0') {
        g_autoptr(GPtrArray) words = g_ptr_array_new();
        read_command(self, words);
        char separator = *shell->at;
        bool doubled = (separator == '&' || separator == '|') && shell->at[1] == separator;
        shell->at += (separator != '\0') + doubled;
        /* A pipe's parts and a job in the background are shells of their own. */
        self->in_doubt |= (separator == '&' || separator == '|') && !doubled;
        run(self, words);
        if (separator == '&' && doubled) {
            self->chained = true;
        } else if (separator == '|') {
            end_list(self);
            self->in_doubt = true;
        } else if (words->len > 0 || separator != '\n') {
            end_list(self);
        }
    }
}

/* The index of the script in `sh -ec SCRIPT`, or `len`. A login shell would read files first. */
static unsigned find_script(const GPtrArray *command, unsigned program) {
    bool inline_script = false;
    unsigned i = program + 1;
    while (i < command->len && hr_matches("^-(-|[ceuxvfo]+)$", command->pdata[i], 0)) {
        inline_script |= strchr(command->pdata[i], 'c') != NULL;
        i += strchr(command->pdata[i], 'o') != NULL ? 2 : 1;
    }
    return inline_script && i < command->len && *(const char *)command->pdata[i] != '-'
               ? i
               : command->len;
}

/* A shell is named with its options and its file. */
static const char *unread_program(hr_launch *launch, const GPtrArray *command, unsigned program) {
    const char *name = command->pdata[program];
    g_autoptr(GString) text = g_string_new(name);
    bool more = is_shell(name);
    for (unsigned i = program + 1; more && i < command->len; i++) {
        g_string_append_printf(text, " %.80s", (const char *)command->pdata[i]);
        more = *(const char *)command->pdata[i] == '-';
    }
    return hr_launch_unknown_in(launch, program_name(name))
               ?: hr_launch_text(launch, "the program %s", text->str);
}

const char *hr_follow_command(hr_environment *environment, const GPtrArray *command,
                              GPtrArray *arguments) {
    hr_launch *launch = environment->launch;
    if (take_java(environment, command, arguments)) {
        return NULL;
    }
    unsigned program = MIN(skip_wrappers(command), command->len - 1);
    const char *name = command->pdata[program];
    unsigned start = is_shell(name) ? find_script(command, program) : command->len;
    if (start == command->len) {
        return unread_program(launch, command, program);
    }
    export_prefix(environment, command, program);
    g_autoptr(GHashTable) locals = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) chained_names = g_ptr_array_new();
    g_autoptr(GString) programs = g_string_new(NULL);
    script self = {.shell = {.at = command->pdata[start],
                             .environment = environment,
                             .locals = locals,
                             .parameters = (const char *const *)command->pdata + start + 1,
                             .parameter_count = command->len - start - 1},
                   .arguments = arguments,
                   .programs = programs,
                   .chained_names = chained_names};
    read_script(&self);
    if (self.shell.obstacle != NULL) {
        return hr_launch_text(launch, "the shell script, which has %s", self.shell.obstacle);
    }
    return self.started
               ? NULL
               : hr_launch_text(launch,
                                "the programs that the shell script runs in place of java: %s",
                                programs->str);
}
