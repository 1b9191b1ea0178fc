#include "support/text.h"

#include "support/error.h"

#include <string.h>

enum { LONGEST_TYPO = 256, MOST_NAMES_LISTED = 24 };

/* Valid in UTF-8, but XML forbids two of them and HTML all. */
static bool is_noncharacter(gunichar character) {
    return (character & 0xfffe) == 0xfffe || (character >= 0xfdd0 && character <= 0xfdef);
}

void hr_append_terminal(GString *out, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_iscntrl(character)) {
            g_string_append_printf(out, "\\x%02x", character);
        } else if (is_noncharacter(character)) {
            g_string_append_printf(out, "\\u%04x", character);
        } else {
            g_string_append_unichar(out, character);
        }
    }
}

void hr_append_markdown(GString *out, const char *text) {
    g_autoptr(GString) line = g_string_new(NULL);
    hr_append_terminal(line, text);
    for (const char *at = line->str; *at; at++) {
        bool inside_word = at > line->str && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);
        if (strchr("\\`*[]<>|&~#!$@", *at) || (*at == '_' && !inside_word)) {
            g_string_append_c(out, '\\');
        }
        g_string_append_c(out, *at);
    }
}

void hr_append_xml(GString *out, const char *text) {
    /* XML 1.0 cannot hold control characters or U+FFFE, even as references. */
    g_autoptr(GString) line = g_string_new(NULL);
    hr_append_terminal(line, text);
    g_autofree char *escaped = g_markup_escape_text(line->str, -1);
    g_string_append(out, escaped);
}

static bool reads_as_formula(const char *text) {
    if (!*text || !strchr("=+-@\t\r", *text)) {
        return false;
    }
    char *end = NULL;
    g_ascii_strtod(text, &end);
    return *end != '\0' || !g_ascii_isdigit(end[-1]);
}

void hr_append_csv(GString *out, const char *text) {
    g_autoptr(GString) field = g_string_new(reads_as_formula(text) ? "'" : "");
    g_string_append(field, text);
    if (strpbrk(text, ",;\"\r\n\t")) {
        g_string_replace(field, "\"", "\"\"", 0);
        g_string_append_printf(out, "\"%s\"", field->str);
    } else {
        g_string_append(out, field->str);
    }
}

const char *hr_intern(const char *format, ...) {
    g_autofree char *text = HR_FORMATTED(format);
    return g_intern_string(text);
}

int hr_compare_texts(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

const GRegex *hr_regex(const char *pattern, GRegexCompileFlags flags) {
    static GHashTable *compiled;
    compiled = compiled ?: g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(compiled, pattern)) {
        g_hash_table_insert(compiled, (char *)pattern, g_regex_new(pattern, flags, 0, NULL));
    }
    return g_hash_table_lookup(compiled, pattern);
}

bool hr_matches(const char *pattern, const char *text, GRegexCompileFlags flags) {
    return g_regex_match(hr_regex(pattern, flags), text, 0, NULL);
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = strlen(a);
    size_t b_length = strlen(b);
    if (a_length >= LONGEST_TYPO || b_length >= LONGEST_TYPO) {
        return LONGEST_TYPO;
    }
    size_t rows[3][LONGEST_TYPO] = {0};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            bool differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            row[j] = MIN(MIN(above[j], row[j - 1]) + 1, above[j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = MIN(row[j], rows[(i + 1) % 3][j - 2] + 1);
            }
        }
    }
    return rows[a_length % 3][b_length];
}

const char *hr_nearest_name(const char *word, const char *const *names) {
    const char *nearest = NULL;
    size_t too_far = MIN(2 + strlen(word) / 4, LONGEST_TYPO);
    for (; *names; names++) {
        size_t distance = edit_distance(word, *names);
        if (distance < too_far) {
            too_far = distance;
            nearest = *names;
        }
    }
    return nearest;
}

char *hr_did_you_mean(const char *word, const char *const *names) {
    const char *nearest = hr_nearest_name(word, names);
    if (nearest) {
        return g_strdup_printf("did you mean \"%s\"?", nearest);
    }
    GString *out = g_string_new(*names ? "choose from " : "there are none to choose from");
    for (int i = 0, listed = 0; names[i] && listed <= MOST_NAMES_LISTED; i++) {
        if (hr_name_index(names[i], names) == i) {
            g_string_append_printf(out, "%s%s", i ? ", " : "",
                                   listed++ < MOST_NAMES_LISTED ? names[i] : "...");
        }
    }
    return g_string_free(out, FALSE);
}

int hr_name_index(const char *word, const char *const *names) {
    for (int i = 0; word && names[i]; i++) {
        if (g_str_equal(word, names[i])) {
            return i;
        }
    }
    return -1;
}

int hr_choose(const char *complaint, const char *word, const char *const *names, GError **error) {
    int index = word ? hr_name_index(word, names) : 0;
    if (index < 0) {
        g_autofree char *advice = hr_did_you_mean(word, names);
        hr_bad_input(error, "%s \"%s\"; %s", complaint, word, advice);
    }
    return index;
}
