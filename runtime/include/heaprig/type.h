/* The types of objects and arrays. A type lasts until the runtime stops. */
#ifndef HEAPRIG_TYPE_H
#define HEAPRIG_TYPE_H

#include "heaprig/layout.h"
#include "heaprig/thread.h"

/* An object's first eight bytes are its mark word:
 *
 *     63      42 41           11 10    9    8    7 6   3 2 1  0
 *     | type id | identity hash |  |queued|colour| age |  | tag |
 *
 * The tag is 1, or 3 while the rest is a forwarding address. Where the layout has a class word,
 * that holds the type id as well. */
enum {
    HR_MARK_TAG = 1,
    HR_MARK_AGE_SHIFT = 3,
    HR_MARK_COLOUR_SHIFT = 7,
    HR_MARK_QUEUED_SHIFT = 9,
    HR_MARK_HASH_SHIFT = 11,
    HR_MARK_TYPE_SHIFT = 42,
    HR_MAX_AGE = 15,
    HR_MAX_TYPES = 1 << 16,
};

#define HR_EACH_BYTE UINT64_C(0x0101010101010101)

typedef uint64_t hr_word_pair __attribute__((vector_size(16), aligned(8), may_alias));

/* Read only. A hot loop may copy one to a local variable, which keeps it in registers. */
typedef struct {
    hr_word_pair header; /* the first 16 bytes of a new object */
    uint32_t size;       /* of an object; 0 for an array */
    uint32_t ref_count;
    const uint32_t *ref_offsets; /* ascending */
    hr_array_layout array;       /* of an array */
    hr_kind element;             /* of an array */
    uint32_t field_count;
    const hr_field *fields; /* in the order of the spec */
    const char *name;
} hr_type;

extern hr_type hr_types[HR_MAX_TYPES];

/* Defines a class from a spec such as "int,long,long" or "ref|int,ref" (see hr_layout_compute),
 * in the running layout. Any thread may call it. Does not collect. */
HR_MUST_CHECK hr_status hr_type_define(const char *name, const char *spec, const hr_type **out);

/* The offset of the spec's field number `index`, counted from 0 through all its classes. */
HR_INLINE uint32_t hr_field_offset(const hr_type *type, uint32_t index) {
    return type->fields[index].offset;
}

HR_INLINE const hr_type *hr_array_type(hr_kind element) {
    return &hr_types[1 + element];
}

HR_INLINE bool hr_type_is_array(const hr_type *type) {
    return type->size == 0;
}

/* Atomic, because another thread may be installing the identity hash. */
HR_INLINE uint64_t hr_mark_word(hr_ref object) {
    return __atomic_load_n((uint64_t *)(void *)object.address, __ATOMIC_RELAXED);
}

HR_INLINE const hr_type *hr_type_of(hr_ref object) {
    return &hr_types[hr_mark_word(object) >> HR_MARK_TYPE_SHIFT];
}

#endif
