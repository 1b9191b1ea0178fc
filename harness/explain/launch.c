#include "launch.h"

#include <stdlib.h>
#include <string.h>

hr_launch *hr_launch_new(void) {
    hr_launch *launch = g_new(hr_launch, 1);
    *launch = (hr_launch){.items = g_array_new(FALSE, FALSE, sizeof(hr_launch_item)),
                          .warnings = g_ptr_array_new(),
                          .unknowns = g_ptr_array_new(),
                          .texts = g_string_chunk_new(1024)};
    return launch;
}

void hr_launch_free(hr_launch *launch) {
    g_array_unref(launch->items);
    g_ptr_array_unref(launch->warnings);
    g_ptr_array_unref(launch->unknowns);
    g_string_chunk_free(launch->texts);
    g_free(launch);
}

const char *hr_launch_text(hr_launch *launch, const char *format, ...) {
    g_autofree char *text = HR_FORMATTED(format);
    return g_string_chunk_insert_const(launch->texts, text);
}

const char *hr_launch_unknown(hr_launch *launch, const char *what) {
    g_ptr_array_add(launch->unknowns, (char *)what);
    return hr_launch_text(launch, "%c%u%c", HR_PLACEHOLDER_START, launch->unknowns->len - 1,
                          HR_PLACEHOLDER_END);
}

const char *hr_launch_unknown_in(const hr_launch *launch, const char *text) {
    const char *start = strchr(text, HR_PLACEHOLDER_START);
    if (start == NULL) {
        return NULL;
    }
    unsigned long index = strtoul(start + 1, NULL, 10);
    return index < launch->unknowns->len ? launch->unknowns->pdata[index] : "a control character";
}

static const char *without_placeholders(hr_launch *launch, const char *text) {
    g_autoptr(GString) plain = g_string_new(NULL);
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == HR_PLACEHOLDER_START) {
            at += strspn(at + 1, "0123456789");
            g_string_append(plain, "...");
        } else if (*at != HR_PLACEHOLDER_END) {
            g_string_append_c(plain, *at);
        }
    }
    return hr_launch_text(launch, "%s", plain->str);
}

void hr_launch_warn(hr_launch *launch, const char *format, ...) {
    enum { MOST_WARNINGS = 100 };
    g_autofree char *message = HR_FORMATTED(format);
    /* Equal texts are kept once, so they have one address. */
    const char *plain = without_placeholders(launch, message);
    if (launch->warnings->len < MOST_WARNINGS && !g_ptr_array_find(launch->warnings, plain, NULL)) {
        g_ptr_array_add(launch->warnings, (char *)plain);
    }
}

void hr_launch_stop(hr_launch *launch, const char *format, ...) {
    g_autofree char *reason = HR_FORMATTED(format);
    launch->stops = true;
    hr_launch_warn(launch, "the JVM will not start: %s", reason);
}

void hr_launch_add_gap(hr_launch *launch, const char *what, const char *guesses) {
    hr_launch_item gap = {.gap = without_placeholders(launch, what), .guesses = guesses};
    g_array_append_val(launch->items, gap);
}

bool hr_launcher_takes_next_word(const char *option) {
    return hr_matches(
        "^(-cp|-classpath|-p|--(class-path|(upgrade-)?module-path|limit-modules|"
        "add-(modules|opens|exports|reads)|patch-module|source|enable-native-access))\\z",
        option, G_REGEX_RAW);
}

static bool announces_main(const char *option) {
    return g_strv_contains((const char *const[]){"-jar", "-m", "--module", NULL}, option);
}

/* What a word stands for if that may be any number of options; otherwise NULL. `$HOME/app.jar` is
 * a file, and so is a variable that is named for one where a file is due. */
static const char *gap_in(hr_launch *launch, const char *word, bool via_launcher, bool file_due) {
    if (via_launcher && word[0] == '@' && word[1] != '@') {
        return hr_launch_text(launch, "the argument file %s", word);
    }
    if (word[0] != HR_PLACEHOLDER_START) {
        return NULL;
    }
    const char *what = hr_launch_unknown_in(launch, word);
    bool is_file = g_str_has_suffix(word, ".jar") || hr_matches("^\\w*JAR", what, 0);
    return file_due && is_file ? NULL : what;
}

/* `java` takes an empty word, or a reference that nothing replaced, for the class to run. */
static void check_main(hr_launch *launch, const char *word) {
    if (strchr("$" HR_WHITE_SPACE, word[0]) != NULL) {
        hr_launch_stop(launch,
                       "java takes \"%s\" for its main class or jar; only a shell "
                       "replaces $NAME or drops an empty word, and Kubernetes "
                       "replaces $(NAME) only if that is defined",
                       word);
    }
}

void hr_launch_add_words(hr_launch *launch, const char *origin, const char *const *words,
                         unsigned count, hr_option_reader reader) {
    bool via_launcher = reader != HR_READ_BY_JVM;
    bool file_due = false;
    const char *first_gap = NULL;
    for (unsigned i = 0; i < count; i++) {
        const char *word = words[i];
        const char *gap = gap_in(launch, word, via_launcher, file_due);
        bool is_main = word[0] != '-' || g_str_has_prefix(word, "--module=");
        if (gap != NULL) {
            hr_launch_add_gap(launch, gap, NULL);
            first_gap = first_gap ?: gap;
        } else if (reader == HR_READ_AS_COMMAND && is_main) {
            check_main(launch, word);
            return;
        } else if (reader == HR_READ_AS_COMMAND && announces_main(word)) {
            file_due = true;
        } else if (is_main || announces_main(word) ||
                   (!via_launcher && hr_launcher_takes_next_word(word))) {
            hr_launch_stop(launch, "\"%s\" is no option that %s may hold", word, origin);
        } else if (hr_launcher_takes_next_word(word)) {
            if (++i < count && words[i][0] == '@') {
                hr_launch_add_gap(launch, gap_in(launch, words[i], true, false) ?: words[i], NULL);
            }
        } else {
            hr_launch_item item = {hr_launch_text(launch, "%s", word), via_launcher, NULL, NULL};
            g_array_append_val(launch->items, item);
        }
    }
    /* The main class is then in a gap, and the options after it may be the program's. */
    if (reader == HR_READ_AS_COMMAND && first_gap != NULL) {
        hr_launch_add_gap(launch, first_gap, NULL);
    }
}

void hr_launch_add_text(hr_launch *launch, const char *origin, const char *text,
                        hr_option_reader reader) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    char quote = '\0';
    for (const char *at = text ?: ""; *(at += strspn(at, HR_WHITE_SPACE)) != '\0';) {
        GString *word = g_string_new(NULL);
        for (; *at != '\0' && (quote != '\0' || strchr(HR_WHITE_SPACE, *at) == NULL); at++) {
            if (quote == '\0' ? *at == '"' || *at == '\'' : *at == quote) {
                quote = quote == '\0' ? *at : '\0';
            } else {
                g_string_append_c(word, *at);
            }
        }
        g_ptr_array_add(words, g_string_free(word, FALSE));
    }
    if (quote != '\0') {
        hr_launch_stop(launch, "%s has an unmatched quote", origin);
    }
    hr_launch_add_words(launch, origin, (const char *const *)words->pdata, words->len, reader);
}
