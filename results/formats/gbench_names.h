/* Which benchmark each row of a Google Benchmark file belongs to, and whether it is a sample. */
#ifndef HR_FORMATS_GBENCH_NAMES_H
#define HR_FORMATS_GBENCH_NAMES_H

#include "support/json.h"

typedef struct hr_gbench_names hr_gbench_names;

/* NULL if it has none. */
const char *hr_gbench_row_name(json_object *row);

hr_gbench_names *hr_gbench_names_new(void);
void hr_gbench_names_free(hr_gbench_names *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hr_gbench_names, hr_gbench_names_free)

/* Add every row in order, then settle them. Each row must have a name. */
void hr_gbench_names_add(hr_gbench_names *names, json_object *row);
bool hr_gbench_names_settle(hr_gbench_names *names, const char *source, GError **error);

/* The benchmark that the row is a sample of, or NULL if it is no sample. The caller frees it. */
char *hr_gbench_names_sample(const hr_gbench_names *names, size_t index, bool *aggregate);

#endif
