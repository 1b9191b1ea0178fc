#include "support.h"
#include "support/quantity.h"

typedef bool (*parser)(const char *, uint64_t *, GError **);

static const struct {
    parser parse;
    const char *text;
    uint64_t value;
} good[] = {
    {hr_parse_millicores, "500m", 500},
    {hr_parse_millicores, "0.5", 500},
    {hr_parse_millicores, ".5", 500},
    {hr_parse_millicores, "1.001", 1001},
    {hr_parse_millicores, "0.5m", 1},
    {hr_parse_millicores, "+250000u", 250},
    {hr_parse_bytes, "1288490188800m", 1288490189},
    {hr_parse_any_bytes, "256m", 1},
    {hr_parse_bytes, "256Mi", 256 << 20},
    {hr_parse_bytes, "1.5Gi", 3U << 29},
    {hr_parse_bytes, "129e6", 129000000},
    {hr_parse_bytes, "1E", 1000000000000000000},
    {hr_parse_bytes, "0.1Ki", 103},
    {hr_parse_bytes, "64 k", 64000},
    {hr_parse_duration, "1.5ms", 1500000},
    {hr_parse_duration, "7µs", 7000},
    {hr_parse_duration, "2m", 120000000000},
    {hr_parse_bytes, "9007199254740993", 9007199254740993},
    {hr_parse_bytes, "9223372036854775807", INT64_MAX},
};

TEST_EACH(a_quantity_has_its_kubernetes_value, COUNT_OF(good)) {
    uint64_t value = 0;
    ck_assert(good[_i].parse(good[_i].text, &value, NULL));
    ck_assert_uint_eq(value, good[_i].value);
}

static const struct {
    parser parse;
    const char *text;
    const char *message;
} bad[] = {
    {hr_parse_bytes, "256m", "did you mean \"256Mi\"?"},
    {hr_parse_bytes, "2GB", "did you mean \"2Gi\"?"},
    {hr_parse_bytes, "-1", "is not a size"},
    {hr_parse_bytes, "0x10", "is not a size"},
    {hr_parse_bytes, "9Ei", "too large"},
    {hr_parse_bytes, "1e999", "too large"},
    {hr_parse_millicores, "0,5", "like 2, 0.5 or 500m"},
    {hr_parse_duration, "60", "is not a duration"},
    {hr_parse_duration, "", "is not a duration"},
};

TEST_EACH(a_bad_quantity_is_refused_with_the_cure, COUNT_OF(bad)) {
    g_autoptr(GError) error = NULL;
    uint64_t value = 0;
    ck_assert(!bad[_i].parse(bad[_i].text, &value, &error));
    ASSERT_CONTAINS(error->message, bad[_i].message);
}

TEST(every_count_of_millicores_reads_the_same_as_a_decimal) {
    for (unsigned millicores = 1; millicores < 70000; millicores++) {
        char text[16];
        uint64_t value = 0;
        g_snprintf(text, sizeof text, "%u.%03u", millicores / 1000, millicores % 1000);
        char thousandths[16];
        uint64_t same = 0;
        g_snprintf(thousandths, sizeof thousandths, "%um", millicores);
        hr_parse_millicores(thousandths, &same, NULL);
        if (!hr_parse_millicores(text, &value, NULL) || value != millicores || same != value) {
            ck_abort_msg("%s", text);
        }
    }
}

TEST(random_text_gives_a_value_or_an_error_and_never_both) {
    static const char alphabet[] = "0123456789..eE+-mMiGks% \xc2\xb5";
    static const parser parsers[] = {hr_parse_millicores, hr_parse_bytes, hr_parse_duration};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 60000; i++) {
        char text[8] = {0};
        for (int length = g_rand_int_range(random, 0, sizeof text); length-- > 0;) {
            text[length] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
        }
        g_autoptr(GError) error = NULL;
        uint64_t value = 0;
        if (parsers[i % 3](text, &value, &error) == (error != NULL) || value > INT64_MAX) {
            ck_abort_msg("%s", text);
        }
    }
}
