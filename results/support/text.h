/* Users' text on its way out, patterns in it, and suggestions for what they mistyped. */
#ifndef HR_SUPPORT_TEXT_H
#define HR_SUPPORT_TEXT_H

#include <glib.h>
#include <stdbool.h>

/* Each appends `text` so that its reader shows it and does not act on it. */
void hr_append_terminal(GString *out, const char *text); /* one line, no escape sequences */
void hr_append_markdown(GString *out, const char *text); /* one line, fit for a table cell */
void hr_append_xml(GString *out, const char *text);      /* XML or HTML, content or attribute */
void hr_append_csv(GString *out, const char *text);      /* a field that is never a formula */

/* Inside a function that takes arguments as printf does, their text. The caller frees it. */
#define HR_FORMATTED(format)                                                                       \
    ({                                                                                             \
        va_list arguments_;                                                                        \
        va_start(arguments_, format);                                                              \
        char *text_ = g_strdup_vprintf(format, arguments_);                                        \
        va_end(arguments_);                                                                        \
        text_;                                                                                     \
    })

/* The text lives as long as the process, and equal texts are one pointer. */
const char *hr_intern(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* For sorting strings, or structures whose first member is one. */
int hr_compare_texts(const void *left, const void *right);

/* A pattern that is a literal, compiled on its first use and kept. */
const GRegex *hr_regex(const char *pattern, GRegexCompileFlags flags);
bool hr_matches(const char *pattern, const char *text, GRegexCompileFlags flags);

/* The position of `word` in the NULL-terminated `names`; -1 if it is NULL or not there. */
int hr_name_index(const char *word, const char *const *names);

/* The same for a user's word, where NULL means the first. With -1, the error is `complaint`, the
 * word and a suggestion. */
int hr_choose(const char *complaint, const char *word, const char *const *names, GError **error);

/* The entry of the NULL-terminated `names` that `word` is a likely typo of, or NULL. */
const char *hr_nearest_name(const char *word, const char *const *names);

/* The end of a message about an unknown `word`: `did you mean "pooled"?` or, when no name is
 * near, `choose from a, b, c`, each name once. The caller frees it. */
char *hr_did_you_mean(const char *word, const char *const *names);

#endif
