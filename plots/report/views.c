#include "report/views.h"

#include "charts/heatmap.h"

hr_chart *hr_view_chart(hr_view view, const char *format, ...) {
    g_autofree char *topic = HR_FORMATTED(format);
    g_autofree char *title = g_strdup_printf("%s: %s", view.benchmark->name, topic);
    g_autofree char *setting = hr_shared_setting_text(view.cells);
    return hr_chart_new(title, setting);
}

char *hr_view_series_name(hr_view view, const hr_cell *cell) {
    const char *value = hr_axis_of(view.series, cell);
    if (!view.series || (value && g_str_equal(view.series->name, HR_STRATEGY_AXIS))) {
        return g_strdup(value ? value : "");
    }
    return g_strdup_printf("%s %s", view.series->name, value ? value : "does not apply");
}

char *hr_metric_phrase(const hr_metric *metric) {
    char *phrase = g_strdup(metric->title);
    if (metric->family != HR_FAMILY_OWN && g_ascii_islower(phrase[1])) {
        phrase[0] = g_ascii_tolower(phrase[0]);
    }
    return phrase;
}

hr_ruler hr_metric_ruler(const hr_metric *metric) {
    bool ratio = g_str_equal(metric->unit, HR_UNIT_RATIO);
    return (hr_ruler){metric->title, metric->unit,
                      .kind = ratio ? HR_RULER_LOGARITHMIC : HR_RULER_AUTOMATIC};
}

/* The values of a sweep that has an unlimited one are evenly spaced instead. */
static bool is_to_scale(const hr_grid_axis *axis) {
    return axis->numbers && isfinite(g_array_index(axis->numbers, double, axis->numbers->len - 1));
}

static double position(const hr_grid_axis *axis, unsigned index) {
    return is_to_scale(axis) ? g_array_index(axis->numbers, double, index) : index;
}

static hr_ruler axis_ruler(const hr_grid_axis *axis) {
    hr_ruler ruler = {.title = axis->name, .kind = HR_RULER_TIGHT};
    unsigned count = axis->values->len;
    for (unsigned i = 0; i < count; i += 1 + count / HR_MAX_TICKS) {
        hr_ruler_add_tick(&ruler, position(axis, i), axis->values->pdata[i]);
    }
    if (!is_to_scale(axis)) {
        double margin = axis->numbers ? 0.1 : 0.4;
        hr_ruler_include(&ruler, -margin);
        hr_ruler_include(&ruler, count - 1 + margin);
    } else if (position(axis, 0) > 0 && position(axis, count - 1) >= 5 * position(axis, 0)) {
        ruler.kind = HR_RULER_LOGARITHMIC;
    }
    hr_ruler_include(&ruler, position(axis, 0));
    hr_ruler_include(&ruler, position(axis, count - 1));
    return ruler;
}

static hr_curve *add_curve(hr_lines *lines, hr_view view, const hr_cell *cell, hr_shape shape) {
    g_autofree char *name = hr_view_series_name(view, cell);
    return hr_lines_add(lines, name, hr_cell_style(cell, view.series), shape);
}

static void add_points(hr_curve *curve, const GPtrArray *cells, const hr_metric *metric,
                       const hr_grid_axis *x) {
    for (unsigned i = 0; i < x->values->len; i++) {
        const hr_cell *cell = hr_find_cell(cells, x, x->values->pdata[i]);
        if (cell) {
            hr_curve_add(curve, (hr_point){.x = position(x, i),
                                           .y = hr_measured(cell, metric),
                                           .label = x->values->pdata[i],
                                           .note = hr_absence(cell, metric)});
        }
    }
}

/* A series is left out if the metric or the axis applies to none of its cells. */
hr_chart *hr_view_sweep(hr_view view, const hr_metric *metric, const hr_grid_axis *x) {
    g_auto(hr_lines) lines = {.x = axis_ruler(x), .y = hr_metric_ruler(metric)};
    hr_shape shape = x->numbers ? HR_SHAPE_LINE : HR_SHAPE_MARKERS;
    g_autoptr(GPtrArray) series =
        hr_cells_split(view.cells, view.series ? view.series->name : NULL);
    HR_EACH(const GPtrArray, cells, series) {
        if (HR_FIND(hr_cell, cell, cells, hr_axis_of(x, cell) && hr_has_outcome(cell, metric))) {
            add_points(add_curve(&lines, view, cells->pdata[0], shape), cells, metric, x);
        }
    }
    g_autofree char *phrase = hr_metric_phrase(metric);
    return hr_chart_draw_lines(hr_view_chart(view, "%s by %s", phrase, x->name), &lines);
}

hr_chart *hr_view_stretched_pauses(hr_view view, const hr_grid_axis *x) {
    const hr_metric *longest = HR_METRIC(pause_max);
    const hr_metric *unstretched = HR_METRIC(pause_unthrottled_max);
    if (hr_count_measured(view.cells, unstretched) == 0) {
        return NULL;
    }
    g_auto(hr_lines) lines = {.x = axis_ruler(x), .y = hr_metric_ruler(longest)};
    add_points(hr_lines_add(&lines, "all pauses", (hr_style){HR_VERMILION, HR_WEDGE, false},
                            HR_SHAPE_LINE),
               view.cells, longest, x);
    hr_curve *curve = hr_lines_add(&lines, "unthrottled pauses",
                                   (hr_style){HR_BLUE, HR_OPEN_CIRCLE, true}, HR_SHAPE_LINE);
    add_points(curve, view.cells, unstretched, x);
    /* Where this curve has no point, there was no quota or the other curve says why. */
    for (unsigned i = 0; i < curve->points->len; i++) {
        g_array_index(curve->points, hr_point, i).note = NULL;
    }
    return hr_chart_draw_lines(hr_view_chart(view, "longest pause by %s", x->name), &lines);
}

