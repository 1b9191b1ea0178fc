#include "charts/canvas.h"

#include "support/text.h"

#include <math.h>

extern const char hr_frame_gp[];

enum { TITLE_LINE_HEIGHT = 19, MAX_TITLE_LINES = 4 };

void hr_append_gnuplot_string(GString *out, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_string_append_c(out, '"');
    bool escaped = false;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_unichar_isprint(g_utf8_get_char(at)) ? g_utf8_get_char(at) : ' ';
        /* gnuplot 5.4 would read a digit after an escape as part of it. */
        bool plain = letter > 127 || g_unichar_isalpha(letter) || strchr(" .,:-+=/()", (int)letter);
        escaped = g_unichar_isdigit(letter) && letter <= 127 ? escaped : !plain;
        if (escaped) {
            g_string_append_printf(out, "\\%03o", letter);
        } else {
            g_string_append_unichar(out, letter);
        }
        /* The SVG terminal passes "&#x" and "]]>" through as markup. A word joiner breaks them,
         * unseen. */
        if (g_str_has_prefix(at, "&#") || g_str_has_prefix(at, "]]>")) {
            g_string_append_unichar(out, 0x2060);
        }
    }
    g_string_append_c(out, '"');
}

void hr_append_data_line(GString *out, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(out, isfinite(values[i]) ? "%.12g" : "NaN", values[i]);
        g_string_append_c(out, i + 1 < count ? ' ' : '\n');
    }
}

static double letter_width(gunichar letter) {
    if (letter > 127) {
        return g_unichar_iswide(letter) ? 12.5 : 8.5;
    }
    if (strchr(" .,:;'|!/()[]-fijlrtIJ", (int)letter)) {
        return 4.3;
    }
    if (strchr("mwMW%@<>=+#&~^", (int)letter)) {
        return 10.8;
    }
    return g_ascii_isupper(letter) ? 8.5 : 7.4;
}

int hr_text_width(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    double width = 0;
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        width += letter_width(g_utf8_get_char(at));
    }
    return (int)ceil(width);
}

/* The end of the longest line from `start` that fits, after a comma or else other punctuation. */
static const char *line_end(const char *start, double width) {
    const char *pause = NULL;
    const char *at = start;
    for (double used = 0; *at; at = g_utf8_next_char(at)) {
        used += letter_width(g_utf8_get_char(at));
        if (used > width && at > start) {
            return pause ? pause : at;
        }
        bool after_comma = pause && pause[-1] == ',';
        bool punctuation = strchr(" </_", *at) || (*at == '.' && g_ascii_isalpha(at[1]));
        if ((*at == ',' || (punctuation && !after_comma)) && used > width / 2) {
            pause = at + 1;
        }
    }
    return at;
}

/* The start of the longest ending of `text` that fits. */
static const char *ending(const char *text, double width) {
    const char *at = text + strlen(text);
    while (at > text) {
        const char *before = g_utf8_prev_char(at);
        width -= letter_width(g_utf8_get_char(before));
        if (width < 0) {
            break;
        }
        at = before;
    }
    return at;
}

GStrv hr_text_wrap(const char *text, int width, unsigned max_lines) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GPtrArray *lines = g_ptr_array_new();
    for (const char *at = valid; *at;) {
        const char *end = line_end(at, width);
        if (*end && lines->len + 1 == max_lines) {
            g_ptr_array_add(lines, g_strconcat("…", ending(at, width - 12), NULL));
            break;
        }
        g_ptr_array_add(lines, g_strstrip(g_strndup(at, (size_t)(end - at))));
        at = end;
    }
    g_ptr_array_add(lines, NULL);
    return (GStrv)g_ptr_array_free(lines, FALSE);
}

void hr_canvas_text(hr_chart *chart, double x, double y, const char *text, const char *options) {
    g_string_append(chart->body, "set label ");
    hr_append_gnuplot_string(chart->body, text);
    g_string_append_printf(chart->body, " at screen across(%ld), screen down(%ld) front %s\n",
                           lround(x), lround(y), options);
}

int hr_canvas_lines(hr_chart *chart, int x, int y, GStrv lines, const char *options) {
    for (; *lines; lines++, y += HR_LINE_HEIGHT) {
        hr_canvas_text(chart, x, y, *lines, options);
    }
    return y;
}

int hr_canvas_begin(hr_chart *chart) {
    int room = HR_CHART_WIDTH - 2 * HR_PADDING;
    int y = HR_PADDING + HR_LINE_HEIGHT / 2;
    /* The title's font is a third wider than the one that the widths are for. */
    g_auto(GStrv) title = hr_text_wrap(chart->title, room * 3 / 4, MAX_TITLE_LINES);
    for (char **line = title; *line; line++, y += TITLE_LINE_HEIGHT) {
        hr_canvas_text(chart, HR_PADDING, y, *line,
                       "left font \"sans-serif Bold,14\" textcolor rgb ink");
    }
    g_auto(GStrv) subtitle = hr_text_wrap(chart->subtitle, room, MAX_TITLE_LINES);
    return hr_canvas_lines(chart, HR_PADDING, y, subtitle, "left textcolor rgb muted") + 4;
}

hr_chart *hr_canvas_end(hr_chart *chart, hr_box plot, const char *script) {
    chart->height = plot.bottom + HR_X_AXIS_HEIGHT;
    g_autofree char *frame =
        g_strdup_printf("plot_left = %d; plot_right = %d; plot_top = %d; plot_bottom = %d\n%s\n",
                        plot.left, plot.right, plot.top, plot.bottom, hr_frame_gp);
    g_string_prepend(chart->body, frame);
    g_string_append_printf(chart->body, "\n%s", script);
    return chart;
}

void hr_canvas_record(hr_chart *chart, const char *series, const char *x, hr_measurement y,
                      const char *unit, const char *note) {
    if (series && !strstr(chart->series->str, series)) {
        g_string_append_printf(chart->series, "%s. ", series);
    }
    const char *before[] = {chart->title, chart->subtitle, series, x};
    for (size_t i = 0; i < G_N_ELEMENTS(before); i++) {
        hr_append_csv(chart->data, before[i] ? before[i] : "");
        g_string_append_c(chart->data, ',');
    }
    const double numbers[] = {y.value, y.low, y.high};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        g_autofree char *number = isfinite(numbers[i]) ? hr_format_number(numbers[i]) : NULL;
        g_string_append_printf(chart->data, "%s,", number ? number : "");
    }
    hr_append_csv(chart->data, unit);
    g_string_append_c(chart->data, ',');
    hr_append_csv(chart->data, note ? note : "");
    g_string_append_c(chart->data, '\n');
}
