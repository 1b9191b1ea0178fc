/* HotSpot's field packing. Each class in turn, from the top of the hierarchy, places its
 * primitives, largest first, and then its references. A field takes the smallest hole that fits,
 * and otherwise goes at the end. @Contended padding shuts all the holes before it. */
#include "layout/spec.h"

#include <stdlib.h>

enum { MAX_HOLES = 4 * HR_LAYOUT_MAX_CLASSES };

static const hr_geometry geometries[HR_LAYOUT_COUNT] = {
    [HR_LAYOUT_DEFAULT] = {"default", 12, 4, 8},
    [HR_LAYOUT_NOCOOPS] = {"nocoops", 12, 8, 8},
    [HR_LAYOUT_NOCOOPS_NOCCP] = {"nocoops-noccp", 16, 8, 8},
    [HR_LAYOUT_ALIGN16] = {"align16", 12, 4, 16},
    [HR_LAYOUT_COMPACT] = {"compact", 8, 4, 8},
};

static const struct {
    const char *name;
    uint32_t bytes;
} kinds[HR_KIND_COUNT] = {
    [HR_BOOLEAN] = {"boolean", 1}, [HR_BYTE] = {"byte", 1},     [HR_CHAR] = {"char", 2},
    [HR_SHORT] = {"short", 2},     [HR_INT] = {"int", 4},       [HR_FLOAT] = {"float", 4},
    [HR_LONG] = {"long", 8},       [HR_DOUBLE] = {"double", 8}, [HR_REF] = {"ref", 0},
};

const hr_geometry *hr_layout_geometry(hr_layout_mode mode) {
    return &geometries[mode];
}

const char *hr_kind_name(hr_kind kind) {
    return kinds[kind].name;
}

uint32_t hr_kind_bytes(hr_kind kind, hr_layout_mode mode) {
    return kind == HR_REF ? geometries[mode].ref_bytes : kinds[kind].bytes;
}

static uint32_t align_up(uint32_t offset, uint32_t alignment) {
    return (offset + alignment - 1) & ~(alignment - 1);
}

hr_array_layout hr_layout_array(hr_kind element, hr_layout_rules rules) {
    uint32_t scale = hr_kind_bytes(element, rules.mode);
    uint32_t after_length = geometries[rules.mode].header_bytes + (uint32_t)sizeof(int32_t);
    uint32_t alignment = hr_layout_effective_jdk(rules) == HR_LAYOUT_JDK25 ? scale : 8;
    return (hr_array_layout){align_up(after_length, alignment), scale};
}

typedef struct {
    uint32_t offset;
    uint32_t bytes;
} hole;

/* Only a step up in alignment leaves a hole, which a class takes at most twice, and the smaller
 * fields that follow can split each such hole once. */
typedef struct {
    hr_layout_rules rules;
    uint32_t end;        /* of everything placed, padding included */
    uint32_t fields_end; /* of the highest field, or of the header */
    bool has_fields;
    bool ends_with_ref;
    bool contended; /* some class so far has the annotation, anywhere */
    bool append_only;
    uint32_t hole_count;
    hole holes[MAX_HOLES];
} packer;

static void add_hole(packer *packing, uint32_t offset, uint32_t end) {
    if (end == offset || packing->append_only) {
        return;
    }
    if (packing->hole_count == MAX_HOLES) {
        hr_abort("a layout has more than %d holes", MAX_HOLES);
    }
    packing->holes[packing->hole_count++] = (hole){offset, end - offset};
}

/* Of two holes that are equally small, HotSpot takes the higher. */
static hole *best_hole(packer *packing, uint32_t bytes) {
    hole *best = NULL;
    for (hole *each = packing->holes; each < packing->holes + packing->hole_count; each++) {
        bool fits = align_up(each->offset, bytes) + bytes <= each->offset + each->bytes;
        if (fits && (!best || each->bytes < best->bytes ||
                     (each->bytes == best->bytes && each->offset > best->offset))) {
            best = each;
        }
    }
    return best;
}