hr_chart *hr_view_heatmap(hr_view view, const hr_metric *metric, const hr_grid_axis *columns) {
    if (MAX(columns->values->len, view.series->values->len) > HR_MAX_HEATMAP_SIDE ||
        hr_count_measured(view.cells, metric) < 4) {
        return NULL;
    }
    const hr_grid_axis *rows = view.series;
    hr_heatmap map = {
        {columns->name, columns->values}, {rows->name, rows->values}, .unit = metric->unit};
    for (unsigned row = 0; row < rows->values->len; row++) {
        g_autoptr(GPtrArray) cells =
            HR_FILTER(hr_cell, cell, view.cells,
                      !g_strcmp0(hr_axis_of(rows, cell), rows->values->pdata[row]));
        for (unsigned column = 0; column < columns->values->len; column++) {
            const hr_cell *cell = hr_find_cell(cells, columns, columns->values->pdata[column]);
            map.tiles[row][column] =
                (hr_tile){hr_measured(cell, metric), cell ? hr_absence(cell, metric) : NULL};
        }
    }
    g_autofree char *phrase = hr_metric_phrase(metric);
    return hr_chart_draw_heatmap(
        hr_view_chart(view, "%s by %s and %s", phrase, columns->name, rows->name), &map);
}

static int compare_points(const void *a, const void *b) {
    const hr_point *one = a;
    const hr_point *other = b;
    double difference = one->x != other->x ? one->x - other->x : one->y.value - other->y.value;
    return (difference > 0) - (difference < 0);
}

/* Steps, since nothing was measured between two points of the front. */
static void add_front(hr_lines *lines, GArray *points) {
    g_array_sort(points, compare_points);
    hr_curve *front =
        hr_lines_add(lines, "Pareto front", (hr_style){HR_GREY, HR_NO_MARKER, true}, HR_SHAPE_LINE);
    const hr_point *highest = HR_HIGHEST(hr_point, point, points, point->y.value);
    double best = highest ? highest->y.value : NAN;
    HR_EACH(const hr_point, point, points) {
        hr_curve_add(front, (hr_point){.x = point->x, .y = HR_BARE_VALUE(best)});
        if (point->y.value < best) {
            best = point->y.value;
            hr_curve_add(front, (hr_point){.x = point->x, .y = HR_BARE_VALUE(best)});
        }
    }
}

hr_chart *hr_view_tradeoff(hr_view view, const hr_metric *cost) {
    const hr_metric *footprint = HR_METRIC(peak_rss);
    g_auto(hr_lines) lines = {.x = hr_metric_ruler(footprint), .y = hr_metric_ruler(cost)};
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(hr_point));
    hr_ruler spread = {0};
    HR_EACH(const hr_cell, cell, view.cells) {
        hr_point point = {.x = hr_measured(cell, footprint).value, .y = hr_measured(cell, cost)};
        if (!isnan(point.x + point.y.value)) {
            g_autofree char *name = hr_view_series_name(view, cell);
            hr_style style = hr_cell_style(cell, view.series);
            hr_curve_add(hr_lines_curve(&lines, name, style, HR_SHAPE_MARKERS), point);
            g_array_append_val(points, point);
            hr_ruler_include(&spread, point.x);
        }
    }
    /* With one footprint there is nothing to trade. */
    if (points->len < 3 || spread.high < 1.05 * spread.low) {
        return NULL;
    }
    add_front(&lines, points);
    return hr_chart_draw_lines(hr_view_chart(view, "cost against footprint"), &lines);
}

hr_chart *hr_view_utilisation(hr_view view) {
    static const char *const windows[] = {"1 ms", "10 ms", "whole sample (mean)"};
    g_auto(hr_lines)
        lines = {.x = {.title = "Window", .kind = HR_RULER_TIGHT},
                 .y = {"Time left to the program", HR_UNIT_FRACTION, .kind = HR_RULER_FROM_ZERO}};
    hr_ruler_include(&lines.y, 1);
    hr_ruler_include(&lines.x, 2.2);
    for (unsigned i = 0; i < G_N_ELEMENTS(windows); i++) {
        hr_ruler_add_tick(&lines.x, i, windows[i]);
    }
    HR_EACH(const hr_cell, cell, view.cells) {
        hr_measurement paused = hr_measured(cell, HR_METRIC(paused_share));
        const hr_measurement shares[] = {hr_measured(cell, HR_METRIC(mmu_1ms)),
                                         hr_measured(cell, HR_METRIC(mmu_10ms)),
                                         {1 - paused.value, 1 - paused.high, 1 - paused.low}};
        if (isnan(shares[0].value)) {
            continue;
        }
        hr_curve *curve = add_curve(&lines, view, cell, HR_SHAPE_LINE);
        for (unsigned j = 0; j < G_N_ELEMENTS(windows); j++) {
            hr_curve_add(curve, (hr_point){.x = j, .y = shares[j], .label = windows[j]});
        }
    }
    return hr_chart_draw_lines(hr_view_chart(view, "minimum mutator utilisation"), &lines);
}
