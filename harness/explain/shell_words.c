#include "shell_words.h"

#include <string.h>

enum { MOST_EXPANDED_BYTES = 1 << 20 };

typedef struct word {
    hr_shell *shell;
    GPtrArray *words;
    GString *text;
    bool begun; /* "" is a word, while an empty variable is none */
} word;

void hr_shell_give_up(hr_shell *shell, const char *obstacle) {
    shell->obstacle = shell->obstacle ?: obstacle;
    shell->at = "";
}

size_t hr_shell_name_length(const char *text) {
    return g_ascii_isdigit(*text) ? 0 : strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
}

static void end_word(word *self) {
    if (self->begun) {
        hr_launch *launch = self->shell->environment->launch;
        g_ptr_array_add(self->words, (char *)hr_launch_text(launch, "%s", self->text->str));
    }
    g_string_truncate(self->text, 0);
    self->begun = false;
}

static void append(word *self, char character) {
    g_string_append_c(self->text, character);
    self->begun = true;
}

static void append_value(word *self, const char *value, bool split) {
    self->shell->expanded_bytes += strlen(value) + 1;
    if (self->shell->expanded_bytes > MOST_EXPANDED_BYTES) {
        hr_shell_give_up(self->shell, "variables of more than 1 MiB");
        return;
    }
    for (; *value != '\0'; value++) {
        if (split && strchr(" \t\n", *value) != NULL) {
            end_word(self);
        } else {
            append(self, *value);
        }
    }
}

static const char *value_of(const hr_shell *shell, const char *name) {
    hr_launch *launch = shell->environment->launch;
    if (g_ascii_isdigit(name[0])) {
        unsigned index = (unsigned)(name[0] - '0');
        return index < shell->parameter_count ? shell->parameters[index] : "";
    }
    const char *value =
        g_hash_table_lookup(shell->locals, name) ?: hr_environment_get(shell->environment, name);
    return value
               ?: hr_launch_unknown(
                      launch,
                      hr_launch_text(
                          launch, "%s, which the manifest does not set but the image may", name));
}

/* The length of the bracketed or backquoted text that starts at `start`; 0 if it never ends. */
static size_t enclosed_length(const char *start) {
    int close = *start == '(' ? ')' : *start == '{' ? '}' : '`';
    unsigned depth = 1;
    int quote = 0;
    for (const char *at = start + 1; *at != '\0'; at++) {
        if (*at == '\\' && quote != '\'' && at[1] != '\0') {
            at++;
        } else if (quote != 0 || *at == '\'' || *at == '"') {
            quote = quote == 0 ? *at : quote == *at ? 0 : quote;
        } else if (*at != close) {
            depth += *at == *start;
        } else if (--depth == 0) {
            return (size_t)(at - start) + 1;
        }
    }
    return 0;
}

/* ${NAME} and ${NAME:-default}; NULL for any other form. */
static const char *braced_value(hr_shell *shell, const char *inside) {
    size_t length = hr_shell_name_length(inside) ?: (size_t)g_ascii_isdigit(*inside);
    g_autofree char *name = g_strndup(inside, length);
    const char *rest = inside + length;
    bool has_default = g_str_has_prefix(rest, ":-");
    if (length == 0 || (*rest != '\0' && !has_default)) {
        return NULL;
    }
    const char *value = value_of(shell, name);
    if (*value != '\0' || !has_default) {
        return value;
    }
    return strpbrk(rest, "$`'\"\\") ? NULL
                                    : hr_launch_text(shell->environment->launch, "%s", rest + 2);
}

/* Reads $(...), ${...} or `...`, whose bracket is at `start`. */
static const char *enclosed_value(hr_shell *shell, const char *start) {
    hr_launch *launch = shell->environment->launch;
    size_t length = enclosed_length(start);
    if (length == 0) {
        hr_shell_give_up(shell, "an unmatched bracket");
        return "";
    }
    g_autofree char *inside = g_strndup(start + 1, length - 2);
    const char *whole = hr_launch_text(launch, "the shell's %.*s",
                                       (int)(start - shell->at + (ptrdiff_t)length), shell->at);
    shell->at = start + length;
    if (*start == '{' && hr_matches("^\\w+:?=", inside, 0)) {
        hr_shell_give_up(shell, whole);
    }
    return (*start == '{' ? braced_value(shell, inside) : NULL) ?: hr_launch_unknown(launch, whole);
}

static void expand_parameters(word *self, bool split) {
    for (unsigned i = 1; i < self->shell->parameter_count; i++) {
        if (i > 1) {
            end_word(self);
        }
        append_value(self, self->shell->parameters[i], split);
    }
}

/* Reads what starts with `$` or a backquote. */
static void expand(word *self, bool split) {
    hr_shell *shell = self->shell;
    const char *next = shell->at + (*shell->at == '$');
    size_t length = hr_shell_name_length(next) ?: (size_t)g_ascii_isdigit(*next);
    if (*next == '(' || *next == '{' || *next == '`') {
        append_value(self, enclosed_value(shell, next), split);
    } else if (length > 0) {
        g_autofree char *name = g_strndup(next, length);
        shell->at = next + length;
        append_value(self, value_of(shell, name), split);
    } else if (*next == '@' || (*next == '*' && split)) {
        shell->at = next + 1;
        expand_parameters(self, split);
    } else if (*next != '\0' && strchr("*#?$!-", *next) != NULL) {
        shell->at = next + 1;
        append_value(
            self, hr_launch_unknown(shell->environment->launch, "a special parameter of the shell"),
            split);
    } else if (*next == '\'' && split) {
        hr_shell_give_up(shell, "$'...'");
    } else {
        shell->at = next;
        append(self, '$');
    }
}

static void read_escape(word *self, bool quoted) {
    const char *next = self->shell->at + 1;
    bool escapes = *next != '\0' && (!quoted || strchr("$`\"\\\n", *next) != NULL);
    if (*next != '\n') {
        append(self, escapes ? *next : '\\');
    }
    self->shell->at = next + escapes;
}

void hr_shell_read_word(hr_shell *shell, bool split, GPtrArray *words) {
    g_autoptr(GString) text = g_string_new(NULL);
    word self = {shell, words, text, !split};
    char quote = '\0';
    while (*shell->at != '\0' && (quote != '\0' || strchr(" \t\n;&|<>()", *shell->at) == NULL)) {
        char character = *shell->at;
        if (quote == '\0' ? character == '"' || character == '\'' : character == quote) {
            /* "$@" with no parameters is no word. */
            self.begun |= quote == '\0' && !g_str_has_prefix(shell->at, "\"$@\"");
            quote = quote == '\0' ? character : '\0';
            shell->at++;
        } else if (quote != '\'' && character == '\\') {
            read_escape(&self, quote != '\0');
        } else if (quote != '\'' && (character == '$' || character == '`')) {
            expand(&self, split && quote == '\0');
        } else {
            append(&self, *shell->at++);
        }
    }
    if (quote != '\0') {
        hr_shell_give_up(shell, "an unmatched quote");
    }
    end_word(&self);
}
