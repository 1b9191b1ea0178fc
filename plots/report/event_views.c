#include "report/views.h"

enum {
    STEPS_PER_DECADE = 8,
    STEP_BEFORE_MEDIAN = 2,
    PANEL_LEFT = 92,
    PANEL_RIGHT = 190,
    PAUSE_PANEL_HEIGHT = 110
};

/* A point's x is 1/(1 - quantile): one event in x is longer. N events reach as far as x = N. */
static void add_percentiles(hr_curve *curve, const hr_events *events) {
    double total = (double)events->total;
    for (int step = STEP_BEFORE_MEDIAN; pow(10, (double)step / STEPS_PER_DECADE) < total; step++) {
        double x = fmax(pow(10, (double)step / STEPS_PER_DECADE), 2);
        hr_curve_add(curve, (hr_point){.x = x,
                                       .y = HR_BARE_VALUE(hr_events_quantile(events, 1 - 1 / x)),
                                       .unmarked = step % STEPS_PER_DECADE != 0});
    }
    hr_curve_add(curve, (hr_point){.x = fmax(total, 2), .y = HR_BARE_VALUE(events->maximum)});
}

static hr_ruler percentile_ruler(double most_events) {
    static const char *const names[] = {"90%",     "99%",      "99.9%",    "99.99%",
                                        "99.999%", "99.9999%", "99.99999%"};
    hr_ruler ruler = {.title = "Percentile", .kind = HR_RULER_LOGARITHMIC};
    hr_ruler_include(&ruler, 2);
    hr_ruler_include(&ruler, 10);

    hr_ruler_add_tick(&ruler, 2, "50%");
    for (unsigned i = 0; i < G_N_ELEMENTS(names) && pow(10, i + 1) <= fmax(most_events, 10); i++) {
        hr_ruler_add_tick(&ruler, pow(10, i + 1), names[i]);
    }
    return ruler;
}

hr_chart *hr_view_percentiles(hr_view view, const hr_events *events, const char *name) {
    g_auto(hr_lines) lines = {.y = {.title = name, .unit = HR_UNIT_NS}};
    double most_events = 0;
    for (unsigned i = 0; i < view.cells->len; i++) {
        if (events[i].total == 0) {
            continue;
        }
        const hr_cell *cell = view.cells->pdata[i];
        g_autofree char *series = hr_view_series_name(view, cell);
        g_autofree char *count = hr_format_quantity((double)events[i].total, HR_UNIT_COUNT);
        g_autofree char *label =
            g_strdup_printf(*series ? "%s (n = %s)" : "%sn = %s", series, count);
        add_percentiles(
            hr_lines_add(&lines, label, hr_cell_style(cell, view.series), HR_SHAPE_LINE),
            &events[i]);
        most_events = fmax(most_events, (double)events[i].total);
    }
    lines.x = percentile_ruler(most_events);
    hr_chart *chart = hr_view_chart(view, "%c%s percentiles", g_ascii_tolower(*name), name + 1);
    return hr_chart_draw_lines(chart, &lines);
}

/* An array of double with NAN where the timeline has nothing. */
static GArray *column_of(json_object *timeline, const char *name) {
    json_object *names = hr_json_get(timeline, "columns", json_type_array);
    json_object *rows = hr_json_get(timeline, "rows", json_type_array);
    size_t column = 0;
    while (column < hr_json_length(names) &&
           g_strcmp0(json_object_get_string(json_object_array_get_idx(names, column)), name) != 0) {
        column++;
    }
    GArray *values = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < hr_json_length(rows); i++) {
        json_object *row = json_object_array_get_idx(rows, i);
        double value = column < MIN(hr_json_length(names), hr_json_length(row))
                           ? hr_json_to_number(json_object_array_get_idx(row, column))
                           : NAN;
        g_array_append_val(values, value);
    }
    return values;
}

