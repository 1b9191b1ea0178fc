/* What `heaprig explain` explains: one container's limits and JVM options. */
#ifndef HR_EXPLAIN_SUBJECT_H
#define HR_EXPLAIN_SUBJECT_H

#include "support/table.h"

#include <heaprig/ergonomics.h>

typedef struct hr_subject {
    char *name;
    hr_container container; /* the host's CPUs and memory are 0 while unknown */
    hr_ergonomics_options options;
    uint64_t cpu_request_millicpus; /* these two are 0 unless stated as Kubernetes does */
    uint64_t cpu_limit_millicpus;
    char *warnings; /* NULL, or a line for each */
} hr_subject;

hr_subject *hr_subject_new(const char *name);
hr_subject *hr_subject_copy(const hr_subject *subject);
void hr_subject_free(void *subject);

void hr_subject_warn(hr_subject *subject, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Words after the file of `-jar` are the program's own, but options may stand between the two. */
char *hr_text_before_jar_file(const char *text);

/* Applies the JVM options in that part of `text`. An error starts with `origin`. */
bool hr_subject_apply_jvm_options(hr_subject *subject, const char *origin, const char *text,
                                  GError **error);

/* Appends a subject for each container in a Kubernetes manifest; "-" is standard input. */
bool hr_manifest_read(const char *path, GPtrArray *subjects, GError **error);

/* Says what the subjects' settings lead to, and why. */
char *hr_subjects_render(const GPtrArray *subjects, hr_format format);

#endif
