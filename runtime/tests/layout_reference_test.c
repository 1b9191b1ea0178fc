/* Replays the layouts and array sizes of real JDKs, on paper and on the heap. */
#include "heaprig/unsafe.h"
#include "support/fixture.h"
#include "support/reference.h"

#include <stdlib.h>

static const char *const class_tables[] = {"layouts.tsv", "layouts-contended.tsv"};

static hr_layout_rules rules_of(const reference_table *table) {
    hr_layout_rules rules = {.jdk = reference_is(table, "jdk", "25") ? HR_LAYOUT_JDK25
                                                                     : HR_LAYOUT_JDK21};
    while (!reference_is(table, "mode", hr_layout_geometry(rules.mode)->name)) {
        rules.mode++;
        REQUIRE(rules.mode < HR_LAYOUT_COUNT);
    }
    return rules;
}

/* Spells the offsets in the shape of the spec. */
static void expect_offsets(reference_table *table, const hr_field *fields) {
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    for (const char *rest = reference_text(table, "spec"); *rest;) {
        size_t part = strcspn(rest, ",|");
        if (rest[part - 1] == '-') {
            fputc('-', out);
        } else {
            fprintf(out, "%u", (fields++)->offset);
        }
        rest += part;
        if (*rest) {
            fputc(*rest++, out);
        }
    }
    fclose(out);
    reference_expect(table, "offsets", text);
    free(text);
}

TEST_EACH(classes_are_laid_out_as_hotspot_does, COUNT_OF(class_tables)) {
    reference_table *table = reference_open(class_tables[_i]);
    while (reference_next(table)) {
        hr_layout layout;
        OK(hr_layout_compute(reference_text(table, "spec"), rules_of(table), &layout));
        reference_expect_number(table, "size", layout.size);
        expect_offsets(table, layout.fields);
        hr_layout_free(&layout);
    }
    reference_close(table);
}

static hr_kind element_of(const reference_table *table) {
    hr_kind element = 0;
    while (!reference_is(table, "type", hr_kind_name(element))) {
        element++;
        REQUIRE(element < HR_KIND_COUNT);
    }
    return element;
}

TEST(arrays_are_laid_out_as_hotspot_does) {
    reference_table *table = reference_open("arrays.tsv");
    while (reference_next(table)) {
        hr_layout_rules rules = rules_of(table);
        hr_array_layout array = hr_layout_array(element_of(table), rules);
        uint64_t size = hr_layout_array_size(array, hr_layout_geometry(rules.mode)->alignment,
                                             (uint32_t)reference_number(table, "length"));
        reference_expect_number(table, "base_offset", array.base_offset);
        reference_expect_number(table, "index_scale", array.index_scale);
        reference_expect_number(table, "size", (long long)size);
    }
    reference_close(table);
}

/* The running runtime is replaced when a row needs other rules. */
static hr_thread *runtime_for(hr_layout_rules rules, hr_thread *thread) {
    if (thread && memcmp(&hr_runtime_options()->layout, &rules, sizeof rules) == 0) {
        return thread;
    }
    if (thread) {
        fixture_stop(thread);
    }
    return fixture_start((hr_options){.collector = HR_SEMISPACE, .layout = rules, .verify = true});
}

/* Fills each field with its own number, or a reference to the object itself. */
static void fill_fields(hr_thread *thread, hr_ref object) {
    const hr_type *type = hr_type_of(object);
    for (uint32_t i = 0; i < type->field_count; i++) {
        hr_field field = type->fields[i];
        if (field.kind == HR_REF) {
            hr_unsafe_put_ref(thread, object, field.offset, object);
        } else {
            memset(hr_unsafe_address(object, field.offset), (int)i + 1,
                   hr_unsafe_array_index_scale(field.kind));
        }
    }
}

static void require_fields(hr_ref object) {
    const hr_type *type = hr_type_of(object);
    for (uint32_t i = 0; i < type->field_count; i++) {
        hr_field field = type->fields[i];
        size_t last = field.offset + hr_unsafe_array_index_scale(field.kind) - 1;
        REQUIRE(field.kind == HR_REF ? hr_same(hr_unsafe_get_ref(object, field.offset), object)
                                     : hr_unsafe_get_byte(object, last) == (int8_t)(i + 1));
    }
}

/* Checks the size by what the allocation took, and moves the object. */
static hr_ref expect_size_and_move(reference_table *table, hr_thread *thread, hr_ref object,
                                   uint64_t allocated_before) {
    reference_expect_number(table, "size",
                            (long long)(hr_thread_allocated(thread) - allocated_before));
    hr_handle kept = hr_push(thread, object);
    hr_collect(thread, HR_COLLECT_YOUNG);
    hr_ref moved = hr_pop(thread, kept);
    REQUIRE(!hr_same(moved, object));
    REQUIRE((uintptr_t)moved.address % hr_layout_geometry(rules_of(table).mode)->alignment == 0);
    reference_expect_number(table, "size", (long long)hr_object_size(moved));
    return moved;
}

TEST_EACH(live_objects_have_hotspots_offsets_and_sizes, COUNT_OF(class_tables)) {
    reference_table *table = reference_open(class_tables[_i]);
    hr_thread *thread = NULL;
    while (reference_next(table)) {
        thread = runtime_for(rules_of(table), thread);
        const hr_type *type = fixture_type(reference_text(table, "spec"));
        uint64_t allocated = hr_thread_allocated(thread);
        hr_ref object = fixture_object(thread, type);
        fill_fields(thread, object);
        object = expect_size_and_move(table, thread, object, allocated);
        require_fields(object);
        expect_offsets(table, hr_type_of(object)->fields);
    }
    reference_close(table);
    fixture_stop(thread);
}

TEST(live_arrays_have_hotspots_offsets_and_sizes) {
    reference_table *table = reference_open("arrays.tsv");
    hr_thread *thread = NULL;
    while (reference_next(table)) {
        thread = runtime_for(rules_of(table), thread);
        hr_kind element = element_of(table);
        size_t length = (size_t)reference_number(table, "length");
        size_t base = hr_unsafe_array_base_offset(element);
        size_t scale = hr_unsafe_array_index_scale(element);
        uint64_t allocated = hr_thread_allocated(thread);
        hr_ref array = fixture_array(thread, element, length);
        memset(hr_unsafe_address(array, base), element == HR_REF ? 0 : 0xFF, length * scale);
        array = expect_size_and_move(table, thread, array, allocated);
        reference_expect_number(table, "length", hr_array_length(array));
        reference_expect_number(table, "base_offset", (long long)base);
        reference_expect_number(table, "index_scale", (long long)scale);
    }
    reference_close(table);
    fixture_stop(thread);
}
