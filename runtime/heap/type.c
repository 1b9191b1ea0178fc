/* The table of types. */
#include "heap/heap.h"

#include <pthread.h>
#include <stdlib.h>

/* Id 0 is no type, so that zeroed memory is no object. The arrays come next. */
enum { FIRST_CLASS_ID = 1 + HR_KIND_COUNT };

hr_type hr_types[HR_MAX_TYPES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint32_t type_count;

static hr_word_pair header_for(uint32_t id) {
    bool has_class_word = hr_active.array_length_offset > sizeof(uint64_t);
    return (hr_word_pair){(uint64_t)id << HR_MARK_TYPE_SHIFT | HR_MARK_TAG,
                          has_class_word ? id : 0};
}

void hr_types_start(void) {
    static char names[HR_KIND_COUNT][16];
    for (hr_kind element = 0; element < HR_KIND_COUNT; element++) {
        snprintf(names[element], sizeof names[element], "%s[]", hr_kind_name(element));
        hr_types[1 + element] = (hr_type){
            .header = header_for(1 + (uint32_t)element),
            .array = hr_layout_array(element, hr_heap.options.layout),
            .element = element,
            .name = names[element],
        };
    }
    type_count = FIRST_CLASS_ID;
}

static void free_parts(const hr_type *type) {
    free((void *)type->name);
    free((void *)type->fields);
    free((void *)type->ref_offsets);
}

void hr_types_stop(void) {
    for (uint32_t id = FIRST_CLASS_ID; id < type_count; id++) {
        free_parts(&hr_types[id]);
    }
    type_count = 0;
}

uint32_t hr_type_count(void) {
    return type_count;
}

static int compare_offsets(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Takes over the layout's fields. */
static hr_status describe(const char *name, hr_layout layout, hr_type *type) {
    uint32_t *ref_offsets = calloc((size_t)layout.field_count + 1, sizeof *ref_offsets);
    *type = (hr_type){.size = layout.size,
                      .ref_offsets = ref_offsets,
                      .field_count = layout.field_count,
                      .fields = layout.fields,
                      .name = strdup(name)};
    if (!ref_offsets || !type->name) {
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "the system refused memory for type %s", name);
    }
    for (uint32_t i = 0; i < layout.field_count; i++) {
        if (layout.fields[i].kind == HR_REF) {
            ref_offsets[type->ref_count++] = layout.fields[i].offset;
        }
    }
    qsort(ref_offsets, type->ref_count, sizeof *ref_offsets, compare_offsets);
    return HR_OK;
}

static hr_status enter(const hr_type *type, const hr_type **out) {
    pthread_mutex_lock(&lock);
    uint32_t id = type_count;
    if (id < HR_MAX_TYPES) {
        hr_types[id] = *type;
        hr_types[id].header = header_for(id);
        *out = &hr_types[id];
        type_count = id + 1;
    }
    pthread_mutex_unlock(&lock);
    return id < HR_MAX_TYPES ? HR_OK
                             : HR_FAIL(HR_BAD_STATE, "there are %d types already", HR_MAX_TYPES);
}

hr_status hr_type_define(const char *name, const char *spec, const hr_type **out) {
    if (!hr_heap.collector) {
        return HR_FAIL(HR_BAD_STATE, "the runtime has not been started");
    }
    hr_layout layout;
    HR_TRY(hr_layout_compute(spec, hr_heap.options.layout, &layout));
    hr_type type;
    hr_status status = describe(name, layout, &type);
    if (status == HR_OK) {
        status = enter(&type, out);
    }
    if (status != HR_OK) {
        free_parts(&type);
    }
    return status;
}
