#include "charts/lines.h"

extern const char hr_lines_gp[];

#define SHADE "behind noclip fillcolor rgb \"#fbe9cf\" fillstyle solid noborder"

enum { PLOT_HEIGHT = 280, LEGEND_WIDTH = 210, LEGEND_LINES = 3, SAMPLE_WIDTH = 46, NOTE_GAP = 10 };

static void free_curve(void *data) {
    hr_curve *curve = data;
    g_free(curve->name);
    g_array_unref(curve->points);
    g_free(curve);
}

void hr_lines_clear(hr_lines *lines) {
    g_clear_pointer(&lines->curves, g_ptr_array_unref);
    if (lines->shades) {
        g_string_free(g_steal_pointer(&lines->shades), TRUE);
    }
}

hr_curve *hr_lines_add(hr_lines *lines, const char *name, hr_style style, hr_shape shape) {
    if (!lines->curves) {
        lines->curves = g_ptr_array_new_with_free_func(free_curve);
    }
    hr_curve *curve = g_new(hr_curve, 1);
    *curve = (hr_curve){g_strdup(name), style, shape, g_array_new(FALSE, FALSE, sizeof(hr_point))};
    g_ptr_array_add(lines->curves, curve);
    return curve;
}

hr_curve *hr_lines_curve(hr_lines *lines, const char *name, hr_style style, hr_shape shape) {
    hr_curve *known = lines->curves
                          ? HR_FIND(hr_curve, curve, lines->curves, g_str_equal(curve->name, name))
                          : NULL;
    return known ?: hr_lines_add(lines, name, style, shape);
}

void hr_curve_add(hr_curve *curve, hr_point point) {
    g_array_append_val(curve->points, point);
}

void hr_lines_shade(hr_lines *lines, double from, double to) {
    if (!lines->shades) {
        lines->shades = g_string_new(NULL);
    }
    g_autofree char *left = hr_format_number(from);
    g_autofree char *right = hr_format_number(to);
    g_string_append_printf(lines->shades,
                           "set object rectangle from %s, graph 0 to first %s, graph 1 " SHADE "\n",
                           left, right);
}

/* Fits the rulers and returns the plot's left and right. */
static hr_box measure(hr_lines *lines) {
    int name_width = 0;
    HR_EACH(const hr_curve, curve, lines->curves) {
        name_width = MAX(name_width, hr_text_width(curve->name));
        HR_EACH(const hr_point, point, curve->points) {
            hr_ruler_include(&lines->x, point->x);
            hr_ruler_include_interval(&lines->y, point->y);
        }
    }
    hr_ruler_fit(&lines->x);
    hr_ruler_fit(&lines->y);
    int legend_width = name_width ? SAMPLE_WIDTH + MIN(name_width, LEGEND_WIDTH) : HR_PADDING;
    return (hr_box){.left = MAX(hr_ruler_width(&lines->y), lines->margins.left),
                    .right = HR_CHART_WIDTH - MAX(HR_PADDING + legend_width, lines->margins.right)};
}

static void draw_marker(hr_chart *chart, int x, int y, hr_style style) {
    g_string_append_printf(
        chart->body,
        "set label \"\" at screen across(%d), screen down(%d) point pointtype %d "
        "pointsize marker_size linecolor rgb 0x%06x linewidth 1.5\n",
        x, y, style.marker, style.colour);
}

/* Marks the points of `curve` that have this note, and says it once. */
static void draw_lane(hr_chart *chart, const hr_lines *lines, const hr_curve *curve,
                      const char *note, hr_box lane) {
    int least = lane.right;
    int most = lane.left;
    HR_EACH(const hr_point, point, curve->points) {
        if (g_strcmp0(point->note, note) == 0) {
            most =
                lane.left + (int)(hr_ruler_share(&lines->x, point->x) * (lane.right - lane.left));
            least = MIN(least, most);
            draw_marker(chart, most, lane.top, curve->style);
        }
    }
    int width = hr_text_width(note) + NOTE_GAP;
    bool after = most + width < HR_CHART_WIDTH;
    int before = (least - width < 0 ? most : least) - width;
    hr_canvas_text(chart, after ? most + NOTE_GAP : before, lane.top, note, HR_TEXT_ALERT);
}

/* Absent points go in lanes above the plot, so that they are never read as values. Returns the
 * first free row of pixels. */
