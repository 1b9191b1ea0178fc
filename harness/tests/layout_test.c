#include "cli.h"
#include "support/json.h"

static json_object *parse(hr_test_output output) {
    ASSERT_STATUS(output, 0);
    json_object *document = hr_json_parse(output.out, strlen(output.out), "output", NULL);
    ck_assert_ptr_nonnull(document);
    return document;
}

static void assert_sizes(json_object *listing, int size, int internal, int external) {
    ck_assert_double_eq(hr_json_get_number(listing, "size"), size);
    ck_assert_double_eq(hr_json_get_number(listing, "internal_loss"), internal);
    ck_assert_double_eq(hr_json_get_number(listing, "external_loss"), external);
    json_object *rows = hr_json_get(listing, "rows", json_type_array);
    double end = 0;
    for (size_t i = 0; i < json_object_array_length(rows); i++) {
        ck_assert_double_eq(hr_json_get_number(json_object_array_get_idx(rows, i), "offset"), end);
        end += hr_json_get_number(json_object_array_get_idx(rows, i), "size");
    }
    ck_assert_double_eq(end, size);
}

TEST(a_boxed_short_loses_two_bytes_as_jol_says) {
    hr_test_output output = HEAPRIG("layout", "-|short");
    ASSERT_STATUS(output, 0);
    ASSERT_CONTAINS(output.out, "(object alignment gap)");
    ASSERT_CONTAINS(output.out, "Instance size: 16 bytes\nSpace losses: 0 bytes internal + 2 bytes "
                                "external = 2 bytes total");
}

TEST(the_c_struct_is_what_the_compiler_makes) {
    struct {
        char a;
        long b;
        short c;
        void *d;
        int e;
    } same;
    g_autoptr(json_object) document =
        parse(HEAPRIG("layout", "byte,long,short|ref,int", "--format", "json"));
    assert_sizes(document, 32, 1, 0);
    assert_sizes(hr_json_get(document, "c_struct", json_type_object), sizeof same, 13, 4);
    ck_assert_str_eq(json_object_to_json_string_ext(
                         hr_json_get(document, "offsets", json_type_array), JSON_C_TO_STRING_PLAIN),
                     "[14,16,12,28,24]");
}

TEST(an_array_counts_its_elements_and_its_padding) {
    g_autoptr(json_object) shorts = parse(HEAPRIG("layout", "short[1025]", "--format", "json"));
    assert_sizes(shorts, 2072, 0, 6);
    g_autoptr(json_object) longs =
        parse(HEAPRIG("layout", "long[1]", "--mode", "compact", "--format", "json"));
    assert_sizes(longs, 24, 4, 0);
    ASSERT_CONTAINS(HEAPRIG("layout", "long[2147483645]").out, "Instance size: 17179869176 bytes");
}

TEST(the_jdk_decides_where_elements_start) {
    ASSERT_CONTAINS(HEAPRIG("layout", "int[1]", "--mode", "nocoops-noccp").out, "size: 32 bytes");
    ASSERT_CONTAINS(HEAPRIG("layout", "int[1]", "--mode", "nocoops-noccp", "--jdk", "25").out,
                    "size: 24 bytes");
}

TEST(contended_padding_counts_as_loss) {
    g_autoptr(json_object) document = parse(HEAPRIG("layout", "long@", "--format", "json"));
    assert_sizes(document, 280, 132, 128);
}

static void assert_refused(hr_test_output output, const char *message) {
    ASSERT_STATUS(output, 2);
    ASSERT_CONTAINS(output.err, message);
    ck_assert_str_eq(output.out, "");
}

TEST(bad_input_names_its_place_and_cure) {
    assert_refused(HEAPRIG("layout", "int,lnog"), "column 5: unknown type \"lnog\"");
    assert_refused(HEAPRIG("layout", "int,short[3]"), "a field that holds an array is a ref");
    assert_refused(HEAPRIG("layout", "int", "--mode", "compcat"), "did you mean \"compact\"");
    assert_refused(HEAPRIG("layout", "int", "--jdk", "17"), "--jdk");
    assert_refused(HEAPRIG("layout", "int", "--mode", "compact", "--jdk", "21"), "use --jdk 25");
}
