#include "heaprig/safepoint.h"
#include "heaprig/slice_utf8.h"
#include "support/moving.h"

#include <stdlib.h>

#define FFFD "\uFFFD"

typedef hr_status transform(hr_thread *thread, hr_handle text, hr_handle out);

static hr_status fix(hr_thread *thread, hr_handle text, hr_handle out) {
    return hr_utf8_fix_invalid(thread, text, HR_REPLACEMENT_CODE_POINT, out);
}

static hr_status drop_invalid(hr_thread *thread, hr_handle text, hr_handle out) {
    return hr_utf8_fix_invalid(thread, text, HR_NO_CODE_POINT, out);
}

static hr_status trim(hr_thread *thread, hr_handle text, hr_handle out) {
    return hr_utf8_trim(thread, text, HR_TRIM_BOTH, out);
}

static hr_status trim_left(hr_thread *thread, hr_handle text, hr_handle out) {
    return hr_utf8_trim(thread, text, HR_TRIM_LEFT, out);
}

static hr_status trim_marks_right(hr_thread *thread, hr_handle text, hr_handle out) {
    return hr_utf8_trim_set(thread, text, HR_TRIM_RIGHT, (int32_t[]){'!', 0x1F600, -1}, 3, out);
}

static const struct {
    transform *function;
    const char *text;
    const char *result;
} cases[] = {
    {hr_utf8_to_upper_case, "@AZ[`az{ straße éǅ 한𐐨", "@AZ[`AZ{ STRAßE ÉǄ 한𐐀"},
    {hr_utf8_to_lower_case, "@AZ[`az{ İΣẞ𐐀", "@az[`az{ iσß𐐨"},
    {hr_utf8_to_upper_case, "ɐɐɐ", "ⱯⱯⱯ"},
    {hr_utf8_to_upper_case, "a\xE2\x82z\xFF", "A\xE2\x82Z\xFF"},
    {hr_utf8_reverse, "0123456789é한😀\xE2\x82", "\xE2\x82😀한é9876543210"},
    {fix, "\xC0\x80|\xE0\x9F\xBF|\xF0\x8F\xBF\xBF", FFFD "|" FFFD "|" FFFD},
    {fix, "\xED\xA0\x80|\xF4\x90\x80\x80|\xF4\x8F\xBF\xBF", FFFD "|" FFFD "|\xF4\x8F\xBF\xBF"},
    {fix, "\xF8\x88\x80\x80\x80\x80|\xFC\x84\x80\x80\x80\x80|\xFE\x80",
     FFFD FFFD "|" FFFD "|" FFFD FFFD},
    {drop_invalid, "\x80한\xF0\x9F\x98", "한"},
    {trim, "\t\x1C\u3000 a b\u2028\r\n", "a b"},
    {trim, " \u00A0a\u202F ", "\u00A0a\u202F"},
    {trim, " \u2003 ", ""},
    {trim, " \x80 \x80 ", "\x80 \x80"},
    {trim_left, " a ", "a "},
    {trim_marks_right, "!a\xFF😀!😀", "!a\xFF"},
};

TEST_EACH(transforms_give_what_java_gives, MOVING_SETUPS) {
    hr_thread *thread = moving_start(_i, 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        hr_handle text = push_text(thread, cases[i].text);
        OK(cases[i].function(thread, text, text));
        ck_assert_msg(slice_says(text, cases[i].result), "case %zu", i);
        hr_pop(thread, text);
    }
    fixture_stop(thread);
}

/* Long enough that the unit's sequences straddle the ends of chunks. */
enum { REPEATS = 3 * HR_POLL_CHUNK_BYTES / 19 };

static hr_handle push_repeated(hr_thread *thread, const char *unit) {
    char *text = malloc(REPEATS * strlen(unit) + 1);
    char *end = text;
    for (int i = 0; i < REPEATS; i++) {
        end = stpcpy(end, unit);
    }
    hr_handle slice = push_text(thread, text);
    free(text);
    return slice;
}

static void require_repeated(hr_thread *thread, transform *function, const char *unit,
                             const char *result) {
    hr_handle text = push_repeated(thread, unit);
    OK(function(thread, text, text));
    REQUIRE(hr_slice_equals(thread, text, push_repeated(thread, result)));
    hr_pop(thread, text);
}

