#include "charts/heatmap.h"

#include "charts/ruler.h"

extern const char hr_heatmap_gp[];

enum { TILE_HEIGHT = 40, LEAST_HEIGHT = 120 };

static hr_ruler side_ruler(const hr_heatmap_side *side) {
    hr_ruler ruler = {
        .title = side->title, .kind = HR_RULER_TIGHT, .low = -0.5, .high = side->labels->len - 0.5};
    for (unsigned i = 0; i < side->labels->len; i++) {
        hr_ruler_add_tick(&ruler, i, side->labels->pdata[i]);
    }
    return ruler;
}

/* Shades start from zero, like bars, so that values that barely differ look alike. */
static hr_ruler shade_ruler(const hr_heatmap *map) {
    hr_ruler ruler = {.unit = map->unit};
    for (unsigned row = 0; row < map->rows.labels->len; row++) {
        for (unsigned column = 0; column < map->columns.labels->len; column++) {
            hr_ruler_include(&ruler, map->tiles[row][column].value.value);
        }
    }
    hr_ruler_fit(&ruler);
    return ruler;
}

hr_chart *hr_chart_draw_heatmap(hr_chart *chart, const hr_heatmap *map) {
    hr_ruler x = side_ruler(&map->columns);
    hr_ruler y = side_ruler(&map->rows);
    hr_ruler shades = shade_ruler(map);
    hr_box plot = {hr_ruler_width(&y), HR_CHART_WIDTH - HR_PADDING, hr_canvas_begin(chart), 0};
    plot.bottom = plot.top + MAX((int)map->rows.labels->len * TILE_HEIGHT, LEAST_HEIGHT);
    g_autoptr(GString) block = g_string_new(NULL);
    for (unsigned row = 0; row < map->rows.labels->len; row++) {
        for (unsigned column = 0; column < map->columns.labels->len; column++) {
            const hr_tile *tile = &map->tiles[row][column];
            bool absent = isnan(tile->value.value);
            double shade = hr_ruler_share(&shades, tile->value.value);
            g_autofree char *text = absent ? g_strdup(tile->note ? tile->note : "")
                                           : hr_format_quantity(tile->value.value, map->unit);
            hr_canvas_text(chart, plot.left + hr_ruler_share(&x, column) * (plot.right - plot.left),
                           plot.bottom - hr_ruler_share(&y, row) * (plot.bottom - plot.top), text,
                           absent         ? "center textcolor rgb alert"
                           : shade > 0.65 ? "center textcolor rgb \"white\""
                                          : HR_TEXT_CENTRE);
            const double line[] = {column, absent ? NAN : (double)row, tile->value.value, shade};
            hr_append_data_line(block, line, G_N_ELEMENTS(line));
            hr_canvas_record(chart, map->rows.labels->pdata[row],
                             map->columns.labels->pdata[column], tile->value, map->unit,
                             tile->note);
        }
    }
    hr_ruler_draw_x(&x, chart, plot);
    hr_ruler_draw_y(&y, chart, plot);
    g_string_append_printf(chart->body, "$tiles << END\n%sEND\n", block->str);
    return hr_canvas_end(chart, plot, hr_heatmap_gp);
}
