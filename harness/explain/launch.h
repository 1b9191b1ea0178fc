/* All that a JVM is given, in the order in which it reads it, with the gaps marked.
 *
 * Text that cannot be known, such as a Secret's value, is a placeholder. It passes through every
 * expansion and splitting as part of a word, and matters only if it ends up among the options. */
#ifndef HR_EXPLAIN_LAUNCH_H
#define HR_EXPLAIN_LAUNCH_H

#include "support/list.h"

#define HR_PLACEHOLDER_START '\1'
#define HR_PLACEHOLDER_END '\2'
#define HR_WHITE_SPACE " \t\r\n"

typedef struct hr_launch_item {
    const char *option;  /* NULL for a gap */
    bool via_launcher;   /* `java` reads some options that the JVM itself refuses */
    const char *gap;     /* names what was not read */
    const char *guesses; /* for a gap, a line for each thing that it may hold; NULL for anything */
} hr_launch_item;

typedef struct hr_launch {
    GArray *items;
    GPtrArray *warnings;
    bool stops;             /* the JVM will not start, and a warning says why */
    const char *started_by; /* NULL without a manifest */
    const char *assumption; /* NULL, or what is taken on trust about that */
    GPtrArray *unknowns;    /* what each placeholder stands for */
    GStringChunk *texts;
} hr_launch;

hr_launch *hr_launch_new(void);
void hr_launch_free(hr_launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_launch, hr_launch_free)

/* The text lives as long as the launch. */
const char *hr_launch_text(hr_launch *launch, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* A placeholder for what the text names. */
const char *hr_launch_unknown(hr_launch *launch, const char *what);
/* What the first placeholder in `text` stands for, or NULL. */
const char *hr_launch_unknown_in(const hr_launch *launch, const char *text);

/* Both leave the placeholders out of the message. */
void hr_launch_warn(hr_launch *launch, const char *format, ...) G_GNUC_PRINTF(2, 3);
void hr_launch_stop(hr_launch *launch, const char *format, ...) G_GNUC_PRINTF(2, 3);

void hr_launch_add_gap(hr_launch *launch, const char *what, const char *guesses);

/* Whether it is an option of `java` whose value is the next word, such as -cp. */
bool hr_launcher_takes_next_word(const char *option);

typedef enum hr_option_reader {
    HR_READ_BY_JVM,      /* JAVA_TOOL_OPTIONS and _JAVA_OPTIONS */
    HR_READ_BY_LAUNCHER, /* options of `java`, with no main class among them */
    HR_READ_AS_COMMAND   /* the arguments of `java`: those after the main class are the program's */
} hr_option_reader;

/* `origin` names the words in messages. */
void hr_launch_add_words(hr_launch *launch, const char *origin, const char *const *words,
                         unsigned count, hr_option_reader reader);
/* Splits `text`, which may be NULL, as the JVM splits a variable: at spaces outside quotes. */
void hr_launch_add_text(hr_launch *launch, const char *origin, const char *text,
                        hr_option_reader reader);

#endif