TEST_EACH(long_text_is_whole_across_chunks_while_objects_move, MOVING_SETUPS) {
    hr_thread *thread = moving_start(_i, 1);
    require_repeated(thread, hr_utf8_to_upper_case, "😀한ɐ😀한ɐa", "😀한Ɐ😀한ⱯA");
    require_repeated(thread, hr_utf8_reverse, "😀한ɐ😀한ɐa", "aɐ한😀ɐ한😀");
    require_repeated(thread, fix, "😀한ɐ😀한ɐ\xFF", "😀한ɐ😀한ɐ" FFFD);
    require_repeated(thread, hr_utf8_to_lower_case, "한한한한한한A", "한한한한한한a");
    require_repeated(thread, trim, "\u3000\u3000\u3000 ", "");

    hr_handle text = push_repeated(thread, "😀한ɐ😀한ɐa");
    hr_handle other = push_repeated(thread, "😀한ɐ😀한ɐa");
    ck_assert_uint_eq(hr_utf8_count_code_points(thread, text), 7 * REPEATS);
    ck_assert_int_eq(hr_utf8_offset_of_code_point(thread, text, 19, 7 * (REPEATS - 2) + 2),
                     19 * (REPEATS - 1) + 7);
    ck_assert_int_eq(hr_utf8_offset_of_code_point(thread, text, 0, 7 * REPEATS), -1);
    int order;
    OK(hr_slice_set_byte(other, 19 * REPEATS - 1, 'b'));
    OK(hr_utf8_compare_utf16(thread, text, other, &order));
    ck_assert_int_lt(order, 0);
    OK(fix(thread, text, other));
    REQUIRE(hr_same(hr_get(text), hr_get(other)));
    fixture_stop(thread);
}

static hr_handle push_joined(hr_thread *thread, const char *const *parts, size_t count,
                             bool backwards) {
    char text[1024] = "";
    char *end = text;
    for (size_t i = 0; i < count; i++) {
        end = stpcpy(end, parts[backwards ? count - 1 - i : i]);
    }
    return push_text(thread, text);
}

TEST(mixed_text_is_reversed_repaired_and_recased_sequence_by_sequence) {
    /* Lower and upper case. The last two are invalid. */
    static const char *const units[][2] = {{"a", "A"},
                                           {"z", "Z"},
                                           {"{", "{"},
                                           {"é", "É"},
                                           {"ɐ", "Ɐ"},
                                           {"ⓐ", "Ⓐ"},
                                           {"あ", "あ"},
                                           {"ꙁ", "Ꙁ"},
                                           {"가", "가"},
                                           {"한", "한"},
                                           {"ａ", "Ａ"},
                                           {"𐐨", "𐐀"},
                                           {"\xE4\x82", "\xE4\x82"},
                                           {"\xFF", "\xFF"}};
    hr_thread *thread = fixture_start((hr_options){0});
    uint64_t seed = fixture_seed(1);
    for (int round = 0; round < 5000; round++) {
        const char *parts[3][200];
        size_t count = fixture_random(&seed, COUNT_OF(parts[0]));
        size_t kinds = 1 + fixture_random(&seed, COUNT_OF(units));
        for (size_t i = 0; i < count; i++) {
            size_t unit = fixture_random(&seed, round % 2 && i % 40 ? 2 : kinds);
            parts[0][i] = units[unit][0];
            parts[1][i] = units[unit][1];
            parts[2][i] = unit < COUNT_OF(units) - 2 ? units[unit][0] : FFFD;
        }
        hr_handle out = hr_push(thread, HR_NULL);
        hr_handle lower = push_joined(thread, parts[0], count, false);
        hr_handle upper = push_joined(thread, parts[1], count, false);
        OK(hr_utf8_to_upper_case(thread, lower, out));
        REQUIRE(hr_slice_equals(thread, out, upper));
        OK(hr_utf8_to_lower_case(thread, upper, out));
        REQUIRE(hr_slice_equals(thread, out, lower));
        OK(fix(thread, lower, out));
        REQUIRE(hr_slice_equals(thread, out, push_joined(thread, parts[2], count, false)));
        OK(hr_utf8_reverse(thread, lower, out));
        REQUIRE(hr_slice_equals(thread, out, push_joined(thread, parts[0], count, true)));
        hr_pop(thread, out);
    }
    fixture_stop(thread);
}

