#include "charts/rows.h"
#include "report/views.h"

typedef struct {
    GArray *rows;
    GStringChunk *text;
} row_list;

static row_list new_rows(void) {
    return (row_list){g_array_new(FALSE, FALSE, sizeof(hr_row)), g_string_chunk_new(1024)};
}

static void add_row(row_list *list, const char *group, const char *label, const hr_cell *cell,
                    const hr_metric *metric, const hr_grid_axis *series) {
    hr_row row = {g_string_chunk_insert(list->text, group),
                  g_string_chunk_insert(list->text, label),
                  hr_figure_interval(hr_figure_of(cell, metric)), hr_absence(cell, metric),
                  hr_cell_style(cell, series)};
    g_array_append_val(list->rows, row);
}

static hr_chart *draw_and_free(row_list *list, hr_chart *chart, const hr_metric *metric) {
    hr_chart_draw_rows(chart, hr_metric_ruler(metric), (const hr_row *)list->rows->data,
                       list->rows->len);
    g_array_unref(list->rows);
    g_string_chunk_free(list->text);
    return chart;
}

/* The axis whose values stand side by side: strategy, or else the longest. */
static const hr_grid_axis *compared_axis(hr_view view) {
    const hr_grid_axis *compared = view.series;
    bool strategies = compared && g_str_equal(compared->name, HR_STRATEGY_AXIS);
    for (unsigned i = 0; !strategies && i < view.benchmark->axes->len; i++) {
        const hr_grid_axis *axis = view.benchmark->axes->pdata[i];
        compared = !compared || axis->values->len > compared->values->len ? axis : compared;
    }
    return compared;
}

/* The other axes that every cell has make the headings. The rest go into the rows' labels. */
static hr_grid headings_of(hr_view view, GPtrArray *cells) {
    const hr_grid_axis *compared = compared_axis(view);
    hr_grid headings = {.cells = cells, .axes = g_ptr_array_new()};
    for (unsigned i = 0; i < view.benchmark->axes->len; i++) {
        hr_grid_axis *axis = view.benchmark->axes->pdata[i];
        if (axis != compared && !hr_group_find(&(hr_group){.cells = cells}, axis, NULL)) {
            g_ptr_array_add(headings.axes, axis);
        }
    }
    return headings;
}

static char *label_of(hr_view view, const hr_cell *cell, const hr_group *group) {
    g_autofree char *name = hr_view_series_name(view, cell);
    bool in_heading = view.series && hr_pairs_get(&group->setting, view.series->name);
    GString *label = g_string_new(in_heading ? "" : name);
    for (unsigned i = 0; i < view.benchmark->axes->len; i++) {
        const hr_grid_axis *axis = view.benchmark->axes->pdata[i];
        const char *value = hr_axis_of(axis, cell);
        if (value && axis != view.series && !hr_pairs_get(&group->setting, axis->name)) {
            g_string_append_printf(label, "%s%s %s", label->len ? ", " : "", axis->name, value);
        }
    }
    return g_string_free(label, FALSE);
}

hr_chart *hr_view_bars(hr_view view, const hr_metric *metric, unsigned limit, hr_page *page) {
    g_autoptr(GPtrArray) cells = g_ptr_array_new();
    for (unsigned i = 0; i < view.cells->len; i++) {
        hr_cell *cell = view.cells->pdata[i];
        if (cell->status != HR_CELL_OK || hr_figure_of(cell, metric)) {
            g_ptr_array_add(cells, cell);
        }
    }
    if (cells->len == 0) {
        return NULL;
    }
    hr_grid headings = headings_of(view, cells);
    g_autoptr(GPtrArray) groups = hr_grid_groups(&headings, NULL, NULL);
    g_ptr_array_unref(headings.axes);
    row_list list = new_rows();
    for (unsigned i = 0, passed = 0; i < groups->len; i++) {
        const hr_group *group = groups->pdata[i];
        if (list.rows->len > 0 && list.rows->len + group->cells->len > limit) {
            break;
        }
        g_autofree char *heading = hr_setting_text(&group->setting);
        for (unsigned j = 0; j < group->cells->len && list.rows->len < limit; j++) {
            if (passed++ < page->drawn) {
                continue;
            }
            g_autofree char *label = label_of(view, group->cells->pdata[j], group);
            add_row(&list, heading, label, group->cells->pdata[j], metric, view.series);
        }
    }
    page->drawn += list.rows->len;
    page->left = cells->len - page->drawn;
    g_autofree char *phrase = hr_metric_phrase(metric);
    view.cells = cells;
    return draw_and_free(&list, hr_view_chart(view, "%s", phrase), metric);
}

hr_chart *hr_view_overview(const GPtrArray *cells, const hr_metric *metric, const char *subtitle) {
    const char *first = ((const hr_cell *)cells->pdata[0])->benchmark;
    bool repeats = false;
    for (unsigned i = 1; i < cells->len; i++) {
        const char *name = ((const hr_cell *)cells->pdata[i])->benchmark;
        repeats = repeats || g_str_equal(name, first);
        first = name;
    }
    row_list list = new_rows();
    for (unsigned i = 0; i < cells->len; i++) {
        const hr_cell *cell = cells->pdata[i];
        g_autofree char *setting = hr_setting_text(&cell->axes);
        g_autofree char *label = repeats || !*setting
                                     ? g_strdup(repeats ? setting : cell->benchmark)
                                     : g_strdup_printf("%s (%s)", cell->benchmark, setting);
        add_row(&list, repeats ? cell->benchmark : "", label, cell, metric, NULL);
    }
    return draw_and_free(&list, hr_chart_new(metric->title, subtitle), metric);
}
