/* Replays the layouts and array sizes of real JDKs. */
#include "heaprig/layout.h"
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
