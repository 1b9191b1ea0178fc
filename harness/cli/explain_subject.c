#include "cli/explain_subject.h"

#include "support/error.h"

hr_subject *hr_subject_new(const char *name) {
    hr_subject *subject = g_new0(hr_subject, 1);
    subject->name = g_strdup(name);
    subject->warnings = g_ptr_array_new_with_free_func(g_free);
    return subject;
}

hr_subject *hr_subject_copy(const hr_subject *subject) {
    hr_subject *copy = g_memdup2(subject, sizeof *subject);
    copy->name = g_strdup(subject->name);
    copy->warnings = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < subject->warnings->len; i++) {
        g_ptr_array_add(copy->warnings, g_strdup(subject->warnings->pdata[i]));
    }
    return copy;
}

void hr_subject_free(void *subject) {
    hr_subject *self = subject;
    g_free(self->name);
    g_ptr_array_unref(self->warnings);
    g_free(self);
}

void hr_subject_warn(hr_subject *subject, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(subject->warnings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

bool hr_subject_apply_jvm_options(hr_subject *subject, const char *text, GError **error) {
    g_auto(GStrv) words = g_strsplit_set(text, " \t\r\n\"';", -1);
    for (char **word = words; *word != NULL && !g_str_equal(*word, "-jar"); word++) {
        if (hr_ergonomics_apply_flag(&subject->options, *word) != HR_JVM_FLAG_BAD_VALUE) {
            continue;
        }
        return hr_bad_input(error, "bad value in the JVM option \"%s\"; %s", *word,
                            strchr(*word, '$') != NULL
                                ? "the manifest does not give that variable a value"
                                : "sizes are whole, as in 512m or 4g, and percentages run from 0 "
                                  "to 100");
    }
    return true;
}