static int draw_absences(hr_chart *chart, const hr_lines *lines, hr_box plot, int y) {
    HR_EACH(const hr_curve, curve, lines->curves) {
        g_autoptr(GHashTable) drawn = g_hash_table_new(g_str_hash, g_str_equal);
        HR_EACH(const hr_point, point, curve->points) {
            if (point->note && g_hash_table_add(drawn, (char *)point->note)) {
                plot.top = y + HR_LINE_HEIGHT / 2 - 2;
                draw_lane(chart, lines, curve, point->note, plot);
                y += HR_LINE_HEIGHT;
            }
        }
    }
    return y;
}

/* Returns the first free row of pixels. */
static int draw_legend(hr_chart *chart, const hr_lines *lines, hr_box plot) {
    int y = plot.top + HR_LINE_HEIGHT / 2;
    HR_EACH(const hr_curve, curve, lines->curves) {
        if (!*curve->name) {
            continue;
        }
        if (curve->shape != HR_SHAPE_MARKERS) {
            g_string_append_printf(chart->body,
                                   "set arrow from screen across(%d), screen down(%d) to screen "
                                   "across(%d), screen down(%d) nohead linecolor rgb 0x%06x "
                                   "linewidth 1.6 dashtype %d\n",
                                   plot.right + 12, y, plot.right + 40, y, curve->style.colour,
                                   curve->style.dashed + 1);
        }
        draw_marker(chart, plot.right + 26, y, curve->style);
        g_auto(GStrv) name = hr_text_wrap(curve->name, LEGEND_WIDTH + 1, LEGEND_LINES);
        y = hr_canvas_lines(chart, plot.right + SAMPLE_WIDTH, y, name, HR_TEXT_LEFT) + 4;
    }
    if (lines->shades && lines->shade_name) {
        g_string_append_printf(chart->body,
                               "set object rectangle from screen across(%d), screen down(%d) to "
                               "screen across(%d), screen down(%d) " SHADE "\n",
                               plot.right + 12, y - 6, plot.right + 40, y + 6);
        hr_canvas_text(chart, plot.right + SAMPLE_WIDTH, y, lines->shade_name, HR_TEXT_LEFT);
    }
    return y;
}

static void write_points(hr_chart *chart, const hr_curve *curve, const char *unit) {
    HR_EACH(const hr_point, point, curve->points) {
        const double line[] = {point->x,      point->y.value,   point->y.low,
                               point->y.high, !point->unmarked, point->width};
        hr_append_data_line(chart->body, line, G_N_ELEMENTS(line));
        g_autofree char *x = point->label ? g_strdup(point->label) : hr_format_number(point->x);
        hr_canvas_record(chart, curve->name, x, point->y, unit, point->note);
    }
    /* A block with no line would not count for `index`. */
    g_string_append(chart->body, curve->points->len ? "\n\n" : "NaN NaN NaN NaN 0 0\n\n\n");
}

static void write_curves(hr_chart *chart, const hr_lines *lines) {
    unsigned count = lines->curves->len;
    g_string_append_printf(chart->body, "array colours[%u]; array markers[%u]; array shapes[%u]\n",
                           count, count, count);
    for (unsigned i = 0; i < count; i++) {
        const hr_curve *curve = lines->curves->pdata[i];
        int shape = (int)curve->shape + (curve->shape == HR_SHAPE_LINE && curve->style.dashed);
        g_string_append_printf(chart->body,
                               "colours[%u] = 0x%06x; markers[%u] = %d; shapes[%u] = %d\n", i + 1,
                               curve->style.colour, i + 1, curve->style.marker, i + 1, shape);
    }
    g_string_append(chart->body, "$series << END\n");
    for (unsigned i = 0; i < count; i++) {
        write_points(chart, lines->curves->pdata[i], lines->y.unit);
    }
    g_string_append(chart->body, "END\n");
}

hr_chart *hr_chart_draw_lines(hr_chart *chart, hr_lines *lines) {
    if (!lines->curves) {
        hr_chart_free(chart);
        return NULL;
    }
    hr_box plot = measure(lines);
    plot.top = draw_absences(chart, lines, plot, hr_canvas_begin(chart)) + 4;
    int legend_bottom = draw_legend(chart, lines, plot);
    plot.bottom = MAX(plot.top + (lines->plot_height ? lines->plot_height : PLOT_HEIGHT),
                      legend_bottom - HR_LINE_HEIGHT);
    hr_ruler_draw_x(&lines->x, chart, plot);
    hr_ruler_draw_y(&lines->y, chart, plot);
    g_string_append(chart->body, lines->shades ? lines->shades->str : "");
    write_curves(chart, lines);
    return hr_canvas_end(chart, plot, hr_lines_gp);
}
