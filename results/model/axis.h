/* The values of an axis, as people spell them and as programs take them. */
#ifndef HR_MODEL_AXIS_H
#define HR_MODEL_AXIS_H

#include <glib.h>
#include <heaprig/descriptors.h>

typedef hr_bench_axis hr_axis;

/* The canonical form of a value: a plain integer, a multiple such as "1.5x", or a word. So "500m"
 * and "0.5" both give "500". The result is interned. NULL with a bad-input error if it is none. */
const char *hr_axis_parse(const hr_axis *axis, const char *text, GError **error);

/* The canonical form of its default, or NULL if it has none. */
const char *hr_axis_default(const hr_axis *axis);

/* Where a value lies on a scale. "none" and "all" are infinite, and a name is NAN. */
double hr_axis_number(const hr_axis *axis, const char *text);

/* An axis that nothing declares, such as an imported one, with the narrowest type that holds all of
 * `labels` (text). The type orders its values, and never makes two of them one. */
hr_axis hr_axis_guess(const char *name, const GPtrArray *labels);

/* For people: "compact, spread, smt" or "a size, or none". The caller frees it. */
char *hr_axis_values_text(const hr_axis *axis);

#endif