TEST(every_code_point_reads_back_from_either_side) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_handle text = push_text(thread, "12345");
    for (int32_t code_point = -1; code_point <= 0x110000; code_point++) {
        size_t written = 0;
        hr_status status = hr_utf8_set_code_point_at(text, 1, code_point, &written);
        if (code_point < 0 || code_point > 0x10FFFF || code_point >> 11 == 0xD800 >> 11) {
            REQUIRE(status == HR_BAD_ARGUMENT);
            continue;
        }
        int32_t read[3];
        size_t lengths[3];
        OK(hr_utf8_code_point_at(text, 1, &read[0]));
        OK(hr_utf8_try_code_point_at(text, 1, &read[1]));
        OK(hr_utf8_code_point_before(text, 1 + written, &read[2]));
        OK(hr_utf8_length_at(text, 1, &lengths[0]));
        OK(hr_utf8_safe_length_at(text, 1, &lengths[1]));
        OK(hr_utf8_length_of_code_point(code_point, &lengths[2]));
        for (int i = 0; i < 3; i++) {
            REQUIRE(read[i] == code_point && lengths[i] == written);
        }
    }
    OK(hr_utf8_from_code_point(thread, 0xD55C, text));
    REQUIRE(slice_says(text, "한"));
    fixture_stop(thread);
}

TEST(an_invalid_or_cut_sequence_is_an_error_where_a_code_point_is_needed) {
    hr_thread *thread = fixture_start((hr_options){0});
    hr_handle text = push_text(thread, "\x80z\xF0\x9F");
    int32_t code_point;
    size_t length;
    int order;
    ck_assert_int_eq(hr_utf8_code_point_at(text, 2, &code_point), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_utf8_code_point_at(text, 4, &code_point), HR_OUT_OF_BOUNDS);
    ck_assert_int_eq(hr_utf8_code_point_before(text, 1, &code_point), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_utf8_code_point_before(text, 0, &code_point), HR_OUT_OF_BOUNDS);
    ck_assert_int_eq(hr_utf8_length_at(text, 0, &length), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_utf8_set_code_point_at(text, 2, 0xD55C, &length), HR_OUT_OF_BOUNDS);
    ck_assert_int_eq(hr_utf8_substring(thread, text, 1, 1, text), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_utf8_fix_invalid(thread, text, 0xD800, text), HR_BAD_ARGUMENT);
    ck_assert_int_eq(hr_utf8_compare_utf16(thread, text, text, &order), HR_BAD_ARGUMENT);
    OK(hr_utf8_try_code_point_at(text, 2, &code_point));
    ck_assert_int_eq(code_point, -2);
    fixture_stop(thread);
}

TEST(utf16_order_puts_supplementary_code_points_before_the_private_use_area) {
    hr_thread *thread = fixture_start((hr_options){0});
    const char *sorted[] = {"",       "a", "a long prefix", "a long prefiy", "é", "한", "😀", "😁",
                            "\uE000", FFFD};
    for (size_t a = 0; a < COUNT_OF(sorted); a++) {
        for (size_t b = 0; b < COUNT_OF(sorted); b++) {
            int order;
            hr_handle left = push_text(thread, sorted[a]);
            OK(hr_utf8_compare_utf16(thread, left, push_text(thread, sorted[b]), &order));
            REQUIRE((order < 0) == (a < b) && (order > 0) == (a > b));
        }
    }
    fixture_stop(thread);
}

TEST(strings_are_always_valid_utf8) {
    hr_thread *thread = moving_start(1, 1);
    hr_handle text = push_slice(thread, "é\xFF\0z", 5);
    char *string;
    size_t length;
    OK(hr_utf8_to_string(thread, text, &string, &length));
    REQUIRE(length == 7 && memcmp(string, "é" FFFD "\0z", 8) == 0);
    free(string);
    OK(hr_utf8_to_ascii_string(thread, text, &string, NULL));
    ck_assert_str_eq(string, FFFD FFFD FFFD);
    free(string);
    fixture_stop(thread);
}
