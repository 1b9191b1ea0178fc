/* Axes of the matrix, and their values. The harness's own are the rows of one table; the others
 * are declared by the benchmarks that take them. */
#ifndef HR_EXPERIMENT_AXIS_H
#define HR_EXPERIMENT_AXIS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    HR_AXIS_TEXT,
    HR_AXIS_CHOICE,
    HR_AXIS_COUNT,
    HR_AXIS_BYTES,
    HR_AXIS_HEAP, /* bytes, or a multiple of the live size */
    HR_AXIS_CPU,
    HR_AXIS_DURATION
} hr_axis_type;

typedef struct {
    const char *name;
    const char *description;
    hr_axis_type type;
    const char *fallback;          /* the value when the matrix gives none; may be NULL */
    const char *word;              /* a word that may stand for a number: "none", "all" */
    uint64_t minimum, maximum;     /* in bytes, millicores or ns; a maximum of 0 is no bound */
    const char *const *choices;    /* of HR_AXIS_CHOICE */
    const char *const *strategies; /* that it applies to; NULL for all */
} hr_axis;

#define HR_STRATEGY_AXIS "strategy"

/* The axes that the harness enforces, for every benchmark. The last row has no name. */
extern const hr_axis hr_harness_axes[];
const hr_axis *hr_harness_axis(const char *name);

/* The one spelling of a value: a plain integer, a multiple such as "1.5x", or a word. So "500m"
 * and "0.5" both give "500". The result is interned. NULL with a bad-input error if it is none. */
const char *hr_axis_parse(const hr_axis *axis, const char *text, GError **error);

/* For people: "compact, spread, smt" or "a size, or none". The caller frees it. */
char *hr_axis_values_text(const hr_axis *axis);

#endif
