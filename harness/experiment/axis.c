#include "experiment/axis.h"

#include "support/error.h"
#include "support/quantity.h"
#include "support/text.h"
#include "support/units.h"

#include <inttypes.h>

#define CHOICES(...)                                                                               \
    .type = HR_AXIS_CHOICE, .choices = (const char *const[]) {                                     \
        __VA_ARGS__, NULL                                                                          \
    }

enum { MS = 1000000, MOST_CPUS = 1 << 16 };

const hr_axis hr_harness_axes[] = {
    {"cores", "Physical cores that the sample is pinned to", HR_AXIS_COUNT, .fallback = "all",
     .word = "all", .minimum = 1, .maximum = MOST_CPUS},
    {"placement", "Which cores: close together, far apart, or with their SMT siblings",
     CHOICES("compact", "spread", "smt"), .fallback = "compact"},
    {"cpu_request", "CPU weight, as Kubernetes sets it; it takes a neighbour to have an effect",
     HR_AXIS_CPU, .fallback = "none", .word = "none", .minimum = 1, .maximum = 256000},
    {"cpu_limit", "CPU quota", HR_AXIS_CPU, .fallback = "none", .word = "none", .minimum = 1,
     .maximum = MOST_CPUS * 1000},
    {"cpu_period", "Period of the CPU quota", HR_AXIS_DURATION, .fallback = "100ms", .word = "none",
     .minimum = MS, .maximum = 1000 * MS},
    {"memory_limit", "Memory limit, with no swap", HR_AXIS_BYTES, .fallback = "none",
     .word = "none", .minimum = 1 << 20},
    {"neighbour", "A competing load on the same CPUs", CHOICES("none", "cpu", "memory"),
     .fallback = "none"},
    {0},
};

static const struct {
    const char *values;
    const char *unit;
    double divisor;
} types[] = {
    [HR_AXIS_TEXT] = {"any text", "", 1},
    [HR_AXIS_COUNT] = {"a whole number", "", 1},
    [HR_AXIS_BYTES] = {"a size such as 256Mi", HR_UNIT_BYTES, 1},
    [HR_AXIS_HEAP] = {"a size such as 256Mi, or a multiple of the live size such as 3x",
                      HR_UNIT_BYTES, 1},
    [HR_AXIS_CPU] = {"CPUs such as 2 or 500m", "", 1000},
    [HR_AXIS_DURATION] = {"a duration such as 100ms", HR_UNIT_NS, 1},
};

const hr_axis *hr_harness_axis(const char *name) {
    for (const hr_axis *axis = hr_harness_axes; axis->name; axis++) {
        if (g_str_equal(axis->name, name)) {
            return axis;
        }
    }
    return NULL;
}

char *hr_axis_values_text(const hr_axis *axis) {
    if (axis->type == HR_AXIS_CHOICE) {
        return g_strjoinv(", ", (char **)axis->choices);
    }
    return g_strconcat(types[axis->type].values, axis->word ? ", or " : NULL, axis->word, NULL);
}

static const char *intern_and_free(char *text) {
    const char *interned = g_intern_string(text);
    g_free(text);
    return interned;
}

static bool parse_number(const hr_axis *axis, const char *text, uint64_t *number, GError **error) {
    switch (axis->type) {
    case HR_AXIS_COUNT:
        return hr_parse_count(text, axis->minimum, axis->maximum ? axis->maximum : G_MAXINT64,
                              number, error);
    case HR_AXIS_CPU:
        return hr_parse_millicores(text, number, error);
    case HR_AXIS_DURATION:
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

const char *hr_axis_parse(const hr_axis *axis, const char *text, GError **error) {
    if (axis->word && g_ascii_strcasecmp(text, axis->word) == 0) {
        return g_intern_string(axis->word);
    }
    if (axis->type == HR_AXIS_CHOICE && !g_strv_contains(axis->choices, text)) {
        g_autofree char *advice = hr_did_you_mean(text, axis->choices);
        hr_bad_input(error, "unknown %s \"%s\"; %s", axis->name, text, advice);
        return NULL;
    }
    if (axis->type == HR_AXIS_CHOICE || axis->type == HR_AXIS_TEXT) {
        return g_intern_string(text);
    }
    double factor = 0;
    if (axis->type == HR_AXIS_HEAP && hr_parse_multiple(text, &factor, NULL) && factor > 0) {
        return intern_and_free(g_strdup_printf("%gx", factor));
    }
    uint64_t number = 0;
    if (!parse_number(axis, text, &number, error) || !check_range(axis, text, number, error)) {
        g_prefix_error(error, "%s: ", axis->name);
        return NULL;
    }
    return intern_and_free(g_strdup_printf("%" PRIu64, number));
}