static void add_memory(hr_lines *lines, json_object *timeline, const GArray *times) {
    static const struct {
        const char *column;
        const char *name;
        hr_style style;
    } kinds[] = {{"rss", "resident", {HR_BLACK, HR_CIRCLE, false}},
                 {"heap_committed", "heap committed", {HR_SKY, HR_OPEN_SQUARE, true}},
                 {"heap", "heap in use", {HR_BLUE, HR_SQUARE, false}},
                 {"live", "allocated, not freed", {HR_BLUE, HR_SQUARE, false}},
                 {"direct", "direct", {HR_VERMILION, HR_TRIANGLE, false}},
                 {"pool", "pool", {HR_GREEN, HR_DIAMOND, false}}};
    unsigned marker_gap = MAX(times->len / 5, 1);
    for (unsigned kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        g_autoptr(GArray) values = column_of(timeline, kinds[kind].column);
        bool used = HR_FIND(double, value, values, *value > 0);
        hr_curve *curve =
            used ? hr_lines_add(lines, kinds[kind].name, kinds[kind].style, HR_SHAPE_LINE) : NULL;
        for (unsigned i = 0; curve && i < values->len; i++) {
            hr_curve_add(curve, (hr_point){.x = g_array_index(times, double, i),
                                           .y = HR_BARE_VALUE(g_array_index(values, double, i)),
                                           .unmarked = i % marker_gap != marker_gap * kind / 5});
        }
    }
}

/* The kernel adds to its count once the group runs again, which the first or second reading after
 * that sees. The count is a sum over CPUs, so it can only shorten the span between the readings. */
static void shade_throttling(hr_lines *lines, json_object *timeline, const GArray *times) {
    g_autoptr(GArray) counts = column_of(timeline, "throttled_ns");
    for (unsigned i = 1; i < counts->len; i++) {
        double added = g_array_index(counts, double, i) - g_array_index(counts, double, i - 1);
        double end = g_array_index(times, double, i);
        double start = g_array_index(times, double, MAX(i, 2) - 2);
        if (added > 0 && end > start) {
            hr_lines_shade(lines, fmax(start, end - added), end);
        }
    }
}

static void add_pauses(hr_lines *lines, json_object *timeline) {
    json_object *pauses = hr_json_get(timeline, "pauses", json_type_array);
    for (size_t i = 0; i < hr_json_length(pauses); i++) {
        json_object *pause = json_object_array_get_idx(pauses, i);
        bool stretched =
            json_object_get_boolean(hr_json_get(pause, "throttled", json_type_boolean));
        hr_style style = {stretched ? HR_VERMILION : HR_BLUE, stretched ? HR_WEDGE : HR_NO_MARKER,
                          false};
        const char *name = stretched ? "throttled pause" : "pause";
        double duration = hr_json_get_number(pause, "duration_ns");
        double start = fmax(hr_json_get_number(pause, "start_ns"), 0);
        hr_curve_add(hr_lines_curve(lines, name, style, HR_SHAPE_SPIKES),
                     (hr_point){.x = start, .y = HR_BARE_VALUE(duration), .width = duration});
        hr_ruler_include(&lines->x, start + duration);
    }
}

hr_chart *hr_view_timeline(hr_view view, json_object *timeline) {
    g_autoptr(GArray) times = column_of(timeline, "time_ns");
    g_auto(hr_lines) memory = {.y = {"Memory", HR_UNIT_BYTES, .kind = HR_RULER_FROM_ZERO},
                               .plot_height = 2 * PAUSE_PANEL_HEIGHT,
                               .shade_name = "throttled"};
    g_auto(hr_lines)
        pauses = {.x = {"Time into the sample", HR_UNIT_NS, .kind = HR_RULER_FROM_ZERO},
                  .y = {"Pause", HR_UNIT_NS, .kind = HR_RULER_FROM_ZERO},
                  .plot_height = PAUSE_PANEL_HEIGHT};
    add_memory(&memory, timeline, times);
    if (!memory.curves || times->len < 3) {
        return NULL;
    }
    add_pauses(&pauses, timeline);
    /* Both panels get the span of both. */
    for (unsigned i = 0; i < times->len; i++) {
        hr_ruler_include(&pauses.x, g_array_index(times, double, i));
    }
    memory.x = pauses.x;
    memory.margins = pauses.margins = (hr_box){.left = PANEL_LEFT, .right = PANEL_RIGHT};
    shade_throttling(&memory, timeline, times);
    shade_throttling(&pauses, timeline, times);
    const hr_cell *cell = view.cells->pdata[0];
    hr_chart *chart = hr_view_chart(view, "timeline%s",
                                    cell->status == HR_CELL_OOM ? ", until out of memory" : "");
    hr_chart_draw_lines(chart, &memory);
    hr_chart_stack(chart, hr_chart_draw_lines(hr_chart_new("", ""), &pauses));
    return chart;
}