static uint32_t place(packer *packing, hr_kind kind) {
    uint32_t bytes = hr_kind_bytes(kind, packing->rules.mode);
    hole *found = best_hole(packing, bytes);
    if (found) {
        hole taken = *found;
        *found = packing->holes[--packing->hole_count];
        uint32_t offset = align_up(taken.offset, bytes);
        add_hole(packing, taken.offset, offset);
        add_hole(packing, offset + bytes, taken.offset + taken.bytes);
        return offset;
    }
    uint32_t offset = align_up(packing->end, bytes);
    add_hole(packing, packing->end, offset);
    packing->end = packing->fields_end = offset + bytes;
    packing->has_fields = true;
    packing->ends_with_ref = kind == HR_REF;
    return offset;
}

static void pad(packer *packing) {
    packing->end += HR_CONTENDED_PADDING_BYTES;
    packing->hole_count = 0;
    packing->append_only = packing->contended = true;
}

/* A subclass sees its superclasses' fields but not their padding. Below an annotated class it
 * pads anew, and fills holes only if it inherits no field. */
static void begin_class(packer *packing) {
    packing->end = packing->fields_end;
    if (packing->contended) {
        pad(packing);
        packing->append_only = packing->has_fields;
    }
}

/* Sorts by group, then references against primitives, then size, then declaration. */
static uint64_t order_key(hr_spec_field field, uint32_t index, bool refs_first) {
    uint64_t rank = 9 - kinds[field.kind].bytes;
    if (field.kind == HR_REF && refs_first && field.group == 0) {
        rank = 0;
    }
    return (uint64_t)field.group << 40 | rank << 32 | index;
}

static int compare_keys(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void place_class(packer *packing, const hr_spec *spec, uint16_t class_index, uint64_t *keys,
                        hr_field *fields) {
    hr_spec_class declared = spec->classes[class_index];
    /* JDK 25 keeps a subclass's references next to its superclass's. */
    bool refs_first =
        packing->ends_with_ref && hr_layout_effective_jdk(packing->rules) == HR_LAYOUT_JDK25;
    for (uint32_t i = 0; i < declared.field_count; i++) {
        uint32_t index = declared.first_field + i;
        keys[i] = order_key(spec->fields[index], index, refs_first);
    }
    qsort(keys, declared.field_count, sizeof *keys, compare_keys);

    begin_class(packing);
    if (declared.contended) {
        pad(packing);
    }
    uint32_t group = 0;
    for (uint32_t i = 0; i < declared.field_count; i++) {
        uint32_t index = (uint32_t)keys[i];
        hr_spec_field field = spec->fields[index];
        if (field.group != group) {
            group = field.group;
            pad(packing);
        }
        fields[index] = (hr_field){field.kind, place(packing, field.kind), class_index, group != 0};
    }
    if (declared.contended || group != 0) {
        pad(packing);
    }
}

static hr_status place_classes(const hr_spec *spec, hr_layout_rules rules, hr_layout *out) {
    hr_field *fields = calloc(spec->field_count + 1, sizeof *fields);
    uint64_t *keys = calloc(spec->field_count + 1, sizeof *keys);
    if (!fields || !keys) {
        free(fields);
        free(keys);
        return HR_FAIL(HR_OUT_OF_NATIVE_MEMORY, "no memory to lay out a class");
    }
    const hr_geometry *geometry = &geometries[rules.mode];
    packer packing = {.rules = rules, .fields_end = geometry->header_bytes};
    for (uint32_t i = 0; i < spec->class_count; i++) {
        place_class(&packing, spec, (uint16_t)i, keys, fields);
    }
    free(keys);
    *out = (hr_layout){align_up(packing.end, geometry->alignment), spec->field_count, fields};
    return HR_OK;
}

hr_status hr_layout_compute(const char *spec, hr_layout_rules rules, hr_layout *out) {
    if ((unsigned)rules.mode >= HR_LAYOUT_COUNT || (unsigned)rules.jdk > HR_LAYOUT_JDK25) {
        return HR_FAIL(HR_BAD_ARGUMENT, "layout rules: no such mode (%d) or JDK (%d)", rules.mode,
                       rules.jdk);
    }
    hr_spec parsed;
    HR_TRY(hr_spec_parse(spec, &parsed));
    hr_status status = place_classes(&parsed, rules, out);
    free(parsed.fields);
    return status;
}

void hr_layout_free(hr_layout *layout) {
    free(layout->fields);
    *layout = (hr_layout){0};
}
