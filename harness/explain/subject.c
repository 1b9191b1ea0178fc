#include "subject.h"

#include "support/error.h"

hr_subject *hr_subject_new(const char *name) {
    return hr_subject_copy(&(hr_subject){.name = (char *)name});
}

hr_subject *hr_subject_copy(const hr_subject *subject) {
    hr_subject *copy = g_memdup2(subject, sizeof *subject);
    copy->name = g_strdup(subject->name);
    copy->warnings = g_strdup(subject->warnings);
    return copy;
}

void hr_subject_free(void *subject) {
    hr_subject *self = subject;
    g_free(self->name);
    g_free(self->warnings);
    g_free(self);
}

void hr_subject_warn(hr_subject *subject, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *earlier = subject->warnings;
    subject->warnings = earlier ? g_strjoin("\n", earlier, line, NULL) : g_strdup(line);
}

char *hr_text_before_jar_file(const char *text) {
    /* A variable after -jar is taken for options, unless its word speaks of a jar. */
    g_autoptr(GRegex) jar = g_regex_new("(?:^|\\s)-jar\\s+(?:(?:-|[\"']?\\$(?!\\S*jar))\\S*\\s+)*+",
                                        G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    return g_regex_match(jar, text, 0, &match) && g_match_info_fetch_pos(match, 0, NULL, &end)
               ? g_strndup(text, (size_t)end)
               : g_strdup(text);
}

static bool apply_option(hr_subject *subject, const char *origin, const char *word,
                         GError **error) {
    hr_hotspot_collector before = subject->options.collector;
    if (hr_ergonomics_apply_flag(&subject->options, word) == HR_JVM_FLAG_BAD_VALUE) {
        return hr_bad_input(error, "%sbad value in the JVM option \"%s\"; %s", origin, word,
                            strchr(word, '$') != NULL
                                ? "the manifest does not give that variable a value"
                                : "sizes are whole, as in 512m or 4g, and percentages run from 0 "
                                  "to 100");
    }
    hr_hotspot_collector after = subject->options.collector;
    if (before != after && before != HR_HOTSPOT_AUTOMATIC && after != HR_HOTSPOT_AUTOMATIC) {
        hr_subject_warn(subject, "both %s and %s are chosen, so the JVM will not start; remove one",
                        hr_hotspot_collector_name(before), hr_hotspot_collector_name(after));
    }
    return true;
}

bool hr_subject_apply_jvm_options(hr_subject *subject, const char *origin, const char *text,
                                  GError **error) {
    g_autofree char *options = hr_text_before_jar_file(text);
    g_auto(GStrv) words = g_strsplit_set(options, " \t\r\n\"';", -1);
    for (char **word = words; *word != NULL; word++) {
        if (!apply_option(subject, origin, *word, error)) {
            return false;
        }
    }
    return true;
}
