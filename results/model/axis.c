#include "model/axis.h"

#include "descriptors/words.h"
#include "support/error.h"
#include "support/quantity.h"
#include "support/text.h"
#include "support/units.h"

#include <inttypes.h>

static const struct {
    const char *values;
    const char *unit;
    double divisor;
} types[] = {
    [HR_BENCH_TEXT] = {"any text", "", 1},
    [HR_BENCH_NUMBER] = {"a number", "", 1},
    [HR_BENCH_COUNT] = {"a whole number", "", 1},
    [HR_BENCH_BYTES] = {"a size such as 256Mi", HR_UNIT_BYTES, 1},
    [HR_BENCH_HEAP] = {"a size such as 256Mi, or a multiple of the live size such as 3x",
                       HR_UNIT_BYTES, 1},
    [HR_BENCH_CPU] = {"CPUs such as 2 or 500m", "", 1000},
    [HR_BENCH_DURATION] = {"a duration such as 100ms", HR_UNIT_NS, 1},
};

char *hr_axis_values_text(const hr_axis *axis) {
    if (axis->type == HR_BENCH_CHOICE) {
        g_auto(GStrv) choices = g_strsplit(axis->choices, " ", -1);
        return g_strjoinv(", ", choices);
    }
    return g_strconcat(types[axis->type].values, axis->word ? ", or " : NULL, axis->word, NULL);
}

static bool parse_number(const hr_axis *axis, const char *text, uint64_t *number, GError **error) {
    switch (axis->type) {
    case HR_BENCH_COUNT:
        return hr_parse_count(text, axis->minimum, axis->maximum ? axis->maximum : G_MAXINT64,
                              number, error);
    case HR_BENCH_CPU:
        return hr_parse_millicores(text, number, error);
    case HR_BENCH_DURATION:
        return hr_parse_duration(text, number, error);
    default:
        return hr_parse_bytes(text, number, error);
    }
}

static bool check_range(const hr_axis *axis, const char *text, uint64_t number, GError **error) {
    bool low = number < axis->minimum;
    if (!low && (!axis->maximum || number <= axis->maximum)) {
        return true;
    }
    double bound = (double)(low ? axis->minimum : axis->maximum) / types[axis->type].divisor;
    const char *unit = types[axis->type].unit;
    g_autofree char *shown = *unit ? hr_format_quantity(bound, unit) : hr_format_number(bound);
    return hr_bad_input(error, "\"%s\" is too %s; the %s is %s", text, low ? "small" : "large",
                        low ? "least" : "most", shown);
}

static bool is_word(const hr_axis *axis, const char *text) {
    return axis->word && g_ascii_strcasecmp(text, axis->word) == 0;
}

const char *hr_axis_parse(const hr_axis *axis, const char *text, GError **error) {
    if (axis->verbatim || axis->type >= HR_BENCH_NUMBER) {
        return g_intern_string(text);
    }
    if (is_word(axis, text)) {
        text = axis->default_value ? axis->default_value : axis->word;
    }
    if (is_word(axis, text) || hr_words_have(axis->choices, text)) {
        return g_intern_string(text);
    }
    if (axis->type == HR_BENCH_CHOICE) {
        g_auto(GStrv) choices = g_strsplit(axis->choices, " ", -1);
        g_autofree char *advice = hr_did_you_mean(text, (const char *const *)choices);
        hr_bad_input(error, "unknown %s \"%s\"; %s", axis->name, text, advice);
        return NULL;
    }
    double factor = 0;
    if (axis->type == HR_BENCH_HEAP && hr_parse_multiple(text, &factor, NULL) && factor > 0) {
        return hr_intern("%gx", factor);
    }
    uint64_t number = 0;
    if (!parse_number(axis, text, &number, error) || !check_range(axis, text, number, error)) {
        g_prefix_error(error, "%s: ", axis->name);
        return NULL;
    }
    return hr_intern("%" PRIu64, number);
}

const char *hr_axis_default(const hr_axis *axis) {
    return axis->default_value ? hr_axis_parse(axis, axis->default_value, NULL) : NULL;
}

double hr_axis_number(const hr_axis *axis, const char *text) {
    double number = NAN;
    uint64_t whole = 0;
    if (axis->type == HR_BENCH_CHOICE || axis->type == HR_BENCH_TEXT) {
        return NAN;
    }
    if (g_str_equal(text, "none") || g_str_equal(text, "all") || is_word(axis, text)) {
        return INFINITY;
    }
    if (axis->type == HR_BENCH_NUMBER) {
        char *end = NULL;
        number = g_ascii_strtod(text, &end);
        return *text && !*end && isfinite(number) ? number : NAN;
    }
    if (axis->type == HR_BENCH_HEAP && hr_parse_multiple(text, &number, NULL)) {
        return number;
    }
    return parse_number(axis, text, &whole, NULL) ? (double)whole / types[axis->type].divisor : NAN;
}

hr_axis hr_axis_guess(const char *name, const GPtrArray *labels) {
    static const hr_bench_type narrowest_first[] = {HR_BENCH_NUMBER, HR_BENCH_CPU, HR_BENCH_BYTES,
                                                    HR_BENCH_HEAP, HR_BENCH_DURATION};
    hr_axis axis = {g_intern_string(name), .verbatim = true};
    for (size_t i = 0; i < G_N_ELEMENTS(narrowest_first); i++) {
        axis.type = narrowest_first[i];
        guint held = 0;
        while (held < labels->len && !isnan(hr_axis_number(&axis, labels->pdata[held]))) {
            held++;
        }
        if (held == labels->len) {
            return axis;
        }
    }
    axis.type = HR_BENCH_TEXT;
    return axis;
}
