#include "heaprig/layout.h"
#include "support/fixture.h"

#include <stdlib.h>

static const hr_layout_rules defaults;

static const struct {
    const char *spec;
    const char *message;
} bad_specs[] = {
    {"", "column 1: the spec ends; expected a type"},
    {"int,lnog", "column 5: unknown type \"lnog\""},
    {"String", "ref for any object"},
    {"int,", "column 5: the spec ends"},
    {"int,,long", "column 5: found \",\""},
    {"int||long", "\"-\" for a class with no fields"},
    {"int long", "column 5: found \"l\"; expected \",\""},
    {"-,int", "after a class with no fields"},
    {"int,!long", "column 5: found \"!\""},
    {"long@1@2", "column 7: found \"@\""},
    {"int,\x1b[2J", "the byte 0x1b"},
};

TEST_EACH(a_bad_spec_is_refused_with_its_column_and_cause, COUNT_OF(bad_specs)) {
    hr_layout layout;
    ck_assert_int_eq(hr_layout_compute(bad_specs[_i].spec, defaults, &layout), HR_BAD_ARGUMENT);
    ck_assert_msg(strstr(hr_last_error(), bad_specs[_i].message), "%s", hr_last_error());
}

TEST(an_array_spec_is_a_type_and_a_plain_length) {
    hr_kind element;
    uint32_t length;
    OK(hr_layout_parse_array(" short [ 1025 ]\r\n", &element, &length));
    ck_assert(element == HR_SHORT && length == 1025);
    OK(hr_layout_parse_array("ref[2147483645]", &element, &length));
    const char *bad[] = {"int[]",     "int[-1]",    "int[1e3]",        "int[3",
                         "int[3][4]", "int,ref[3]", "int[2147483646]", "int[18446744073709551617]"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        ck_assert_msg(hr_layout_parse_array(bad[i], &element, &length) == HR_BAD_ARGUMENT, "%s",
                      bad[i]);
    }
}

/* `part` may hold %zu, for its number. */
static hr_status compute_repeated(const char *part, const char *separator, size_t count) {
    char *spec = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&spec, &length);
    for (size_t i = 0; i < count; i++) {
        fputs(i > 0 ? separator : "", out);
        fprintf(out, part, i);
    }
    fclose(out);
    hr_layout layout = {0};
    hr_status status = hr_layout_compute(spec, defaults, &layout);
    hr_layout_free(&layout);
    free(spec);
    return status;
}

static const struct {
    const char *part;
    const char *separator;
    size_t most;
} limits[] = {
    {"int", ",", HR_LAYOUT_MAX_FIELDS},
    {"long@", ",", HR_LAYOUT_MAX_FIELDS},
    {"long,byte,ref", "|", HR_LAYOUT_MAX_CLASSES},
    {"int@g%zu", ",", HR_LAYOUT_MAX_GROUPS},
};

TEST_EACH(a_spec_may_reach_each_limit_but_not_pass_it, COUNT_OF(limits)) {
    OK(compute_repeated(limits[_i].part, limits[_i].separator, limits[_i].most));
    ck_assert_int_eq(compute_repeated(limits[_i].part, limits[_i].separator, limits[_i].most + 1),
                     HR_BAD_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(hr_last_error(), "at most"));
}

TEST(an_overlong_spec_is_refused_unread) {
    ck_assert_int_eq(compute_repeated(" ", "", HR_LAYOUT_MAX_SPEC_BYTES + 1), HR_BAD_ARGUMENT);
    ck_assert_ptr_nonnull(strstr(hr_last_error(), "longer than the limit"));
}

enum { SPEC_BYTES = 2048 };

