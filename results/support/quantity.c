#include "support/quantity.h"

#include "support/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *suffix;
    long double scale;
} unit;

typedef struct {
    const char *name;
    const char *examples;
    const unit *units; /* ends with a NULL suffix */
} dimension;

/* Kubernetes has one notation for every resource. */
static const unit kubernetes[] = {{"", 1},
                                  {"n", 1e-9L},
                                  {"u", 1e-6L},
                                  {"m", 1e-3L},
                                  {"k", 1e3L},
                                  {"M", 1e6L},
                                  {"G", 1e9L},
                                  {"T", 1e12L},
                                  {"P", 1e15L},
                                  {"E", 1e18L},
                                  {"Ki", 0x1p10L},
                                  {"Mi", 0x1p20L},
                                  {"Gi", 0x1p30L},
                                  {"Ti", 0x1p40L},
                                  {"Pi", 0x1p50L},
                                  {"Ei", 0x1p60L},
                                  {0}};

static const dimension cpu = {"a CPU amount", "2, 0.5 or 500m", kubernetes};
static const dimension memory = {"a size", "4096, 64Ki, 256Mi, 1.5Gi or 100M", kubernetes};
static const dimension duration = {"a duration", "500us, 5ms, 60s or 2m",
                                   (const unit[]){{"ns", 1},
                                                  {"us", 1e3L},
                                                  {"µs", 1e3L},
                                                  {"μs", 1e3L},
                                                  {"ms", 1e6L},
                                                  {"s", 1e9L},
                                                  {"m", 60e9L},
                                                  {"min", 60e9L},
                                                  {"h", 3600e9L},
                                                  {0}}};
static const dimension percentage = {"a percentage", "3% or 0.5%",
                                     (const unit[]){{"%", 0.01L}, {0}}};
static const dimension multiple = {"a multiple", "3x or 1.5x",
                                   (const unit[]){{"x", 1}, {"×", 1}, {0}}};

static const char DIGITS[] = "0123456789";

/* The length of the decimal number at the start of `text`; 0 if there is none, or it is negative.
 */
static size_t number_length(const char *text) {
    size_t sign = text[0] == '+';
    size_t whole = strspn(text + sign, DIGITS);
    size_t length = whole || text[sign] == '.' ? sign + whole : 0;
    if (text[length] == '.') {
        size_t fraction = strspn(text + length + 1, DIGITS);
        length = whole + fraction ? length + 1 + fraction : 0;
    }
    if (length && g_ascii_tolower(text[length]) == 'e') {
        size_t start = length + 1 + (text[length + 1] == '+' || text[length + 1] == '-');
        size_t exponent = strspn(text + start, DIGITS);
        length = exponent ? start + exponent : length;
    }
    return length;
}

static const char *suffix_of(const char *text) {
    const char *suffix = text + number_length(text);
    return suffix + strspn(suffix, " ");
}

/* A long double holds every whole number that a quantity may be; a double does not. */
static bool parse(const char *text, const dimension *kind, long double *value, GError **error) {
    size_t length = number_length(text);
    for (const unit *each = kind->units; length && each->suffix; each++) {
        if (strcmp(suffix_of(text), each->suffix) == 0) {
            g_autofree char *number = g_strndup(text, length);
            *value = strtold(number, NULL) * each->scale;
            return *value <= INT64_MAX || hr_bad_input(error, "\"%s\" is too large", text);
        }
    }
    return hr_bad_input(error, "\"%s\" is not %s; write it like %s", text, kind->name,
                        kind->examples);
}

/* A decimal fraction has no exact binary form, so 1.001 × 1000 may miss 1001 by a hair. */
static bool is_whole(long double value) {
    return fabsl(value - roundl(value)) <= value * 0x1p-62L;
}

static uint64_t round_up(long double value) {
    return (uint64_t)(is_whole(value) ? roundl(value) : ceill(value));
}

bool hr_parse_millicores(const char *text, uint64_t *millicores, GError **error) {
    long double value = 0;
    if (!parse(text, &cpu, &value, error)) {
        return false;
    }
    *millicores = value * 1000 <= INT64_MAX ? round_up(value * 1000) : 0;
    return value * 1000 <= INT64_MAX || hr_bad_input(error, "\"%s\" is too large", text);
}

static bool parse_size(const char *text, uint64_t least_fractional, uint64_t *bytes,
                       GError **error) {
    static const char *const slips[] = {"m",   "mb", "mib", "mi",  "g",  "gb",
                                        "gib", "gi", "kb",  "kib", "ki", "k"};
    long double value = 0;
    if (parse(text, &memory, &value, error)) {
        *bytes = round_up(value);
        if (*bytes >= least_fractional || strcmp(suffix_of(text), "m") != 0) {
            return true;
        }
        hr_bad_input(error, "\"%s\" counts thousandths of a byte", text);
    }
    int length = (int)number_length(text);
    const char *suffix = suffix_of(text);
    for (size_t i = 0; length && length < 12 && i < G_N_ELEMENTS(slips); i++) {
        if (g_ascii_strcasecmp(suffix, slips[i]) == 0) {
            g_clear_error(error);
            return hr_bad_input(error, "\"%s\" %s; did you mean \"%.*s%ci\"?", text,
                                strcmp(suffix, "m") == 0 ? "counts thousandths of a byte"
                                                         : "is not a Kubernetes size",
                                length, text, g_ascii_toupper(*suffix));
        }
    }
    return false;
}

bool hr_parse_bytes(const char *text, uint64_t *bytes, GError **error) {
    return parse_size(text, HR_LEAST_MILLIBYTE_SIZE, bytes, error);
}

bool hr_parse_any_bytes(const char *text, uint64_t *bytes, GError **error) {
    return parse_size(text, 0, bytes, error);
}

bool hr_parse_duration(const char *text, uint64_t *ns, GError **error) {
    long double value = 0;
    bool parsed = parse(text, &duration, &value, error);
    *ns = parsed ? round_up(value) : 0;
    return parsed;
}

static bool parse_real(const char *text, const dimension *kind, double *real, GError **error) {
    long double value = 0;
    bool parsed = parse(text, kind, &value, error);
    *real = (double)value;
    return parsed;
}

bool hr_parse_exact_duration(const char *text, double *ns, GError **error) {
    return parse_real(text, &duration, ns, error);
}

bool hr_parse_percentage(const char *text, double *fraction, GError **error) {
    return parse_real(text, &percentage, fraction, error);
}

bool hr_parse_multiple(const char *text, double *factor, GError **error) {
    return parse_real(text, &multiple, factor, error);
}

bool hr_parse_count(const char *text, uint64_t minimum, uint64_t maximum, uint64_t *count,
                    GError **error) {
    guint64 value = 0;
    if (!g_ascii_string_to_unsigned(text, 10, minimum, maximum, &value, NULL)) {
        return hr_bad_input(error, "\"%s\" is not a whole number from %" PRIu64 " to %" PRIu64,
                            text, minimum, maximum);
    }
    *count = value;
    return true;
}
