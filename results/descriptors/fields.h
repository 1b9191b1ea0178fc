/* Descriptors as JSON, which is how a suite sends them and how a store keeps them. One list of
 * fields for each kind serves both directions. A member that is zero or NULL is left out. */
#ifndef HR_DESCRIPTORS_FIELDS_H
#define HR_DESCRIPTORS_FIELDS_H

#include "metrics.h"
#include "strategies.h"

#include <json.h>

typedef struct {
    const char *key;
    size_t offset;
    int type;
    const char *names; /* of an enumeration's values */
} hr_descriptor_field;

/* Of hr_bench_axis, hr_strategy and hr_metric. */
extern const hr_descriptor_field hr_axis_fields[], hr_strategy_fields[], hr_metric_fields[];

/* The caller owns the object. */
json_object *hr_descriptor_write(const hr_descriptor_field *fields, const void *descriptor);

/* Sets the members that `object` has, with texts that `keep` has made lasting. Returns NULL, or the
 * key of a value that is not valid. */
const char *hr_descriptor_read(const hr_descriptor_field *fields, json_object *object,
                               void *descriptor, const char *(*keep)(const char *text));

#endif
