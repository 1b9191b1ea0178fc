/* An ordered list of names with values, such as a cell's axes. It copies what it is given. */
#ifndef HR_SUPPORT_PAIRS_H
#define HR_SUPPORT_PAIRS_H

#include "support/text.h"

typedef struct {
    char *name;
    char *value;
} hr_pair;

/* `{0}` is the empty list. */
typedef struct {
    hr_pair *items;
    size_t count;
} hr_pairs;

/* Replaces the value of `name`, or appends it. */
void hr_pairs_set(hr_pairs *pairs, const char *name, const char *value);
void hr_pairs_printf(hr_pairs *pairs, const char *name, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void hr_pairs_remove(hr_pairs *pairs, const char *name);
void hr_pairs_set_all(hr_pairs *pairs, const hr_pairs *more);

/* NULL if there is no such name. */
const char *hr_pairs_get(const hr_pairs *pairs, const char *name);

/* "cores=2 strategy=pooled". The caller frees it. */
char *hr_pairs_text(const hr_pairs *pairs);

void hr_pairs_clear(hr_pairs *pairs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hr_pairs, hr_pairs_clear)

#endif
