#include "charts/ruler.h"

#include <math.h>

/* Past this spread, the least value is a few pixels from zero on a linear axis. */
static const double logarithmic_spread = 50;

void hr_ruler_include(hr_ruler *ruler, double value) {
    if (!isfinite(value)) {
        return;
    }
    /* Within these bounds, no arithmetic on a range overflows. */
    value = fabs(value) < 1e-100 ? 0 : CLAMP(value, -1e100, 1e100);
    ruler->low = ruler->has_values ? fmin(ruler->low, value) : value;
    ruler->high = ruler->has_values ? fmax(ruler->high, value) : value;
    ruler->has_values = true;
}

void hr_ruler_include_interval(hr_ruler *ruler, hr_measurement interval) {
    hr_ruler_include(ruler, interval.value);
    hr_ruler_include(ruler, interval.high);
    if (interval.low > 0 || interval.value <= 0) {
        hr_ruler_include(ruler, interval.low);
    }
}

void hr_ruler_add_tick(hr_ruler *ruler, double value, const char *label) {
    if (ruler->tick_count < HR_MAX_TICKS) {
        hr_tick *tick = &ruler->ticks[ruler->tick_count++];
        tick->value = value;
        g_strlcpy(tick->label, label, sizeof tick->label);
    }
}

static bool has_unit(const hr_ruler *ruler, const char *unit) {
    return g_strcmp0(ruler->unit, unit) == 0;
}

static hr_scale scale_of(const hr_ruler *ruler, double value) {
    return ruler->unit && !has_unit(ruler, HR_UNIT_RATIO) ? hr_unit_scale(value, ruler->unit)
                                                          : (hr_scale){1, ""};
}

static void add_number_tick(hr_ruler *ruler, double value, double divisor, const char *unit) {
    const char *mark = has_unit(ruler, HR_UNIT_RATIO) ? "×" : *unit ? " " : "";
    g_autofree char *label = g_strdup_printf("%.7g%s%s", value / divisor, mark, unit);
    hr_ruler_add_tick(ruler, value, label);
}

