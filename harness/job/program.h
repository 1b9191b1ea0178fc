/* One of an experiment's `programs`, as the file gives it. */
#ifndef HR_JOB_PROGRAM_H
#define HR_JOB_PROGRAM_H

#include "process/process.h"
#include "support/list.h"
#include "yaml/document.h"

/* A key with its values; a scalar reads as a list of one. The nodes are scalars. */
typedef struct {
    const hr_yaml_node *key;
    const hr_yaml_node *const *values;
    unsigned count;
} hr_values;

/* Their nodes as a list for HR_EACH. */
#define HR_NODES(of) (&(const GPtrArray){(void **)(of)->values, (of)->count})

bool hr_values_have(const hr_values *values, const char *text);

/* Whether a name matches one of the globs. With no globs, every name does. */
bool hr_globs_match(const hr_values *globs, const char *name);

typedef enum { HR_JVM_IF_SEEN, HR_JVM_YES, HR_JVM_NO } hr_jvm_choice;

typedef struct {
    const hr_yaml_node *name;
    const char *kind;                /* the key that says what it is, such as "command" */
    const hr_yaml_node *executable;  /* of `benchmark:`; NULL for a command */
    hr_values words;                 /* the command, or the executable's `args` */
    hr_values filter;                /* globs on the executable's benchmarks; none for all */
    const hr_yaml_node *environment; /* a map of scalars, or NULL */
    hr_jvm_choice jvm;
    const hr_yaml_node *directory, *input; /* of `cwd:` and `stdin:`, or NULL */
    hr_values preparation;                 /* the command of `prepare:`, or no words */
    const char *exit_statuses;             /* see hr_process; interned */
    bool discards_output;
} hr_program;

/* One of an experiment's `strategies`. All but the name may be absent. */
typedef struct {
    const hr_yaml_node *name;
    const char *description;
    const hr_yaml_node *library;     /* a malloc's name or path */
    const hr_yaml_node *environment; /* a map of scalars */
    hr_values jvm_options;
} hr_named_strategy;

/* A program's words and variables may hold `{axis}`. `${name}` is left for a shell, and `{{name}}`
 * stands for `{name}`. The result is NULL if `lookup` gives NULL. */
typedef const char *(*hr_placeholder_lookup)(const char *axis, void *context);
char *hr_placeholders_fill(const char *text, hr_placeholder_lookup lookup, void *context);

/* The text that fills in as `text`, but for the axes of `kept`, which may be NULL. */
char *hr_placeholders_escape(const char *text, const char *const *kept);

/* Calls `visit` with each placeholder of a program and the scalar that holds it. */
typedef void (*hr_placeholder_visitor)(const char *axis, const hr_yaml_node *place, void *context);
void hr_placeholders_visit(const hr_program *program, hr_placeholder_visitor visit, void *context);

/* Adds a program's own arguments and variables. One for which `lookup` gives NULL is left out. */
void hr_process_add_program(hr_process *process, const hr_program *program,
                            hr_placeholder_lookup lookup, void *context);

#endif
