/* Where HotSpot puts the fields of an object and the elements of an array. Nothing here needs a
 * running runtime. */
#ifndef HEAPRIG_LAYOUT_H
#define HEAPRIG_LAYOUT_H

#include "heaprig/status.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    HR_BOOLEAN,
    HR_BYTE,
    HR_CHAR,
    HR_SHORT,
    HR_INT,
    HR_FLOAT,
    HR_LONG,
    HR_DOUBLE,
    HR_REF,
    HR_KIND_COUNT
} hr_kind;

typedef enum {
    HR_LAYOUT_DEFAULT,       /* 12-byte header, 4-byte references, 8-byte alignment */
    HR_LAYOUT_NOCOOPS,       /* 8-byte references */
    HR_LAYOUT_NOCOOPS_NOCCP, /* 8-byte references and a 16-byte header */
    HR_LAYOUT_ALIGN16,       /* 16-byte alignment */
    HR_LAYOUT_COMPACT,       /* 8-byte header */
    HR_LAYOUT_COUNT
} hr_layout_mode;

/* Whose order of fields and start of array elements to follow. JDK 21 has no compact headers, so
 * HR_LAYOUT_COMPACT always follows 25. */
typedef enum { HR_LAYOUT_JDK21, HR_LAYOUT_JDK25 } hr_layout_jdk;

/* All zeroes is HotSpot's default. */
typedef struct {
    hr_layout_mode mode;
    hr_layout_jdk jdk;
} hr_layout_rules;

typedef struct {
    const char *name;      /* "default", "nocoops", ... */
    uint32_t header_bytes; /* also the offset of an array's length */
    uint32_t ref_bytes;
    uint32_t alignment;
} hr_geometry;

const hr_geometry *hr_layout_geometry(hr_layout_mode mode);

/* "boolean", "byte", ... "ref". */
const char *hr_kind_name(hr_kind kind);

/* A field's size, which is also its alignment. */
uint32_t hr_kind_bytes(hr_kind kind, hr_layout_mode mode);

/* The JDK whose rules are in force. */
HR_INLINE hr_layout_jdk hr_layout_effective_jdk(hr_layout_rules rules) {
    return rules.mode == HR_LAYOUT_COMPACT ? HR_LAYOUT_JDK25 : rules.jdk;
}

enum {
    HR_CONTENDED_PADDING_BYTES = 128,
    HR_LAYOUT_MAX_SPEC_BYTES = 1 << 20,
    HR_LAYOUT_MAX_FIELDS = 65535, /* of all the classes together */
    HR_LAYOUT_MAX_CLASSES = 256,
    HR_LAYOUT_MAX_GROUPS = 256, /* named @Contended groups of one class */
    HR_LAYOUT_MAX_ARRAY_LENGTH = INT32_MAX - 2,
};

typedef struct {
    hr_kind kind;
    uint32_t offset;
    uint16_t class_index; /* of the class that declares it; the topmost superclass is 0 */
    bool contended;       /* the field itself is marked, not only its class */
} hr_field;

typedef struct {
    uint32_t size;
    uint32_t field_count;
    hr_field *fields; /* in the order of the spec */
} hr_layout;

/* Lays out the class that `spec` describes: field kinds in declaration order, such as "int,ref",
 * with `|` between a superclass and its subclass and `-` for a class with no fields.
 * `long@` is a @Contended field in a group of its own, `long@hot` is in its class's group "hot",
 * and a leading `!` marks the whole class. White space may stand between any two parts.
 * Fails with HR_BAD_ARGUMENT, and a message that gives the column, for a spec that is malformed or
 * past a limit above. */
HR_MUST_CHECK hr_status hr_layout_compute(const char *spec, hr_layout_rules rules, hr_layout *out);
void hr_layout_free(hr_layout *layout);

typedef struct {
    uint32_t base_offset;
    uint32_t index_scale;
} hr_array_layout;

hr_array_layout hr_layout_array(hr_kind element, hr_layout_rules rules);

/* Reads the spec of an array, such as "short[1025]". Fails as hr_layout_compute does. */
HR_MUST_CHECK hr_status hr_layout_parse_array(const char *spec, hr_kind *element, uint32_t *length);

/* The bytes that an array takes on the heap, with its padding. */
HR_INLINE uint64_t hr_layout_array_size(hr_array_layout array, uint32_t alignment,
                                        uint32_t length) {
    uint64_t end = array.base_offset + (uint64_t)length * array.index_scale;
    return (end + alignment - 1) & ~(uint64_t)(alignment - 1);
}

#endif