/* Writes the same spec twice: tight, and with white space between its parts. */
static void random_spec(uint64_t *seed, char *tight, char *loose) {
    static const char *const marks[] = {"", "", "", "", "", "", "@", "@1", "@hot"};
    static const char *const spaces[] = {"", " ", "\t", "\r\n"};
    const char *parts[200];
    size_t count = 0;
    for (size_t classes = 1 + fixture_random(seed, 5); classes-- > 0;) {
        size_t fields = fixture_random(seed, 10);
        parts[count++] = fixture_random(seed, 10) == 0 ? "!" : "";
        parts[count++] = fields == 0 ? "-" : "";
        while (fields-- > 0) {
            parts[count++] = hr_kind_name((hr_kind)fixture_random(seed, HR_KIND_COUNT));
            parts[count++] = marks[fixture_random(seed, COUNT_OF(marks))];
            parts[count++] = fields > 0 ? "," : "";
        }
        parts[count++] = classes > 0 ? "|" : "";
    }
    for (size_t i = 0; i < count; i++) {
        tight = stpcpy(tight, parts[i]);
        loose = stpcpy(stpcpy(loose, spaces[fixture_random(seed, COUNT_OF(spaces))]), parts[i]);
    }
}

static hr_layout_rules random_rules(uint64_t *seed) {
    return (hr_layout_rules){(hr_layout_mode)fixture_random(seed, HR_LAYOUT_COUNT),
                             (hr_layout_jdk)fixture_random(seed, 2)};
}

static void require_sound(const hr_layout *layout, hr_layout_mode mode) {
    const hr_geometry *geometry = hr_layout_geometry(mode);
    REQUIRE(layout->size % geometry->alignment == 0 && layout->size >= geometry->header_bytes);
    for (const hr_field *a = layout->fields; a < layout->fields + layout->field_count; a++) {
        uint32_t end = a->offset + hr_kind_bytes(a->kind, mode);
        REQUIRE(a->offset >= geometry->header_bytes && end <= layout->size);
        REQUIRE(a->offset % hr_kind_bytes(a->kind, mode) == 0);
        REQUIRE(!a->contended || end + HR_CONTENDED_PADDING_BYTES <= layout->size);
        for (const hr_field *b = layout->fields; b < layout->fields + layout->field_count; b++) {
            uint32_t apart = a->contended != b->contended ? HR_CONTENDED_PADDING_BYTES : 0;
            REQUIRE(a == b || b->offset < a->offset || b->offset >= end + apart);
        }
    }
}

static void require_prefix(const hr_layout *prefix, const hr_layout *whole) {
    for (uint32_t i = 0; i < prefix->field_count; i++) {
        REQUIRE(prefix->fields[i].offset == whole->fields[i].offset);
    }
}

TEST(random_classes_have_aligned_separate_fields_that_a_subclass_leaves_in_place) {
    uint64_t seed = fixture_seed(1);
    for (int round = 0; round < 3000; round++) {
        char tight[SPEC_BYTES];
        char loose[SPEC_BYTES];
        random_spec(&seed, tight, loose);
        hr_layout_rules rules = random_rules(&seed);
        hr_layout layout;
        hr_layout other;
        OK(hr_layout_compute(tight, rules, &layout));
        require_sound(&layout, rules.mode);

        OK(hr_layout_compute(loose, rules, &other));
        REQUIRE(other.size == layout.size && other.field_count == layout.field_count);
        require_prefix(&other, &layout);
        hr_layout_free(&other);

        tight[strcspn(tight, "|")] = '\0';
        OK(hr_layout_compute(tight, rules, &other));
        require_prefix(&other, &layout);
        hr_layout_free(&other);
        hr_layout_free(&layout);
    }
}

TEST(a_damaged_spec_gives_a_sound_layout_or_a_column_inside_it) {
    static const char alphabet[] = ",|!-@[] 1x\xff\n";
    uint64_t seed = fixture_seed(2);
    size_t refused = 0;
    for (int round = 0; round < 10000; round++) {
        char spec[SPEC_BYTES];
        char loose[SPEC_BYTES];
        random_spec(&seed, spec, loose);
        spec[fixture_random(&seed, strlen(spec))] =
            alphabet[fixture_random(&seed, sizeof alphabet)];
        hr_layout_rules rules = random_rules(&seed);
        hr_layout layout;
        if (hr_layout_compute(spec, rules, &layout) == HR_OK) {
            require_sound(&layout, rules.mode);
            hr_layout_free(&layout);
        } else {
            size_t column = strtoul(hr_last_error() + strlen("layout spec, column "), NULL, 10);
            REQUIRE(column >= 1 && column <= strlen(spec) + 1);
            refused++;
        }
    }
    ck_assert(refused > 5000 && refused < 10000);
}
