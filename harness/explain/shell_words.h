/* Reads a shell script's words, with its quotes removed and its variables filled in. */
#ifndef HR_EXPLAIN_SHELL_WORDS_H
#define HR_EXPLAIN_SHELL_WORDS_H

#include "environment.h"

typedef struct hr_shell {
    const char *at; /* the rest of the script */
    hr_environment *environment;
    GHashTable *locals;            /* variables that are not exported */
    const char *const *parameters; /* $0, $1 and so on */
    unsigned parameter_count;
    size_t expanded_bytes;
    const char *obstacle; /* NULL, or the first thing that could not be followed */
} hr_shell;

/* Reads the word at `shell->at`, and appends what it expands to. With `split`, that may be any
 * number of words; otherwise it is one. */
void hr_shell_read_word(hr_shell *shell, bool split, GPtrArray *words);

/* The length of the variable's name that starts `text`, or 0. */
size_t hr_shell_name_length(const char *text);

void hr_shell_give_up(hr_shell *shell, const char *obstacle);

#endif