/* The least of 1, 2 or 5 times a power of ten that is at least `step`. */
static double round_step(double step) {
    double power = pow(10, floor(log10(step)));
    double digit = step / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

static void fit_linear(hr_ruler *ruler) {
    if (ruler->kind == HR_RULER_FROM_ZERO) {
        hr_ruler_include(ruler, 0);
    }
    double size = fmax(fabs(ruler->low), fabs(ruler->high));
    if (ruler->high - ruler->low <= size * 1e-4) {
        ruler->low -= size * 0.01;
        ruler->high += size > 0 ? size * 0.01 : 1;
    }
    hr_scale scale = scale_of(ruler, size);
    double span = ruler->high - ruler->low;
    ruler->low -= ruler->low == 0 && ruler->kind == HR_RULER_FROM_ZERO ? 0 : span * 0.04;
    ruler->high += span * 0.04;
    if (ruler->tick_count) {
        return;
    }
    g_strlcpy(ruler->scaled_unit, scale.unit, sizeof ruler->scaled_unit);
    double step = round_step(span / scale.divisor / 7) * scale.divisor;
    for (long i = lround(ceil(ruler->low / step)); (double)i * step <= ruler->high; i++) {
        add_number_tick(ruler, (double)i * step, scale.divisor, "");
    }
}

static void add_logarithmic_tick(hr_ruler *ruler, double value) {
    if (value >= ruler->low && value <= ruler->high) {
        hr_scale scale = scale_of(ruler, value * 1.001);
        add_number_tick(ruler, value, scale.divisor, scale.unit);
    }
}

static void fit_logarithmic(hr_ruler *ruler) {
    double margin = fmax(pow(ruler->high / ruler->low, 0.04), 1.02);
    ruler->low /= margin;
    ruler->high *= margin;
    if (ruler->tick_count) {
        return;
    }
    double decades = log10(ruler->high / ruler->low);
    if (decades < 0.8) {
        hr_ruler linear = *ruler;
        linear.kind = HR_RULER_TIGHT;
        fit_linear(&linear);
        for (size_t i = 0; i < linear.tick_count; i++) {
            add_logarithmic_tick(ruler, linear.ticks[i].value);
        }
        return;
    }
    bool binary = g_str_has_prefix(ruler->unit ? ruler->unit : "", HR_UNIT_BYTES);
    double base = binary ? pow(2, ceil(decades / 2.1)) : pow(10, ceil(decades / 10));
    for (int power = (int)floor(log(ruler->low) / log(base)); pow(base, power) <= ruler->high;
         power++) {
        add_logarithmic_tick(ruler, pow(base, power));
        if (!binary && decades < 3) {
            add_logarithmic_tick(ruler, 2 * pow(base, power));
            add_logarithmic_tick(ruler, 5 * pow(base, power));
        }
    }
}

void hr_ruler_fit(hr_ruler *ruler) {
    if (ruler->kind == HR_RULER_AUTOMATIC && ruler->high > ruler->low * logarithmic_spread) {
        ruler->kind = HR_RULER_LOGARITHMIC;
    }
    if (ruler->kind == HR_RULER_AUTOMATIC ||
        (ruler->kind == HR_RULER_LOGARITHMIC && ruler->low <= 0)) {
        ruler->kind = HR_RULER_FROM_ZERO;
    }
    (ruler->kind == HR_RULER_LOGARITHMIC ? fit_logarithmic : fit_linear)(ruler);
}

double hr_ruler_share(const hr_ruler *ruler, double value) {
    return ruler->kind == HR_RULER_LOGARITHMIC
               ? log(value / ruler->low) / log(ruler->high / ruler->low)
               : (value - ruler->low) / (ruler->high - ruler->low);
}

int hr_ruler_width(const hr_ruler *ruler) {
    int widest = 0;
    for (size_t i = 0; i < ruler->tick_count; i++) {
        widest = MAX(widest, hr_text_width(ruler->ticks[i].label));
    }
    return HR_PADDING + HR_LINE_HEIGHT + widest + 18;
}

static void draw_ticks(const hr_ruler *ruler, GString *out, char name, int length) {
    g_string_append_printf(out, "set %ctics (", name);
    double taken = -INFINITY;
    for (size_t i = 0; i < ruler->tick_count; i++) {
        const hr_tick *tick = &ruler->ticks[i];
        double middle = hr_ruler_share(ruler, tick->value) * length;
        double half = (name == 'x' ? hr_text_width(tick->label) + 6 : HR_LINE_HEIGHT) / 2.0;
        if (middle - half < taken) {
            continue;
        }
        g_string_append(out, isinf(taken) ? "" : ", ");
        taken = middle + half;
        /* A tick's label is a format. */
        g_autoptr(GString) label = g_string_new(tick->label);
        g_string_replace(label, "%", "%%", 0);
        hr_append_gnuplot_string(out, label->str);
        g_string_append_printf(out, " %.12g", tick->value);
    }
    g_string_append(out, ")\n");
}

/* Returns the title, cut to `length` pixels. */
static GStrv draw(const hr_ruler *ruler, GString *out, char name, int length) {
    bool logarithmic = ruler->kind == HR_RULER_LOGARITHMIC;
    g_string_append_printf(out, "%c_low = %.9e; %c_high = %.9e\n", name, ruler->low, name,
                           ruler->high);
    g_string_append_printf(out, "set %crange [%c_low:%c_high]\n", name, name, name);
    g_string_append_printf(out, "%sset logscale %c\n", logarithmic ? "" : "un", name);
    draw_ticks(ruler, out, name, length);
    const char *remark = logarithmic ? "log scale" : ruler->scaled_unit;
    g_autofree char *title = *remark && ruler->unit
                                 ? g_strdup_printf("%s (%s)", ruler->title, remark)
                                 : g_strdup(ruler->title);
    return hr_text_wrap(title, length + 80, 1);
}

void hr_ruler_draw_x(const hr_ruler *ruler, hr_chart *chart, hr_box plot) {
    g_auto(GStrv) title = draw(ruler, chart->body, 'x', plot.right - plot.left);
    hr_canvas_lines(chart, (plot.left + plot.right) / 2, plot.bottom + HR_X_AXIS_HEIGHT - 14, title,
                    HR_TEXT_CENTRE);
}

void hr_ruler_draw_y(const hr_ruler *ruler, hr_chart *chart, hr_box plot) {
    g_auto(GStrv) title = draw(ruler, chart->body, 'y', plot.bottom - plot.top);
    hr_canvas_lines(chart, HR_PADDING + HR_LINE_HEIGHT / 2, (plot.top + plot.bottom) / 2, title,
                    "rotate by 90 " HR_TEXT_CENTRE);
}
