#include "support/units.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { STEP_COUNT = 4 };

static const struct {
    const char *unit;
    double step;
    const char *names[STEP_COUNT];
} ladders[] = {
    {HR_UNIT_NS, 1000, {"ns", "µs", "ms", "s"}},
    {HR_UNIT_BYTES, 1024, {"B", "KiB", "MiB", "GiB"}},
    {HR_UNIT_BYTES_PER_SECOND, 1024, {"B/s", "KiB/s", "MiB/s", "GiB/s"}},
    {HR_UNIT_COUNT, 1000, {"", "k", "M", "G"}},
};

static size_t climb(double value, double step, hr_scale *scale) {
    size_t steps = 0;
    while (steps + 1 < STEP_COUNT && fabs(value) / scale->divisor >= step - 0.5) {
        scale->divisor *= step;
        steps++;
    }
    return steps;
}

hr_scale hr_unit_scale(double value, const char *unit) {
    if (g_str_equal(unit, HR_UNIT_FRACTION)) {
        return (hr_scale){0.01, "%"};
    }
    hr_scale scale = {.divisor = 1};
    for (size_t i = 0; i < G_N_ELEMENTS(ladders); i++) {
        if (g_str_equal(unit, ladders[i].unit)) {
            const char *name = ladders[i].names[climb(value, ladders[i].step, &scale)];
            g_strlcpy(scale.unit, name, sizeof scale.unit);
            return scale;
        }
    }
    static const char *const prefixes[STEP_COUNT] = {"", "k ", "M ", "G "};
    g_snprintf(scale.unit, sizeof scale.unit, "%s%s", prefixes[climb(value, 1000, &scale)], unit);
    g_strchomp(scale.unit);
    return scale;
}

static const char *three_digit_format(double value, bool is_time) {
    double size = fabs(value);
    if (size >= 99.95 || size == 0 || (!is_time && size == floor(size))) {
        return "%.0f";
    }
    if (size < 0.9995) {
        return "%#.3g";
    }
    return size >= 9.995 ? "%.1f" : "%.2f";
}

static char *format_factor(double value) {
    const char *format = value < 0.095   ? "%.2g×"
                         : value < 9.995 ? "%.2f×"
                         : value < 99.95 ? "%.1f×"
                         : value < 1e15  ? "%.0f×"
                                         : "%.3g×";
    return g_strdup_printf(format, value);
}

char *hr_format_quantity(double value, const char *unit) {
    if (g_str_equal(unit, HR_UNIT_RATIO)) {
        return format_factor(value);
    }
    hr_scale scale = hr_unit_scale(value, unit);
    double scaled = value / scale.divisor;
    const char *format = three_digit_format(scaled, g_str_equal(unit, HR_UNIT_NS));
    g_autofree char *digits = g_strdup_printf(fabs(scaled) < 1e15 ? format : "%.3g", scaled);
    bool spaced = scale.unit[0] != '\0' && scale.unit[0] != '%';
    return g_strconcat(digits, spaced ? " " : "", scale.unit, NULL);
}

char *hr_format_change(double ratio) {
    if (!isfinite(ratio)) {
        return g_strdup(isnan(ratio) ? "?" : "+∞");
    }
    if (ratio >= 2) {
        g_autofree char *digits = g_strdup_printf(three_digit_format(ratio, true), ratio);
        return g_strconcat(digits, "x", NULL);
    }
    return g_strdup_printf("%+.1f%%", fabs(ratio - 1) < 0.0005 ? 0 : (ratio - 1) * 100);
}

char *hr_format_slight_change(double ratio) {
    double percent = (ratio - 1) * 100;
    if (!(fabs(percent) < 0.05) || fabs(percent) < 1e-10) {
        return hr_format_change(ratio);
    }
    return g_strdup_printf("%+.*f%%", (int)ceil(-log10(fabs(percent) / 0.95)), percent);
}

/* Also sets `shown` to the value that the text stands for. */
static char *format_digits(double value, const char *unit, hr_scale scale, int digits,
                           double *shown) {
    double scaled = value / scale.divisor;
    *shown = value;
    if (!(fabs(scaled) < 1e15) || (scaled != 0 && fabs(scaled) < 1e-6)) {
        return isfinite(value) ? hr_format_quantity(value, unit) : NULL;
    }
    bool is_whole = scaled == 0 || (scaled == floor(scaled) && !g_str_equal(unit, HR_UNIT_NS));
    int decimals = is_whole ? 0 : digits - 1 - (int)floor(log10(fabs(scaled)));
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.*f", MAX(decimals, 0), scaled);
    *shown = g_ascii_strtod(text->str, NULL) * scale.divisor;
    for (gssize at = (gssize)strcspn(text->str, ".") - 3; at > (scaled < 0); at -= 3) {
        g_string_insert_c(text, at, ',');
    }
    bool spaced = scale.unit[0] != '\0' && scale.unit[0] != '%';
    g_string_append_printf(text, "%s%s", spaced ? " " : "", scale.unit);
    return g_string_free(text, FALSE);
}

/* Values that are near each other share the unit of the smaller. */
static hr_scale scale_beside(double value, double other, const char *unit) {
    if (g_str_equal(unit, HR_UNIT_COUNT)) {
        return (hr_scale){.divisor = 1};
    }
    bool is_near = fabs(other) < fabs(value) && fabs(value) < 10 * fabs(other);
    return hr_unit_scale(is_near ? other : value, unit);
}

void hr_format_pair(double before, double after, const char *unit, char **before_text,
                    char **after_text) {
    g_autofree char *change = hr_format_slight_change(after / before);
    for (int digits = 3;; digits++) {
        double low = 0;
        double high = 0;
        *before_text = format_digits(before, unit, scale_beside(before, after, unit), digits, &low);
        *after_text = format_digits(after, unit, scale_beside(after, before, unit), digits, &high);
        g_autofree char *shown_change = hr_format_slight_change(high / low);
        /* A change on the edge between two roundings would take every digit there is. */
        bool is_close = digits > 3 && fabs(high / low - after / before) <
                                          fmin(0.001, fabs(after / before - 1) / 4);
        if (g_str_equal(change, shown_change) || is_close || digits == DBL_DIG) {
            return;
        }
        g_free(*before_text);
        g_free(*after_text);
    }
}

char *hr_format_number(double value) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    int precision = 15;
    do {
        g_snprintf(digits, sizeof digits, "%.*g", precision, value);
    } while (++precision <= 17 && g_ascii_strtod(digits, NULL) != value);
    return g_strdup(digits);
}
