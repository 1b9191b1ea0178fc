/* A class hierarchy as its spec declares it, before any field has an offset. */
#ifndef HR_LAYOUT_SPEC_H
#define HR_LAYOUT_SPEC_H

#include "heaprig/layout.h"

typedef struct {
    hr_kind kind;
    /* 0 for an ordinary field. A class's @Contended groups count from 1, as they first appear. */
    uint32_t group;
} hr_spec_field;

typedef struct {
    uint32_t first_field;
    uint32_t field_count;
    bool contended;
} hr_spec_class;

typedef struct {
    hr_spec_field *fields;
    uint32_t field_count;
    uint32_t class_count;
    hr_spec_class classes[HR_LAYOUT_MAX_CLASSES];
} hr_spec;

/* On success the caller frees `out->fields`. */
HR_MUST_CHECK hr_status hr_spec_parse(const char *text, hr_spec *out);

#endif
