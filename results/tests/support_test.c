#include "support.h"
#include "support/table.h"
#include "support/text.h"
#include "support/units.h"

static char *rendered(const char *text, hr_format format) {
    g_autoptr(hr_table) table = hr_table_new("name", "time", NULL);
    hr_table_add_text(table, text);
    hr_table_add_quantity(table, 1250.5, HR_UNIT_NS);
    hr_table_add_text(table, NULL);
    hr_table_add_quantity(table, NAN, HR_UNIT_NS);
    GString *out = g_string_new(NULL);
    hr_table_render(table, format, out);
    return g_string_free(out, FALSE);
}

static const struct {
    hr_format format;
    const char *text;
    const char *expected;
} escapes[] = {
    {HR_FORMAT_CSV, "BM<int, \"a\">", "name,time\n\"BM<int, \"\"a\"\">\",1250.5\n,\n"},
    {HR_FORMAT_CSV, "=1+1", "\n'=1+1,"},
    {HR_FORMAT_CSV, "-Xmx1g", "\n'-Xmx1g,"},
    {HR_FORMAT_CSV, "-1", "\n-1,"},
    {HR_FORMAT_TEXT, "a\033[2J\n", "a\\x1b[2J\\x0a  1.25 µs\n"},
    {HR_FORMAT_TEXT, "한글이름", "name         time\n한글이름  1.25 µs\n"},
    {HR_FORMAT_MARKDOWN, "a|<b>_c_d", "| a\\|\\<b\\>\\_c_d | 1.25 µs |"},
    {HR_FORMAT_JSON, "a\"\xff", "\"a\\\"\xef\xbf\xbd\""},
    {HR_FORMAT_JSON, "a", "\"time\": null"},
};

TEST_EACH(text_stays_text_in_a_table, COUNT_OF(escapes)) {
    g_autofree char *text = rendered(escapes[_i].text, escapes[_i].format);
    ASSERT_CONTAINS(text, escapes[_i].expected);
}

static const char *const markup[][2] = {
    {"a]]>&#x1;\"", "a]]&gt;&amp;#x1;&quot;"},
    {"\xef\xbf\xbe\xef\xbf\xbf\xf0\x9f\xbf\xbf", "\\ufffe\\uffff\\u1ffff"},
    {"\x01\x7f\xc2\x85", "\\x01\\x7f\\x85"},
    {"\xff", "\uFFFD"},
    {"\xed\xa0\x80", "\uFFFD\uFFFD\uFFFD"},
};

TEST_EACH(xml_holds_only_what_xml_allows, COUNT_OF(markup)) {
    g_autoptr(GString) out = g_string_new(NULL);
    hr_append_xml(out, markup[_i][0]);
    ck_assert_str_eq(out->str, markup[_i][1]);
}

static bool check_element(json_object *element, size_t index, void *seen,
                          G_GNUC_UNUSED GError **error) {
    bool right = hr_json_get_number(element, "n") == -(double)index * 100 &&
                 g_str_equal(hr_json_get_text(element, "s"), ",\U0001F600,");
    *(size_t *)seen += right;
    return true;
}

TEST(a_long_array_is_read_whole_one_element_at_a_time) {
    enum { ELEMENTS = 5000 };
    g_autoptr(GString) text = g_string_new("{\"rows\": [");
    for (int i = 0; i < ELEMENTS; i++) {
        g_string_append_printf(text, "%s{\"n\": -%de2, \"s\": \",\\ud83d\\ude00,\"}",
                               i ? ",\n" : "", i);
    }
    g_string_append(text, "], \"after\": 7}\n");
    size_t seen = 0;
    g_autoptr(json_object) rest =
        hr_json_parse_each(text->str, text->len, "f", "rows", check_element, &seen, NULL);
    g_autoptr(json_object) whole = hr_json_parse(text->str, text->len, "f", NULL);
    ck_assert_uint_eq(seen, ELEMENTS);
    ASSERT_CLOSE(hr_json_get_number(rest, "after"), 7);
    ck_assert_uint_eq(hr_json_length(json_object_object_get(rest, "rows")), 0);
    ck_assert_uint_eq(hr_json_length(json_object_object_get(whole, "rows")), ELEMENTS);
}

static const struct {
    double value;
    const char *unit;
    const char *expected;
} quantities[] = {
    {0.6, "ns", "0.600 ns"},           {999.7, "ns", "1.00 µs"},     {9.996, "ns", "10.0 ns"},
    {7.2e12, "ns", "7200 s"},          {32, "bytes", "32 B"},        {3e6, "bytes", "2.86 MiB"},
    {4.55e7, "ops/s", "45.5 M ops/s"}, {0.025, "fraction", "2.50%"}, {4, "count", "4"},
};

TEST_EACH(quantities_scale_to_three_digits, COUNT_OF(quantities)) {
    g_autofree char *text = hr_format_quantity(quantities[_i].value, quantities[_i].unit);
    ck_assert_str_eq(text, quantities[_i].expected);
}

TEST(a_change_that_rounds_to_nothing_has_no_minus_sign) {
    g_autofree char *text = hr_format_change(0.9999);
    ck_assert_str_eq(text, "+0.0%");
}

TEST(a_typo_gets_the_nearest_name_and_anything_else_the_list) {
    const char *const names[] = {"pooled", "unpooled", "glibc", NULL};
    ck_assert_str_eq(hr_nearest_name("poled", names), "pooled");
    ck_assert_str_eq(hr_nearest_name("GLBIC", names), "glibc");
    g_autofree char *hint = hr_did_you_mean("arena", names);
    ck_assert_str_eq(hint, "choose from pooled, unpooled, glibc");
}
